"""Spending step by step, for a face that tells of each, and taking an offer back."""

import sqlite3
from contextlib import suppress

from mano.channel.apps import short_id
from mano.channel.transactions import Transaction
from mano.rules.errors import ManoError
from mano.wallet.api.watching import Watching
from mano.wallet.play import stakes
from mano.wallet.play.core import Core
from mano.wallet.play.stakes import Quote


class Spending:
    def __init__(self, core: Core, watch: Watching) -> None:
        self._core, self._watch = core, watch

    async def sign(self, quote: Quote, *, force: bool = False) -> Transaction:
        return await stakes.sign_quote(self._core, quote, force)

    async def submit(self, quote: Quote, signed: Transaction) -> None:
        """If this raises `Unreachable`, the transaction may still land."""
        await stakes.send_quote(self._core, quote, signed)

    def withdraw(self, app_id: int) -> None:
        """Have an offer withdrawn once it is watched. A join may come first."""
        if self._core.store.genesis_of(app_id) is None:
            raise ManoError(f"this wallet made no offer {short_id(app_id)}", "unknown_app")
        self._core.withdraw(app_id)
        if self._watch.following and (seat := self._watch.watcher.seats.get(app_id)):
            seat.review()

    def note_page_offer(self, app_id: int) -> None:
        with suppress(sqlite3.Error):  # The money has left, and that must be told all the same.
            self._core.store.amend(app_id, offered_by_page=True)

    def page_offers(self) -> set[int]:
        """Those that were made from a page and have not ended, whichever run served it."""
        store, found = self._core.store, set[int]()
        with suppress(sqlite3.Error):
            unended = store.app_ids(unended_under=self._core.chain.genesis_hash)
            found = {app_id for app_id in unended if store.record(app_id).offered_by_page}
        return found

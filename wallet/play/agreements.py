"""The agreements of one game: mine, which is stored before it is sent, and the opponent's."""

from contextlib import suppress

from mano.channel.agreements import Agreement
from mano.channel.apps import App
from mano.channel.binary import Malformed
from mano.channel.pays import Pays
from mano.rules.errors import ManoError
from mano.wallet.play.core import Core
from mano.wallet.play.journal import Journal
from mano.wallet.safety.closing import kept_agreement


def give(core: Core, app: App, pays: Pays, **changes: bool) -> None:
    """Store my agreement, in one write with any `changes` of the record. The links send it."""
    signer, genesis_hash = core.keys.signer, core.info.genesis_hash
    agreement = Agreement.signed(signer, genesis_hash, app.id, core.seat_in(app), pays)
    core.store.mark_unsynced(app.id)
    core.store.amend(app.id, agreement=agreement.encode(), agreement_sent=False, **changes)


class Agreements:
    def __init__(self, core: Core, app: App, journal: Journal) -> None:
        self._core, self._app, self._journal = core, app, journal
        self._checked: dict[int, tuple[bytes, Agreement | None]] = {}

    @property
    def mine(self) -> Agreement | None:
        return self._read(self._journal.seat, self._journal.record.agreement)

    @property
    def theirs(self) -> Agreement | None:
        return self._read(1 - self._journal.seat, self._journal.record.their_agreement)

    def take(self, offered: Agreement) -> None:
        if offered == self.theirs:
            return
        if not self._is_valid(offered):
            raise ManoError("the opponent did not sign this agreement", "bad_signature")
        store = self._core.store
        with store.writing():
            held = self._read(offered.seat, store.record(self._app.id).their_agreement)
            kept = kept_agreement(self._app, held, offered)
            store.amend(self._app.id, their_agreement=kept.encode())

    def _read(self, seat: int, stored: bytes) -> Agreement | None:
        """A damaged one counts as none: the node would hold it against my overrides."""
        if seat not in self._checked or self._checked[seat][0] != stored:
            self._checked[seat] = stored, None
            with suppress(Malformed):
                agreement = Agreement.decode(stored)
                if agreement.seat == seat and self._is_valid(agreement):
                    self._checked[seat] = stored, agreement
        return self._checked[seat][1]

    def _is_valid(self, agreement: Agreement) -> bool:
        return agreement.is_valid(self._core.info.genesis_hash, self._journal.terms)

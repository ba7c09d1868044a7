"""All of `Wallet` that needs no folder, socket or process of its own."""

import logging
import sqlite3
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from mano.channel.accounts import Account
from mano.channel.apps import WINDOW, App, Status, short_id
from mano.channel.gamefile import GameFile
from mano.channel.invitation import Invitation
from mano.channel.replies import NodeInfo
from mano.channel.transactions import Transaction
from mano.rules.errors import ManoError
from mano.rules.game import Game
from mano.service.alerts.alert import Alert
from mano.service.runtime.recent import Recent
from mano.service.runtime.tasks import Notifier, alongside
from mano.wallet.api.export import game_file
from mano.wallet.api.friends import Friends
from mano.wallet.api.handle import GameHandle
from mano.wallet.api.history import History
from mano.wallet.api.missed import note_missed_claims
from mano.wallet.api.view import view_of, view_of_ended
from mano.wallet.api.views.risks import overstake
from mano.wallet.api.views.seat import SeatView
from mano.wallet.play import stakes
from mano.wallet.play.core import Core, id_digits, locked
from mano.wallet.play.events import Ended, Event, Part, Recovered, Trouble
from mano.wallet.play.platform import Platform
from mano.wallet.play.seat import ONLY_LOOKING, Autonomy, Seat
from mano.wallet.play.stakes import PLAY_MONEY, Quote
from mano.wallet.play.watcher import Watcher, sitting, watching
from mano.wallet.store.keys import Keys

__all__ = [
    "ONLY_LOOKING",
    "PLAY_MONEY",
    "Alert",
    "Autonomy",
    "Ended",
    "Event",
    "Quote",
    "id_digits",
    "locked",
]
"""What the faces may use of the core."""

MOST_UNREAD = 1000
MOST_ENDED_SEATS = 8

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Funds:
    balance: int
    staked: int
    reserve: int
    """The fees that opponents could force."""


class BaseWallet:
    """A game is named by its `App.id`, amounts are in units, and a refusal is a `ManoError`."""

    def __init__(self, account: Account, keys: Keys | None, platform: Platform) -> None:
        self.account = account
        self._unread: deque[Event | Alert] = deque(maxlen=MOST_UNREAD)
        self._listeners: list[Callable[[Event | Alert], None]] = []
        self._following = False
        self._ended = Recent[int, Seat](MOST_ENDED_SEATS)
        self.changed = Notifier()
        """Notified whenever a view, an alert or the balance may have changed."""
        self._core = Core(account, keys, platform, self._report)
        self.changed = self._core.changed
        self._watcher = Watcher(self._core, ONLY_LOOKING)
        self.friends = Friends(self._core)
        self.history = History(self._core, self.friends)

    # The chain and the money

    async def connect(self) -> NodeInfo:
        """Ask the node where it stands, and refuse one that is on another chain."""
        return await self._core.check_node()

    @property
    def info(self) -> NodeInfo:
        return self._core.info

    @property
    def node_error(self) -> ManoError | None:
        return self._core.nodes.leader.error

    @property
    def unlocked(self) -> bool:
        return self._core.unlocked

    @property
    def balance(self) -> int:
        """As the watcher last saw it."""
        return self._watcher.balance

    async def funds(self) -> Funds:
        core = self._core
        staked = sum(app.stake for app in await core.unended_apps())
        return Funds(await core.balance(), staked, (await stakes.funds(core))[1])

    async def faucet(self, amount: int = PLAY_MONEY) -> bytes:
        """Ask a development chain for play money, and give the payment's hash to `confirm`."""
        return await self._core.node.faucet(self.account, amount)

    async def lobby(self, newest: int | None = None) -> list[App]:
        """The open offers that I could take, and my own: all, or so many of the `newest`."""
        me = self.account
        apps = self._core.node.apps(status=Status.OPEN, newest_first=bool(newest))
        mine = (app async for app in apps if app.opponent in (None, me) or me in app.players)
        return await _first(newest, mine)

    async def find(self, id_text: str, *, mine: bool = False) -> App:
        """The game or offer whose id starts so."""
        app = await self._core.find_app(id_text)
        if mine:
            self._core.seat_in(app)
        return app

    def invitation(self, app_id: int) -> Invitation:
        return Invitation(self._core.node.url, self.info.genesis_hash, app_id)

    # Staking and paying: in one step, or as quote, sign, submit and confirm

    async def offer(
        self,
        game: Game,
        stake: int,
        opponent: Account | None = None,
        *,
        channel: bool = True,
        window: int = WINDOW,
        force: bool = False,
    ) -> GameHandle:
        """Stake on a new game, and wait for its block. The `window` is in blocks, rounded up."""
        quote = await self.quote_offer(game, stake, opponent, channel=channel, window=window)
        return await self.game((await self._stake(quote, force)).id)

    async def join(self, app: App, *, force: bool = False) -> GameHandle:
        await self._stake(await self.quote_join(app), force)
        return await self.game(app.id)

    async def _stake(self, quote: Quote, force: bool) -> Transaction:
        """Nobody sees this quote, so what a person would be warned of is refused."""
        if not force and (danger := overstake(quote)):
            raise ManoError(f"{danger} Only force=True stakes it.", "unsound_stake")
        await self.confirm(sent := await self.spend(quote, force=force))
        return sent

    def withdraw(self, app_id: int) -> None:
        """Have an offer withdrawn once it is watched. A join may come first."""
        if self._core.store.genesis_of(app_id) is None:
            raise ManoError(f"this wallet made no offer {short_id(app_id)}", "unknown_app")
        self._core.withdraw(app_id)
        if self._following and (seat := self._watcher.seats.get(app_id)):
            seat.review()

    def note_page_offer(self, app_id: int) -> None:
        with suppress(sqlite3.Error):  # The money has left, and that must be told all the same.
            self._core.store.amend(app_id, offered_by_page=True)

    def page_offers(self) -> set[int]:
        """Those that were made from a page and have not ended, whichever run served it."""
        store, found = self._core.store, set[int]()
        with suppress(sqlite3.Error):
            unended = store.app_ids(unended_under=self._core.nodes.genesis_hash)
            found = {app_id for app_id in unended if store.record(app_id).offered_by_page}
        return found

    async def quote_offer(
        self,
        game: Game,
        stake: int,
        opponent: Account | None = None,
        *,
        channel: bool = True,
        window: int = WINDOW,
    ) -> Quote:
        return await stakes.quote_offer(self._core, game, stake, opponent, channel, window)

    async def quote_join(self, app: App) -> Quote:
        return await stakes.quote_join(self._core, app)

    async def quote_payment(self, recipient: Account, amount: int) -> Quote:
        return await stakes.quote_payment(self._core, recipient, amount)

    async def spend(self, quote: Quote, *, force: bool = False) -> Transaction:
        """Sign and submit. Only with `force` does it touch the reserve for fees."""
        return await stakes.spend(self._core, quote, force)

    async def sign(self, quote: Quote, *, force: bool = False) -> Transaction:
        return await stakes.sign_quote(self._core, quote, force)

    async def submit(self, quote: Quote, signed: Transaction) -> None:
        """If this raises `Unreachable`, the transaction may still land."""
        await stakes.send_quote(self._core, quote, signed)

    async def confirm(self, sent: Transaction | bytes) -> int:
        """Wait for a transaction's block, and give its height. One given whole is sent again."""
        whole = (sent,) if isinstance(sent, bytes) else (sent.hash, sent)
        height = await self._core.confirm(*whole)
        if self._following:
            with suppress(ManoError):
                await self._watcher.look()
        return height

    # Watching

    @asynccontextmanager
    async def watching(
        self, autonomy: Autonomy, only: int | None = None, *, patient: bool = False
    ) -> AsyncIterator[None]:
        """Watch all my games, or `only` one. Unless `patient`, first look, and raise a failure."""
        async with watching(self._core, autonomy, only) as self._watcher:
            if not patient:
                await self._watcher.look()
                await self._watcher.catch_up()
                await self._note_missed()
            self._following = True
            try:
                later = [self._note_missed(after_a_look=True)] if patient else []
                async with self._watcher.following(), alongside(*later):
                    yield
            finally:
                self._following = False

    async def _note_missed(self, *, after_a_look: bool = False) -> None:
        seats = self._watcher.seats
        await self.changed.until(lambda: seats or not after_a_look)
        await note_missed_claims(self._core, [seat.app for seat in seats.values()])

    def alerts(self, *, patient: bool = True) -> list[Alert]:
        """Those that stand. With patience, a node or a filing is given a few blocks first."""
        return self._watcher.alerts(patient=patient)

    async def give_topic(self) -> str | None:
        """Give the towers the settings' topic now. If none takes it, say why."""
        self._core.refresh_store_and_settings()
        seats = list(self._watcher.seats.values())
        for seat in seats:
            seat.review()
        await self.changed.until(lambda: all(seat.topic.job.idle for seat in seats))
        troubles = (seat.troubles.get(Part.TOPIC) for seat in seats)
        return next((trouble.cause for trouble in troubles if trouble), None)

    async def events(self) -> AsyncIterator[Event | Alert]:
        """What the wallet has done, met and raised since it was opened, and then as it happens."""
        while await self.changed.until(lambda: self._unread):
            yield self._unread.popleft()

    def listen(self, listener: Callable[[Event | Alert], None]) -> None:
        """The same, to a function that is called at once and must not block."""
        self._listeners.append(listener)
        for event in self._unread:
            listener(event)

    def _report(self, event: Event | Alert) -> None:
        if (
            isinstance(event, Trouble | Recovered)
            and event.part is Part.NODE
            and not self._following
        ):
            return  # Whoever asked the node gets the error.
        self._unread.append(event)
        for listener in self._listeners:
            try:
                listener(event)
            except Exception:
                log.exception("a listener failed")  # The seat that called is in mid-step.
        self.changed.notify()

    # Looking at games

    def games(self) -> list[SeatView]:
        """Those that are watched, the most pressing first."""
        return sorted(map(view_of, self._watcher.seats.values()), key=lambda view: view.urgency)

    async def ended_games(self, most: int | None = None) -> list[SeatView]:
        """The newest first, without their receipts."""
        core = self._core
        mine = core.node.apps(player=self.account, newest_first=True)
        apps = await _first(most, (app async for app in mine if app.ended))
        with suppress(sqlite3.OperationalError):
            unended = set(core.store.app_ids(unended_under=core.nodes.genesis_hash))
            await note_missed_claims(core, unseen := [app for app in apps if app.id in unended])
            for app in unseen:
                core.store.amend(app.id, ended=True)
        return [view_of_ended(core, app) for app in apps]

    async def game(self, app_id: int) -> GameHandle:
        """Any game of mine, even one that has ended or that the watcher has yet to see."""
        watcher = self._watcher
        if watcher.only == app_id:
            await self.changed.until(lambda: app_id in watcher.seats)
        if seat := watcher.seats.get(app_id) or self._ended.get(app_id):
            return GameHandle(seat)
        app = await self.find(short_id(app_id), mine=True)
        if app.ended:
            async with sitting(self._core, app_id, ONLY_LOOKING) as (_, seat):
                self._ended.put(app_id, seat)
                return GameHandle(seat)
        if self._following and app_id not in watcher.failures:
            await watcher.look()
        if app_id not in watcher.seats:
            why = watcher.failures.get(app_id, "the wallet is not watching it")
            raise ManoError(f"game {short_id(app_id)} cannot be played: {why}", "not_watched")
        return GameHandle(watcher.seats[app_id])

    async def export(self, id_text: str) -> GameFile:
        """The most of a game that the wallet or the chain holds, even with the node down."""
        return await game_file(self._core, id_text)


async def _first(most: int | None, apps: AsyncIterator[App]) -> list[App]:
    found = []
    async for app in apps:
        found.append(app)
        if len(found) == most:
            break
    return found

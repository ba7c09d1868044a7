"""The life of a room: learnt from the node once, kept on disk, and forgotten when its game ends."""

import asyncio
import logging
from typing import NoReturn
from weakref import WeakValueDictionary

from mano.channel.apps import App, Status, short_id
from mano.channel.binary import I64_MAX, I64_MIN
from mano.relay import metrics
from mano.relay.commits import Commits
from mano.relay.limits import RelayLimits
from mano.relay.lookups import Lookups, WrongChain
from mano.relay.room import Room, game_ended
from mano.relay.store import RelayStore
from mano.rules.errors import ManoError
from mano.service.runtime.allowance import Allowances

log = logging.getLogger(__name__)


class Rooms:
    def __init__(
        self, lookups: Lookups, store: RelayStore, commits: Commits, limits: RelayLimits
    ) -> None:
        self._lookups = lookups
        self._store = store
        self._commits = commits
        self._limits = limits
        self._allowances = Allowances(limits.lookups)
        # A session holds its room until its writes are over, so no game ever has two rooms.
        self._rooms = WeakValueDictionary[int, Room]()
        self._locks = WeakValueDictionary[int, asyncio.Lock]()

    async def genesis_hash(self, caller: str | None) -> bytes:
        if self._lookups.genesis_hash is not None:
            return self._lookups.genesis_hash
        self._charge_lookup(caller)
        return await self._lookups.confirm(self._deadline())

    async def open(self, app_id: int, caller: str | None) -> Room:
        deadline = self._deadline()
        async with self._locks.setdefault(app_id, asyncio.Lock()):
            while (room := await self._load(app_id)) is None:
                self._charge_lookup(caller)
                app = _playable(app_id, await self._lookups.app(app_id, deadline))
                await self._store.add_seats(app_id, app.players)
            return room

    async def sweep(self) -> NoReturn:
        """Ask the node about each game in turn, for ever, and forget those that have ended."""
        while True:
            try:
                await self._sweep_once()
            except WrongChain as error:
                log.error("%s", error)
            except ManoError:
                pass  # The node's and the store's troubles are logged where they are met.
            await asyncio.sleep(self._limits.sweep_rest_seconds)

    async def _sweep_once(self) -> None:
        app_id = await self._store.app_from(I64_MIN)
        while app_id is not None:
            # A node that does not know the game may only be behind, so that deletes nothing.
            app = await self._lookups.app(app_id, self._deadline())
            if app is not None and app.ended:
                await self._forget(app_id)
            await asyncio.sleep(self._limits.sweep_step_seconds)
            app_id = await self._store.app_from(app_id + 1) if app_id < I64_MAX else None

    async def _forget(self, app_id: int) -> None:
        async with self._locks.setdefault(app_id, asyncio.Lock()):
            if room := self._rooms.get(app_id):
                room.end()
                await self._commits.finish(*room.mailboxes)
            await self._store.forget(app_id)
        metrics.FORGOTTEN.inc()

    async def _load(self, app_id: int) -> Room | None:
        room = self._rooms.get(app_id)
        if room is None and (seats := await self._store.seats(app_id)):
            room = self._rooms[app_id] = Room(app_id, seats)
        return room

    def _deadline(self) -> float:
        return asyncio.get_running_loop().time() + self._limits.node_seconds

    def _charge_lookup(self, caller: str | None) -> None:
        """The caller is a network, or None for one that has no limits."""
        if caller is not None:
            if self._allowances[caller].is_spent:
                text = "this address has asked for too many new games: wait a while"
                raise ManoError(text, "too_fast")
            self._allowances.charge(caller, 1)
        metrics.LOOKUPS.inc()


def _playable(app_id: int, app: App | None) -> App:
    game = f"game {short_id(app_id)}"
    if app is None:
        raise ManoError(f"the relay's node knows no {game}", "unknown_app")
    if not app.channel:
        raise ManoError(f"{game} is played on chain, and needs no relay", "not_channel")
    if app.ended:
        raise game_ended(app_id)
    if app.status is not Status.ACTIVE or len(app.players) != 2:
        raise ManoError(f"nobody has joined {game} yet", "not_active")
    return app

"""A wallet in a folder on this machine."""

import logging
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any, Self

from mano.channel.accounts import Account
from mano.service.alerts.alarm import Alarm
from mano.service.alerts.alert import TURN, Alert
from mano.service.alerts.outlets import outlets_for
from mano.service.runtime.tasks import alongside, now
from mano.wallet.api.base import BaseWallet
from mano.wallet.api.turns import Waits, my_turns
from mano.wallet.platform.native.disk import back_up
from mano.wallet.platform.native.platform import NativePlatform
from mano.wallet.play.chains import switch_chain
from mano.wallet.play.seat import Autonomy
from mano.wallet.play.watcher import watching
from mano.wallet.safety.situation import Need
from mano.wallet.store.keyfile import KeyFile, key_path
from mano.wallet.store.keys import Keys, new_words
from mano.wallet.store.recovery import parse_words
from mano.wallet.store.settings import Settings

ALARM_SECONDS = 1.0
"""Some alerts arise from nothing happening, so they are also looked for by the clock."""
_USUAL = Autonomy()

log = logging.getLogger(__name__)


class Wallet(BaseWallet):
    """Used as `async with`, within which it watches all its games and raises their alerts.

    With None for its `autonomy` it asks nothing of the node until it is told to.
    """

    def __init__(
        self,
        home: Path,
        account: Account,
        keys: Keys | None,
        settings: Callable[[], Settings],
        autonomy: Autonomy | None,
    ) -> None:
        super().__init__(account, keys, NativePlatform(home, settings))
        self._autonomy = autonomy
        self._exits = AsyncExitStack()

    @classmethod
    def open(
        cls,
        home: Path | str,
        passphrase: str | None = None,
        *,
        settings: Callable[[], Settings] | None = None,
        autonomy: Autonomy | None = _USUAL,
    ) -> Self:
        """With no passphrase it only looks. The `settings` are asked for again at each block."""
        key_file = KeyFile.load(home := Path(home).expanduser())
        keys = None if passphrase is None else Keys(key_file.words(passphrase))
        if autonomy and not keys:
            autonomy = Autonomy(acts=False)
        return cls(home, key_file.account, keys, settings or partial(Settings.load, home), autonomy)

    @classmethod
    def of_address(cls, home: Path, account: Account, settings: Callable[[], Settings]) -> Self:
        """Somebody's games as the chain shows them, for their alerts. It takes no key."""
        return cls(home / "watching" / account.encode().hex(), account, None, settings, None)

    @classmethod
    def create(cls, home: Path | str, passphrase: str, settings: Settings) -> str:
        """Make a wallet, and give its recovery words."""
        cls.restore(home, passphrase, settings, words := new_words())
        return words

    @staticmethod
    def restore(home: Path | str, passphrase: str, settings: Settings, words: str) -> None:
        """Opened with the servers that it used before, it collects its games by itself."""
        KeyFile.seal(parse_words(words), passphrase).save(home := Path(home).expanduser())
        settings.save(home)

    @staticmethod
    def exists(home: Path) -> bool:
        return key_path(home).exists()

    @staticmethod
    def account_in(home: Path) -> Account:
        return KeyFile.load(home).account

    back_up = staticmethod(back_up)

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as stack:
            await stack.enter_async_context(self._core)
            if self._autonomy:
                await stack.enter_async_context(self.watching(self._autonomy))
                await stack.enter_async_context(alongside(self.raise_alerts()))
            self._exits = stack.pop_all()
        return self

    async def __aexit__(self, *exception: Any) -> None:
        await self._exits.__aexit__(*exception)

    @property
    def genesis_hash(self) -> bytes | None:
        """Of the chain that the wallet belongs to, once it has met one."""
        return self._core.nodes.genesis_hash

    def settings_under(self, genesis_hash: bytes) -> Settings | None:
        """The servers that the wallet used on a chain that it has left."""
        return self._core.store.settings_under(genesis_hash)

    async def switch_chain(self, node: str, *, force: bool = False) -> bytes:
        """Move to this node's chain, unless that leaves a game unwatched. Open the wallet anew."""
        info = await self._core.platform.node(node).info()
        await switch_chain(self._core, info, force=force)
        return info.genesis_hash

    async def raise_alerts(
        self,
        command: str | None = None,
        *,
        remember: bool = False,
        notify: Sequence[str] = (),
        turns: float | None = None,
    ) -> None:
        """For ever: as events, to a shell `command`, and to Apprise's URLs in `notify`.

        Those two also hear of a turn that has waited `turns` seconds. `remember` spares the next
        run a repeat.
        """
        alarm = self._alarm(command, notify, remember)
        waits = None if turns is None else Waits(turns, told=alarm.standing)
        while True:
            standing = self.alerts() + (waits.overdue(self.games(), now()) if waits else [])
            alarm.update(standing, complete=self._watcher.knows_all)
            if remember:
                self._remember(alarm)
            await self.changed.after(self.changed.count, ALARM_SECONDS)

    async def watch_once(
        self,
        autonomy: Autonomy,
        command: str | None = None,
        *,
        notify: Sequence[str] = (),
        turns: bool = False,
    ) -> None:
        """For a timer: do what is due, and raise the alerts that earlier runs have not."""
        alarm = self._alarm(command, notify, remember=True)
        async with watching(self._core, autonomy) as self._watcher:
            try:
                await self._watcher.look()
                await self._watcher.catch_up()
                await self._outwait_silence(alarm)
                await self._watcher.flush()
                await self._core.nodes.date_last_block()
            finally:
                standing = self.alerts(patient=False) + (my_turns(self.games()) if turns else [])
                alarm.update(standing, complete=self._watcher.knows_all)
                await alarm.finish()
                self._remember(alarm)

    async def _outwait_silence(self, alarm: Alarm) -> None:
        """The next run may be too late for a move that waits for a source while a claim runs."""

        def held_up() -> bool:
            return any(Need.A_SOURCE in view.needs and view.deadline for view in self.games())

        if held_up() and self.info.block_time:
            alarm.update(self.alerts(patient=False), complete=False)
            async with self._watcher.following():
                await self.changed.until(lambda: not held_up())

    def _alarm(self, command: str | None, notify: Sequence[str], remember: bool) -> Alarm:
        def tell(alert: Alert) -> None:
            if alert.kind != TURN:
                self._report(alert)

        raised = self._core.store.alerts() if remember else None
        return Alarm(log.warning, outlets_for(command, notify), raised, tell)

    def _remember(self, alarm: Alarm) -> None:
        with suppress(sqlite3.Error):
            if alarm.raised != self._core.store.alerts():
                self._core.store.keep_alerts(alarm.raised)

"""Raising a wallet's alerts, to its listeners and through outlets on this machine."""

import logging
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import suppress

from mano.service.alerts.alarm import Alarm
from mano.service.alerts.alert import TURN, Alert
from mano.service.alerts.outlets import outlets_for
from mano.service.runtime.tasks import now
from mano.wallet.api.turns import Waits, my_turns
from mano.wallet.api.watching import Watching
from mano.wallet.play.autonomy import Autonomy
from mano.wallet.play.core import Core
from mano.wallet.play.watcher import watching
from mano.wallet.safety.situation import Need

ALARM_SECONDS = 1.0
"""Some alerts arise from nothing happening, so they are also looked for by the clock."""

log = logging.getLogger(__name__)


class Alerting:
    def __init__(self, core: Core, watch: Watching, report: Callable[[Alert], None]) -> None:
        self._core, self._watch, self._report = core, watch, report

    async def run(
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
            standing = self._watch.alerts() + (
                waits.overdue(self._watch.views(), now()) if waits else []
            )
            alarm.update(standing, complete=self._watch.watcher.knows_all)
            if remember:
                self._remember(alarm)
            await self._core.changed.after(self._core.changed.count, ALARM_SECONDS)

    async def run_once(
        self,
        autonomy: Autonomy,
        command: str | None = None,
        *,
        notify: Sequence[str] = (),
        turns: bool = False,
    ) -> None:
        """For a timer: do what is due, and raise the alerts that earlier runs have not."""
        alarm = self._alarm(command, notify, remember=True)
        async with watching(self._core, autonomy) as self._watch.watcher:
            try:
                await self._watch.watcher.look()
                await self._watch.watcher.catch_up()
                await self._outwait_silence(alarm)
                await self._watch.watcher.flush()
            finally:
                standing = self._watch.alerts(patient=False) + (
                    my_turns(self._watch.views()) if turns else []
                )
                alarm.update(standing, complete=self._watch.watcher.knows_all)
                await alarm.finish()
                self._remember(alarm)

    async def _outwait_silence(self, alarm: Alarm) -> None:
        """The next run may be too late for a move that waits for a source while a claim runs."""

        def held_up() -> bool:
            return any(
                Need.A_SOURCE in view.needs and view.deadline for view in self._watch.views()
            )

        if held_up() and self._core.info.block_time:
            alarm.update(self._watch.alerts(patient=False), complete=False)
            async with self._watch.watcher.following():
                await self._core.changed.until(lambda: not held_up())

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

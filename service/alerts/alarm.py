"""Raising alerts: once, and again as time runs short, through each outlet that was asked for."""

import asyncio
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import takewhile
from typing import Protocol

from mano.rules.errors import ManoError
from mano.service.alerts.alert import Alert
from mano.service.runtime.tasks import now

RETRY_SECONDS = 30


class Outlet(Protocol):
    """A way to reach somebody."""

    at_once: int
    """How many alerts it may be given at a time."""

    async def send(self, alert: Alert) -> None:
        """Raise a `ManoError` unless it was delivered. Its text is shown, so it holds no secret."""


@dataclass(frozen=True, slots=True)
class _Missed:
    at: float
    alert: Alert
    outlets: tuple[Outlet, ...]


class Alarm:
    """Outlets are served in the background, and none waits for another."""

    def __init__(
        self,
        say: Callable[[str], None],
        outlets: Iterable[Outlet] = (),
        raised: Mapping[str, int] | None = None,
        tell: Callable[[Alert], None] | None = None,
    ) -> None:
        """`say` hears of an outlet's failures, and of each alert unless `tell` takes those."""
        self._say = say
        self._tell = tell or (lambda alert: say(f"ALERT {alert}"))
        self._rooms = {outlet: asyncio.Semaphore(outlet.at_once) for outlet in outlets}
        self.standing = dict(raised or {})
        """The stage of each alert, by its subject."""
        self._running: dict[asyncio.Task[None], str] = {}
        """The subject of each delivery that is under way."""
        self._missed: dict[str, _Missed] = {}
        """The earliest first."""

    @property
    def raised(self) -> dict[str, int]:
        """Those that stand and that every outlet has had, which a later run need not repeat."""
        owed = {*self._missed, *self._running.values()}
        return {one: stage for one, stage in self.standing.items() if one not in owed}

    def update(self, standing: Iterable[Alert], *, complete: bool = True) -> None:
        """Raise what is new, and try again where an alert was missed.

        If the list is `complete`, an alert that is not in it is over, and may be raised anew.
        """
        alerts = {alert.subject: alert for alert in standing}
        if complete:
            self.end([subject for subject in self.standing if subject not in alerts])
        for subject, alert in alerts.items():
            before, self.standing[subject] = self.standing.get(subject, -1), alert.stage
            if alert.stage > before:
                self._raise(alert, self._rooms)
        for missed in list(takewhile(_is_due, self._missed.values())):
            self._raise(alerts.get(missed.alert.subject, missed.alert), missed.outlets)

    def end(self, subjects: Iterable[str]) -> None:
        for subject in subjects:
            self.standing.pop(subject, None)
            self._missed.pop(subject, None)

    async def finish(self) -> None:
        await asyncio.gather(*self._running)

    def _raise(self, alert: Alert, outlets: Iterable[Outlet]) -> None:
        self._missed.pop(alert.subject, None)
        self._tell(alert)
        for outlet in outlets:
            task = asyncio.create_task(self._deliver(alert, outlet))
            self._running[task] = alert.subject
            task.add_done_callback(self._running.pop)

    async def _deliver(self, alert: Alert, outlet: Outlet) -> None:
        async with self._rooms[outlet]:
            # Behind a slow outlet, an alert may be over before its turn comes.
            if alert.subject not in self.standing:
                return
            try:
                await outlet.send(alert)
            except ManoError as error:
                self._say(str(error))
                self._miss(alert, outlet)

    def _miss(self, alert: Alert, outlet: Outlet) -> None:
        if alert.subject in self.standing:
            first = self._missed.get(alert.subject) or _Missed(now(), alert, ())
            outlets = tuple(dict.fromkeys((*first.outlets, outlet)))
            self._missed[alert.subject] = _Missed(first.at, alert, outlets)


def _is_due(missed: _Missed) -> bool:
    return now() - missed.at >= RETRY_SECONDS

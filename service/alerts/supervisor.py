"""Background work that is never lost to a fault of its own."""

import asyncio
import logging
from functools import partial

from mano.service.alerts.alert import Alert
from mano.service.runtime.tasks import Job, Notifier, Work, now

RESTART_SECONDS = 1.0
LONGEST_RESTART_SECONDS = 15.0
FAILURE_STANDS_SECONDS = 60.0
"""How long work has to last after a failure before it counts as sound again."""

log = logging.getLogger(__name__)


class Supervisor:
    """Runs background work. What raises is started again, and is an alert meanwhile."""

    def __init__(self, changed: Notifier) -> None:
        self.changed = changed
        self._failures: dict[str, tuple[float, Alert]] = {}

    def start(self, name: str, work: Work) -> asyncio.Task[None]:
        """Run `work` until it returns or is stopped. `name` is for people: `the link to URL`."""
        return asyncio.create_task(self.run_to_end(name, work))

    def job(self, name: str, work: Work) -> Job:
        return Job(partial(self.run_to_end, name, work), self.changed)

    async def run_to_end(self, name: str, work: Work) -> None:
        pause = RESTART_SECONDS
        while True:
            try:
                return await work()
            except Exception as error:
                if name not in self._standing():
                    log.exception("%s failed", name)
                message = f"A fault stopped {name}, which is being started again: {error!r}"
                self._failures[name] = now(), Alert("task_failed", message, topic=name)
                self.changed.notify()
            await asyncio.sleep(pause)
            pause = min(2 * pause, LONGEST_RESTART_SECONDS)

    def alerts(self) -> list[Alert]:
        return [alert for _, alert in self._standing().values()]

    def _standing(self) -> dict[str, tuple[float, Alert]]:
        lately = now() - FAILURE_STANDS_SECONDS
        self._failures = {name: last for name, last in self._failures.items() if last[0] > lately}
        return self._failures

import asyncio

import pytest

from mano.service.alerts import supervisor as supervision
from mano.service.alerts.supervisor import Supervisor
from mano.service.runtime import tasks
from mano.service.runtime.tasks import Notifier


@pytest.mark.parametrize("as_job", [False, True])
async def test_work_that_dies_is_started_again_and_is_an_alert_for_a_while(monkeypatch, as_job):
    monkeypatch.setattr(supervision, "RESTART_SECONDS", 0)
    supervisor, runs = Supervisor(Notifier()), []

    async def work():
        runs.append(None)
        if len(runs) < 3:
            raise KeyError("a fault")

    if as_job:
        job = supervisor.job("the work", work)
        job.request()
        await supervisor.changed.until(lambda: job.idle)
    else:
        await supervisor.start("the work", work)
    [alert] = supervisor.alerts()
    assert (len(runs), alert.kind) == (3, "task_failed")
    assert "the work" in alert.message and "a fault" in alert.message
    monkeypatch.setattr(supervision, "FAILURE_STANDS_SECONDS", 0)
    assert supervisor.alerts() == []


async def test_work_is_stopped_though_it_fails_at_that_moment(monkeypatch):
    monkeypatch.setattr(tasks, "CLEAN_UP_SECONDS", 0.01)
    working = asyncio.Event()

    async def work():
        first = not working.is_set()
        working.set()
        try:
            await asyncio.Event().wait()
        finally:
            if first:
                raise ConnectionError("the feed has closed")

    task = Supervisor(Notifier()).start("the work", work)
    await working.wait()
    await tasks.stop(task)
    assert task.cancelled()

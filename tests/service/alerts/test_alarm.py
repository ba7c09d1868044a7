import asyncio
import json

import pytest

from mano.rules.errors import ManoError
from mano.service.alerts import alarm, outlets
from mano.service.alerts.alarm import Alarm
from mano.service.alerts.alert import Alert
from mano.service.alerts.outlets import Command
from mano.service.runtime.eventloop import run

ALERT = Alert("test", "$(touch owned) '; \N{FIRE}" + "\N{FIRE}" * 100_000)


def test_a_command_may_end_without_reading_its_alert():
    async def many():
        for _ in range(12):
            await asyncio.gather(*(Command("exit 0").send(ALERT) for _ in range(Command.at_once)))

    run(many())


async def test_an_alerts_text_reaches_the_command_as_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    await Command("cat > told").send(ALERT)
    assert [path.name for path in tmp_path.iterdir()] == ["told"]
    assert json.loads((tmp_path / "told").read_text())["message"] == ALERT.message[:1000]


async def test_a_command_that_hangs_is_stopped(monkeypatch):
    monkeypatch.setattr(outlets, "COMMAND_SECONDS", 0.01)
    with pytest.raises(ManoError, match=r"the alert command was stopped after 0\.01 seconds"):
        await Command("sleep 600").send(ALERT)


async def test_an_alert_that_reached_nobody_is_raised_again_unless_it_has_ended(monkeypatch):
    told, ended, standing = [], Alert("test", "a", topic="a"), Alert("test", "b", topic="b")
    failing = Alarm(print, [Command("exit 1")], tell=told.append)
    failing.update([ended, standing], complete=False)
    await failing.finish()
    failing.update([standing], complete=False)
    assert told == [ended, standing]
    failing.end([ended.subject])
    monkeypatch.setattr(alarm, "RETRY_SECONDS", 0)
    failing.update([], complete=False)
    await failing.finish()
    assert told == [ended, standing, standing]


async def test_a_run_that_stops_before_an_alert_is_delivered_leaves_it_to_the_next():
    sending, alert = Alarm(print, [Command("exit 0")]), Alert("test", "a")
    sending.update([alert])
    meanwhile = sending.raised
    await sending.finish()
    assert (meanwhile, sending.raised) == ({}, {alert.subject: 0})

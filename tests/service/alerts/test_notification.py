import asyncio
import io
import logging

import pytest

from mano.rules.errors import ManoError
from mano.service.alerts import alarm, notification
from mano.service.alerts.alarm import Alarm
from mano.service.alerts.alert import Alert
from mano.service.alerts.outlets import MOST_URLS, outlets_for
from tests.kit.inbox import Inbox

ALERT = Alert("test", "Move <b>now</b>.", app_id=1)


@pytest.fixture
def log():
    """What a program would print. `caplog` also has what is kept from that."""
    logging.root.addHandler(handler := logging.StreamHandler(io.StringIO()))
    yield handler.stream
    logging.root.removeHandler(handler)


def ntfy(inbox):
    return f"ntfy://{inbox.address}/secret-topic?mode=private"


async def test_an_alert_goes_to_each_url(inbox):
    for outlet in outlets_for(None, [f"json://{inbox.address}/hook", ntfy(inbox)]):
        await outlet.send(ALERT)
    assert [(one["title"], one["message"]) for one in inbox.messages] == [
        ("mano: alert", str(ALERT))
    ] * 2
    assert (inbox.paths, inbox.messages[1]["topic"]) == (["/hook", "/"], "secret-topic")
    assert "X-Icon" not in inbox.headers[1]


@pytest.mark.parametrize("url", ["", "secret", "secret://x", "json://", "json://[secret"])
def test_a_bad_url_is_refused_by_its_number(inbox, url, log):
    with pytest.raises(ManoError, match="--notify 2 is not a URL") as refusal:
        outlets_for(None, [ntfy(inbox), url])
    assert "secret" not in str(refusal.value) + log.getvalue()


def test_too_many_urls_are_refused(inbox):
    with pytest.raises(ManoError, match="at most 8"):
        outlets_for(None, [ntfy(inbox)] * (MOST_URLS + 1))


@pytest.mark.parametrize("status", [307, 403])
async def test_a_url_that_fails_is_said_and_tried_again_alone(inbox, status, monkeypatch, log):
    said = []
    with Inbox(status) as failing:
        raiser = Alarm(said.append, outlets_for(None, [ntfy(inbox), ntfy(failing)]), tell=print)
        raiser.update([ALERT])
        await raiser.finish()
        assert said == [f"--notify 2 (ntfy) was not sent: it answered with status {status}"]
        assert (raiser.raised, failing.paths, log.getvalue()) == ({}, ["/"], "")
        failing.status = 200
        monkeypatch.setattr(alarm, "RETRY_SECONDS", 0)
        for _ in range(2):
            raiser.update([ALERT])
            await raiser.finish()
        assert (len(inbox.messages), len(failing.messages)) == (1, 2)
        assert raiser.raised == {ALERT.subject: 0}


async def test_a_url_that_hangs_holds_up_no_other_and_gets_nothing_that_is_over(inbox):
    later = Alert("test", "Later.")
    with Inbox() as slow:
        slow.gate.clear()
        raiser = Alarm(print, outlets_for(None, [ntfy(slow), ntfy(inbox)]))
        raiser.update([ALERT, later])
        await asyncio.to_thread(inbox.wait_for, 2)
        raiser.update([ALERT])
        slow.gate.set()
        await raiser.finish()
        assert [one["message"] for one in slow.messages] == [str(ALERT)]


async def test_a_url_that_never_answers_is_given_up_and_takes_one_thread(inbox, monkeypatch):
    monkeypatch.setattr(notification, "SEND_SECONDS", 0)
    inbox.gate.clear()
    [outlet] = outlets_for(None, [ntfy(inbox)])
    for why in "no answer", "still busy":
        with pytest.raises(ManoError, match=why):
            await outlet.send(ALERT)

"""The outlets that a command line can name: a shell command, and Apprise's URLs."""

import asyncio
import json
import os
import signal
from collections.abc import Sequence
from contextlib import suppress

from mano.lazy import load
from mano.rules.errors import ManoError
from mano.service.alerts.alarm import Outlet
from mano.service.alerts.alert import Alert
from mano.service.runtime.children import child_environment

COMMAND_SECONDS = 60
MOST_URLS = 8


def outlets_for(command: str | None, urls: Sequence[str]) -> list[Outlet]:
    """Refuses a URL that is of no use. Apprise is slow to import, so that waits for the first."""
    if len(urls) > MOST_URLS:
        raise ManoError(f"at most {MOST_URLS} URLs can be notified", "too_many")
    notifiers = [
        load("Notification", "mano.service.alerts.notification")(url, number)
        for number, url in enumerate(urls, 1)
    ]
    return [Command(command), *notifiers] if command else notifiers


class Command:
    """The details go in on standard input, never into the command line."""

    at_once = 8

    def __init__(self, line: str) -> None:
        self._line = line

    async def send(self, alert: Alert) -> None:
        try:
            status = await _run(self._line, json.dumps(alert.to_json()).encode() + b"\n")
        except TimeoutError:
            raise _failure(f"was stopped after {COMMAND_SECONDS} seconds") from None
        except OSError as error:
            raise _failure(f"could not be run: {error}") from None
        if status:
            raise _failure(f"failed with status {status}")


def _failure(what: str) -> ManoError:
    return ManoError(f"the alert command {what}", "alert_failed")


async def _run(command: str, details: bytes) -> int:
    # The pipe is filled first, since the command may end without ever reading it.
    reading, writing = os.pipe()
    try:
        with os.fdopen(writing, "wb") as pipe:
            pipe.write(details)
        process = await asyncio.create_subprocess_shell(
            command, stdin=reading, stdout=2, env=child_environment(), start_new_session=True
        )
    finally:
        os.close(reading)
    try:
        return await asyncio.wait_for(process.wait(), COMMAND_SECONDS)
    finally:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)

"""Sending alerts to a URL of Apprise's. The URL is a secret, so no message repeats any of it."""

import asyncio
import logging
import re
from concurrent.futures import Future
from threading import Thread

from apprise import Apprise, AppriseAsset, NotifyFormat, NotifyType

from mano.rules.errors import ManoError
from mano.service.alerts.alert import MESSAGE_LENGTH, TURN, Alert, title_of

SEND_SECONDS = 60

# Their warnings quote topics, and paths with tokens in them.
for _library in "apprise", "urllib3":
    logging.getLogger(_library).propagate = False


class Notification:
    at_once = 1

    def __init__(self, url: str, number: int) -> None:
        asset = AppriseAsset(
            app_id="mano",
            app_desc="mano",
            image_url_mask="",
            image_url_logo="",
            # A redirected POST becomes a GET, whose success would pass for a delivery.
            http_redirects=False,
            # Either would move the work to a thread that the program has to wait for at exit.
            async_mode=False,
            service_timeout=0,
        )
        self._apprise = Apprise(asset=asset)
        try:
            service = Apprise.instantiate(url, asset)
        except ValueError:
            service = None
        if service is None:
            message = f"--notify {number} is not a URL that Apprise can use, like ntfy://HOST/TOPIC"
            raise ManoError(message, "bad_url")
        self._apprise.add(service)
        self._name = f"--notify {number} ({service.service_name})"
        self._sending: Future[str | None] | None = None

    async def send(self, alert: Alert) -> None:
        """On a thread of its own, since one that hung in a shared pool would starve the games."""
        if self._sending and not self._sending.done():
            raise self._failure("it is still busy with an earlier one")
        self._sending = sending = Future[str | None]()
        sending.set_running_or_notify_cancel()
        Thread(target=lambda: sending.set_result(self._why_not_sent(alert)), daemon=True).start()
        try:
            why = await asyncio.wait_for(asyncio.wrap_future(sending), SEND_SECONDS)
        except TimeoutError:
            why = f"no answer in {SEND_SECONDS} seconds"
        if why:
            raise self._failure(why)

    def _why_not_sent(self, alert: Alert) -> str | None:
        kind = NotifyType.INFO if alert.kind == TURN else NotifyType.WARNING
        try:
            body = str(alert)[:MESSAGE_LENGTH]
            with self._apprise.notify(body, title_of(alert), kind, NotifyFormat.TEXT) as result:
                if result:
                    return None
                status = re.search(r"error=([0-9]{3})", " ".join(map(str, result.logs())))
        except Exception as error:
            return f"Apprise raised {type(error).__name__}"
        return f"it answered with status {status[1]}" if status else "it cannot be reached or used"

    def _failure(self, why: str) -> ManoError:
        return ManoError(f"{self._name} was not sent: {why}", "alert_failed")

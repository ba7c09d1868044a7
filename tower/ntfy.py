"""Telling a player of a claim that only they can answer, through the operator's ntfy server."""

import sqlite3
from collections import Counter
from dataclasses import replace

import aiohttp

from mano.channel.apps import short_id
from mano.rules.errors import ManoError
from mano.service.alerts.alert import Alert, title_of
from mano.service.chain.jsonclient import TIMEOUT, cause_of, proxy_for
from mano.service.runtime.recent import Recent
from mano.service.runtime.tasks import now
from mano.tower.holdings import DepositStore
from mano.tower.rations import DAILY, Rank, Rations

REMEMBERED_ALERTS = 65_536
HIGH = 4
"""Of ntfy's five priorities."""


class Ntfy:
    """An `Outlet`. The topic goes in the body, so nothing that a player chose is in the URL."""

    at_once = 8

    def __init__(
        self, url: str, token: str | None, store: DepositStore, daily: int = DAILY
    ) -> None:
        self.url = url
        self.results = Counter(sent=0, failed=0, spared=0)
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._store = store
        self._rations = Rations(daily)
        self._told = Recent[tuple[str, str], bool](REMEMBERED_ALERTS)

    async def send(self, alert: Alert) -> None:
        if alert.app_id is None or alert.account is None:
            return
        try:
            topic = (await self._store.topic(alert.app_id, alert.account)).name
            if topic:
                sent = await self._tell(topic, alert)
                self.results["sent" if sent else "spared"] += 1
        except (ManoError, sqlite3.Error) as error:
            self.results["failed"] += 1
            whom = f"game {short_id(alert.app_id)}: {alert.account}"
            raise ManoError(f"{whom} was not told through ntfy: {error}", "alert_failed") from None

    async def _tell(self, topic: str, alert: Alert) -> bool:
        """With no message to spare, a reminder is dropped. News fails, and so is tried again."""
        news = Rank.LATE_NEWS if alert.stage else Rank.NEWS
        rank, at = Rank.REMINDER if self._told.get((topic, alert.subject)) else news, now()
        if not self._rations.take(alert.account, rank, at):
            if rank is Rank.REMINDER:
                return False
            raise ManoError("it has had its share of the messages that ntfy takes")
        try:
            await self._publish(topic, _for_player(alert))
        except ManoError:
            self._rations.give_back(alert.account, at)
            raise
        self._told.put((topic, alert.subject), True)
        return True

    async def _publish(self, topic: str, alert: Alert) -> None:
        body = {"topic": topic, "title": title_of(alert), "message": str(alert), "priority": HIGH}
        try:
            async with aiohttp.request(
                "POST",
                self.url,
                json=body,
                headers=self._headers,
                allow_redirects=False,
                proxy=proxy_for(self.url),
                timeout=aiohttp.ClientTimeout(TIMEOUT),
            ) as reply:
                if reply.status != 200:
                    raise ManoError(f"it answered with status {reply.status}")
        except (aiohttp.ClientResponseError, aiohttp.InvalidURL):
            # Their text may repeat the topic, or a proxy's password.
            raise ManoError("its answer is not HTTP, or the proxy refused") from None
        except (aiohttp.ClientError, OSError) as error:
            raise ManoError(cause_of(getattr(error, "os_error", error))) from None


def _for_player(alert: Alert) -> Alert:
    """Why a filing failed is for the operator, and may name nodes that are not public."""
    if alert.kind != "not_filed":
        return alert
    when = "" if alert.deadline is None else f" by block {alert.deadline:,}"
    return replace(alert, message=f"The tower cannot file for you. Open your wallet{when}.")

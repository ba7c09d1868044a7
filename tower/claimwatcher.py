"""The claims that one of the tower's nodes shows, and the work that they make.

Each node has its own, so one that lies or stalls holds up only the work that it made itself.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import replace

from mano.channel.apps import WINDOW, App
from mano.channel.feed import Watch
from mano.channel.replies import NodeInfo
from mano.service.alerts.alert import Alert
from mano.service.chain.nodehealth import LEAST_GRACE_SECONDS
from mano.service.chain.nodes import CheckedNode, NodeApi
from mano.service.chain.nodeview import NodeView, Reading
from mano.service.render.durations import about
from mano.service.runtime.tasks import Notifier, now
from mano.tower.agenda import Agenda
from mano.tower.answerer import ClaimAnswerer, Standing
from mano.tower.holdings import Holdings

AT_ONCE = 32
BEHIND_BLOCKS = 2
SWEPT_EACH_BLOCK = 4
"""Quiet games that a node with no feed is asked about, to find those that ended unseen."""


class ClaimWatcher(NodeView):
    """`tended` hears of each game that has been tended, with the alerts that stood before."""

    def __init__(
        self,
        node: CheckedNode[NodeApi],
        holdings: Holdings,
        tended: Callable[[int, tuple[Alert, ...]], Awaitable[None]],
    ) -> None:
        super().__init__(node)
        self._held = holdings.games
        self._tended = tended
        self._unswept = deque[int]()
        self._work = Notifier()
        self.answerer = ClaimAnswerer(holdings, node)
        self.agenda = Agenda()
        self.claimed: dict[int, App] = {}
        self.ended: set[int] = set()
        self.standings: dict[int, Standing] = {}
        """Of the games that have an alert, or a filing under way."""

    def watched(self) -> Watch:
        return Watch(tuple(self._held))

    async def ask(self) -> Reading:
        client = self.node.client
        apps: dict[int, App | None] = {
            app.id: app async for app in client.apps(claimed=True) if app.id in self._held
        }
        self._unswept = self._unswept or deque(self._held)
        swept = [self._unswept.popleft() for _ in range(min(SWEPT_EACH_BLOCK, len(self._unswept)))]
        for app_id in [*self.claimed, *swept]:
            if app_id not in apps and app_id in self._held:
                apps[app_id] = await client.app(app_id)
        return Reading(apps)

    async def take(self, reading: Reading) -> None:
        for app_id, app in reading.apps.items():
            if app_id in self._held and self._note(app_id, app):
                self.schedule(app_id)

    def _note(self, app_id: int, app: App | None) -> bool:
        """Keep what matters of a game's state, and say whether that has changed."""
        before = self.claimed.pop(app_id, None), app_id in self.ended
        self.ended.discard(app_id)
        if app and app.ended:
            self.ended.add(app_id)
        elif app and app.claim:
            self.claimed[app_id] = app
        return before != (self.claimed.get(app_id), app_id in self.ended)

    def complete(self, info: NodeInfo) -> None:
        super().complete(info)
        self._wake()

    def _wake(self) -> None:
        for app_id in self.agenda.wake(self.info.height) if self.info else ():
            standing = self.standings.get(app_id, Standing())
            self.schedule(app_id, reminder=standing.filing_since is None)

    def schedule(self, app_id: int, *, reminder: bool = False) -> None:
        app, height = self.claimed.get(app_id), self.info.height if self.info else 0
        deadline = app.claim.challenge_deadline_height if app and app.claim else height + WINDOW
        self.agenda.add(app_id, deadline, now(), reminder=reminder)
        self._work.notify()

    def alerts(self) -> list[Alert]:
        since, info = self.agenda.waiting_since, self.node.info
        if since is None or info is None or not self.node.answering:
            return []
        if now() - since < max(BEHIND_BLOCKS * info.block_time, LEAST_GRACE_SECONDS):
            return []
        url = self.node.client.url
        message = f"The tower is behind: a game on {url} has waited {about(now() - since)}."
        return [Alert("tower_behind", message, topic=url)]

    async def work(self) -> None:
        await self.node.nodes.changed.until(lambda: self.info)
        # A fault in one game's work ends that on the others too, and then this starts again.
        for interrupted in list(self.agenda.in_hand):
            self.schedule(interrupted)
            self.agenda.done(interrupted, now())
        async with asyncio.TaskGroup() as workers:
            while True:
                count = self._work.count
                while len(self.agenda.in_hand) < AT_ONCE:
                    if (app_id := self.agenda.take()) is None:
                        break
                    workers.create_task(self._see_to(app_id))
                await self._work.after(count)

    async def _see_to(self, app_id: int) -> None:
        before, info = self.standings.get(app_id, Standing()), self.info
        assert info is not None
        try:
            standing = await self._tend(app_id, info, before)
        except Exception as error:
            # One game's trouble must not leave the others unanswered.
            alert = Alert("not_watched", f"This game cannot be watched: {error}", app_id=app_id)
            standing = replace(before, alerts=(alert,))
        self.standings[app_id] = standing
        if standing.is_quiet:
            del self.standings[app_id]
        try:
            await self._tended(app_id, before.alerts)
        finally:
            # Meanwhile its next block may have come, or this height may have proved false.
            height = min(info.height, (self.info or info).height)
            self.agenda.done(app_id, now(), standing.next_height(height))
            self._wake()
            self._work.notify()
        if self.agenda.waiting_since is None:
            self.node.nodes.changed.notify()

    async def _tend(self, app_id: int, info: NodeInfo, before: Standing) -> Standing:
        app = self.claimed.get(app_id)
        if app is None and self._held.get(app_id) and app_id not in self.ended:
            app = await self.node.client.app(app_id)
            if app is None or app.opening_seat is None:
                return Standing(filing_since=info.height)  # This node has yet to catch up.
            if app.ended:
                self._note(app_id, app)
        if app is None or app.ended:
            return Standing()
        return await self.answerer.tend(app, info, before)

"""Following one node: the only loop by which wallets and towers learn of blocks."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from msgspec.structs import replace

from mano.channel.apps import App
from mano.channel.feed import Feed, Watch
from mano.channel.replies import NodeInfo
from mano.rules.errors import ManoError
from mano.service.chain.nodes import CheckedNode, NodeApi
from mano.service.runtime.tasks import Notifier, alongside, now

RETRY_SECONDS = 1.0
POLLING_SECONDS = 60.0
"""How long a node whose feed gave nothing is polled, before the feed is tried again."""
READING_SECONDS = 120.0
"""Each request has its own limit. This one is for a node that makes a block take many."""
FEED_LAG_SECONDS = 2.0


@dataclass(frozen=True, slots=True)
class Reading:
    """The present state of some games. None stands for one that the node does not know."""

    apps: Mapping[int, App | None]
    balance: int | None = None


class NodeView(ABC):
    """What one node shows of the games that are watched. Rule 4: it is state, and never events."""

    def __init__(self, node: CheckedNode[NodeApi]) -> None:
        self.node = node
        self.info: NodeInfo | None = None
        """Where the node stood when the games were last read."""
        self.readings = 0
        self.fed = False
        self._reading = asyncio.Lock()
        self._added: list[int] | None = None
        self._adding = Notifier()

    @abstractmethod
    def watched(self) -> Watch:
        """What to name to a feed."""

    @abstractmethod
    async def ask(self) -> Reading:
        """Ask a node that has no feed about the games that may have changed."""

    @abstractmethod
    async def take(self, reading: Reading) -> None: ...

    def complete(self, info: NodeInfo) -> None:
        """All that changed up to this block has been taken."""
        self.info = info
        self.readings += 1

    def add(self, app_id: int) -> None:
        """A game has joined those that are `watched`."""
        if self._added is not None:
            self._added.append(app_id)
            self._adding.notify()

    async def refresh(self, after: int | None = None) -> NodeInfo:
        """Be as far as the node is now. With `after`, first wait a while for a block above it."""
        with self.node.attempt():
            info = await self.node.check(after)

            def reached() -> bool:
                return self.info is not None and self.info.height >= info.height

            if not (self.fed and await self.node.nodes.changed.until(reached, FEED_LAG_SECONDS)):
                async with self._in_time(), self._reading:
                    await self.take(await self.ask())
                    self.complete(info)
        return info

    async def follow(self) -> None:
        """Read every block, for ever. The node's health keeps count of the failures."""
        while True:
            with suppress(ManoError):
                await self._listen()
                until = now() + POLLING_SECONDS
                while now() < until:
                    await self._poll()
                continue
            await asyncio.sleep(RETRY_SECONDS)

    async def _poll(self) -> None:
        after, began = self.info.height if self.info and self.node.answering else None, now()
        if (await self.refresh(after)).height == after:
            await asyncio.sleep(began + RETRY_SECONDS - now())

    async def _listen(self) -> None:
        """Read the feed until it fails. Return if it never worked, for the node to be polled."""
        with self.node.attempt(partial=True):
            info = await self.node.check()
        try:
            async with self.node.client.feed() as feed:
                self._added, requests = [], list(self.watched().in_parts())
                async with alongside(self._keep_asking(feed, requests)):
                    while True:
                        await self._hear(feed, info, len(requests))
        except ManoError as error:
            if self.fed:
                self.node.judge(error)
                raise
        finally:
            self.fed, self._added = False, None

    async def _keep_asking(self, feed: Feed, requests: list[Watch]) -> None:
        while True:
            for request in requests:
                await feed.send(request)
            await self._adding.until(lambda: self._added)
            requests, self._added = list(Watch(tuple(self._added or ())).in_parts()), []

    async def _hear(self, feed: Feed, info: NodeInfo, requests: int) -> None:
        async with self._in_time():
            while True:
                said = await feed.receive()
                info = replace(info, height=said.height, timestamp=said.timestamp)
                info = await self.node.accept(
                    replace(info, genesis_hash=said.genesis_hash, protocol=said.protocol)
                )
                async with self._reading:
                    await self.take(Reading(said.games, min(said.balances.values(), default=None)))
                    if said.answered >= requests and not said.more:
                        self.fed = True
                        self.complete(info)
                        return self.node.judge(None)

    @asynccontextmanager
    async def _in_time(self) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(READING_SECONDS):
                yield
        except TimeoutError:
            raise self.node.too_slow() from None

"""The nodes that a program relies on, and how far it takes their word.

Whatever the genesis fixes is read from the genesis, whose hash is pinned. A height cannot be
checked, so no node is ever refused for one: a node that seems behind is reported, and still used.
"""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, contextmanager, suppress
from dataclasses import replace
from typing import Any, Generic, Protocol, TypeVar

from msgspec import structs

from mano.channel.accounts import Account
from mano.channel.apps import App, Status
from mano.channel.blocks import Block
from mano.channel.feed import Feed
from mano.channel.genesis import Genesis
from mano.channel.receipts import Receipt
from mano.channel.replies import NodeInfo, Unreachable
from mano.channel.transactions import Transaction
from mano.rules.errors import ManoError
from mano.service.alerts.alert import Alert
from mano.service.alerts.supervisor import Supervisor
from mano.service.chain.nodehealth import NodeHealth, grace_seconds
from mano.service.runtime.tasks import Notifier, now, stop

USUAL_LAG = 2
"""Blocks by which a sound node may trail another."""
LINGER_SECONDS = 5.0
"""How long the other nodes are waited for, once one has answered."""
MOST_PENDING = 256
"""Requests that a node may leave unanswered, before it is passed over."""
LOST_RACE = ("not_higher", "not_active", "wrong_turn")
"""Refusals that mean the chain has moved on, which the next look at it will show."""


class NodeApi(Protocol):
    """What is asked of a node. `NodeClient` is the one that asks over HTTP."""

    url: str

    async def info(self, after: int | None = None) -> NodeInfo: ...
    async def genesis(self) -> Genesis: ...
    async def last_block_timestamp(self) -> int: ...
    async def block(self, height: int) -> Block: ...

    async def balance(self, account: Account) -> int: ...
    async def app(self, app_id: int) -> App | None: ...
    async def receipts(self, app_id: int) -> tuple[Receipt, ...]: ...
    async def stake(self, app_id: int, player: Account) -> Transaction: ...
    async def submit(self, transaction: Transaction) -> bool: ...
    def feed(self) -> AbstractAsyncContextManager[Feed]: ...
    def apps(
        self,
        *,
        status: Status | None = None,
        player: Account | None = None,
        claimed: bool = False,
        newest_first: bool = False,
    ) -> AsyncIterator[App]: ...


async def unended_apps(node: NodeApi, player: Account) -> dict[int, App]:
    # Offers are listed first, so that one joined between the two lists is in the second.
    return {
        app.id: app
        for status in (Status.OPEN, Status.ACTIVE)
        async for app in node.apps(status=status, player=player)
    }


N = TypeVar("N", bound=NodeApi, covariant=True)
T = TypeVar("T")
Ask = Callable[["CheckedNode[N]"], Coroutine[Any, Any, T]]


class Nodes(Generic[N]):
    """It stores nothing. The caller keeps `genesis_hash` and `seen` for the next run.

    `tell` hears a node's URL with an error when it begins to fail, and with None when it is back.
    `advice` ends the message about a node that is on another chain.
    """

    def __init__(
        self,
        clients: Sequence[N],
        genesis_hash: bytes | None,
        seen_height: int = 0,
        tell: Callable[[str, ManoError | None], None] = lambda url, error: None,
        *,
        genesis: Genesis | None = None,
        advice: str = "name the right --node",
    ) -> None:
        self.all = [CheckedNode(client, self) for client in clients]
        self.genesis_hash = genesis_hash
        self.genesis = genesis if genesis and genesis.hash == genesis_hash else None
        self.seen = seen_height
        """The greatest height that is still believed."""
        self.tell = tell
        self.advice = advice
        self.changed = Notifier()
        self.tasks = Supervisor(self.changed)

    @property
    def several(self) -> bool:
        return len(self.all) > 1

    @property
    def by_trust(self) -> "list[CheckedNode[N]]":
        """In the order in which they were named, but for those that fail or have stopped."""
        return sorted(
            self.all, key=lambda node: (not node.info, not node.answering, not node.sound)
        )

    @property
    def leader(self) -> "CheckedNode[N]":
        return self.by_trust[0] if self.several else self.all[0]

    @property
    def lead(self) -> N:
        """The client to put a question to."""
        return self.leader.client

    @property
    def info(self) -> NodeInfo:
        """The last answer, from the first `check` on."""
        assert self.leader.info is not None
        return self.leader.info

    @property
    def behind(self) -> ManoError | None:
        return self.leader.behind

    @property
    def answering(self) -> bool:
        return any(node.answering for node in self.all)

    async def check(self, after: int | None = None) -> NodeInfo:
        """Ask where the chain stands. With `after`, first wait a while for a block above it."""

        async def check(node: CheckedNode[N], after: int | None = None) -> NodeInfo:
            with node.attempt():
                return await node.check(after)

        if after is not None:
            try:
                return await check(self.leader, after)
            except ManoError:
                if not self.several:
                    raise
        await self.ask_all(check)
        return self.info

    async def change_to(self, clients: Sequence[N]) -> None:
        """Rely on these from now on, once one of them has answered on this chain."""

        async def greet(node: CheckedNode[N]) -> None:
            with suppress(ManoError), node.attempt():
                await node.check()

        present = {node.client.url: node for node in self.all}
        named = [present.get(one.url) or CheckedNode(one, self) for one in clients]
        if named == self.all:
            return
        if not any(node.answering for node in named):
            await asyncio.gather(*(greet(node) for node in named if node not in self.all))
        if any(node.info for node in named):
            gone, self.all = [node for node in self.all if node not in named], named
            self.changed.notify()
            await stop(*(task for node in gone for task in node.pending))

    async def submit(self, transaction: Transaction) -> bool:
        """Send a transaction through every node, and say whether it was new to any."""
        return any(await self.ask_all(lambda node: node.client.submit(transaction)))

    async def date_last_block(self) -> None:
        """Let a program that looks only once tell that a chain has stopped."""

        async def date(node: CheckedNode[N]) -> None:
            if node.info and node.answering:
                with node.attempt():
                    node.health.backdate(await node.last_block_age(node.info))

        await self.ask_all(date)

    async def ask_all(self, ask: "Ask[N, T]", *, linger: bool = True) -> list[T]:
        """The answers of those that give one soon enough. It raises only if none gives any.

        Slow requests are left to finish, so that a quick liar cannot shut an honest node out.
        """
        if not self.several:
            return [await ask(self.all[0])]
        if self.genesis_hash is None:
            await self._pin()
        asked = {task: node for node in self.by_trust if (task := node.start(ask))}

        def answers() -> list[T]:
            return [task.result() for task in asked if task.done() and not _failure(task)]

        def awaited() -> list[CheckedNode[N]]:
            return [node for task, node in asked.items() if not (task.done() or node.error)]

        await self.changed.until(lambda: answers() or all(task.done() for task in asked))
        if not answers():
            failures = [failure for task in asked if (failure := _failure(task))]
            failures.sort(key=lambda failure: isinstance(failure, Unreachable))
            raise failures[0] if failures else self.leader.too_slow()
        if linger and not await self.changed.until(lambda: not awaited(), LINGER_SECONDS):
            for node in awaited():
                node.judge(node.too_slow())
        return answers()

    async def _pin(self) -> None:
        """The chain is that of the first node named that answers, and not of the quickest."""
        for node in self.all:
            with suppress(ManoError), node.attempt():
                await node.check()
                return

    def alerts(self, *, patient: bool = True) -> list[Alert]:
        """With patience, a node is given the time that a restart takes."""
        found = [
            replace(alert, message=f"{node.client.url}: {alert.message}", topic=node.client.url)
            if self.several
            else alert
            for node in self.all
            for alert in node.health.alerts(now(), patient=patient)
        ]
        return found + self.tasks.alerts()

    async def close(self) -> None:
        await stop(*(task for node in self.all for task in node.pending))


def _failure(task: asyncio.Task[Any]) -> BaseException | None:
    """A request is cancelled when its node is dropped, which must not cancel whoever asked."""
    if task.cancelled():
        return Unreachable("the node is no longer used", "node_unreachable")
    return task.exception()


class CheckedNode(Generic[N]):
    """One node, with what its answers have shown of it."""

    def __init__(self, client: N, nodes: Nodes[N]) -> None:
        self.client = client
        self.nodes = nodes
        self.info: NodeInfo | None = None
        self.behind: ManoError | None = None
        self.error: ManoError | None = None
        self.health = NodeHealth()
        self.pending: dict[asyncio.Task[Any], None] = {}
        self._growing = False

    @property
    def answering(self) -> bool:
        return self.info is not None and self.error is None

    @property
    def sound(self) -> bool:
        return self.answering and not self.health.alerts(now(), patient=False)

    def start(self, ask: "Ask[N, T]") -> asyncio.Task[T] | None:
        """Begin a request that nobody has to wait for."""

        def done(task: asyncio.Task[T]) -> None:
            del self.pending[task]
            _failure(task)  # Or asyncio would log it as lost.
            self.nodes.changed.notify()

        if len(self.pending) >= MOST_PENDING:
            return None
        task = asyncio.create_task(ask(self))
        self.pending[task] = None
        task.add_done_callback(done)
        return task

    def too_slow(self) -> Unreachable:
        return Unreachable(f"the node at {self.client.url} is too slow", "node_unreachable")

    @contextmanager
    def attempt(self, *, partial: bool = False) -> Iterator[None]:
        """Judge the node by all of a block's requests. A `partial` success does not count."""
        try:
            yield
        except ManoError as error:
            self.judge(error)
            raise
        if not partial:
            self.judge(None)

    def judge(self, error: ManoError | None) -> None:
        before, self.error = self.error, error
        if self.info and not error:
            self.health.answered(self.info, now(), self.behind)
        elif error:
            self.health.failed(error, now())
        if (before is None) != (error is None):
            self.nodes.tell(self.client.url, error)
        self.nodes.changed.notify()

    async def check(self, after: int | None = None) -> NodeInfo:
        return await self.accept(await self.client.info(after))

    async def accept(self, said: NodeInfo) -> NodeInfo:
        genesis, nodes = await self._genesis(said.genesis_hash), self.nodes
        info = structs.replace(
            said, min_fee=genesis.min_fee, block_time=genesis.block_time, dev=genesis.dev
        )
        if self.info and info.height != self.info.height:
            self._growing = info.height > self.info.height
        if info.height >= nodes.seen - USUAL_LAG:
            nodes.seen, self.behind = max(nodes.seen, info.height), None
        elif await self._keeps_up(info):
            nodes.seen, self.behind = info.height, None
        else:
            self.behind = ManoError(
                f"the node at {self.client.url} is behind: it is at block {info.height:,}, and "
                f"block {nodes.seen:,} has been seen",
                "node_behind",
            )
        self.info = info
        return info

    async def _keeps_up(self, info: NodeInfo) -> bool:
        """Whether it is at the chain's end after all, so that the greater height was false."""
        if not info.block_time:
            return self._growing
        return await self.last_block_age(info) < grace_seconds(info.block_time)

    async def last_block_age(self, info: NodeInfo) -> int:
        return info.timestamp - await self.client.last_block_timestamp()

    async def _genesis(self, said_hash: bytes) -> Genesis:
        nodes = self.nodes
        self._require(said_hash, nodes.genesis_hash)
        if nodes.genesis is None:
            genesis = await self.client.genesis()
            self._require(genesis.hash, nodes.genesis_hash or said_hash)
            nodes.genesis, nodes.genesis_hash = genesis, genesis.hash
        return nodes.genesis

    def _require(self, shown: bytes, pinned: bytes | None) -> None:
        if pinned is not None and shown != pinned:
            raise ManoError(
                f"the node at {self.client.url} is on another chain (genesis {shown.hex()[:12]}, "
                f"not {pinned.hex()[:12]}): {self.nodes.advice}",
                "wrong_chain",
            )

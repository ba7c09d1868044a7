"""One of several producers: it replays the shared log, and adds to it when it is the active one."""

import asyncio
import logging
import sqlite3
import time
from contextlib import suppress

from mano.channel.urls import parse_url
from mano.node.chain.batch import BadBlock, Batch
from mano.node.roles.cluster.etcd import ANSWER_SECONDS, EtcdUnavailable
from mano.node.roles.cluster.lease import Lease
from mano.node.roles.cluster.sharedlog import Head, SharedLog, View
from mano.node.roles.follow.catchup import catch_up
from mano.node.roles.follow.peer import Peer
from mano.node.roles.forwarder import Forwarder
from mano.node.roles.producer import Producer
from mano.node.roles.recovery import Recovery
from mano.node.storage.folder import NodeKeys, mark_behind
from mano.node.storage.history import RAW_BYTES_PER_PAGE
from mano.rules.errors import ManoError
from mano.service.chain.client import NodeClient, Refused, Unreachable

POLL_SECONDS = 0.2
RETRY_SECONDS = 2.0
FAILOVER_SECONDS = 10.0
"""How long a request waits at a standby for some producer to become active."""

log = logging.getLogger(__name__)


class Member(Producer):
    forwarder: Forwarder

    def __init__(self, keys: NodeKeys, shared: SharedLog, url: str, recovery: Recovery) -> None:
        """`url` is where the other producers reach this one."""
        super().__init__(recovery.node, keys)
        self._shared, self._url, self._recovery = shared, url, recovery
        self._lease = Lease(shared, url)
        self.forwarder = Forwarder(FAILOVER_SECONDS)
        self._turn_revision: int | None = None
        self._unsettled: tuple[tuple[int, int], Batch] | None = None
        self._last_block_at = time.monotonic()
        self.node.trouble = "etcd has not been heard from yet"

    async def run(self) -> None:
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._lease.keep_alive())
                while True:
                    await asyncio.sleep(await self._step())
        finally:
            await self._lease.give_up()

    async def _step(self) -> float:
        """Do what is due, and give the seconds to rest."""
        try:
            async with self._one_at_a_time:
                view = await self._level()
                if self._is_active(view) and self._seconds_to_block() <= 0:
                    await self._append(view)
        except (ManoError, sqlite3.Error, OSError) as error:
            self.node.report(str(error))
            self.node.metrics.producing.set(False)
            if isinstance(error, EtcdUnavailable):
                return POLL_SECONDS
            # The fault is this node's own, so it must not keep a sound one waiting.
            await self._lease.give_up()
            return RETRY_SECONDS
        if self._is_active(view):
            self.node.report(None)
            return min(POLL_SECONDS, self._seconds_to_block())
        stall = self.node.stall()
        self.node.report(stall and f"{_url_of(view)} keeps the turn, but {stall}")
        await self._hand_over(view)
        return POLL_SECONDS

    def _seconds_to_block(self) -> float:
        """Counted from the last block that this node saw, whoever made it and however late."""
        block_time = self.node.genesis.block_time or float("inf")
        return self._last_block_at + block_time - time.monotonic()

    async def _extend(self, blocks: int) -> None:
        for _ in range(blocks):
            view = await self._level()
            if not self._is_active(view) or not await self._append(view):
                raise ManoError("this producer is not the active one", "not_producer")

    async def _append(self, view: View) -> bool:
        """Make a block, which is stored and shown only once etcd has it."""
        assert view.active is not None
        fence = view.head_revision, view.active.revision
        # If etcd's answer was lost, the block may be in the log yet. So it is offered again.
        if self._unsettled is None or self._unsettled[0] != fence:
            self._unsettled = fence, await self.node.build(self.authority)
        batch = self._unsettled[1]
        if appended := await self._shared.append(view, batch.blocks[0]):
            await self.node.commit(batch)
            self._last_block_at = time.monotonic()
        return appended

    async def _level(self) -> View:
        """Come level with the log, take the turn if nobody has it, and say how things stand."""
        while True:
            lease, view = await self._lease.obtain(), await self._shared.view()
            if view.head is None or self._recovery.witnesses is not None:
                await self._recovery.attempt()
            if view.head is None:
                await self._shared.begin(self.node.tip)
                continue
            mark_behind(self._recovery.folder)
            await self._note_turn(view)
            if self.node.tip.height < view.head.height:
                await self._catch_up(view.head, view.members)
                self._last_block_at = time.monotonic()
                continue
            self._require_level(view.head)
            # Only now is this folder known to be of the chain in etcd, and fit to speak for it.
            if self.node.upgrade_to > view.protocol:
                await self._shared.upgrade(self.node.upgrade_to)
            self.node.upgrade_to = max(self.node.upgrade_to, view.protocol)
            if self._is_active(view):
                return view
            # A standby tries too. An etcd that is full or read-only answers every read, and
            # only a write shows that it would refuse the turn.
            if not await self._shared.take_turn(self._url, lease) and view.active is not None:
                return view

    def _require_level(self, head: Head) -> None:
        tip = self.node.tip
        if tip.hash != head.hash:
            raise ManoError(
                f"this folder ends with block {tip.height}, {tip.hash.hex()}, but the log in etcd "
                f"with block {head.height}, {head.hash.hex()}: was etcd restored from a snapshot, "
                "or the folder run without it?",
                "log_differs",
            )

    async def _catch_up(self, head: Head, members: list[str]) -> None:
        height = self.node.tip.height
        if height + 1 < head.oldest:
            await self._catch_up_from_peers(head, members)
            return
        page, size = list[bytes](), 0
        while height + len(page) < head.height and size < RAW_BYTES_PER_PAGE:
            if (data := await self._shared.read(height + len(page) + 1)) is None:
                break
            page.append(data)
            size += len(data)
        await (self.node.adopt(page) if page else self._catch_up_from_peers(head, members))

    async def _catch_up_from_peers(self, head: Head, members: list[str]) -> None:
        node, why = self.node, "no other producer that is running has it"
        wanted = node.tip.height + 1
        for url in members:
            if url == self._url:
                continue
            try:
                async with Peer(url) as peer:
                    if (height := (await peer.info_of(node.genesis)).height) >= wanted:
                        node.report(f"catching up with {url}, which is at block {height}")
                        await catch_up(node, peer, height)
                        return
            except BadBlock:
                raise
            except ManoError as error:
                why = str(error)
        message = f"block {wanted} is not in etcd, whose log ends at {head.height}, and {why}"
        raise ManoError(message, "behind_log")

    def _is_active(self, view: View) -> bool:
        return view.active is not None and view.active.lease == self._lease.id

    async def _note_turn(self, view: View) -> None:
        active = self._is_active(view)
        self.node.metrics.producing.set(active)
        if view.active is None or view.active.revision == self._turn_revision:
            return
        self._turn_revision, url = view.active.revision, _url_of(view)
        if active:
            log.info("this is now the active producer, at block %d", self.node.tip.height)
            await self.forwarder.answer_here()
        else:
            log.info("standing by for the active producer, %s", url)
            # A turn under this node's own URL is that of its last process, and will run out.
            if url == self._url:
                await self.forwarder.point_nowhere()
            else:
                await self.forwarder.point_at(url)

    async def _hand_over(self, view: View) -> None:
        """Give the active producer what this one took before it knew that its turn had ended."""
        mempool = self.node.mempool
        if not len(mempool) or _url_of(view) == self._url:
            return
        with suppress(Unreachable, TimeoutError):
            async with NodeClient(_url_of(view)) as active, asyncio.timeout(ANSWER_SECONDS):
                for transaction in mempool.ordered(self.node.tip.height + 1):
                    with suppress(Refused):
                        await active.submit(transaction)
                    mempool.remove(transaction.hash)


def _url_of(view: View) -> str:
    assert view.active is not None
    return parse_url(view.active.value.decode(errors="replace"))

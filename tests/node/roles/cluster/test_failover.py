"""Two producers and three etcd members, of which some are killed or frozen."""

import asyncio
import shutil
import signal
from collections import Counter
from contextlib import asynccontextmanager, suppress
from functools import partial

from mano.channel.bodies import SendZBC
from mano.channel.replies import Effect
from mano.service.chain.client import Unreachable
from tests.node.kit import CREATOR, JOINER
from tests.node.live import new_chain
from tests.node.processes import eventually, watched
from tests.node.roles.cluster.etcd import etcd_cluster, leader_of

RECOVERY_SECONDS = 10
BLOCKS_PER_SECOND = 5


class Cluster:
    """Notes every block that either producer ever shows, to hold both to them at the end."""

    def __init__(self, etcd, producers):
        self.etcd, self.producers, self.shown = etcd, producers, set()

    async def witness(self, producer):
        while True:
            with suppress(Unreachable):
                latest = await producer.get("/blocks/latest")
                self.shown.add((latest["height"], latest["block_hash"]))
            await asyncio.sleep(0.05)

    async def roles(self):
        """The active producer and the standby, once both are healthy."""

        async def settled():
            active = [await producer.gauge("producing") for producer in self.producers]
            troubles = [await producer.trouble() for producer in self.producers]
            return sum(active) == 1 and not any(troubles) and active

        active = await eventually(settled, "one active producer")
        return self.producers if active[0] else self.producers[::-1]

    async def pay(self, producer):
        """Have a payment confirmed through this producer, sending it again as a wallet does."""
        payment = producer.sign(CREATOR, SendZBC(1), recipient=JOINER.account)

        async def confirmed():
            with suppress(Unreachable):
                await producer.submit(payment)
                return await has_applied(producer, payment)

        await eventually(confirmed, "a payment")
        return payment

    async def recovers(self, producer):
        """A transaction that is sent now is in a block soon."""
        async with asyncio.timeout(RECOVERY_SECONDS):
            return await self.pay(producer)

    async def check(self, *payments):
        """Nothing was lost or forked, and the time without blocks was not made up."""
        height = max(self.shown)[0]
        for producer in self.producers:
            await producer.reach(height)
            chain = await producer.hashes()
            assert {block for block in self.shown if block[0] <= height} <= set(enumerate(chain))
            for payment in payments:
                await eventually(partial(has_applied, producer, payment), "a payment")
        blocks = (await producer.get("/blocks", limit=1000))["blocks"]
        each_second = Counter(block["timestamp"] for block in blocks if block["height"])
        assert max(each_second.values()) <= BLOCKS_PER_SECOND


async def has_applied(producer, payment):
    return (await producer.status(payment.hash)).effect is Effect.APPLIED


@asynccontextmanager
async def cluster_of(tmp_path):
    first = new_chain(tmp_path / "first", block_milliseconds=1000 // BLOCKS_PER_SECOND)
    second = shutil.copytree(first, tmp_path / "second")
    with etcd_cluster(tmp_path, 3) as etcd:
        # Both producers ask the leader first, so that to kill it is to take their endpoint too.
        leader = leader_of(etcd)
        urls = ",".join(member.url for member in sorted(etcd, key=lambda m: m is not leader))
        async with watched(first, "--etcd", urls) as one, watched(second, "--etcd", urls) as other:
            cluster = Cluster(etcd, [one, other])
            witnesses = [asyncio.create_task(cluster.witness(node)) for node in (one, other)]
            try:
                yield cluster
            finally:
                for witness in witnesses:
                    witness.cancel()


async def test_the_standby_takes_over_from_a_killed_producer(tmp_path):
    async with cluster_of(tmp_path) as cluster:
        active, standby = await cluster.roles()
        before = await cluster.pay(standby), await cluster.pay(active)
        active.process.kill()
        after = await cluster.recovers(standby)
        await active.restart()
        await cluster.check(*before, after, await cluster.pay(active))


async def test_a_frozen_producer_wakes_to_find_itself_the_standby(tmp_path):
    async with cluster_of(tmp_path) as cluster:
        active, standby = await cluster.roles()
        before = await cluster.pay(active)
        active.process.popen.send_signal(signal.SIGSTOP)
        after = await cluster.recovers(standby)
        active.process.popen.send_signal(signal.SIGCONT)
        await cluster.check(before, after, await cluster.pay(active))
        assert await cluster.roles() == [standby, active]


async def test_blocks_go_on_without_the_etcd_leader_and_stop_without_a_majority(tmp_path):
    async with cluster_of(tmp_path) as cluster:
        active, standby = await cluster.roles()
        before = await cluster.pay(active)
        leader = leader_of(cluster.etcd)
        leader.kill()
        after = await cluster.recovers(standby)

        second = next(member for member in cluster.etcd if member is not leader)
        second.kill()
        for producer in active, standby:
            await producer.troubled("cannot use etcd")
        height = await active.height()
        with suppress(TimeoutError):
            await asyncio.wait_for(active.info(after=height), 1)
        assert await active.height() == height
        second.start()
        await cluster.check(before, after, await cluster.pay(active))

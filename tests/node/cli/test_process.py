"""`mano-node run` as a real process."""

import asyncio
import os
import random
import resource
import signal
from contextlib import closing, suppress
from pathlib import Path

import pytest

from mano.channel.apps import Status
from mano.channel.blocks import Block
from mano.channel.bodies import SendZBC
from mano.channel.replies import Progress
from mano.node.chain.batch import Batch
from mano.node.storage.folder import CHAIN_FILE
from mano.node.storage.store import ChainStore
from mano.service.chain.client import Refused, Unreachable
from tests.kit.programs import until
from tests.node.kit import (
    CREATOR,
    FULL_BOARD,
    FUNDS,
    GOMOKU_32,
    JOINER,
    OPENER_WINS,
    STRANGER,
    offer,
    settlement,
)
from tests.node.live import Visitor, new_chain, node_process

linux_only = pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="it needs Linux")


@pytest.fixture
def folder(tmp_path):
    return new_chain(tmp_path / "node")


def assert_whole(folder):
    """The stored state is exactly what the stored blocks lead to."""
    with closing(ChainStore(folder / CHAIN_FILE)) as store:
        replayed = Batch.from_genesis(store.genesis)
        for data in store.raw_blocks(0):
            replayed.replay(Block.decode(data))
        ledger = replayed.ledger
        assert (store.tip(), store.ledger().pool) == (replayed.tip, ledger.pool)
        assert {account: store.holding(account) for account in ledger.balances} == ledger.balances
        assert {app_id: store.app(app_id) for app_id in ledger.apps} == ledger.apps


async def keep_busy(visitor, confirmed, first_block):
    with suppress(Unreachable):
        while True:
            sent = [
                await visitor.send(CREATOR, SendZBC(1), recipient=STRANGER.account),
                await visitor.send(JOINER, offer(stake=1)),
            ]
            while (status := await visitor.status(sent[0].hash)).status is Progress.MEMPOOL:
                pass
            confirmed[sent[0].hash] = status, await visitor.get(f"/blocks/{status.block_height}")
            first_block.set()


async def test_killed_at_any_moment_it_keeps_every_confirmed_block_and_no_half_of_one(tmp_path):
    # With a block each millisecond, it spends most of its time in the middle of one.
    folder, confirmed = new_chain(tmp_path / "node", block_milliseconds=1), {}
    chance = random.Random(0)
    with node_process(folder) as process:
        for _ in range(6):
            async with Visitor(process.url) as visitor:
                first_block = asyncio.Event()
                busy = [
                    asyncio.create_task(keep_busy(visitor, confirmed, first_block))
                    for _ in range(3)
                ]
                await first_block.wait()
                asyncio.get_running_loop().call_later(chance.random() / 20, process.kill)
                await asyncio.gather(*busy)
            process.start()
        async with Visitor(process.url) as visitor:
            for transaction_hash, (status, block) in confirmed.items():
                assert await visitor.status(transaction_hash) == status
                assert await visitor.get(f"/blocks/{status.block_height}") == block
            assert (await visitor.get("/supply"))["total"] == 3 * FUNDS + 10**15
    assert_whole(folder)


async def test_a_window_survives_a_kill_and_what_was_waiting_can_be_sent_again(folder):
    with node_process(folder) as process:
        async with Visitor(process.url) as visitor:
            app = await visitor.start()
            await visitor.apply(CREATOR, settlement(app, OPENER_WINS[:4]))
            override = await visitor.send(JOINER, settlement(app, OPENER_WINS))
        process.kill()
        process.start()
        async with Visitor(process.url) as visitor:
            assert (await visitor.status(override.hash)).status is Progress.NOT_FOUND
            assert await visitor.submit(override)
            await visitor.mine(241)
            assert (await visitor.app(app.id)).status is Status.ACTIVE
            await visitor.mine()
            assert (await visitor.app(app.id)).result.winner_seat == app.opening_seat
        assert process.stop() == 0
    assert "win, paid to seat" in process.output and "Traceback" not in process.output


@linux_only
async def test_with_the_disk_full_nothing_is_confirmed_and_with_room_again_it_goes_on(folder):
    with node_process(folder) as process:
        async with Visitor(process.url) as visitor:
            await visitor.mine(20)
            payment = await visitor.send(CREATOR, SendZBC(1), recipient=JOINER.account)
            limits = resource.prlimit(process.popen.pid, resource.RLIMIT_FSIZE)
            resource.prlimit(process.popen.pid, resource.RLIMIT_FSIZE, (4096, limits[1]))
            with pytest.raises(Refused, match="cannot store block 21"):
                await visitor.mine()
            assert (await visitor.status(payment.hash)).status is Progress.MEMPOOL
            assert await visitor.balance(JOINER.account) == FUNDS
            status, health = await visitor.request("GET", "/health")
            assert status == 503 and "cannot store block 21" in health["error"]
            assert "mano_node_healthy 0.0" in (await visitor.request("GET", "/metrics"))[1]

            resource.prlimit(process.popen.pid, resource.RLIMIT_FSIZE, limits)
            assert await visitor.mine() == 21
            assert await visitor.balance(JOINER.account) == FUNDS + 1
            assert (await visitor.request("GET", "/health"))[0] == 200
    assert_whole(folder)


def parents():
    """Of every living process, by its id."""
    found = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, parent, *_ = stat.read_text().rpartition(")")[2].split()
            if state != "Z":
                found[int(stat.parent.name)] = int(parent)
    return found


@linux_only
@pytest.mark.parametrize("end", [signal.SIGTERM, signal.SIGKILL], ids=["stopped", "killed"])
async def test_its_signature_checker_ends_with_it(folder, end):
    with node_process(folder) as process:
        async with Visitor(process.url) as visitor:
            app = await visitor.start(GOMOKU_32)
            await visitor.apply(CREATOR, settlement(app, FULL_BOARD[:50]))
        [checker] = [pid for pid, parent in parents().items() if parent == process.popen.pid]
        os.kill(process.popen.pid, end)
        process.wait()
        until(lambda: checker not in parents(), "the checker's end")
    assert "Traceback" not in process.output

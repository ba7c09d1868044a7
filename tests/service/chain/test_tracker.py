"""The tracker against a real node, whose answers a test may bend."""

import asyncio
import subprocess
import sys
from contextlib import asynccontextmanager

import pytest
from msgspec import structs

from mano.channel.apps import WINDOW
from mano.channel.replies import Unreachable
from mano.rules.errors import ManoError
from mano.service.chain import nodeview
from mano.service.chain.nodes import Nodes
from mano.service.chain.tracker import Tracker
from tests.kit.bent import Bent
from tests.node.kit import CREATOR, FEE, OPENER_WINS, damaged, genesis_of, settlement
from tests.node.live import new_chain, running_node


@pytest.fixture
async def node(tmp_path):
    async with running_node(new_chain(tmp_path / "chain")) as visitor:
        yield visitor


async def claimed_game(node, moves=2):
    app = await node.start()
    await node.apply(CREATOR, settlement(app, OPENER_WINS[:moves]))
    return app


async def test_what_the_genesis_fixes_is_not_taken_from_the_node(node):
    greedy = Bent(
        node, info=lambda info: structs.replace(info, min_fee=10**10, block_time=9, dev=False)
    )
    info = await Nodes([greedy], node.genesis_hash).check()
    assert (info.min_fee, info.block_time, info.dev) == (FEE, 0, True)


@pytest.mark.parametrize("pinned", [True, False])
async def test_a_genesis_that_does_not_have_the_hash_is_refused(node, pinned):
    forger = Bent(node, genesis=lambda _: genesis_of(min_fee=10**10))
    nodes = Nodes([forger], node.genesis_hash if pinned else None)
    with pytest.raises(ManoError, match="another chain"):
        await nodes.check()
    assert nodes.genesis is None and [alert.kind for alert in nodes.alerts()] == ["wrong_chain"]


async def test_a_false_height_hides_no_claim_and_is_forgotten_with_the_next_block(node):
    app = await claimed_game(node)
    nodes = Nodes([node], node.genesis_hash, seen_height=10**9)
    tracker = Tracker(nodes, CREATOR.account)
    assert (await tracker.look()).games[app.id].claimed.seq == 2
    assert [alert.kind for alert in nodes.alerts(patient=False)] == ["node_behind"]
    height = await node.mine()
    await tracker.look()
    assert (nodes.seen, nodes.behind, nodes.alerts(patient=False)) == (height, None, [])


@pytest.mark.parametrize(
    ("lag", "age", "behind"), [(2, 600, False), (3, 600, True), (10**9, 5, False)]
)
async def test_a_node_is_behind_if_it_trails_and_its_last_block_is_old(tmp_path, lag, age, behind):
    async with running_node(new_chain(tmp_path / "chain", block_milliseconds=15_000)) as node:
        aged = Bent(node, last_block_timestamp=lambda timestamp: timestamp - age)
        nodes = Nodes([aged], node.genesis_hash, seen_height=lag)
        await nodes.check()
        assert bool(nodes.behind) == behind


async def test_a_game_is_tracked_until_one_snapshot_has_shown_its_end(node):
    async with tracking(Nodes([node], None)) as tracker:
        assert (await tracker.look(wait=True)).games == {}
        app = await claimed_game(node, 5)
        await until(tracker, lambda games: app.id in games and games[app.id].claimed)
        await node.mine(WINDOW + 1)
        await until(tracker, lambda games: games[app.id].app.ended)
        assert (await tracker.look()).games == {}


async def test_a_claim_that_does_not_replay_hides_no_other_game(node):
    forged, sound = await claimed_game(node, 2), await claimed_game(node, 1)
    bad = damaged(settlement(forged, OPENER_WINS[:2]), 2).receipts
    forger = Bent(node, receipts=lambda receipts: bad if len(receipts) == 2 else receipts)
    snapshot = await Tracker(Nodes([forger], None), CREATOR.account).look()
    assert list(snapshot.games) == [sound.id]
    assert snapshot.failures[forged.id].reason == "bad_signature"


async def test_a_node_that_gives_its_height_and_nothing_else_is_failing(node, monkeypatch):
    monkeypatch.setattr(nodeview, "RETRY_SECONDS", 0.01)
    told, broken = [], Bent(node, balance=Unreachable("down", "node_unreachable"))
    nodes = Nodes([broken], None, tell=lambda url, error: told.append(error and error.reason))
    async with tracking(nodes) as tracker:
        for _ in range(3):
            with pytest.raises(Unreachable):
                await tracker.look()
        broken.bends.clear()
        assert (await tracker.look_patiently(wait=True)).balance > 0
    assert told == ["node_unreachable", None]


def test_the_tracker_loads_nothing_that_a_browser_lacks():
    unwanted = "aiohttp", "websockets", "click", "rich", "mano.wallet", "mano.service.alerts.alarm"
    script = (
        f"import sys, mano.service.chain.tracker; sys.exit(any(map(sys.modules.get, {unwanted})))"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@asynccontextmanager
async def tracking(nodes):
    tracker = Tracker(nodes, CREATOR.account)
    try:
        yield tracker
    finally:
        await tracker.close()


async def until(tracker, condition):
    async with asyncio.timeout(5):
        while not condition((snapshot := await tracker.look_patiently(wait=True)).games):
            pass
    return snapshot


async def test_a_node_with_a_feed_is_asked_nothing_on_a_quiet_block(node):
    app, counted = await claimed_game(node), Bent(node)
    async with tracking(Nodes([counted], None)) as tracker:
        await until(tracker, lambda games: app.id in games)
        counted.asked.clear()
        height = await node.mine()
        assert ((await tracker.look(wait=True)).info.height, counted.asked) == (height, {})


async def test_a_node_with_no_feed_is_polled(node):
    async with tracking(Nodes([Bent(node, feed=None)], None)) as tracker:
        await tracker.look(wait=True)
        app = await claimed_game(node)
        await until(tracker, lambda games: app.id in games and games[app.id].claimed)


async def test_an_end_that_came_while_the_feed_was_down_is_shown(node, monkeypatch):
    monkeypatch.setattr(nodeview, "RETRY_SECONDS", 0.01)
    app, flaky = await claimed_game(node), Bent(node)
    async with tracking(nodes := Nodes([flaky], None)) as tracker:
        await until(tracker, lambda games: app.id in games)
        flaky.bends["info"] = Unreachable("down", "node_unreachable")
        await node.mine(WINDOW + 1)
        await nodes.changed.until(lambda: not nodes.answering)
        flaky.bends.clear()
        await until(tracker, lambda games: games[app.id].app.ended)

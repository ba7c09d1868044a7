from unittest.mock import AsyncMock

import pytest

from mano.channel.apps import WINDOW
from mano.service.alerts import supervisor as supervision
from mano.service.alerts.alert import REMINDERS
from mano.service.chain import asking
from mano.tower import claimwatcher
from tests.kit.bent import HANGS, Bent
from tests.kit.liars import DOWN, LIES
from tests.tower.kit import (
    cheated_game,
    eventually,
    filing,
    mined,
    running_tower,
    troubles,
)


async def test_a_standing_claim_costs_nothing_until_its_next_reminder(node, tmp_path):
    async with running_tower(tmp_path, counted := Bent(node)) as tower:
        app = await node.start()
        await tower.deposit(filing(node, app, 1))
        await node.submit(filing(node, app, 2))
        await mined(node, tower)
        counted.asked.clear()
        tower.holdings.store = reads = Bent(tower.holdings.store)
        await mined(node, tower, WINDOW - REMINDERS[0] - 1)
        assert (counted.asked, reads.asked) == ({}, {})
        await mined(node, tower)
        assert [(a.kind, a.stage) for a in tower.told] == [("move_needed", 0), ("move_needed", 1)]
        await mined(node, tower, WINDOW)
        assert tower.alarm.raised == tower.holdings.games == {}


async def test_a_node_with_no_feed_is_polled_for_claims_and_for_ends(node, tmp_path):
    async with running_tower(tmp_path, Bent(node, feed=None)) as tower:
        app = await cheated_game(node, tower)
        await mined(node, tower)
        await mined(node, tower)
        assert (await node.app(app.id)).claim.final_seq == 3
        await mined(node, tower, WINDOW + 1)
        assert tower.holdings.games == {}


async def test_work_is_done_a_few_at_a_time_and_a_tower_that_falls_behind_says_so(
    node, tmp_path, monkeypatch
):
    monkeypatch.setattr(claimwatcher, "AT_ONCE", 2)
    async with running_tower(tmp_path, stalling := Bent(node, submit=HANGS)) as tower:
        for _ in range(3):
            await cheated_game(node, tower)
        await node.mine()
        while stalling.asked["submit"] < 2 or tower.height < (await node.info()).height:
            await tower.chain.changed.after(tower.chain.changed.count, 0.01)
        assert (stalling.asked["submit"], await troubles(tower)) == (2, [])
        monkeypatch.setattr(claimwatcher, "LEAST_GRACE_SECONDS", 0)
        assert await troubles(tower) == ["tower_behind"]


async def test_a_fault_in_one_game_does_not_strand_another_that_was_in_hand(
    node, tmp_path, monkeypatch
):
    monkeypatch.setattr(supervision, "RESTART_SECONDS", 0)
    async with running_tower(tmp_path, stalling := Bent(node, submit=HANGS)) as tower:
        app, at = await cheated_game(node, tower), tower.watcher
        await node.mine()
        while not stalling.asked["submit"]:
            await tower.chain.changed.after(tower.chain.changed.count, 0.01)
        stalling.bends.clear()
        monkeypatch.setattr(at, "_tended", AsyncMock(side_effect=[KeyError, *[None] * 9]))
        at.agenda.add(0, 0, 0)
        at.review(app.id)
        await eventually(tower, lambda: tower.filings)
        await node.mine()
        assert (await node.app(app.id)).claim.final_seq == 3


@pytest.mark.parametrize("node", [2, 3], indirect=True)
@pytest.mark.parametrize("lie", LIES)
async def test_one_honest_node_is_enough_even_if_it_is_named_last(node, tmp_path, monkeypatch, lie):
    monkeypatch.setattr(asking, "LINGER_SECONDS", 0.5)
    liar = Bent(node)
    async with running_tower(tmp_path, liar, node) as tower:
        await mined(node, tower)
        liar.bends.update(LIES[lie])
        app = await cheated_game(node, tower)
        await node.mine()
        await eventually(tower, lambda: len(node.node.mempool))
        await node.mine()
        assert (await node.app(app.id)).claim.final_seq == 3
        assert app.id in tower.holdings.games and await troubles(tower) == []


async def test_an_alert_is_not_raised_again_as_crowded_blocks_put_its_deadline_off(
    node, tmp_path, monkeypatch
):
    async with running_tower(tmp_path, node) as tower:
        app = await node.start()
        await tower.deposit(filing(node, app, 1))
        await node.submit(filing(node, app, 2))
        await mined(node, tower)
        monkeypatch.setattr("mano.node.chain.draft.is_tick", lambda *_: False)
        await mined(node, tower, 2 * WINDOW)
        [alert] = tower.watcher.standings[app.id].alerts
        assert alert.deadline - alert.height == WINDOW and len(tower.told) == 1


async def test_a_claim_that_one_node_shows_is_filed_through_the_other_too(node, tmp_path):
    deaf, blind = Bent(node, submit=lambda transaction: True), Bent(node, read=DOWN)
    async with running_tower(tmp_path, deaf, blind) as tower:
        app = await cheated_game(node, tower)
        await mined(node, tower)
        await eventually(tower, lambda: not tower.chain.sources[1].pending)
        await node.mine()
        assert (await node.app(app.id)).claim.final_seq == 3

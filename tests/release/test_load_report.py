"""The load run's verdict, on games whose outcome is known."""

from bench.load.plan import GAME, MOVES, Plan
from bench.load.players import Tally
from bench.load.report import Report, audit
from tests.node.kit import CREATOR, settlement
from tests.node.live import new_chain, running_node

PLAN = Plan(rate=1, seconds=100, game_seconds=600, block_time=15, stale_every=2)


async def test_a_stale_claim_that_stands_is_a_loss_and_a_late_override_a_miss(tmp_path):
    # The lengths filed in each block. Even games are cheated, and the last is never filed.
    games = {0: [38, 39], 1: [40], 2: [38], 4: [38, None, None, 39], 5: []}
    tally = Tally(offers=100, endings=100, delays=[(0, 0, 0)] * 4000)
    async with running_node(new_chain(tmp_path / "node")) as node:
        for number, lengths in games.items():
            app = await node.start(GAME)
            tally.judged[number] = app.id
            for length in lengths:
                if length:
                    await node.send(CREATOR, settlement(app, MOVES[:length]))
                await node.mine()
        lost, overrides = await audit(node, PLAN, tally)
    assert (lost, overrides) == ([False, False, True, False, True], [1, None, 3])

    def misses(lost, overrides):
        return Report(PLAN, 0, tally, {}, [], lost, overrides, [True]).misses

    assert misses([False], [1, 2]) == []
    assert misses(lost, [1]) == ["no honest loss"]
    for late in [3], [None], []:
        assert misses([False], late) == ["overrides within 2 blocks"]

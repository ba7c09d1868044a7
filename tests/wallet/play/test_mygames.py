"""What a look at the chain shows of an account's games, from a real node that may be bent."""

import shutil
from contextlib import asynccontextmanager
from types import SimpleNamespace

import pytest

from mano.channel.apps import WINDOW
from mano.channel.bodies import SendZBC
from mano.channel.trust import Anchor
from mano.wallet.play.mygames import SPARE_PLACES, MyGames
from tests.kit.bent import Bent
from tests.kit.liars import DOWN, altered, false_state
from tests.node.kit import CREATOR, JOINER, OPENER_WINS, offer, settlement
from tests.node.live import new_chain, running_node
from tests.service.chain.test_view import claimed_game, viewing

unproved = pytest.mark.parametrize("node", [2], indirect=True)


@pytest.fixture
async def node(request, tmp_path):
    async with running_node(new_chain(tmp_path, protocol=getattr(request, "param", 3))) as visitor:
        yield visitor


@asynccontextmanager
async def my_games(node, *clients, only=None):
    async with viewing(*clients or [node], anchor=Anchor(node.genesis_hash)) as view:
        yield MyGames(SimpleNamespace(chain=view, account=CREATOR.account), only, lambda _: None)


async def pay_out(node, app):
    await node.apply(CREATOR, settlement(app, OPENER_WINS))
    await node.mine(WINDOW + 1)


async def test_the_first_look_finds_every_game_however_long_the_list(node):
    made = {(await node.apply(CREATOR, offer())).id for _ in range(SPARE_PLACES + 3)}
    async with my_games(node) as games:
        assert (await games.look()).games.keys() == made


async def test_an_end_is_shown_once_unless_that_game_alone_is_followed(node):
    app = await node.start()
    async with my_games(node) as every, my_games(node, only=app.id) as one:
        [running] = (await every.look()).games[app.id]
        await pay_out(node, app)
        [ended] = (await every.look()).games[app.id]
        assert running.claimed is None and ended.app.ended
        assert not (await every.look()).games
        assert [(await one.look()).games[app.id][0].app for _ in range(2)] == [ended.app] * 2


async def test_an_end_whose_receipts_are_held_back_hides_no_game_and_is_asked_for_again(node):
    paid, other, client = await node.start(), await node.start(), Bent(node, receipts=DOWN)
    async with my_games(node, client) as games:
        await games.look()
        await pay_out(node, paid)
        seen = await games.look()
        assert list(seen.games) == [other.id] and seen.failures == {paid.id: DOWN}
        client.bends.clear()
        [shown] = (await games.look()).games[paid.id]
        assert shown.app.ended and shown.claimed.seq == len(OPENER_WINS)


async def test_a_game_is_only_as_recent_as_the_node_that_showed_it(tmp_path):
    async with running_node(new_chain(tmp_path / "ahead")) as node:
        app = await node.start()
    shutil.copytree(tmp_path / "ahead", tmp_path / "behind")
    async with running_node(tmp_path / "ahead") as node, running_node(tmp_path / "behind") as late:
        await node.mine(2)
        async with viewing(fading := Bent(node), late, anchor=Anchor(node.genesis_hash)) as view:
            await view.check()
            fading.bends["read"] = DOWN
            core = SimpleNamespace(chain=view, account=CREATOR.account)
            [shown] = (await MyGames(core, app.id, lambda _: None).look()).games[app.id]
            assert shown.height == view.info.height - 2


@unproved
async def test_what_a_node_last_said_counts_no_more_once_it_is_down_and_another_answers(node):
    app, fading = await claimed_game(node), Bent(node)
    async with my_games(node, fading, node) as games:
        before = await games.look()
        fading.bends["read"] = DOWN
        await node.apply(JOINER, settlement(app, OPENER_WINS[:3]))
        await node.apply(JOINER, SendZBC(5), recipient=CREATOR.account)
        after = await games.look()
    assert [shown.claimed.seq for shown in after.games[app.id]] == [3]
    assert after.balance == before.balance + 5


@unproved
@pytest.mark.parametrize(("channel", "versions"), [(True, 2), (False, 1)])
async def test_nodes_that_differ_each_give_a_version_only_of_a_game_that_is_signed(
    node, channel, versions
):
    app = await node.start(channel=channel)
    liar = Bent(node, read=false_state(altered(deadline_height=7)))
    async with my_games(node, node, liar) as games:
        assert len((await games.look()).games[app.id]) == versions

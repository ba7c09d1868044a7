"""A rematch stakes once, and on the terms that its player saw, whatever the first node says."""

import asyncio
from dataclasses import replace

import pytest

from mano.channel.apps import Status, app_id_of, short_id
from mano.channel.replies import Refused
from mano.rules.errors import ManoError
from mano.wallet import Settings
from mano.wallet.play.rematch import quote_rematch, uncross
from mano.wallet.play.stakes import quote_join, quote_payment, spend
from tests.kit.bent import Bent
from tests.kit.world import FEE, ZBC
from tests.scenarios.test_friends import offer, unended


@pytest.fixture
def pair(world, table):
    """A game's id and its players, of whom the second has two nodes."""
    game_id, early, late = table
    second = world.node.url.replace("127.0.0.1", "localhost")
    Settings(world.node.url, other_nodes=(second,)).save(late.home)
    return game_id, early, late


def bend_first(core, app_id, **fields):
    def bend(app):
        return replace(app, **fields) if app.id == app_id else app

    first = core.nodes.all[0]
    first.client = Bent(first.client, app=bend)


def crossed(world, game_id, early, late):
    theirs = offer(early, game_id, late)
    world.mine()
    mine = offer(late, game_id, early)
    world.mine()
    return theirs, mine


def test_a_rematch_that_is_asked_for_again_before_its_block_is_the_same_offer(world, pair):
    game_id, _, player = pair

    async def ask_twice(core):
        app = await core.app(app_id_of(game_id))
        sent = await spend(core, await quote_rematch(core, app))
        check_node = core.check_node

        async def with_a_block(after=None):
            await asyncio.to_thread(world.mine)
            return await check_node(after)

        core.check_node = with_a_block
        return sent.id, await quote_rematch(core, app)

    first, again = player.within(ask_twice)
    assert getattr(again, "id", None) == first


def test_a_rematch_is_not_offered_on_the_first_nodes_word_for_the_last_stake(pair):
    game_id, _, player = pair

    async def ask(core):
        bend_first(core, app_id_of(game_id), stake=50 * ZBC)
        return await quote_rematch(core, await core.app(app_id_of(game_id)))

    with pytest.raises(ManoError, match="terms that its blocks do not"):
        player.within(ask)


@pytest.mark.parametrize("lie", ["stake", "opponent"])
def test_an_offer_does_not_give_way_to_one_that_only_the_first_node_calls_its_twin(
    world, pair, lie
):
    game_id, early, late = pair
    other, stake = (early, 50 * ZBC) if lie == "stake" else (world.player(), ZBC)
    offer(other, game_id, late, stake)
    world.mine()
    mine = offer(late, game_id, early)
    world.mine()

    async def give_way(core):
        bend_first(core, mine, stake=stake, opponent=other.account)
        return await uncross(core, mine, False)

    with world.mining(), pytest.raises(ManoError, match="still stands"):
        late.within(give_way)
    assert unended(world, late) == {game_id: "active", short_id(mine): "open"}


def test_an_offer_that_was_joined_is_not_taken_for_withdrawn_on_the_first_nodes_word(world, pair):
    game_id, early, late = pair
    _, mine = crossed(world, *pair)

    async def join(core):
        await spend(core, await quote_join(core, await core.app(mine)))

    async def give_way(core):
        submit = core.nodes.submit

        async def overtaken(transaction):
            core.nodes.submit = submit
            early.within(join)
            world.mine()
            bend_first(core, mine, status=Status.CANCELLED)
            await submit(transaction)

        core.nodes.submit = overtaken
        return await uncross(core, mine, False)

    with world.mining():
        assert late.within(give_way) == mine
    assert unended(world, late) == {game_id: "active", short_id(mine): "active"}


def test_a_player_whose_offer_gave_way_to_one_that_has_gone_hears_where_the_stake_is(world, pair):
    game_id, _, late = pair
    theirs, mine = crossed(world, *pair)

    async def give_way(core):
        submit = core.nodes.submit

        async def refusing_the_join(transaction):
            if transaction.body == (await core.app(theirs)).join().encode():
                raise Refused("the app is not open", "not_open", 400)
            await submit(transaction)

        core.nodes.submit = refusing_the_join
        return await uncross(core, mine, False)

    with world.mining(), pytest.raises(ManoError, match="its stake is back"):
        late.within(give_way)
    assert unended(world, late) == {game_id: "active"}


def test_an_offer_that_cannot_give_way_is_still_watched(world, pair):
    game_id, early, late = pair
    crossed(world, *pair)

    async def spend_all(core):
        await spend(core, await quote_payment(core, early.account, late.balance - FEE), force=True)

    late.within(spend_all)
    world.mine()
    asking = late.start("rematch", game_id, "--yes")
    asking.wait_for("Waiting for an opponent")
    assert "crossed theirs, and still stands beside it" in asking.output

"""Resignations, and the moves that a wallet makes for its player."""

import threading

import pytest

from mano.channel.apps import WINDOW
from mano.rules.errors import IllegalMove, ManoError
from mano.wallet.api.view import view_of
from mano.wallet.play import actions
from mano.wallet.play.events import Moved, ResignationSaid
from mano.wallet.safety.situation import AutoMove, Need
from mano.wallet.store.settings import Settings
from tests.kit.inside import eventually, kinds, seated, watch_once
from tests.kit.middlemen import Censor
from tests.kit.versions import on_version_1, on_version_2
from tests.kit.world import alternate


async def resign(player, game_id):
    async with seated(player, game_id, acts=False) as (_, seat, _):
        actions.resign(seat, withdraw=False)
        await seat.flush()
        return seat.record.resignation_sent


@on_version_1
async def test_who_resigns_on_the_others_turn_never_claims_and_the_other_wins_by_abandon(
    world, table
):
    game_id, me, other = table
    me.move(game_id, "b2")
    assert await resign(me, game_id)
    world.mine(WINDOW)
    await watch_once(me)
    world.mine()
    assert world.app(game_id)["claim"] is None
    async with seated(other, game_id) as (_, seat, events):
        assert ResignationSaid(seat.app.id) in events and seat.transcript.seq == 1
    other.move(game_id, "a1")
    world.mine(WINDOW)
    await watch_once(other)
    world.claim(game_id, 2)
    assert world.payout(game_id)["winner_seat"] == seat.number


@on_version_2
async def test_the_tower_of_a_seat_that_has_resigned_does_not_override(world):
    tower = world.tower()
    game_id, me, other = world.game(*(world.player(towers=[tower]) for _ in "ab"))
    marker, one, two = world.game(me, other)
    for game, first, second in (game_id, me, other), (marker, one, two):
        alternate(game, first, second, "a1 a2 b1")
    await resign(me, game_id)
    other.file(other.transcript(game_id).prefix(2))
    two.file(two.transcript(marker).prefix(2))
    world.claim(marker, 3)
    assert world.app(game_id)["claim"]["final_seq"] == 2


@on_version_2
async def test_a_resignation_that_no_relay_has_is_not_shown_as_sent(world, table, no_node):
    game_id, me, _ = table
    settings = Settings.load(me.home)
    settings.overridden(relays=[no_node]).save(me.home)
    assert not await resign(me, game_id)
    settings.save(me.home)
    await watch_once(me)
    async with seated(me, game_id, acts=False) as (_, seat, _):
        assert seat.record.resignation_sent


async def test_on_chain_a_resignation_is_refused_or_sent_until_the_chain_shows_it(world):
    creator, joiner = world.player(), world.player()
    game_id, *_ = world.game(creator, joiner, channel=False)
    with pytest.raises(ManoError, match="only once a move of theirs"):
        await resign(creator, game_id)
    async with Censor(world.node.url).serving() as node:
        Settings.load(joiner.home).overridden(node.url).save(joiner.home)
        node.fate = "refuse"
        assert not await resign(joiner, game_id)
        assert await watch_once(joiner) == ["not_filed"]
        node.fate = "pass"
        await watch_once(joiner)
    world.mine()
    result = world.app(game_id)["result"]
    assert (result["kind"], result["winner_seat"]) == ("resign", 0)


async def test_the_last_resort_thinks_off_the_loop_and_is_marked_and_reported(
    world, table, monkeypatch
):
    game_id, me, other = table
    alternate(game_id, me, other, "a1 b2")
    other.file(other.transcript(game_id))
    world.mine(180)
    threads = []

    def bot_move(*_):
        threads.append(threading.current_thread())
        return b"\x08"

    monkeypatch.setattr(type(me.transcript(game_id).terms.game), "bot_move", bot_move)
    async with seated(me, game_id) as (_, seat, events):
        await seat.flush()
    assert Moved(seat.app.id, 3, AutoMove.LAST_RESORT, "c3") in events
    assert len(threads) == 1 and threads != [threading.current_thread()]
    async with seated(me, game_id, acts=False) as (_, seat, _):
        assert view_of(seat).chosen == {3: AutoMove.LAST_RESORT}
    world.claim(game_id, 3)


async def test_a_bot_with_no_legal_move_leaves_the_alert_standing(world, table, monkeypatch):
    game_id, me, other = table
    other.file(other.transcript(game_id))
    world.mine(200)

    def bot_move(*_):
        raise IllegalMove("the commitment came from another secret")

    monkeypatch.setattr(type(me.transcript(game_id).terms.game), "bot_move", bot_move)
    async with seated(me, game_id) as (watcher, seat, _):
        await eventually(seat, lambda: seat.decision.needs == (Need.MOVE,))
        assert kinds(watcher) == ["move_needed"]

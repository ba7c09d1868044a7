"""What a seat tells its bot and its player, and what it makes of a node's refusals."""

import asyncio
from dataclasses import replace

import pytest

from mano.channel.bodies import CloseApp
from mano.channel.pays import payouts
from mano.channel.replies import Refused
from mano.rules import Clock, game_named
from mano.wallet.play import actions
from mano.wallet.play.autonomy import Autonomy
from mano.wallet.play.events import Moved, Part, Sending, Sent
from mano.wallet.play.watcher import Watcher
from mano.wallet.safety.situation import AutoMove, Obstacle
from tests.simulation.chain import STAKE
from tests.simulation.lies import FalseHeader
from tests.simulation.test_guards import resignation
from tests.wallet.play.test_lying_node import outcome, turn

CHESS = game_named("chess")()


def told(scene, kind):
    """A list that takes each later event of this kind."""
    events = []
    scene.seat.core.report = lambda event: isinstance(event, kind) and events.append(event)
    return events


def test_a_watch_saves_my_clock_and_stands_in_until_i_move_again(stage):
    asked = []

    async def mind(problem):
        asked.append(problem.clocks)
        return problem.solve()

    def moves_after(seconds):
        scene.send(scene.answered())
        seq = scene.seat.transcript.seq
        scene.wait(seconds - 1)
        assert scene.seat.transcript.seq == seq
        scene.wait(1)
        return scene.seat.transcript.seq > seq

    scene = stage(CHESS, clock=Clock(60, 3), saves_clock=True, mind=mind)
    scene.move("e4")
    assert moves_after(55) and asked == [(60_000, 5_000)]
    assert moves_after(3) and moves_after(3)
    scene.send(scene.answered())
    scene.move(scene.seat.game.prompt(scene.seat.transcript.position).choices[0])
    assert moves_after(10) and asked[-1][1] == 1_000


def test_a_watch_that_stands_in_goes_on_past_the_moves_that_are_routine(stage):
    game = game_named("casino").from_options({"table": "dice", "rounds": "8", "ending": "chips"})
    scene = stage(game, clock=Clock(60, 3), saves_clock=True, tower=True, opens=False)
    moved = told(scene, Moved)
    scene.send(scene.answered())
    scene.move(game.prompt(scene.seat.played.position).choices[0])
    while not (position := scene.seat.transcript.position).finished:
        scene.wait(1) if position.turn == scene.seat.number else scene.send(scene.answered())
    whys = [event.why for event in moved]
    assert set(whys) == {AutoMove.ROUTINE, AutoMove.LAST_RESORT}
    assert whys.count(AutoMove.LAST_RESORT) == 3


def test_a_wallet_that_was_not_asked_to_save_my_clock_lets_it_run(stage):
    scene = stage(CHESS, clock=Clock(60))
    scene.play("e4 e5")
    scene.wait(59)
    assert scene.seat.transcript.seq == 2


def test_a_fleet_that_is_chosen_ahead_is_signed_when_its_turn_comes(stage):
    scene = stage(game_named("battleship")(), attended=True, opens=False)
    scene.do(lambda seat: actions.prepare_move(seat, "random"))
    assert (scene.seat.prepared, scene.heard.seq) == ("random", 0)
    scene.send(scene.answered())
    assert (scene.seat.prepared, scene.heard.seq) == ("", 2)


def test_the_player_hears_once_of_each_move_and_filing_that_is_made_for_them(stage):
    scene = stage()
    scene.play("a1 a2 b1")
    moved_or_sent, app_id = told(scene, Moved | Sent), scene.node.app.id
    scene.node.drop_until(scene.clock.height + 3)
    scene.claim(scene.answered("b2"))
    for _ in range(2):
        scene.mine()
    assert moved_or_sent == [
        Moved(app_id, 5, AutoMove.OBVIOUS, "c1"),
        Sent(app_id, Sending.SETTLEMENT, 5, over=4),
    ]


def test_a_move_on_chain_is_told_by_its_number(stage):
    scene = stage(channel=False)
    sent = told(scene, Sent)
    scene.move("a1")
    assert sent == [Sent(scene.node.app.id, Sending.MOVE, 1)]


def test_the_toss_is_left_out_of_the_numbers_that_the_player_hears(stage):
    scene = stage(channel=False, tossed=True, bot=True)
    events = told(scene, Moved | Sent)
    while not any(isinstance(event, Moved) for event in events):
        scene.move_on_chain()
    number = scene.seat.played.seq + 1
    assert number < scene.seat.transcript.seq + 1
    assert [event.seq for event in events[-2:]] == [number, number]


@pytest.mark.parametrize(
    ("of_a_close", "reason", "is_trouble"),
    [
        (False, "not_higher", False),
        (False, "wrong_pay", True),
        (True, "wrong_pay", False),
        (True, "mempool_full", True),
    ],
)
def test_a_lost_race_is_no_trouble_and_any_other_refusal_is(stage, of_a_close, reason, is_trouble):
    def refuse(sent):
        if (sent.type == CloseApp.TYPE) == of_a_close:
            raise Refused("no", reason, 400)
        return True

    scene = stage()
    scene.play("a1")
    [client] = scene.wallet.nodes.values()
    client.voice.submit = refuse
    scene.carry(resignation(scene))
    assert (Part.FILING in scene.seat.troubles) == is_trouble


def test_the_wait_for_a_filing_is_counted_anew_once_the_claim_and_its_answer_are_both_new(stage):
    scene = stage()
    scene.play("a1 a2 b1")
    scene.node.drop_until(1_000)
    scene.claim(scene.heard.prefix(0))
    scene.mine(3)
    scene.claim(scene.heard.prefix(2))
    assert scene.seat.filer.blocks_waited == 4
    scene.claim(scene.answered("b2"))
    assert scene.seat.filer.blocks_waited == 0
    assert scene.seat.filer.last == scene.sent[-1]


def test_an_answer_that_waited_for_the_disk_is_not_sent_once_the_player_has_resigned(stage):
    async def sync():
        await asyncio.sleep(1)

    scene = stage()
    scene.play("a1 b2 c3")
    scene.wallet.disk.sync = sync
    scene.claim(scene.heard.prefix(2))
    scene.resign()
    for _ in range(3):
        scene.wait(1)
    assert {sent.type for sent in scene.sent} == {CloseApp.TYPE}


def test_a_claim_that_its_own_receipts_belie_is_not_believed_on_a_nodes_word(stage):
    def as_mine(app):
        return replace(app, claim=app.claim and replace(app.claim, pays=payouts(STAKE, 1)))

    scene = stage(protocol=2)
    scene.play("a1 b2 c3")
    turn(scene, lambda voice: FalseHeader(voice, as_mine))
    scene.claim(scene.heard.prefix(2))
    [alert] = [one for one in scene.wallet.alerts() if one.kind == "not_watched"]
    assert "disagree" in alert.message


def test_one_look_at_one_game_or_at_all_shows_it_without_waiting_for_a_block(stage):
    async def look(core, only):
        watcher = Watcher(core, Autonomy(acts=False), only)
        await watcher.look()
        seen = {app_id: seat.decision.obstacle for app_id, seat in watcher.seats.items()}
        await watcher.close()
        return seen

    scene = stage()
    scene.play("a1")
    for only in scene.node.app.id, None:
        seen = outcome(scene, lambda core, only=only: look(core, only))
        assert seen == {scene.node.app.id: Obstacle.NOT_MY_TURN}


def test_my_clock_stands_while_the_opponents_resignation_keeps_me_from_moving(stage):
    scene = stage(CHESS, clock=Clock(60))
    scene.play("e4 e5")
    scene.wait(5)
    scene.carry(resignation(scene))
    scene.wait(30)
    assert scene.seat.decision.obstacle is Obstacle.CLOSING
    assert scene.wallet.process.call(lambda: scene.seat.stopwatch.elapsed) == 5_000

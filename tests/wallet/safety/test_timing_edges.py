"""Edges of rule 13: the other seat, games with routine moves, and a flag that has fallen."""

from dataclasses import replace
from functools import cache

import pytest

from mano.channel.apps import WINDOW
from mano.channel.flags import Ticks
from mano.rules.poker.game import Poker
from mano.rules.wrapper.state import timed
from mano.rules.wrapper.toss import commit
from mano.wallet.safety.decide import decide
from mano.wallet.safety.giving import resignation_obstacle, resigning_move
from mano.wallet.safety.reserve import longest_stall
from mano.wallet.safety.situation import AutoMove, Decision, Doubt, Obstacle
from mano.wallet.safety.timing import LAG, admitted, clocks_of, delays_the_start, time_left
from tests.wallet.safety.situations import (
    ME,
    SECRETS,
    SIGNERS,
    THEM,
    TIC_TAC_TOE,
    app_of,
    casino,
    claim_of,
    played,
    situation,
)
from tests.wallet.safety.test_closing import MINE as MY_POT
from tests.wallet.safety.test_closing import their
from tests.wallet.safety.test_timing import ANSWERED, GRACE, MINE, MINUTE, THEIRS, TIMED, decided
from tests.wallet.safety.test_timing import SECRETS as TOSSERS

POKER, DICE = Poker.from_options({}), casino("dice", rounds=3)


def step(held, took=0):
    game, position = held.terms.game, held.position
    move = game.bot_move(position, SECRETS[position.turn])
    return held.sign(game.stamped(position, move, took), SIGNERS[position.turn])


@cache
def running(inner, seat, *, is_choice=True):
    """The first position in which the clocks run, with this seat to make such a move."""
    held = played(game=(game := MINUTE.around(inner, bytes(32))))
    while (clocks_of(held).running, held.position.turn, game.is_choice(held.position)) != (
        True,
        seat,
        is_choice,
    ):
        held = step(held)
    return held


def as_seat(seat, held, **facts):
    return replace(situation(held, **facts), seat=seat)


@pytest.mark.parametrize(
    ("left", "elapsed", "took"), [(900, 300, 300), (900, 5000, 899), (900, 0, 0), (0, 7, 0)]
)
def test_only_running_out_admits_to_all_the_time_that_was_left(left, elapsed, took):
    assert admitted(left, elapsed, None) == admitted(left, elapsed, AutoMove.BOT) == took
    assert admitted(left, elapsed, AutoMove.OUT_OF_TIME) == left


def test_time_that_passed_before_a_claim_showed_a_move_is_not_mine():
    decision = decided(THEIRS, ANSWERED, elapsed=10**6, unseen=10**6)
    assert (decision.transcript, decision.obstacle, decision.review_in) == (ANSWERED, None, 60_000)
    flagged = decided(THEIRS, ANSWERED, to_flag=0, elapsed=10**6, unseen=10**6)
    assert flagged.auto_move is AutoMove.OUT_OF_TIME


def test_a_watch_that_wakes_late_still_saves_my_clock():
    assert decided(MINE, elapsed=59_000, saves_clock=True).auto_move is AutoMove.LAST_RESORT


def test_the_second_seat_keeps_the_firsts_time():
    assert time_left(as_seat(THEM, MINE, spent=1000), MINE) == 59_000 + LAG


@pytest.mark.parametrize("seat", [ME, THEM])
def test_my_clock_stands_for_a_routine_move_and_runs_for_a_choice(seat):
    routine = running(DICE, seat, is_choice=False)
    assert time_left(as_seat(seat, routine), routine) is None
    held = running(POKER, 1 - seat)
    assert time_left(as_seat(1 - seat, held), held) == 60_000


@pytest.mark.parametrize("seat", [ME, THEM])
def test_either_seat_can_claim_a_start_that_is_put_off_once_both_have_signed(seat):
    held = played(opener=1 - seat, game=MINUTE.around(POKER, bytes(32)))
    late = {"elapsed": 60_000 + LAG}
    assert not delays_the_start(as_seat(seat, held := step(held), **late), held)
    assert delays_the_start(as_seat(seat, held := step(held), **late), held)


def test_a_seat_that_runs_out_at_poker_has_the_deals_checked_unless_its_flag_has_fallen():
    held = running(POKER, ME)
    game, late = held.terms.game, {"elapsed": 60_000}
    audit = game.parse_move(held.position, game.resigning_move(held.position), SECRETS[ME])
    decision = decided(held, **late)
    assert (decision.auto_move, decision.move) == (AutoMove.AUDIT, audit)
    assert decided(held, held, to_flag=0, **late).auto_move is not AutoMove.AUDIT


def test_a_seat_whose_seed_cannot_call_for_the_audit_just_runs_out():
    decision = decided(running(POKER, ME), elapsed=60_000, secrets=SECRETS[THEM])
    assert (decision.auto_move, decision.move) == (AutoMove.OUT_OF_TIME, timed(60_000))


@pytest.mark.parametrize("seat", [ME, THEM])
@pytest.mark.parametrize("unseen", [0, 5000], ids=["running", "restarted"])
def test_a_seat_that_has_run_out_plays_the_round_on_so_that_the_house_must_reveal(seat, unseen):
    held = running(casino("towers", rounds=4), seat)
    while not held.terms.game.owes_reveal(held.position, 1 - seat) or held.position.turn != seat:
        held = step(held)
    held = step(step(held, took=60_000))
    assert (clocks_of(held).fallen, held.position.finished) == (seat, False)
    now = as_seat(seat, held, replies=(True,), elapsed=unseen, unseen=unseen)
    assert decide(now).auto_move is AutoMove.OUT_OF_TIME
    assert decide(replace(now, replies=(False,))).auto_move is None


def test_a_flagged_seat_signs_its_loss_and_only_then_may_leave():
    decision = decided(MINE, MINE, to_flag=0)
    assert (decision.auto_move, decision.move) == (AutoMove.OUT_OF_TIME, timed(60_000))
    assert (decision.claim_obstacle, decision.may_leave) == (Obstacle.CLAIMED, False)


def test_the_winner_by_a_flag_stays_to_close_and_while_it_may_be_behind():
    assert decided(THEIRS, THEIRS, to_flag=0).may_leave
    assert not decided(THEIRS, THEIRS, to_flag=0, replies=(False,)).may_leave
    assert not decided(THEIRS, THEIRS, to_flag=0, their_agreement=their(MY_POT)).may_leave


def test_a_flag_has_fallen_only_as_of_the_block_at_which_the_game_was_read():
    assert not decided(THEIRS, THEIRS, to_flag=0, app_age=1).flagged
    assert decided(THEIRS, THEIRS, to_flag=-1, app_age=1).flagged


def test_an_overdrawn_move_is_held_only_while_it_is_the_one_answer_to_my_claim():
    def is_held(held, claimed=THEIRS, **facts):
        return decided(held, claimed, spent=60_000, **facts).held

    assert is_held(ANSWERED, signed_seq=3, app_age=GRACE // 4)
    assert not is_held(ANSWERED, signed_seq=5)
    assert not is_held(THEIRS, signed_seq=3)
    assert not is_held(THEIRS, MINE, signed_seq=0)
    no_flag = app_of(ANSWERED, conditions=MINUTE, state=bytes(32), claim=claim_of(THEIRS))
    assert not decide(situation(ANSWERED, THEIRS, app=no_flag, spent=60_000)).held


def test_an_overdrawn_move_that_wins_the_game_for_its_maker_is_held_too():
    line, lost = (played(moves, game=TIMED) for moves in ("a1 a2 b1 b2 a3", "a1 a2 b1 b2 a3 c2"))
    assert decided(lost, line, spent=60_000).held


def test_an_overdrawn_move_that_gives_me_the_game_counts_at_once():
    won = THEIRS.sign(TIMED.running_out(THEIRS.position), SIGNERS[THEM])
    decision = decided(won, THEIRS, spent=60_000)
    assert (decision.held, decision.filing) == (False, won)


@pytest.mark.parametrize(
    ("held", "facts", "paused"),
    [
        (MINE, {}, False),
        (MINE, {"caught_up": False}, True),
        (MINE, {"caught_up": False, "secrets": None}, False),
        (THEIRS, {"caught_up": False}, False),
        (MINE, {"doubt": Doubt.RESTORED, "replies": (False,)}, True),
        (MINE, {"scripted": True, "replies": (False,)}, True),
    ],
)
def test_my_clock_stands_only_while_the_wallet_itself_forbids_my_move(held, facts, paused):
    assert decided(held, **facts).paused is paused


def test_a_winning_move_is_left_to_its_player_for_half_the_way_to_the_flag():
    held = played("a1 a2 b1 b2", game=TIMED)
    assert decided(held, held, to_flag=46, attended=True).auto_move is None
    assert decided(held, held, to_flag=45, attended=True).auto_move is AutoMove.OBVIOUS


def test_the_bot_has_exactly_a_quarter_of_the_grace():
    assert decided(MINE, MINE, to_flag=5, ticks=Ticks(5000)).auto_move is AutoMove.LAST_RESORT


def test_a_flagged_claim_that_is_not_against_me_ends_no_doubt():
    restored = {"doubt": Doubt.RESTORED, "replies": (False,)}
    assert decided(ANSWERED, THEIRS, to_flag=1, **restored).obstacle is Obstacle.RESTORED


def test_a_stall_has_a_window_for_each_of_the_opponents_untimed_moves():
    game = replace(MINUTE, opener=None, toss=commit(TOSSERS)).around(TIC_TAC_TOE, bytes(32))
    short, long = (longest_stall(game, window, Ticks(1000)) for window in (WINDOW, 2 * WINDOW))
    assert (game.untimed_moves, long - short) == (5, (3 + 2) * WINDOW)


@pytest.mark.parametrize(
    ("obstacle", "to_resign"),
    [
        (None, None),
        (Obstacle.RESTORED, Obstacle.RESTORED),
        (Obstacle.NOT_MY_TURN, Obstacle.AUDIT_OWED),
        (Obstacle.ALREADY_SIGNED, Obstacle.AUDIT_OWED),
    ],
)
def test_poker_is_given_up_by_a_move_that_calls_for_the_audit(obstacle, to_resign):
    held = running(POKER, ME)
    app = app_of(held, conditions=MINUTE, state=bytes(32))
    decision = Decision(held, Doubt.NONE, obstacle)
    assert resignation_obstacle(app, ME, 3, decision) is to_resign
    assert resigning_move(app, decision)
    assert not resigning_move(app, replace(decision, flagged=True))
    assert not resigning_move(app, replace(decision, close=their(MY_POT)))

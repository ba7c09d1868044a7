"""Rule 7: a player may leave only when nothing that the opponent can still do would cost them."""

from dataclasses import replace

import pytest

from mano.channel.apps import Status
from mano.rules.chess.game import Chess
from mano.wallet.safety.situation import Doubt
from tests.wallet.safety.situations import (
    DRAWN,
    OPENER_WINS,
    app_of,
    claim_of,
    decided,
    decided_on_chain,
    played,
    then,
)
from tests.wallet.safety.test_closing import EVEN, LOST, MINE, sure, their

WON = played(OPENER_WINS)


@pytest.mark.parametrize("transcript", [WON, played(DRAWN)])
def test_a_seat_that_is_paid_stays_until_the_whole_game_is_the_claim(transcript):
    assert not decided(transcript, silent_blocks=5_000).may_leave
    assert not any(
        decided(transcript, transcript.prefix(seq)).may_leave for seq in range(transcript.seq)
    )
    assert decided(transcript, transcript).may_leave


def test_a_short_draw_is_overridden_by_the_real_one_before_anybody_leaves():
    once = then(played(game=Chess()), "e4 draw")
    short, real = then(once, "accept"), then(once, "e5", "Nf3 draw", "accept")
    decision = decided(real, short)
    assert (decision.filing, decision.deadline, decision.may_leave) == (real, None, False)


def test_a_win_is_filed_over_a_claim_of_abandon_that_pays_the_same():
    assert decided(WON, WON.prefix(3)).filing == WON


def test_a_game_that_goes_on_is_never_left_whatever_the_claim_pays_or_the_opponent_says():
    transcript = played("a1")
    for facts in {}, {"opponent_says_resigned": True}, {"their_agreement": their(MINE)}:
        assert not sure(transcript, transcript, **facts).may_leave


def test_a_loser_stays_a_while_to_see_the_result_filed():
    assert [decided(LOST, silent_blocks=blocks).may_leave for blocks in (19, 20)] == [False, True]
    assert decided(LOST, LOST).may_leave and not decided(LOST, LOST.prefix(4)).may_leave


@pytest.mark.parametrize("transcript", [LOST, played(DRAWN)])
def test_a_pot_that_was_signed_away_is_waited_for_until_it_is_paid(transcript):
    assert not sure(transcript, transcript, their_agreement=their(MINE)).may_leave


def test_a_close_that_pays_no_more_than_the_claim_holds_nobody():
    drawn = played(DRAWN)
    assert sure(WON, WON, their_agreement=their(MINE)).may_leave
    assert sure(drawn, drawn, their_agreement=their(EVEN), agreed=EVEN).may_leave


def test_a_move_of_mine_past_the_claim_could_still_be_filed():
    assert [decided(WON, WON, signed_seq=seq).may_leave for seq in (5, 6)] == [True, False]


@pytest.mark.parametrize("transcript", [WON, LOST])
@pytest.mark.parametrize(
    ("facts", "leaves"),
    [
        ({"caught_up": False}, False),
        ({"replies": (False, False)}, False),
        ({"replies": (False, True)}, True),
        ({"replies": (False, False), "staked_here": True}, True),
        ({"replies": (False, True), "doubt": Doubt.RESTORED}, False),
        ({"replies": (False, True), "doubt": Doubt.SECOND_COPY}, False),
        ({"replies": (True, True), "doubt": Doubt.RESTORED}, True),
        ({"replies": (True, True), "doubt": Doubt.SECOND_COPY}, True),
    ],
)
def test_a_copy_that_may_be_behind_takes_no_ending_for_the_end(transcript, facts, leaves):
    decision = decided(transcript, transcript, **facts)
    assert decision.may_leave is leaves
    assert decision.unconfirmed is (not leaves and "caught_up" not in facts)
    assert not decided(transcript.prefix(2), **facts).unconfirmed


def test_who_resigns_stays_until_that_is_told():
    transcript = played("a1")
    assert decided(transcript, resigned=True).may_leave
    assert not decided(transcript, resigned=True, resignation_unsent=True).may_leave
    assert not decided_on_chain(transcript, resigned=True).may_leave


@pytest.mark.parametrize("status", list(Status))
def test_an_offer_or_a_game_without_moves_is_left_only_once_it_has_ended(status):
    app = replace(app_of(played()), status=status, opening_seat=None)
    assert decided(None, app=app).may_leave is app.ended


@pytest.mark.parametrize(
    ("claimed", "facts", "waits"),
    [
        (WON, {"opponent_present": True}, True),
        (WON, {}, False),
        (WON, {"opponent_present": True, "protocol": 1}, False),
        (WON, {"opponent_present": True, "waited_for_close": True}, False),
        (WON.prefix(3), {"opponent_present": True}, False),
        (None, {"opponent_present": True}, False),
        (WON, {"their_agreement": their(MINE)}, True),
        (WON, {"their_agreement": their(MINE), "waited_for_close": True}, False),
        (None, {"their_agreement": their(MINE)}, False),
    ],
)
def test_a_close_is_waited_for_once_and_only_when_all_is_filed(claimed, facts, waits):
    decision = sure(WON, claimed, **facts)
    assert decision.awaits_close is waits
    assert decision.done is (decision.may_leave and not waits)


def test_no_close_is_waited_for_in_a_game_that_goes_on_or_is_paid():
    paid = app_of(WON, status=Status.FINISHED, claim=claim_of(WON))
    assert not sure(WON, WON, app=paid, opponent_present=True).awaits_close
    assert not sure(WON.prefix(1), WON.prefix(1), their_agreement=their(MINE)).awaits_close

"""Resigning concedes, and the wallet leaves a player the moves that are theirs."""

from dataclasses import replace

import pytest

from mano.channel.pays import payouts
from mano.wallet.safety import drafts
from mano.wallet.safety.situation import Need, Obstacle, Resignation
from tests.wallet.safety.situations import (
    DRAWN,
    ME,
    OPENER_LOSES,
    OPENER_WINS,
    STAKE,
    THEM,
    app_of,
    cell,
    decided,
    decided_on_chain,
    played,
)
from tests.wallet.safety.test_closing import EVEN, MINE, sure, their


@pytest.mark.parametrize(
    ("moves", "claimed"), [("a1", None), ("a1 a2 b1", "a1 a2"), (OPENER_WINS, None), (DRAWN, "")]
)
def test_a_seat_that_has_resigned_files_nothing_and_may_not_claim(moves, claimed):
    claimed = None if claimed is None else played(claimed)
    decision = decided(played(moves), claimed, resigned=True, silent_blocks=5_000)
    assert (decision.sends, decision.claim_obstacle, decision.needs) == (
        False,
        Obstacle.RESIGNED,
        (),
    )


@pytest.mark.parametrize(("moves", "concedes"), [("", False), ("a1", True)])
def test_on_chain_it_claims_no_timeout_and_concedes_once_the_ledger_allows(moves, concedes):
    decision = decided_on_chain(played(moves), left=0, resigned=True)
    assert (decision.concede, decision.claim_timeout) == (concedes, False)


@pytest.mark.parametrize(("protocol", "concedes"), [(2, False), (3, True)])
@pytest.mark.parametrize("claimed", [None, played("a1 a2")])
def test_from_version_3_it_concedes_for_no_fee_and_stays_until_that_is_paid(
    claimed, protocol, concedes
):
    decision = decided(played("a1 a2 b1"), claimed, resigned=True, protocol=protocol, balance=0)
    assert (decision.concede, decision.may_leave) == (concedes, not concedes)
    assert (decision.filing, decision.needs) == (None, ())


@pytest.mark.parametrize("seat", [ME, THEM])
def test_a_concession_gives_the_whole_pot_and_is_the_same_whenever_it_is_drafted(seat):
    first, later = (drafts.concession(app_of(played()), seat, date) for date in (0, 10**6))
    assert first == later and first.body.pays == payouts(STAKE, 1 - seat)


@pytest.mark.parametrize("left", [0, 1, 240])
@pytest.mark.parametrize("moves", ["a1 b2", OPENER_LOSES])
def test_nothing_is_conceded_unasked_however_hopeless(moves, left):
    assert not sure(played(moves), played(moves), left=left, protocol=3, balance=0).concede


@pytest.mark.parametrize("protocol", [1, 2, 3])
@pytest.mark.parametrize("claimed", [None, "", "a1"])
@pytest.mark.parametrize("moves", ["a1", "a1 b2", DRAWN, OPENER_LOSES, OPENER_WINS])
def test_a_resignation_that_is_only_said_changes_nothing_that_is_done(moves, claimed, protocol):
    transcript, claimed = played(moves), None if claimed is None else played(claimed)
    told = sure(transcript, claimed, protocol=protocol, opponent_says_resigned=True)
    assert told.resignation is (None if transcript.position.finished else Resignation.SAID)
    assert replace(told, resignation=None) == sure(transcript, claimed, protocol=protocol)


@pytest.mark.parametrize(
    ("facts", "resignation"),
    [
        ({}, Resignation.SIGNED),
        ({"protocol": 1}, Resignation.SAID),
        ({"their_agreement": their(EVEN)}, Resignation.SAID),
        ({"caught_up": False}, None),
    ],
)
def test_a_resignation_counts_only_as_an_agreement_that_the_chain_would_pay(facts, resignation):
    facts = {"their_agreement": their(MINE), "opponent_says_resigned": True} | facts
    assert sure(played("a1"), **facts).resignation is resignation


@pytest.mark.parametrize(
    ("ask", "needs"), [(lambda c, **k: decided(c, c, **k), (Need.MOVE,)), (decided_on_chain, ())]
)
def test_a_winning_move_is_left_to_a_person_at_the_table_while_there_is_time(ask, needs):
    """A claim is an alert at once, and a turn on chain only when half of its time has gone."""
    transcript = played("a1 a2 b1 b2")
    spared = ask(transcript, left=121, attended=True)
    assert (spared.auto_move, spared.needs) == (None, needs)
    assert ask(transcript, left=120, attended=True).move == ask(transcript).move == cell("c1")


@pytest.mark.parametrize(
    ("transcript", "claimed", "silent", "answer"),
    [
        (played("a1"), None, 19, (None, True, False)),
        (played(opener=THEM), None, 20, (None, True, True)),
        (played("a1"), None, 240, (None, False, False)),
        (played("a1"), played("a1"), 20, (Obstacle.CLAIMED, False, False)),
        (played("a1 b2"), None, 20, (Obstacle.MY_TURN, False, False)),
    ],
)
def test_whether_a_claim_may_be_made_and_is_worth_offering(transcript, claimed, silent, answer):
    decision = decided(transcript, claimed, silent_blocks=silent)
    assert (decision.claim_obstacle, decision.may_claim, decision.suggests_claim) == answer

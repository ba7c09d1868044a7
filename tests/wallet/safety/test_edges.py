"""Edges of the rules that the stories in the other files do not reach."""

from dataclasses import replace

import pytest

from mano.channel.apps import Status
from mano.channel.bodies import AppMove, ClaimAppTimeout, ResignApp, SettleApp
from mano.wallet.safety import drafts
from mano.wallet.safety.decide import may_concede
from mano.wallet.safety.drafts import Draft
from mano.wallet.safety.forks import ending_in_own_move
from mano.wallet.safety.reserve import safe_pot
from mano.wallet.safety.situation import Doubt, Hold, Need
from tests.wallet.safety.situations import (
    DRAWN,
    FEE,
    ME,
    OPENER_WINS,
    THEM,
    app_of,
    decided,
    decided_on_chain,
    played,
)
from tests.wallet.safety.test_closing import MINE, sure, their


def test_each_draft_has_the_bytes_that_every_other_process_signs():
    chain = played("a1 b2")
    app = app_of(chain, seq=2)
    assert drafts.settlement(chain) == Draft(SettleApp(7, chain.receipts), 0)
    assert drafts.app_move(app, b"\1", 3_599) == Draft(AppMove(7, b"\1"), 3_599, b"move 3")
    assert drafts.withdrawal(app, 3_599) == Draft(ResignApp(7), 1_800, b"withdraw")
    assert drafts.concession(app, 3_599) == Draft(ResignApp(7), 1_800, b"concede")
    assert drafts.timeout_claim(app, 3_599) == Draft(ClaimAppTimeout(7), 1_800, b"after move 2")
    assert type(drafts.concession(app, 3_599).timestamp) is int


@pytest.mark.parametrize(("opener", "first"), [(0, 1), (1, 2)])
def test_on_chain_only_a_creator_must_have_moved_to_concede(opener, first):
    apps = [app_of(played(opener=opener), channel=False, seq=seq) for seq in range(4)]
    assert [may_concede(app, 0) for app in apps] == [seq >= first for seq in range(4)]
    assert all(may_concede(app, 1) and may_concede(replace(app, channel=True), 0) for app in apps)


@pytest.mark.parametrize(("balance", "needs"), [(FEE - 1, (Need.FEE,)), (FEE, ())])
def test_a_concession_or_withdrawal_needs_exactly_one_fee(balance, needs):
    offer = app_of(played(), status=Status.OPEN, opening_seat=None)
    assert decided_on_chain(played("a1"), resigned=True, balance=balance).needs == needs
    assert decided(None, app=offer, withdrawing=True, balance=balance).needs == needs
    assert decided(None, app=offer, balance=balance).needs == ()


@pytest.mark.parametrize("status", [Status.OPEN, Status.ACTIVE])
def test_before_the_opening_draw_nothing_is_signed_and_doubt_is_kept(status):
    app = app_of(played(), status=status, opening_seat=None)
    decision = decided(None, app=app, doubt=Doubt.RESTORED)
    assert (decision.chain, decision.doubt, decision.hold) == (
        None,
        Doubt.RESTORED,
        Hold.NOT_STARTED,
    )


def test_a_seat_that_has_resigned_keeps_its_receipts_and_its_doubt():
    decision = decided(played("a1"), resigned=True, doubt=Doubt.RESTORED)
    assert (decision.chain, decision.doubt) == (played("a1"), Doubt.RESTORED)


def test_on_chain_the_opponents_deadline_is_not_mine():
    assert decided_on_chain(played("a1")).deadline is None


def test_a_player_may_claim_only_what_the_rules_would():
    assert decided(played("a1"), doubt=Doubt.RESTORED).claim_hold is Hold.RESTORED
    assert decided_on_chain(played("a1"), left=1).claim_hold is Hold.TOO_EARLY
    assert decided_on_chain(played("a1"), left=0).claim_hold is None
    assert decided(played("a1 b2 c3"), played("a1")).claim_hold is None
    assert decided(played("a1 b2 c3 a2"), played("a1 b2")).claim_hold is None
    assert decided(played(OPENER_WINS, THEM)).claim_hold is None


@pytest.mark.parametrize(("moves", "opener", "seq"), [(DRAWN, THEM, 8), (OPENER_WINS, THEM, 4)])
def test_after_their_resignation_a_game_is_claimed_where_they_were_on_the_clock(moves, opener, seq):
    assert sure(played(moves, opener), their_agreement=their(MINE)).filing.seq == seq


def test_their_opening_move_alone_is_nothing_that_i_may_file():
    assert ending_in_own_move(played("a1", THEM), ME).seq == 0


def test_the_safe_pot_is_what_a_window_of_full_blocks_costs():
    assert safe_pot(FEE) == 7_680 * FEE

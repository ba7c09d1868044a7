"""Rules 8 and 9: fees in reserve, and offers."""

from dataclasses import replace

import pytest

from mano.channel.apps import Status
from mano.channel.transactions import WITHDRAWAL
from mano.rules.boards.tic_tac_toe import TicTacToe
from mano.wallet.safety import drafts
from mano.wallet.safety.reserve import fees_to_keep, worst_case_fees
from mano.wallet.safety.situation import Need
from tests.wallet.safety.situations import (
    DRAWN,
    FEE,
    ME,
    OPENER_WINS,
    PLAYERS,
    THEM,
    app_of,
    claim_of,
    decided,
    played,
)

OFFER = app_of(played(), status=Status.OPEN, players=PLAYERS[:1], opening_seat=None)


class TestRule8Reserve:
    @pytest.mark.parametrize("opener", [ME, THEM])
    @pytest.mark.parametrize("claimed", range(9))
    def test_the_reserve_covers_every_settlement_of_mine_that_can_still_land(self, opener, claimed):
        game = played(DRAWN, opener)
        mine = [seq for seq in range(claimed + 1, 9) if game.terms.seat_at(seq) == ME] + [9]
        app = app_of(game, claim=claim_of(game.prefix(claimed)))
        assert len(mine) * FEE <= fees_to_keep(app, FEE) <= (len(mine) + 2) * FEE

    def test_an_offer_reserves_for_its_whole_game(self):
        assert fees_to_keep(OFFER, FEE) == worst_case_fees(TicTacToe(), FEE) == 7 * FEE

    def test_on_chain_each_turn_of_theirs_reserves_for_two_beaten_timeout_claims(self):
        assert fees_to_keep(app_of(played(), channel=False, seq=5), FEE) == (2 + 2 * 2) * FEE

    @pytest.mark.parametrize(("balance", "needs"), [(FEE - 1, (Need.FEE,)), (FEE, ())])
    def test_a_filing_that_i_cannot_pay_for_raises_an_alert(self, balance, needs):
        decision = decided(played(OPENER_WINS), balance=balance)
        assert (decision.needs, decision.filing.seq) == (needs, 5)

    def test_the_fee_is_asked_for_before_the_move_that_will_need_it(self):
        assert decided(played("a1 b2"), played("a1 b2"), balance=0).needs == (Need.MOVE, Need.FEE)
        assert decided(played("a1 b2"), balance=0).needs == ()


class TestRule9Offers:
    @pytest.mark.parametrize("withdrawing", [False, True])
    def test_a_withdrawal_is_sent_for_as_long_as_the_offer_is_open(self, withdrawing):
        assert decided(None, app=OFFER, withdrawing=withdrawing).withdraw is withdrawing

    def test_a_withdrawal_that_i_cannot_pay_for_raises_an_alert(self):
        assert decided(None, app=OFFER, withdrawing=True, balance=0).needs == (Need.FEE,)

    def test_after_a_join_that_came_first_the_game_is_defended(self):
        decision = decided(played(), played(), left=60, withdrawing=True)
        assert not decision.withdraw
        assert decision.thinks

    def test_only_a_withdrawal_bears_the_mark_that_keeps_it_from_conceding(self):
        assert drafts.withdrawal(OFFER, 0).message == WITHDRAWAL
        assert drafts.concession(replace(OFFER, channel=False), ME, 0).message != WITHDRAWAL

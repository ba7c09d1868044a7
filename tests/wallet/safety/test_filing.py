"""Rules 4 to 7: what is filed, and when."""

import random
from dataclasses import replace
from itertools import count

import pytest

from mano.channel.apps import Status
from mano.rules.game import Secrets
from mano.wallet.safety import drafts
from mano.wallet.safety.situation import AutoMove, Decision, Doubt, Need, Obstacle
from tests.simulation.moves import some_lie
from tests.wallet.safety.situations import (
    DEADLINE,
    DRAWN,
    ME,
    OPENER_LOSES,
    OPENER_WINS,
    SECRETS,
    SIGNERS,
    THEM,
    app_of,
    casino,
    cell,
    decided,
    decided_on_chain,
    played,
    then,
)


def won_by_their_reveal():
    """My natural at blackjack takes the house's last chips."""
    game = casino("blackjack", chips=100, rounds=1)
    committed = played("commit", THEM, game)
    for number in count():
        secrets = replace(SECRETS[ME], client_text=str(number))
        bet = committed.sign(game.parse_move(committed.position, "100", secrets), SIGNERS[ME])
        if (transcript := then(bet, "deal")).position.winner_seat == ME:
            return transcript
    raise AssertionError


class TestRule4StateNotEvents:
    def test_a_filing_is_proposed_on_every_block_until_the_claim_shows_it(self):
        won, stale = played(OPENER_WINS), played("a1 a2")
        assert all(decided(won, stale, left).filing == won for left in range(240, 0, -1))
        assert decided(won, won).filing is None

    def test_a_claim_first_seen_late_is_taken_in_before_anything_is_decided(self):
        decision = decided(played("a1"), played("a1 b2"), left=3, silent_blocks=900)
        assert (decision.transcript.seq, decision.filing, decision.deadline) == (2, None, DEADLINE)
        assert decision.thinks

    def test_an_ended_app_needs_nothing_more(self):
        won = played(OPENER_WINS)
        decision = decided(won, app=app_of(won, status=Status.FINISHED), doubt=Doubt.RESTORED)
        assert decision == Decision(
            won, Doubt.NONE, Obstacle.OVER, claim_obstacle=Obstacle.OVER, may_leave=True
        )

    def test_a_settlement_has_no_date_so_that_every_process_signs_the_same_bytes(self):
        assert drafts.settlement(played(OPENER_WINS)).timestamp == 0

    def test_a_timeout_claim_is_the_same_for_half_an_hour_and_new_after_a_late_move(self):
        app = app_of(played(), channel=False)
        first = drafts.timeout_claim(app, 1_800)
        assert drafts.timeout_claim(app, 3_599) == first
        assert drafts.timeout_claim(replace(app, seq=2), 1_800) != first

    def test_no_more_copies_of_a_timeout_claim_are_live_than_the_reserve_allows_for(self):
        app = app_of(played(), channel=False)
        dates = {drafts.timeout_claim(app, now).timestamp for now in range(0, 9_000, 15)}
        assert sum(not drafts.expired(date, 9_000) for date in dates) == drafts.LIVE_COPIES


class TestRule5AnswerAtOnce:
    @pytest.mark.parametrize("moves", [OPENER_WINS, DRAWN])
    def test_a_claim_that_pays_less_than_the_result_gets_the_whole_chain(self, moves):
        decision = decided(played(moves), played("a1 b2"))
        assert (decision.filing, decision.deadline) == (played(moves), DEADLINE)

    def test_a_stale_claim_that_pays_me_is_left_alone_while_the_game_goes_on(self):
        decision = decided(played("a1 a2 b1"), played("a1"))
        assert (decision.filing, decision.deadline) == (None, None)

    def test_a_stale_claim_gets_the_longest_chain_that_ends_in_my_move(self):
        decision = decided(played("a1 b2 c1 b1"), played("a1 b2"))
        assert (decision.filing, decision.needs) == (played("a1 b2 c1"), ())

    def test_with_nothing_longer_the_player_is_told_to_move(self):
        decision = decided(played("a1 b2"), played("a1 b2"), left=61)
        assert (decision.filing, decision.move) == (None, None)
        assert (decision.needs, decision.deadline) == ((Need.MOVE,), DEADLINE)

    @pytest.mark.parametrize(("moves", "move"), [("a1 a2 b1 b2", "c1"), (DRAWN[:-3], "c3")])
    def test_a_winning_or_only_move_is_made_unasked_under_a_claim_alone(self, moves, move):
        assert decided(played(moves), played(moves)).move == cell(move)
        assert decided(played(moves)).move is None

    def test_the_bot_moves_with_60_blocks_left(self):
        transcript = played("a1 b2")
        assert decided(transcript, transcript, left=60).auto_move is AutoMove.LAST_RESORT
        assert decided_on_chain(transcript, left=60).auto_move is AutoMove.LAST_RESORT
        assert decided_on_chain(transcript, left=61).needs == (Need.MOVE,)

    def test_a_turn_on_chain_is_a_need_from_120_blocks_left(self):
        needs = [decided_on_chain(played("a1 b2"), left).needs for left in (240, 121, 120)]
        assert needs == [(), (), (Need.MOVE,)]

    @pytest.mark.parametrize("facts", [{"last_resort": False}, {"secrets": None}])
    def test_with_the_bot_off_or_no_key_there_is_only_the_alert(self, facts):
        decision = decided(played("a1 b2"), played("a1 b2"), left=1, **facts)
        assert (decision.move, decision.needs) == (None, (Need.MOVE,))

    def test_a_house_with_no_legal_move_raises_the_alert_and_no_error(self):
        transcript = played("commit 100", game=casino("fukubukuro"))
        decision = decided(transcript, transcript, left=61, secrets=Secrets(bytes(32), bytes(32)))
        assert (decision.move, decision.needs) == (None, (Need.MOVE,))


class TestRule6OnlyWhatIsMine:
    @pytest.mark.parametrize("claimed", [None, played("a1 a2"), played(OPENER_LOSES)])
    def test_a_lost_game_is_never_filed(self, claimed):
        decision = decided(played(OPENER_LOSES), claimed, silent_blocks=5_000)
        assert (decision.filing, decision.deadline) == (None, None)

    def test_a_draw_that_their_move_ended_is_filed_only_whole(self):
        drawn = played(DRAWN, THEM)
        assert decided(drawn, drawn.prefix(3)).filing == drawn

    def test_no_abandon_is_claimed_while_i_hold_their_answer(self):
        assert decided(played("a1 b2"), silent_blocks=5_000).filing is None


class TestRule7Finish:
    @pytest.mark.parametrize("moves", [OPENER_WINS, DRAWN])
    def test_a_win_or_a_draw_is_filed_at_once(self, moves):
        assert decided(played(moves), patience=None).filing == played(moves)

    def test_a_win_that_they_could_still_take_back_is_filed_over_a_claim_that_pays_me(self):
        won = won_by_their_reveal()
        before = won.prefix(won.seq - 1)
        taken_back = before.sign(some_lie(before, SECRETS[THEM], random.Random(0)), SIGNERS[THEM])
        assert decided(won, taken_back, secrets=None).needs == (Need.MOVE,)
        assert decided(won, before).filing == won
        assert decided(won, won).filing is None

    @pytest.mark.parametrize(
        ("facts", "files"),
        [
            ({"silent_blocks": 239}, False),
            ({"silent_blocks": 240}, True),
            ({"silent_blocks": 20, "patience": 20}, True),
            ({"silent_blocks": 5_000, "patience": None}, False),
            ({"silent_blocks": 240, "caught_up": False}, False),
            ({"silent_blocks": 240, "node_behind": True}, False),
        ],
    )
    def test_abandon_is_claimed_when_patience_ends(self, facts, files):
        assert decided(played("a1"), **facts).filing == (played("a1") if files else None)

    def test_an_opener_who_never_moves_is_claimed_against_with_no_receipts(self):
        assert decided(played(opener=THEM), silent_blocks=240).filing.seq == 0

    def test_after_resigning_i_sign_nothing_and_hear_no_alert(self):
        transcript = played("a1 a2 b1 b2")
        decision = decided(transcript, transcript, left=1, resigned=True, bot=True)
        assert (decision.obstacle, decision.move, decision.needs) == (Obstacle.RESIGNED, None, ())

    @pytest.mark.parametrize(
        ("moves", "left", "claims"), [("a1", 1, False), ("a1", 0, True), ("a1 b2", 0, False)]
    )
    def test_a_timeout_is_claimed_for_the_first_block_that_takes_it(self, moves, left, claims):
        decision = decided_on_chain(played(moves), left, silent_blocks=5_000)
        assert (decision.claim_timeout, decision.filing) == (claims, None)

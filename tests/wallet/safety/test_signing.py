"""Rules 1, 2, 3 and 10: which chain is held, and when a move may be signed."""

from dataclasses import replace

import pytest

from mano.wallet.safety.doubt import doubt_after
from mano.wallet.safety.forks import shared_length, take_in
from mano.wallet.safety.situation import Doubt, Need, Obstacle
from tests.wallet.safety.situations import (
    ME,
    OPENER_LOSES,
    OPENER_WINS,
    THEM,
    casino,
    cell,
    decided,
    decided_on_chain,
    played,
    then,
)


class TestRule1StoreThenSend:
    def test_a_move_that_arrives_by_claim_is_handed_over_for_storing_with_its_answer(self):
        claimed = played("a1 a2 b1 b2")
        decision = decided(played("a1 a2 b1"), claimed)
        assert (decision.transcript, decision.move) == (claimed, cell("c1"))

    def test_a_move_is_never_filed_in_the_decision_that_proposes_it(self):
        transcript = played("a1 a2 b1 b2")
        assert decided(transcript, transcript).filing is None
        assert decided(then(transcript, "c1"), transcript).filing == played(OPENER_WINS)


class TestRule2OneSignatureForEachSeq:
    def test_a_move_on_its_way_to_the_chain_is_not_made_again_even_in_the_last_block(self):
        decision = decided_on_chain(played("a1 a2 b1 b2"), left=1, signed_seq=5, bot=True)
        assert (decision.obstacle, decision.move, decision.needs) == (
            Obstacle.ALREADY_SIGNED,
            None,
            (),
        )

    def test_a_seq_that_another_process_signed_is_not_signed_here(self):
        assert decided(played("a1 a2"), signed_seq=3, bot=True).obstacle is Obstacle.ALREADY_SIGNED

    def test_the_next_seq_is_free(self):
        assert decided(played("a1 a2"), signed_seq=1).obstacle is None

    @pytest.mark.parametrize(
        ("moves", "obstacle"), [("a1", Obstacle.NOT_MY_TURN), (OPENER_LOSES, Obstacle.OVER)]
    )
    def test_nothing_is_signed_out_of_turn_or_after_the_end(self, moves, obstacle):
        decision = decided(played(moves), bot=True)
        assert (decision.obstacle, decision.move) == (obstacle, None)


class TestRule3Forks:
    def test_a_longer_transcript_that_keeps_my_moves_is_taken(self):
        assert take_in(played("a1"), played("a1 b2"), ME) == played("a1 b2")

    @pytest.mark.parametrize("offered", ["", "a1 b2", "a1 c3", "a1 c3 b1 a2"])
    def test_a_chain_without_one_of_my_moves_is_not_taken_however_long(self, offered):
        mine = played("a1 b2 c1")
        assert take_in(mine, played(offered), ME) is mine

    def test_a_forked_claim_is_overridden_and_not_answered(self):
        mine = played("a1 b2 c1")
        decision = decided(mine, played("a1 c3"), left=1, bot=True)
        assert (decision.transcript, decision.filing, decision.move) == (mine, mine, None)

    def test_of_two_versions_of_a_move_the_one_stored_first_is_answered(self):
        first, second = played("a1 b2"), played("a1 c3")
        assert take_in(first, second, ME) is first
        decision = decided(first, second)
        assert (decision.transcript, decision.needs) == (first, (Need.MOVE,))

    def test_a_winning_second_version_is_outgrown_by_my_answer_to_the_first(self):
        first, second = played("a1 a2 b1 b2 a3 c3"), played(OPENER_LOSES)
        assert decided(first, second).move == cell("c1")
        assert decided(then(first, "c1"), second).filing == then(first, "c1")

    def test_play_goes_on_from_a_claim_when_the_first_version_ended_the_game(self):
        claimed = played("a1 a2 b1 b2 a3 c3")
        decision = decided(played(OPENER_LOSES), claimed)
        assert (decision.transcript, decision.move) == (claimed, cell("c1"))

    def test_other_signature_bytes_make_no_fork(self):
        mine = played(OPENER_WINS)
        signed_anew = tuple(replace(receipt, signature=bytes(64)) for receipt in mine.receipts)
        same = replace(mine, receipts=signed_anew)
        assert shared_length(mine, same) == 5
        decision = decided(mine, same)
        assert (decision.transcript, decision.doubt) == (mine, Doubt.NONE)

    def test_a_longer_claim_is_adopted_even_if_a_second_copy_signed_part_of_it(self):
        claimed = played("c3 b2")
        decision = decided(played("a1"), claimed, signed_seq=1)
        assert (decision.transcript, decision.doubt) == (claimed, Doubt.SECOND_COPY)


class TestRule10Doubt:
    def test_a_restored_wallet_signs_nothing_until_its_sources_have_replied(self):
        decision = decided(played("a1 a2"), doubt=Doubt.RESTORED, bot=True)
        assert (decision.obstacle, decision.move) == (Obstacle.RESTORED, None)
        assert decision.needs == (Need.SOURCES,)

    @pytest.mark.parametrize(("left", "move"), [(121, None), (120, cell("c1"))])
    def test_a_claim_with_120_blocks_left_ends_the_wait(self, left, move):
        assert decided(played(), played("a1 a2 b1 b2"), left, doubt=Doubt.RESTORED).move == move

    def test_a_restored_wallet_overrides_with_what_it_has(self):
        mine = played("a1 a2 b1")
        assert decided(mine, played("a1 a2"), doubt=Doubt.RESTORED).filing == mine

    def test_a_restored_wallet_claims_no_abandon_with_a_chain_that_may_be_short(self):
        decision = decided(played(opener=THEM), doubt=Doubt.RESTORED, silent_blocks=5_000)
        assert (decision.filing, decision.needs) == (None, (Need.SOURCES,))

    def test_a_restored_wallet_does_not_accept_a_lost_claim_in_silence(self):
        assert Need.SOURCES in decided(played(), played(OPENER_LOSES), doubt=Doubt.RESTORED).needs

    @pytest.mark.parametrize(
        ("doubt", "offered", "after"),
        [
            (Doubt.NONE, "a1 b2", Doubt.NONE),
            (Doubt.NONE, "a1 b2 c1", Doubt.SECOND_COPY),
            (Doubt.NONE, "c3", Doubt.SECOND_COPY),
            (Doubt.RESTORED, "a1 b2 c1", Doubt.RESTORED),
            (Doubt.COPIED, "a1 b2 c1", Doubt.SECOND_COPY),
            (Doubt.COPIED, "a1 b2", Doubt.COPIED),
        ],
    )
    def test_an_unknown_receipt_of_mine_means_a_second_copy(self, doubt, offered, after):
        assert doubt_after(doubt, played("a1"), played(offered), ME) is after

    def test_a_second_copy_stops_playing_unattended_but_does_not_forfeit(self):
        to_commit = played(game=casino("dice"))
        assert decided(to_commit).move
        decision = decided(to_commit, to_commit, left=121, doubt=Doubt.SECOND_COPY)
        assert (decision.obstacle, decision.move) == (None, None)
        assert decision.needs == (Need.MOVE, Need.ONE_COPY)
        assert decided(to_commit, to_commit, left=120, doubt=Doubt.SECOND_COPY).move

    @pytest.mark.parametrize(
        ("facts", "after"),
        [
            ({"replies": (True, True)}, Doubt.NONE),
            ({"replies": ()}, Doubt.NONE),
            ({"replies": (True,), "doubt": Doubt.COPIED}, Doubt.NONE),
            ({"replies": (True, False)}, Doubt.RESTORED),
            ({"replies": (True, True), "caught_up": False}, Doubt.RESTORED),
            ({"replies": (True, True), "doubt": Doubt.SECOND_COPY}, Doubt.SECOND_COPY),
        ],
    )
    def test_a_restore_ends_when_every_source_has_replied(self, facts, after):
        assert decided(played("a1"), **{"doubt": Doubt.RESTORED} | facts).doubt is after

    def test_no_move_is_made_or_asked_for_before_the_sources_have_had_their_chance(self):
        to_commit = played(game=casino("dice"))
        decision = decided(to_commit, to_commit, left=1, caught_up=False)
        assert (decision.auto_move, decision.needs) == (None, ())

    def test_any_store_waits_for_one_source_before_it_moves_unasked(self):
        bet = played("commit 100", game=casino("fukubukuro"))
        decision = decided(bet, bet, left=121, replies=(False, False))
        assert (decision.obstacle, decision.auto_move, decision.move) == (
            Obstacle.UNHEARD,
            None,
            None,
        )
        assert (decision.needs, decision.my_turn) == ((Need.A_SOURCE,), True)

    @pytest.mark.parametrize(
        "facts",
        [
            {"replies": (False, True)},
            {"replies": ()},
            {"replies": (True, True, False), "short_replies": 1},
            {"replies": (True,), "short_replies": 1},
            {"left": 120},
            {"staked_here": True},
            {"signed_here": played()},
        ],
    )
    def test_that_wait_ends_as_soon_as_it_can_save_nothing(self, facts):
        bet = played("commit 100", game=casino("fukubukuro"))
        assert decided(bet, bet, **{"replies": (False, False)} | facts).move

    def test_a_person_may_move_with_every_source_down(self):
        assert decided(played("a1 b2"), replies=(False,)).obstacle is None

    def test_a_tower_that_lacked_my_last_move_vouches_for_nothing(self):
        bet = played("commit 100", game=casino("fukubukuro"))
        assert decided(bet, replies=(True, False), short_replies=1).obstacle is Obstacle.UNHEARD

    def test_a_program_waits_where_a_person_may_move(self):
        facts = {"replies": (False,), "scripted": True}
        assert decided(played("a1 b2"), **facts).obstacle is Obstacle.UNHEARD
        assert decided(played("a1"), **facts).obstacle is Obstacle.NOT_MY_TURN
        assert decided(played("a1 b2"), caught_up=False, **facts).needs == ()

    @pytest.mark.parametrize("doubt", [Doubt.COPIED, Doubt.SECOND_COPY])
    def test_a_copy_takes_no_move_even_by_hand_until_every_source_has_replied(self, doubt):
        assert (
            decided(played("a1 b2"), doubt=doubt, replies=(True, False)).obstacle
            is Obstacle.RESTORED
        )
        assert decided(played("a1 b2"), doubt=doubt, replies=(True, True)).obstacle is None

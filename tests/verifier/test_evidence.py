"""Rolls and fleets in a game file."""

from dataclasses import replace

from mano.rules import game_named
from mano.rules.rng import Draws
from mano.verifier.checks import Verdict
from mano.verifier.game import verify_game
from tests.rules.kit import Sitting
from tests.verifier.matches import signed


def file_of(name, moves=None):
    whole = signed(Sitting(game_named(name)()).finish())
    return replace(whole, receipts=whole.receipts[:moves])


def test_each_roll_is_given_with_seeds_that_yield_it():
    report = verify_game(file := file_of("backgammon"))
    assert (report.verdict, len(report.evidence)) == (Verdict.VERIFIED, len(file.receipts) - 2)
    for roll in report.to_json()["evidence"][1:]:
        dice = roll["facts"].pop("dice")
        assert [1 + Draws(**roll["facts"]).pick(cursor, 6) for cursor in (0, 1)] == dice


def test_the_winner_s_fleet_is_verified_and_one_that_is_not_revealed_is_unchecked():
    whole, cut = verify_game(file_of("battleship")), verify_game(file_of("battleship", -1))
    assert (whole.verdict, [len(one.facts["ships"].split()) for one in whole.evidence]) == (
        Verdict.VERIFIED,
        [5],
    )
    assert (cut.verdict, [list(one.facts) for one in cut.evidence]) == (
        Verdict.UNCHECKED,
        [["commitment"]] * 2,
    )


def test_a_reveal_of_another_fleet_is_a_mismatch():
    file = file_of("battleship")
    *before, last = file.receipts
    moved = replace(last, move=last.move[:-1] + bytes([last.move[-1] ^ 1]))
    report = verify_game(replace(file, receipts=(*before, moved)))
    assert (report.verdict, report.failure.reason) == (Verdict.MISMATCH, "illegal_move")

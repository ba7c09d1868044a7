import csv
import json
import re
from dataclasses import replace

import pytest

from mano.channel.apps import Result, ResultKind
from mano.channel.bodies import JoinApp, ResignApp
from mano.channel.replay import Transcript
from mano.channel.signatures import Signer
from mano.channel.stakes import Stakes
from mano.channel.transactions import sign_transaction
from mano.rules import ManoError, game_named
from mano.rules.tables.registry import TABLE_NAMES
from mano.verifier import verify_game, verify_game_text, verify_history_text
from mano.verifier.history.export import history_csv
from tests.rules.kit import Sitting, casino
from tests.verifier.matches import GENESIS_HASH, SIGNERS, STAKE, match, signed, with_client_text
from tests.verifier.rounds import HOSTILE


def as_csv(report):
    return history_csv([one.finding for one in report.rounds])


@pytest.mark.parametrize("table", TABLE_NAMES)
def test_a_match_verifies_and_so_do_its_rounds_as_a_history(table):
    report = verify_game_text(json.dumps(match(table).to_json()))
    found = report.to_json()
    assert (found["verdict"], found["warnings"]) == ("verified", [])
    assert [(one["game"], one["nonce"]) for one in found["rounds"]] == [
        (table, 0),
        (table, 1),
        ("showdown", 2),
    ]
    for saved in as_csv(report), json.dumps(found):
        assert verify_history_text(saved).summary == "3 rounds: 3 verified."


@pytest.mark.parametrize(
    ("change", "reason"),
    [({"move": b"\x01" + b"a" * 64}, "illegal_move"), ({"signature": bytes(64)}, "bad_signature")],
    ids=["another seed", "unsigned"],
)
def test_an_edited_reveal_is_a_mismatch_after_the_rounds_before_it(change, reason):
    receipts = list(match("limbo").receipts)
    receipts[5] = replace(receipts[5], **change)
    found = verify_game(replace(match("limbo"), receipts=tuple(receipts))).to_json()
    assert (found["verdict"], found["reason"], found["seq"]) == ("mismatch", reason, 6)
    assert len(found["rounds"]) == 1


@pytest.mark.parametrize(
    ("receipts", "verdict", "warnings"),
    [(0, "unchecked", 1), (3, "unchecked", 1), (4, "unchecked", 1), (5, "unchecked", 2)],
)
def test_a_game_cut_short_is_never_verified(receipts, verdict, warnings):
    report = verify_game(replace(match("limbo"), receipts=match("limbo").receipts[:receipts]))
    assert (report.verdict, len(report.warnings)) == (verdict, warnings)


def test_the_start_of_a_game_is_headed_as_one_unless_a_node_says_that_it_ended_there():
    start = replace(match("limbo"), receipts=match("limbo").receipts[:3])
    report = verify_game(start, from_node=True)
    assert (
        report.summary
        == "This is only the start of a game: 3 sound moves, with 1 round, and no end."
    )
    assert [one["verdict"] for one in report.to_json()["rounds"]] == ["verified"]
    resigned = replace(start, result=Result(ResultKind.RESIGN, 0, 0, (1, 0)))
    assert verify_game(resigned, from_node=True).verdict == "verified"


def without_signatures(file):
    return replace(file, receipts=tuple(replace(one, signature=b"") for one in file.receipts))


def test_unsigned_moves_count_only_on_chain_and_on_the_word_of_a_node():
    on_chain = without_signatures(
        signed(Sitting(casino("limbo", rounds=1)).finish(), channel=False)
    )
    assert verify_game(on_chain).verdict == "unchecked"
    assert verify_game(on_chain, from_node=True).verdict == "verified"
    assert verify_game(without_signatures(match("limbo")), from_node=True).verdict == "mismatch"


def halved():
    """A match of four rounds by chips as one of two, which its moves then finish."""
    whole = signed(Sitting(casino("limbo", rounds=4, ending="chips")).finish())
    game = casino("limbo", rounds=2, ending="chips")
    file = replace(whole, terms=replace(whole.terms, game=game), receipts=whole.receipts[:6])
    assert Transcript.start(file.terms).extend(file.receipts).position.finished
    return file


def test_a_match_with_its_terms_edited_and_its_later_rounds_dropped_is_a_mismatch():
    found = verify_game_text(json.dumps(halved().to_json())).to_json()
    assert (found["verdict"], found["reason"], found["rounds"]) == ("mismatch", "false_terms", [])
    assert "staked on casino: limbo, 4 rounds" in found["summary"]


@pytest.mark.parametrize("file", [halved(), match("limbo")], ids=["edited", "of a release"])
def test_a_file_that_cannot_prove_its_terms_is_not_verified(file):
    report = verify_game_text(json.dumps(replace(file, stakes=None).to_json()))
    assert (report.verdict, report.stake) == ("unchecked", None)
    assert "nothing here proves" in report.summary


def test_stakes_prove_only_their_own_game_chain_and_players():
    file, other = halved(), signed(Sitting(halved().terms.game))
    true, stranger = match("limbo"), Signer(b"2" * 32)
    offer, join = true.stakes.both

    def joined(signer, genesis_hash=GENESIS_HASH, kind=JoinApp):
        body = kind(true.app_id)
        return Stakes(offer, sign_transaction(signer, genesis_hash, body, fee=1, timestamp=0))

    forgeries = [
        replace(file, stakes=other.stakes),
        replace(true, genesis_hash=b"h" * 32),
        replace(true, stakes=Stakes(join, offer)),
        replace(true, stakes=Stakes(offer, replace(join, signature=bytes(64)))),
        replace(true, stakes=Stakes(offer, other.stakes.join)),
        replace(true, stakes=joined(stranger)),
        replace(true, stakes=joined(SIGNERS[0])),
        replace(true, stakes=joined(SIGNERS[1], b"h" * 32)),
        replace(true, stakes=joined(SIGNERS[1], kind=ResignApp)),
    ]
    assert {verify_game(one).to_json().get("reason") for one in forgeries} == {"false_terms"}
    assert (verify_game(replace(true, stakes=joined(SIGNERS[1]))).stake) == STAKE


def test_a_board_game_has_no_rounds():
    report = verify_game(signed(Sitting(game_named("tic-tac-toe")()).finish()))
    assert (report.verdict, report.rounds) == ("unchecked", ())
    assert "draws nothing" in report.summary


def test_a_file_without_terms_says_what_to_do():
    with pytest.raises(ManoError, match="by its id"):
        verify_game(replace(match(), terms=None))


@pytest.mark.parametrize("text", ["=1+1", "-2", "+3", "@A1", "\t=4", 'a;=5,"', "%41 ", HOSTILE])
def test_a_client_seed_is_no_formula_in_a_csv_and_reads_back_whole(text):
    report = verify_game(with_client_text(Sitting(casino("limbo", rounds=1)), text))
    saved = as_csv(report)
    for cells in csv.reader(saved.splitlines()):
        assert all(re.fullmatch(r"([\w%][\w%.:-]*)?", cell) for cell in cells)
    history = verify_history_text(saved)
    assert history.verdict == "verified"
    assert history.rows[0].question.client_seed.startswith(text)

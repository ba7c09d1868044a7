"""What a game file's proof shows, and that no edit of such a file passes."""

import json
from dataclasses import replace

import pytest
from msgspec import structs

from mano.channel.appbytes import decode_app, encode_app
from mano.channel.apps import ResultKind
from mano.channel.proofs import Handover
from mano.channel.resultproof import SealedApp
from mano.channel.stakes import Stakes
from mano.channel.state import app_key
from mano.channel.tree import Tree
from mano.channel.validators import Validator, Validators
from mano.rules import ManoError
from mano.verifier import verify_game_text
from tests.node.kit import (
    AUTHORITY,
    CREATOR,
    OPENER_WINS,
    STAKE,
    STRANGER,
    genesis_of,
    key,
    played,
)
from tests.rules.kit import Sitting, casino
from tests.verifier.endings import Played, ended
from tests.verifier.rounds import verify

POT = 2 * STAKE - 2 * STAKE // 100
FOUR = [key(f"validator {number}") for number in range(4)]


def found_in(file):
    return verify_game_text(json.dumps(file.to_json())).to_json()


def outcome(file):
    found = found_in(file)
    return found["verdict"], found.get("reason")


def with_proof(file, **parts):
    return replace(file, proof=structs.replace(file.proof, **parts))


def resealed(file, edit=lambda app: app, signers=(AUTHORITY,), **header):
    """With a state and a header of the signers' own making."""
    sealed = file.proof.app
    value = encode_app(edit(decode_app(sealed.value)))
    root = Tree().updated({app_key(file.app_id): value}, []).root.hash
    made = replace(sealed.header, state_root=root, **header).sealed_by(*signers)
    return with_proof(file, app=SealedApp(made, value, ()))


@pytest.mark.parametrize(
    ("how", "kind", "opener_wins", "filed", "words"),
    [
        ("won", "win", True, 5, "(win)"),
        ("agreed", "win", True, 5, "(win, by agreement)"),
        ("drawn", "draw", None, 9, "(draw, by agreement)"),
        ("abandoned", "abandon", True, 3, "(abandon by seat {loser})"),
        ("paid on a stale claim", "abandon", False, 2, "5 moves, the chain was given 2."),
        ("resigned", "resign", False, 0, "3 moves, the chain was given none."),
        ("resigned under a claim", "resign", False, 1, "(resignation by seat {loser})"),
        ("resigned at once", "resign", False, 0, "may have signed more moves"),
        ("won on chain", "win", True, 5, "moves are those that the chain was given"),
        ("resigned on chain", "resign", False, 3, "(resignation by seat {loser})"),
        ("timed out on chain", "timeout", True, 3, "(timeout of seat {loser})"),
    ],
)
def test_each_ending_is_verified_with_who_was_paid_what(how, kind, opener_wins, filed, words):
    file = ended(how)
    opener, found = file.terms.opening_seat, found_in(file)
    winner = {True: opener, False: 1 - opener, None: None}[opener_wins]
    pays = {0: [POT, 0], 1: [0, POT], None: [STAKE, STAKE]}[winner]
    assert (found["verdict"], found["warnings"]) == ("verified", [])
    assert [found["result"][name] for name in ("kind", "winner_seat", "pays")] == [
        kind,
        winner,
        pays,
    ]
    assert found["proof"] == {
        "genesis_hash": genesis_of().hash.hex(),
        "play_money": False,
        "height": file.proof.app.header.height,
        "opening_seat": opener,
        "moves": len(file.receipts),
        "filed": filed,
        "has_filed": True,
    }
    said = verify("game", "-", input=json.dumps(file.to_json())).stdout
    shares = [{POT: "9.9", STAKE: "5", 0: "0"}[pay] for pay in pays]
    assert "The chain paid {} ZBC for seat 0 and {} ZBC for seat 1".format(*shares) in said
    assert words.format(loser=1 - (winner or 0)) in said
    assert f"the chain {genesis_of().hash.hex()} vouch" in said and "whose join" not in said


def _edits(value):
    """The JSON with each byte and number changed in turn, and each part dropped."""
    if isinstance(value, dict):
        for name, part in value.items():
            yield {other: one for other, one in value.items() if other != name}
            yield from (value | {name: edited} for edited in _edits(part))
    elif isinstance(value, list):
        for at, part in enumerate(value):
            yield value[:at] + value[at + 1 :]
            yield from ([*value[:at], edited, *value[at + 1 :]] for edited in _edits(part))
    elif isinstance(value, int):
        yield value ^ 1
    else:
        yield value + "00"
        for at in range(1, len(value), 2):
            yield f"{value[:at]}{'01'[value[at] == '0']}{value[at + 1 :]}"


@pytest.mark.parametrize("how", ["agreed", "resigned on chain"])
def test_no_edit_of_a_file_with_a_proof_is_verified(how):
    raw, verdicts = handed_over(ended(how)).to_json(), set()
    for edited in _edits(raw):
        try:
            verdict = verify_game_text(json.dumps(edited)).verdict
        except ManoError:
            verdict = "refused"
        if "proof" in edited:
            verdicts.add(verdict)
        else:
            assert verdict == "unchecked"
    assert verdicts == {"mismatch", "refused"}


def handed_over(file, signers=(None, *FOUR[1:])):
    """As if the authority had made way for four others in block 1."""
    members = tuple(Validator(one.account) for one in FOUR)
    new = Validators(file.genesis_hash, 1, members)
    last = replace(file.proof.app.header, height=1, ticks=1, next_validators=new.hash)
    file = resealed(file, signers=signers, validators=new.hash, next_validators=new.hash)
    return with_proof(file, handovers=(Handover(last.sealed_by(AUTHORITY), new),))


def test_a_proof_follows_handovers_and_takes_more_than_two_thirds_of_the_last_set():
    file = ended("agreed")
    handovers = handed_over(file).proof.handovers
    assert outcome(handed_over(file)) == ("verified", None)
    for false in (
        handed_over(file, FOUR[:2]),
        with_proof(handed_over(file), handovers=()),
        with_proof(handed_over(file), handovers=handovers * 2),
        with_proof(file, handovers=handovers),
    ):
        assert outcome(false) == ("mismatch", "bad_proof")


def test_only_the_chain_that_the_players_staked_on_can_vouch():
    file, own = ended("agreed"), replace(genesis_of(), authority=STRANGER.account)
    assert outcome(resealed(file)) == ("verified", None)
    assert outcome(resealed(file, signers=[STRANGER])) == ("mismatch", "bad_proof")
    assert outcome(resealed(file, protocol=2)) == ("mismatch", "bad_proof")
    moved = resealed(file, signers=[STRANGER], validators=Validators.of_genesis(own).hash)
    moved = with_proof(moved, genesis=own)
    assert outcome(moved) == ("mismatch", "bad_proof")
    assert outcome(replace(moved, genesis_hash=own.hash)) == ("mismatch", "false_terms")
    assert outcome(replace(moved, genesis_hash=own.hash, stakes=None)) == ("unchecked", None)


def test_a_game_that_has_not_ended_proves_no_result():
    found = found_in(Played().claimed().file)
    assert (found["reason"], found["result"], found["proof"]) == ("bad_proof", None, None)


def test_a_proof_settles_whose_join_the_chain_took_and_who_opened():
    game = Played([]).resigned()
    file, terms = game.file, game.file.terms
    rival = replace(
        file,
        terms=replace(terms, players=(CREATOR.account, STRANGER.account)),
        stakes=Stakes(game.stakes.offer, game.chain.sign(STRANGER, game.app.join())),
    )
    turned = replace(file, terms=replace(terms, opening_seat=1 - game.opener))
    for false in rival, turned:
        assert outcome(replace(false, proof=None)) == ("unchecked", None)
        assert outcome(false) == ("mismatch", "false_terms")
        assert found_in(false)["result"] is None


def _paid(**fields):
    return lambda app: replace(app, result=replace(app.result, **fields))


def test_validators_who_seal_what_the_moves_do_not_give_are_found_out():
    file = ended("agreed")
    true = decode_app(file.proof.app.value).result
    for edit in (
        _paid(pays=true.pays[::-1], winner_seat=1 - true.winner_seat),
        _paid(pays=(1, 1)),
        _paid(rake=0),
        _paid(kind=ResultKind.ABANDON),
        _paid(kind=ResultKind.RESIGN, winner_seat=None),
    ):
        assert outcome(resealed(file, edit)) == ("mismatch", "wrong_pay")
    smaller = resealed(file, lambda app: replace(app, stake=1))
    assert outcome(smaller) == ("mismatch", "false_terms")


def test_moves_that_the_players_signed_but_the_chain_was_not_given_are_not_verified():
    game = Played().claimed().agreed()
    going_on, alike = (
        [*OPENER_WINS[:3], bytes([one]), bytes([two])] for one, two in ([4, 8], [5, 2])
    )
    forked = replace(game.file, receipts=played(game.app, going_on).receipts)
    assert outcome(forked) == ("mismatch", "other_moves")
    found = found_in(replace(game.file, receipts=played(game.app, alike).receipts))
    assert (found["verdict"], found["proof"]["has_filed"]) == ("unchecked", False)
    assert "the chain has other receipts" in found["summary"]
    assert found["result"] == found_in(game.file)["result"]


def test_no_move_can_be_added_to_a_game_on_chain():
    file = ended("resigned on chain")
    longer = replace(file, receipts=ended("won on chain").receipts[:4])
    assert longer.receipts[:3] == file.receipts
    assert outcome(longer) == ("mismatch", "other_moves")


def test_a_match_is_verified_as_far_as_its_seeds_are_revealed():
    game = casino("roulette", rounds=4, ending="chips")

    def match(seq=None):
        return Played(
            lambda app: Sitting(game, opening_seat=app.opening_seat).finish().moves[:seq], game
        )

    whole = found_in(match().claimed().agreed().file)
    assert (whole["verdict"], whole["result"]["kind"]) == ("verified", "win")
    assert min(whole["result"]["pays"]) > 0
    assert found_in(match(3).resigned().file)["verdict"] == "verified"
    unrevealed = found_in(match(5).claimed().waited().file)
    assert (unrevealed["verdict"], unrevealed["result"]["kind"]) == ("unchecked", "abandon")

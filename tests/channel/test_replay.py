from dataclasses import replace

import pytest

from mano.channel.accounts import AccountKind
from mano.channel.replay import BadReceipt, Terms, Transcript, replay
from mano.channel.signatures import Signer
from mano.rules.errors import IllegalMove
from mano.rules.registry import load_game
from tests.channel.foreign import signer_of

SIGNERS = (Signer(b"0" * 32), Signer(b"1" * 32))
JUNK = bytes(64)


def play(*cells, signers=SIGNERS, app_id=-5, opening_seat=1):
    players = tuple(signer.account for signer in signers)
    transcript = Transcript.start(Terms(app_id, load_game(1, b""), players, opening_seat))
    for cell in cells:
        transcript = transcript.sign(bytes([cell]), signers[transcript.position.turn])
    return transcript


WON = play(0, 3, 1, 4, 2)


def verdict(receipts, terms=WON.terms):
    with pytest.raises(BadReceipt) as refusal:
        replay(terms, receipts)
    return refusal.value.seq, refusal.value.reason


def spoiled(changes):
    return [replace(one, **changes.get(seq, {})) for seq, one in enumerate(WON.receipts, 1)]


def test_a_signed_chain_replays_to_itself():
    assert replay(WON.terms, WON.receipts) == WON
    assert [one.seat for one in WON.receipts] == [WON.terms.seat_at(seq) for seq in range(1, 6)]
    assert (WON.seq, WON.position.winner_seat) == (5, 1)


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        ({"seat": 0, "move": b"\x00", "signature": JUNK}, "wrong_turn"),
        ({"seat": 255}, "wrong_turn"),
        ({"move": b"\x00", "signature": JUNK}, "illegal_move"),
        ({"move": b"\x08"}, "bad_signature"),
        ({"signature": b""}, "bad_signature"),
    ],
)
def test_one_receipt_is_judged_by_turn_then_move_then_signature(damage, reason):
    assert verdict(spoiled({3: damage})) == (3, reason)


def test_the_lowest_seq_that_fails_gives_the_reason():
    damage = {2: {"signature": JUNK}, 3: {"move": b""}, 4: {"seat": 1}}
    assert verdict(spoiled(damage)) == (2, "bad_signature")


def test_no_move_is_legal_after_the_end():
    assert verdict([*WON.receipts, replace(WON.receipts[1], move=b"\x08")]) == (6, "illegal_move")


def test_a_receipt_fits_no_other_app_position_or_signer():
    assert verdict(WON.receipts, replace(WON.terms, app_id=5)) == (1, "bad_signature")
    assert verdict([play(8).receipts[0], WON.receipts[1]]) == (2, "bad_signature")
    assert verdict(play(0, signers=SIGNERS[::-1]).receipts) == (1, "bad_signature")


def test_trust_skips_signatures_but_never_the_rules():
    start = WON.prefix(0)
    assert start.extend(spoiled({2: {"signature": JUNK}}), trusted=True).position == WON.position
    with pytest.raises(BadReceipt, match="illegal move"):
        start.extend(spoiled({2: {"move": b"\x00"}}), trusted=True)


def test_an_illegal_move_is_refused_before_anything_is_signed():
    with pytest.raises(IllegalMove):
        WON.prefix(1).sign(b"\x00", signer=None)


def test_a_branch_keeps_what_is_shared_and_checks_what_is_new():
    fork = play(0, 3, 8, 7)
    assert WON.branch(2, fork.receipts[1:]).receipts == fork.receipts
    assert WON.branch(1, spoiled({2: {"signature": JUNK}})) == WON
    with pytest.raises(BadReceipt, match="receipt 3: seat 1 did not sign"):
        WON.branch(3, [replace(fork.receipts[2], signature=JUNK)])


@pytest.mark.parametrize("first_seq", [0, 4])
def test_a_branch_must_touch_the_chain(first_seq):
    with pytest.raises(BadReceipt) as refusal:
        WON.prefix(2).branch(first_seq, WON.receipts[3:])
    assert refusal.value.reason == "gap"


@pytest.mark.parametrize("kind", AccountKind, ids=lambda kind: kind.name)
def test_each_kind_of_account_can_hold_a_seat(kind):
    transcript = play(0, 3, 1, 4, 2, signers=(SIGNERS[0], signer_of(kind, b"k" * 32)))
    assert replay(transcript.terms, transcript.receipts).position.winner_seat == 1


def test_two_signatures_of_one_move_are_the_same_move():
    signers = (SIGNERS[0], signer_of(AccountKind.POLKADOT, b"k" * 32))
    first, second = play(4, signers=signers), play(4, signers=signers)
    assert first.receipts != second.receipts
    assert first.digest(1) == second.digest(1)
    assert first.branch(1, second.receipts) == first

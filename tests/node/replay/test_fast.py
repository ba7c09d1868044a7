import os
import random
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mano.channel.accounts import AccountKind
from mano.channel.bodies import SettleApp
from mano.channel.receipts import Receipt
from mano.channel.replay import BadReceipt, Terms, Transcript
from mano.node.ledger import plain_replay
from mano.node.replay import fast as fastreplay
from mano.node.replay.checker import Bundle
from mano.node.replay.fast import FastReplay
from mano.rules.boards.connect_four import ConnectFour
from tests.channel.foreign import signer_of
from tests.kit.programs import until
from tests.node.kit import CREATOR, FULL_BOARD, GOMOKU_32, SEATS, STRANGER, TIC_TAC_TOE, damaged
from tests.rules.kit import Sitting, casino

FOREIGN = signer_of(AccountKind.TAPROOT, b"t" * 32), signer_of(AccountKind.POLKADOT, b"p" * 32)


def signed(game, moves, seats=SEATS, opening_seat=0):
    transcript = Transcript.start(
        Terms(7, game, tuple(seat.account for seat in seats), opening_seat)
    )
    for move in moves:
        transcript = transcript.sign(move, seats[transcript.position.turn])
    return transcript


@cache
def transcripts():
    """Two of them share their terms and their first 20 moves."""
    by_bots = TIC_TAC_TOE, ConnectFour(), casino(rounds=12)
    return [
        signed(GOMOKU_32, FULL_BOARD[:90]),
        signed(GOMOKU_32, FULL_BOARD[:20] + FULL_BOARD[100:140]),
        signed(GOMOKU_32, FULL_BOARD[:40], FOREIGN, opening_seat=1),
        *(signed(game, Sitting(game).finish().moves) for game in by_bots),
    ]


def forged(receipts, seq):
    return damaged(SettleApp(0, receipts), seq).receipts


def verdict(judge, terms, receipts):
    try:
        return judge(terms, receipts)
    except BadReceipt as failure:
        return failure.reason, failure.seq, str(failure)


def with_checker_ready(judge):
    """A process that is still starting would leave all the work here, and go untested."""
    judge.checker.start()
    probe = Bundle([(CREATOR.account, bytes(32), CREATOR.sign(bytes(32)))])
    assert judge.checker.offer(probe)
    until(lambda: judge.checker.collect() or probe.all_valid, "the checker's answer")
    return closing(judge)


@pytest.fixture(scope="module")
def cold():
    with with_checker_ready(FastReplay(remembered_apps=0)) as judge:
        yield judge


@pytest.fixture(scope="module")
def warm():
    with with_checker_ready(FastReplay()) as judge:
        yield judge


@pytest.fixture
def moves_played(monkeypatch):
    played, play = [], fastreplay.play_receipt
    monkeypatch.setattr(fastreplay, "play_receipt", lambda *move: played.append(1) or play(*move))
    return played


def damage(receipts, chance):
    at = chance.randrange(len(receipts))
    hit, other = receipts[at], chance.choice(receipts)
    replacement = chance.choice(
        [
            [],
            [hit, hit],
            [replace(hit, seat=chance.choice([0, 1, 2, 255]))],
            [replace(hit, move=other.move)],
            [replace(hit, move=chance.randbytes(len(hit.move)))],
            [replace(hit, signature=other.signature)],
            [replace(hit, signature=chance.randbytes(64))],
            [replace(hit, signature=hit.signature[:-1])],
        ]
    )
    return (*receipts[:at], *replacement, *receipts[at + 1 :])


@settings(max_examples=250)
@given(seed=st.integers(0, 2**32), damages=st.integers(0, 3))
def test_the_fast_path_gives_the_plain_verdict_warm_and_cold(cold, warm, seed, damages):
    chance = random.Random(seed)
    transcript = chance.choice(transcripts())
    receipts = transcript.receipts[
        : chance.choice([transcript.seq, chance.randint(0, transcript.seq)])
    ]
    warm(transcript.terms, transcript.receipts[: chance.randint(0, transcript.seq)])
    for _ in range(damages):
        receipts = receipts and damage(receipts, chance)
    expected = verdict(plain_replay, transcript.terms, receipts)
    for judge in cold, warm, warm:
        assert verdict(judge, transcript.terms, receipts) == expected


def test_one_bad_signature_is_found_wherever_it_is(cold):
    transcript = transcripts()[0].prefix(42)
    for seq in range(1, 43):
        assert verdict(cold, transcript.terms, forged(transcript.receipts, seq))[:2] == (
            "bad_signature",
            seq,
        )


def test_a_bad_signature_comes_before_a_later_bad_move_that_is_found_sooner(cold):
    transcript = transcripts()[0]
    receipts = damaged(SettleApp(0, forged(transcript.receipts, 2)), 12, move=b"").receipts
    assert verdict(cold, transcript.terms, receipts)[:2] == ("bad_signature", 2)


def test_what_is_remembered_holds_only_for_the_same_terms(warm):
    transcript = transcripts()[0]
    terms = transcript.terms
    warm(terms, transcript.receipts)
    for other in (
        replace(terms, app_id=8),
        replace(terms, opening_seat=1),
        replace(terms, game=type(GOMOKU_32)(bytes([31]))),
        replace(terms, players=(CREATOR.account, STRANGER.account)),
    ):
        with pytest.raises(BadReceipt):
            warm(other, transcript.receipts)


def test_two_receipts_run_together_are_not_the_chain_that_they_encode_like(warm):
    transcript = transcripts()[0].prefix(2)
    first, second = transcript.receipts
    warm(transcript.terms, transcript.receipts)
    tail = b"\x01\x02\x00" + second.move + second.signature
    joined = (Receipt(first.seat, first.move, first.signature + tail),)
    assert verdict(warm, transcript.terms, joined)[:2] == ("bad_signature", 1)


def test_only_new_receipts_are_replayed(moves_played):
    transcript, judge = transcripts()[0], FastReplay()
    for seq in 20, 22, 22, 20:
        assert judge(transcript.terms, transcript.receipts[:seq]) == transcript.positions[seq]
    assert len(moves_played) == 22


def test_one_seats_growing_chain_does_not_push_out_the_others(moves_played):
    (mine, theirs, *_), judge = transcripts(), FastReplay()
    judge(mine.terms, mine.receipts[:22])
    for seq in range(21, 40):
        judge(theirs.terms, theirs.receipts[:seq])
    moves_played.clear()
    judge(mine.terms, mine.receipts[:23])
    assert len(moves_played) == 1


def test_the_memory_is_bounded(moves_played):
    judge, first, second = FastReplay(remembered_apps=1), transcripts()[0], transcripts()[3]
    for transcript in first, second, first:
        judge(transcript.terms, transcript.receipts[:4])
    assert len(moves_played) == 12


def test_several_threads_get_their_own_verdicts(cold):
    transcript, places = transcripts()[0], range(30, 90, 5)
    with ThreadPoolExecutor(4) as threads:
        found = threads.map(
            lambda seq: verdict(cold, transcript.terms, forged(transcript.receipts, seq)), places
        )
    assert [seq for _, seq, _ in found] == list(places)


@pytest.mark.parametrize("fate", [signal.SIGSTOP, signal.SIGKILL], ids=["stopped", "killed"])
def test_a_checker_that_fails_changes_no_verdict(fate):
    transcript = transcripts()[0]
    with with_checker_ready(FastReplay(remembered_apps=0)) as judge:
        os.kill(judge.checker.pid, fate)
        assert verdict(judge, transcript.terms, forged(transcript.receipts, 1))[:2] == (
            "bad_signature",
            1,
        )
        assert judge(transcript.terms, transcript.receipts) == transcript.position


def test_a_checker_that_died_is_replaced():
    transcript = transcripts()[0]
    with with_checker_ready(FastReplay(remembered_apps=0)) as judge:
        os.kill(first := judge.checker.pid, signal.SIGKILL)
        until(
            lambda: (
                judge(transcript.terms, transcript.receipts)
                and judge.checker.pid not in (None, first)
            )
        )
        last = judge.checker.pid
    with pytest.raises(ProcessLookupError):
        os.kill(last, 0)

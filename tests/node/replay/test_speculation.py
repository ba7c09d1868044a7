"""Replaying a page with its signatures checked on the side changes no verdict."""

from contextlib import closing
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mano.channel.bodies import SettleApp
from mano.channel.replay import Transcript
from mano.node.chain.batch import BadBlock, Batch
from mano.node.ledger import plain_replay
from mano.node.replay.fast import FastReplay
from mano.node.replay.pages import replay_blocks
from mano.node.replay.speculation import BUNDLE_SIZE, replay_speculatively
from tests.node.kit import (
    CREATOR,
    FULL_BOARD,
    GOMOKU_32,
    MemoryChain,
    damaged,
    genesis_of,
    settlement,
)

MOVES = 3 * BUNDLE_SIZE


def credulous(terms, receipts):
    return Transcript.start(terms).extend(receipts, trusted=True).position


@pytest.fixture(scope="module")
def judge():
    with closing(FastReplay()) as judge:
        yield judge


@pytest.fixture(scope="module")
def game():
    """The first blocks of a chain, and a game that could be settled on it."""
    chain = MemoryChain()
    app = chain.start(GOMOKU_32)
    return chain.batch.blocks, settlement(app, FULL_BOARD[:MOVES])


def chain_of(blocks, judge=plain_replay):
    batch = Batch.from_genesis(genesis_of(), judge)
    for block in blocks:
        batch.replay(block)
    return batch


def verdict(batch, grow):
    try:
        grow()
        refusal = None
    except BadBlock as error:
        refusal = error.reason, str(error)
    return refusal, batch.blocks, batch.claims, batch.ledger.balances, batch.ledger.apps, batch.tip


filings = st.tuples(
    st.integers(1, MOVES),
    st.sampled_from([None, None, None, "signature", "move", "sender"]),
    st.integers(1, MOVES),
)


@settings(max_examples=40)
@given(st.lists(filings, min_size=1, max_size=4), st.sampled_from([plain_replay, credulous]))
def test_a_page_gets_the_verdict_of_a_plain_replay(judge, game, filed, producers_judge):
    start, whole = game
    chain = MemoryChain(chain_of(start, producers_judge))
    for length, damage, seq in sorted(filed, key=lambda filing: filing[0]):
        body = SettleApp(whole.app_id, whole.receipts[:length])
        if damage in ("signature", "move"):
            body = damaged(body, min(seq, length), **({"move": b""} if damage == "move" else {}))
        sent = chain.sign(CREATOR, body)
        chain.block(replace(sent, signature=bytes(64)) if damage == "sender" else sent)
    blocks = chain.batch.blocks
    plain, fast = chain_of([]), chain_of([], judge)
    assert verdict(fast, lambda: replay_blocks(fast, [b.encode() for b in blocks], judge)) == (
        verdict(plain, lambda: [plain.replay(block) for block in blocks])
    )


@pytest.mark.parametrize("seq", [None, 1, BUNDLE_SIZE, MOVES])
def test_only_a_page_of_valid_signatures_is_taken_on_presumption(judge, game, seq):
    start, whole = game
    chain = MemoryChain(chain_of(start, credulous))
    chain.block(chain.sign(CREATOR, damaged(whole, seq) if seq else whole))
    batch = chain_of([])
    with judge.lend_checker() as checker:
        assert replay_speculatively(batch, chain.batch.blocks, checker) == (seq is None)
    assert batch.blocks == ([] if seq else chain.batch.blocks)

"""The game and the dispute that the manual follows, played on the real ledger."""

import re
from hashlib import sha3_256

import pytest
from nacl.signing import VerifyKey

from mano.channel.amounts import format_amount
from mano.channel.apps import short_id
from mano.channel.receipts import encode_receipts
from mano.channel.versions import NEWEST_PROTOCOL
from mano.node.chain.batch import Batch
from tests.node.kit import (
    CREATOR,
    FEE,
    JOINER,
    STAKE,
    MemoryChain,
    close,
    genesis_of,
    played,
    settlement,
)
from tests.release.manual import ROOT, blocks

PATH = "docs/walkthrough.md"
PAGE = " ".join((ROOT / PATH).read_text().split())
MOVES = [bytes([cell]) for cell in (4, 0, 3, 1, 5)]


@pytest.fixture
def chain():
    """The page's bytes follow from this genesis, so they outlast a new version of the rules."""
    chain = MemoryChain(Batch.from_genesis(genesis_of(protocol=2)))
    chain.upgrade_to = NEWEST_PROTOCOL
    return chain


def test_the_receipt_is_the_games_first_and_its_signature_is_over_the_bytes_shown(chain):
    app = chain.start()
    receipt, signed = (
        bytes.fromhex("".join(re.findall(r" ([0-9a-f]+)$", block, re.MULTILINE)))
        for block in blocks(PATH, "text")[1:]
    )
    assert receipt == encode_receipts(played(app, MOVES).receipts[:1])
    assert f"these {len(receipt)} bytes" in PAGE and short_id(app.id) in PAGE
    [key] = re.findall(r"key is `(\w+)`", PAGE)
    VerifyKey(bytes.fromhex(key)).verify(sha3_256(signed).digest(), receipt[-64:])


def test_the_game_takes_the_blocks_and_pays_the_amount_shown(chain):
    app = chain.start()
    heights = [app.created_height, app.joined_height, chain.height]
    chain.apply(JOINER, settlement(app, MOVES))
    heights.append(chain.height)
    before, pays = chain.balance(JOINER), chain.app(app.id).claim.pays
    chain.apply(JOINER, close(chain.genesis_hash, app, CREATOR, pays))
    drawn = re.findall(r"^  (\d) ", blocks(PATH, "text")[0], re.MULTILINE)
    assert list(map(int, drawn)) == [*heights, chain.height]
    assert f"It gets {format_amount(chain.balance(JOINER) - before)}," in PAGE
    assert f"for {format_amount(STAKE)} each" in PAGE and f"fee of {format_amount(FEE)}" in PAGE


def test_the_dispute_goes_as_its_table_says(chain):
    app = chain.start()
    for seat, (filer, count) in enumerate([(CREATOR, 4), (JOINER, 5)]):
        chain.apply(filer, settlement(app, MOVES[:count]))
        claim = chain.app(app.id).claim
        paid, due = claim.pays.index(max(claim.pays)), claim.challenge_deadline_height + 1
        assert f"| {chain.height} | seat {seat} | {count} | seat {paid} | {due} |" in PAGE
    while chain.app(app.id).result is None:
        chain.block()
    assert f"Seat {chain.app(app.id).result.winner_seat} is paid in block {chain.height}." in PAGE

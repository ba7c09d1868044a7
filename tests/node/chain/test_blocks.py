from collections import deque
from dataclasses import replace

import pytest

from mano.channel.appbytes import decode_app, encode_app
from mano.channel.binary import Malformed, u32
from mano.channel.blocks import MAX_BLOCK_BYTES, Block, Entry, size_of
from mano.channel.bodies import AppMove, ResignApp, SendZBC, SettleApp
from mano.channel.genesis import Genesis
from mano.channel.replies import Effect
from mano.channel.versions import NEWEST_PROTOCOL, NewerProtocol
from mano.node.chain.batch import BadBlock, Batch
from mano.node.ledger import Ledger
from tests.node.kit import (
    AUTHORITY,
    CREATOR,
    JOINER,
    OPENER_WINS,
    SEATS,
    STRANGER,
    MemoryChain,
    genesis_of,
    offer,
    settlement,
)

VERSION_1 = genesis_of(protocol=1)


@pytest.fixture
def chain():
    return MemoryChain(Batch.from_genesis(VERSION_1))


@pytest.fixture
def eventful(chain):
    """Every kind of entry in the state, and every effect in the last block."""
    paid, claimed, moved = chain.start(), chain.start(), chain.start(channel=False)
    chain.apply(CREATOR, ResignApp(chain.apply(CREATOR, offer(opponent=JOINER.account)).id))
    chain.apply(SEATS[moved.turn], AppMove(moved.id, b"\4"))
    chain.apply(JOINER, settlement(paid, OPENER_WINS))
    chain.mine(241)
    bodies = SettleApp(claimed.id, ()), SettleApp(paid.id, ()), SendZBC(0)
    chain.block(*(chain.sign(CREATOR, body) for body in bodies))
    return chain.batch


def follower_of(blocks):
    follower = Batch.from_genesis(VERSION_1)
    for block in blocks:
        follower.replay(Block.decode(block.encode()))
    return follower


def test_the_bytes_that_nodes_agree_on_do_not_change(eventful):
    """If this fails, old chains no longer replay: that takes a new protocol version."""
    assert [entry.effect for entry in eventful.blocks[-1].entries] == [
        Effect.APPLIED,
        Effect.FREE_NOOP,
        Effect.PAID_NOOP,
    ]
    assert (
        eventful.tip.hash.hex()
        == "f17ce82dd4e38e0ca3026aadb61b10cf05da027c8030afecf21e37f11eb67b7b"
    )


def test_blocks_and_apps_come_back_from_their_bytes(eventful):
    follower = follower_of(eventful.blocks)
    assert (follower.blocks, follower.ledger) == (eventful.blocks, eventful.ledger)
    assert all(decode_app(encode_app(app, 2)) == app for app in eventful.ledger.apps.values())


def test_no_byte_of_a_block_can_be_changed_unnoticed(eventful):
    follower, data = follower_of(eventful.blocks[:-1]), eventful.blocks[-1].encode()
    for at in range(len(data)):
        with pytest.raises((BadBlock, Malformed, NewerProtocol)):
            follower.replay(Block.decode(data[:at] + bytes([data[at] ^ 2]) + data[at + 1 :]))
    follower.replay(Block.decode(data))
    assert follower.ledger == eventful.ledger


def test_a_block_that_the_authority_signed_is_still_refused_for_what_it_gets_wrong(chain):
    block = chain.block(payment := chain.sign(CREATOR, SendZBC(1), recipient=JOINER.account))
    stolen = Entry(chain.altered(STRANGER, payment), Effect.APPLIED)
    follower = follower_of([])
    for reason, fields in [
        ("wrong_height", {"height": 2}),
        ("wrong_parent", {"parent": bytes(32)}),
        ("bad_block_timestamp", {"timestamp": block.timestamp - 1}),
        ("bad_seed", {"seed_proof": AUTHORITY.sign(bytes(32))}),
        ("bad_transaction", {"entries": (stolen,)}),
        ("bad_transaction", {"entries": block.entries * 2}),
        ("wrong_effect", {"entries": (Entry(payment, Effect.PAID_NOOP, "bad_amount"),)}),
        ("wrong_state_root", {"entries": ()}),
    ]:
        forged = replace(block, **fields)
        with pytest.raises(BadBlock) as refused:
            follower.replay(forged.sealed_by(AUTHORITY))
        assert refused.value.reason == reason
    assert follower.ledger == Ledger.of_genesis(VERSION_1)


def test_what_does_not_fit_in_a_block_waits_for_the_next(chain):
    bulk = (
        chain.altered(CREATOR, chain.sign(CREATOR, SendZBC(1)), body=bytes(2**18))
        for _ in range(17)
    )
    waiting = deque(bulk)
    block = chain.batch.produce(AUTHORITY, 1000 * chain.timestamp, waiting)
    assert (len(block.entries), len(waiting)) == (15, 2)
    assert size_of(entry.transaction for entry in block.entries) <= MAX_BLOCK_BYTES

    overfull = replace(block, entries=(*block.entries, Entry(waiting[0], Effect.PAID_NOOP)))
    with pytest.raises(BadBlock, match="bytes of transactions"):
        follower_of([]).replay(overfull.sealed_by(AUTHORITY))


def test_a_block_is_never_dated_before_its_parent_though_the_clock_goes_back(chain):
    first = chain.block()
    chain.timestamp -= 3600
    assert chain.block().timestamp == first.timestamp


def test_a_newer_version_says_to_upgrade(chain):
    for value in chain.block(), genesis_of(faucet=STRANGER.account):
        assert type(value).decode(value.encode()) == value
        with pytest.raises(NewerProtocol, match="upgrade"):
            type(value).decode(u32(NEWEST_PROTOCOL + 1) + b"whatever it holds")


def test_a_supply_is_below_2_to_the_53():
    assert Genesis(0, AUTHORITY.account, ((CREATOR.account, 2**53 - 1),)).supply == 2**53 - 1
    with pytest.raises(Malformed, match="supply"):
        genesis_of(SEATS, 2**52)

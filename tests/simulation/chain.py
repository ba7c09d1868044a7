"""The real making of blocks, which here can leap over any number that are like the last."""

from collections import deque
from dataclasses import replace
from functools import cache
from typing import NamedTuple
from unittest import mock

from mano.channel.binary import sha3, u64
from mano.channel.genesis import Genesis
from mano.channel.headers import Header
from mano.channel.state import unsealed_header
from mano.channel.tree import Tree
from mano.channel.versions import NEWEST_PROTOCOL, PROOFS
from mano.node.chain import draft, ticks
from mano.node.chain.batch import Batch
from tests.simulation.keys import CHEAT, HONEST, PRODUCER

FEE = 1_000_000
STAKE = 100_000_000
FUNDS = 100 * STAKE
BLOCK_SECONDS = 15

_BLOCK_MILLISECONDS = 1000 * BLOCK_SECONDS
_FULL = ticks.Load(work=ticks.MAX_BLOCK_WORK)


@cache
def genesis_of(protocol=NEWEST_PROTOCOL, play_money=False):
    funds = (HONEST.account, FUNDS), (CHEAT.account, FUNDS)
    faucet = PRODUCER.account if play_money else None
    return Genesis(0, PRODUCER.account, funds, _BLOCK_MILLISECONDS, FEE, faucet, protocol)


@cache
def _start(genesis):
    return Batch.from_genesis(genesis)


class Moment(NamedTuple):
    """What a node has to show after a block."""

    header: Header
    tree: Tree


class Chain:
    def __init__(self, genesis, judge):
        self._batch = _copied(_start(genesis), judge)
        self.ledger, self.dropped = self._batch.ledger, self._batch.dropped
        self.blocks, self.steps = self._batch.blocks, self._batch.steps
        self.moments = []

    def branch(self, judge):
        """One with the same past, and a future of its own."""
        other = Chain(self._batch.genesis, judge)
        other._batch = batch = _copied(self._batch, judge)
        other.ledger, other.dropped = batch.ledger, batch.dropped
        other.blocks, other.steps, other.moments = batch.blocks, batch.steps, [*self.moments]
        return other

    def add(self, transactions=(), *, hurried=False):
        """It is of the ledger's version. A hurried block has its parent's date."""
        batch = self._batch
        tip = batch.tip = replace(batch.tip, seed=u64(batch.tip.height))  # Whatever was leapt over.
        date = tip.milliseconds + _BLOCK_MILLISECONDS * (not hurried)
        header = block = batch.produce(PRODUCER, date, deque(transactions), self.ledger.protocol)
        if block.protocol < PROOFS:
            when, state = (block.protocol, block.height, block.timestamp), batch.state
            header = unsealed_header(*when, state.root, state.changes)
        self.moments.append(Moment(header, batch.state.tree))
        return block

    def add_crowded(self):
        """Only the load of the overrides is in it: to replay real ones would take seconds."""

        def is_tick(pressing, *times):
            return ticks.is_tick(pressing + _FULL, *times)

        with mock.patch.object(draft, "is_tick", is_tick):
            return self.add()

    def leap(self, blocks, *, ticking=True, hurried=False):
        """Nothing may be due in them."""
        if blocks > 0:
            tip = self._batch.tip
            date = tip.milliseconds + blocks * _BLOCK_MILLISECONDS * (not hurried)
            tip = replace(tip, height=tip.height + blocks, hash=sha3(tip.hash), milliseconds=date)
            if ticking:
                tip = replace(tip, ticks=tip.ticks + blocks, ticked_at=date)
            self._batch.tip, self.ledger.height, self.ledger.delay = tip, tip.height, tip.delay


def _copied(batch, judge):
    ledger = replace(batch.ledger.fork(), base=None)
    ledger.absorb(batch.ledger)
    past = {"blocks": [*batch.blocks], "steps": [*batch.steps]}
    return Batch(batch.genesis, batch.tip, ledger, batch.state, judge, **past)

"""Runs the steps of a fixture. The fixtures pin the protocol, with a case for every reason.

A file has a `genesis`, the Ed25519 `authority_seed`, the digests of `block_0`, and `steps` to take
in order. Each step has one thing to `do`, and what to `expect`:

- `produce` makes a block of this `timestamp` from these `transactions`. Expect its `height`,
  `hash`, `seed`, `state_root` and `head` (header and signature); each transaction's `hash`,
  `effect` (null if left out) and `reason`; the `balances` and `apps` that changed, and the `pool`.
- `wait` makes so many empty blocks, dated as the last. Expect the same of the last of them,
  without `head` and `transactions`.
- `replay`, `read_transaction` and `read_genesis` judge these bytes. Expect the reason that they
  are `refused`.
- `upgrade` makes later blocks under this version. Expect null.
- `plant_app` puts this app in the state, outside any root, to stand in for a collision of ids.
  Expect null.

Bytes are hex, a list of parts to join, or `{"repeat": part, "times": n}`.
`python -m tests.consensus` writes the files of new scenarios, and never rewrites one.
"""

from collections import deque

from mano.channel.appbytes import decode_app, encode_app
from mano.channel.blocks import Block
from mano.channel.genesis import Genesis
from mano.channel.signatures import Signer
from mano.channel.transactions import Transaction
from mano.node.chain.batch import Batch
from mano.rules.errors import ManoError


def unpacked(written):
    """Bytes are hex, a list of parts to join, or a part that is repeated."""
    if isinstance(written, str):
        return bytes.fromhex(written)
    if isinstance(written, list):
        return b"".join(map(unpacked, written))
    return unpacked(written["repeat"]) * written["times"]


class Runner:
    """A producer, and a follower that is given each of its blocks as bytes."""

    def __init__(self, genesis_hex, authority_seed):
        genesis = Genesis.decode(bytes.fromhex(genesis_hex))
        self.authority = Signer(bytes.fromhex(authority_seed))
        self.producer, self.follower = Batch.from_genesis(genesis), Batch.from_genesis(genesis)
        self.protocol = genesis.protocol

    def run(self, action):
        """Do one step, and give what its `expect` must be."""
        [(name, given)] = action.items()
        try:
            return getattr(self, name)(given)
        except ManoError as refusal:
            return {"refused": refusal.reason}

    def tip(self):
        tip = self.producer.tip
        digests = {name: getattr(tip, name).hex() for name in ("hash", "seed", "state_root")}
        return {"height": tip.height, **digests}

    def produce(self, given):
        offered = [Transaction.decode(unpacked(data)) for data in given["transactions"]]
        before = self._state()
        block = self._add_block(given["timestamp"], offered)
        held = {entry.transaction.hash: entry for entry in block.entries}
        verdicts = [
            {"effect": entry.effect.value, "reason": entry.reason}
            if (entry := held.pop(transaction.hash, None))
            else {"effect": None, "reason": self.producer.dropped[transaction.hash].reason}
            for transaction in offered
        ]
        return {
            **self.tip(),
            "head": block.head().hex(),
            "transactions": [
                {"hash": transaction.hash.hex(), **verdict}
                for transaction, verdict in zip(offered, verdicts, strict=True)
            ],
            **self._changed_since(before),
        }

    def wait(self, blocks):
        before = self._state()
        for _ in range(blocks):
            self._add_block(self.producer.tip.timestamp, [])
        return {**self.tip(), **self._changed_since(before)}

    def upgrade(self, protocol):
        self.protocol = protocol

    def replay(self, data):
        self.follower.replay(Block.decode(unpacked(data)))

    def read_transaction(self, data):
        Transaction.decode(unpacked(data))

    def read_genesis(self, data):
        Genesis.decode(unpacked(data))

    def plant_app(self, data):
        for batch in self.producer, self.follower:
            batch.ledger.put(decode_app(unpacked(data)))

    def _add_block(self, timestamp, transactions):
        block = self.producer.produce(self.authority, 1000 * timestamp, deque(transactions), self.protocol)
        self.follower.replay(Block.decode(block.encode()))
        return block

    def _state(self):
        ledger = self.producer.ledger
        return dict(ledger.balances), dict(ledger.apps)

    def _changed_since(self, before):
        (balances, apps), ledger = before, self.producer.ledger
        return {
            "balances": {
                account.encode().hex(): units
                for account, units in sorted(ledger.balances.items())
                if units != balances.get(account)
            },
            "apps": [
                encode_app(app, ledger.protocol).hex()
                for app_id, app in sorted(ledger.apps.items())
                if app != apps.get(app_id)
            ],
            "pool": ledger.pool,
        }

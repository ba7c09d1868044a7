"""One seat's receipts, in memory and on disk. Memory is never ahead of the disk (rule 1)."""

import sqlite3
from collections.abc import Sequence
from dataclasses import replace

from mano.channel.receipts import Receipt
from mano.channel.replay import BadReceipt, Chain, Terms
from mano.channel.signatures import Signer
from mano.rules.errors import ManoError
from mano.wallet.safety.doubt import doubt_after
from mano.wallet.safety.forks import shared_length, take_in
from mano.wallet.safety.situation import Doubt, Unasked
from mano.wallet.store.database import Record, Store


class Overtaken(ManoError):
    """Another process changed the game between a decision and its write."""

    reason = "overtaken"


class Journal:
    def __init__(self, store: Store, terms: Terms, seat: int) -> None:
        self._store, self._db = store, store.disk.db
        self.terms = terms
        self.seat = seat
        self.chain = Chain.start(terms)
        self.acknowledged = 0
        """The length that the opponent is known to have, which a full disk may keep unstored."""
        self.signed_here: Chain | None = None
        """The chain up to the last move that this process signed."""
        self._revision = -1
        self.reload()

    @property
    def delivered(self) -> bool:
        """Whether the opponent is known to have my last move."""
        known = max(self.record.delivered, self.acknowledged)
        return self.chain.position.turn == self.seat or known >= self.chain.seq

    def reload(self) -> None:
        """Catch up with what other processes have written."""
        self.record = self._read_record()
        if self.record.revision != self._revision:
            receipts = self._store.receipts(self.terms.app_id)
            # The first reading checks signatures too: no other check would find a flipped bit.
            trusted = self._revision >= 0 or not any(receipt.signature for receipt in receipts)
            try:
                self.chain = self.chain.branch(1, receipts, trusted=trusted)
            except BadReceipt as damage:
                self._store.lose_receipts(self.terms.app_id, damage.seq - 1)
                self.reload()
                return
            self._revision = self.record.revision

    def offer(self, first_seq: int, receipts: Sequence[Receipt], height: int) -> None:
        """Take in receipts from anywhere but the chain, or raise `BadReceipt`."""
        while True:
            self.reload()
            offered = self.chain.branch(first_seq, receipts)
            self.note_fork(offered)
            doubt = doubt_after(self.record.doubt, self.chain, offered, self.seat)
            try:
                return self.hold(take_in(self.chain, offered, self.seat), doubt, height)
            except Overtaken:
                continue

    def note_fork(self, other: Chain) -> None:
        """Rule 12: the version that I keep may not be the one that another copy met first."""
        parts = shared_length(other, self.chain) < min(other.seq, self.chain.seq)
        if parts and not self.record.doubted:
            self._store.amend(self.terms.app_id, doubted=True)
            self.record = replace(self.record, doubted=True)

    def acknowledge(self, seq: int) -> None:
        if self.acknowledged < seq <= self.chain.seq:
            self.acknowledged = seq
            self._store.amend(self.terms.app_id, delivered=max(seq, self.record.delivered))

    def hold(self, chain: Chain, doubt: Doubt, height: int) -> None:
        """Make this the chain, if it is not already."""
        if chain.receipts == self.chain.receipts and doubt is self.record.doubt:
            return
        with self._store.writing():
            self._write(chain, height)
            if doubt is not self.record.doubt:
                self._store.amend(self.terms.app_id, doubt=doubt)
        self._written(chain)

    def sign(self, move: bytes, signer: Signer, height: int, why: Unasked | None = None) -> None:
        chain = self.chain.sign(move, signer)
        with self._store.writing():
            self._write(chain, height)
            self._store.spend_seq(self.terms.app_id, chain.seq, move, why)
        self.signed_here = chain
        self._written(chain)

    async def release(self) -> Chain:
        """The chain, once no crash can take a move of it back. Nothing else is ever sent."""
        chain = self.chain
        await self._store.disk.sync()
        return chain

    def _read_record(self) -> Record:
        if self._db is not self._store.disk.db:
            raise sqlite3.OperationalError("the store has been replaced")
        return self._store.record(self.terms.app_id)

    def _write(self, chain: Chain, height: int) -> None:
        if self._read_record().revision != self._revision:
            raise Overtaken("the game moved on in another process: look at it again")
        if chain.receipts != self.chain.receipts:
            self._store.keep(chain, shared_length(chain, self.chain), height)

    def _written(self, chain: Chain) -> None:
        if chain.receipts != self.chain.receipts:
            self.chain = chain
            self._revision += 1
        self.reload()

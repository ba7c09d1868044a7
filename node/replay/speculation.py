"""Replaying many blocks as if their signatures were valid, while those are checked on the side.

A settlement's own verdict must wait for its last signature, and a short one is not worth sharing
out. Across a page of blocks neither holds: the checker is never idle, and nothing waits for it
until the end. If any signature fails, the whole result is forgotten.
"""

from collections import deque
from collections.abc import Iterable, Sequence

from mano.channel.accounts import Account
from mano.channel.blocks import Block
from mano.channel.receipts import Receipt, receipt_digest
from mano.channel.replay import Terms, play_receipt
from mano.channel.signatures import verify
from mano.node.chain.batch import Batch
from mano.node.replay.checker import Bundle, Checker
from mano.rules.errors import ManoError
from mano.rules.game import Position

BUNDLE_SIZE = 48


class _WronglyPresumed(Exception):
    """No `ManoError`, which the ledger would take for the failure of the settlement at hand."""


def replay_speculatively(batch: Batch, blocks: Iterable[Block], checker: Checker) -> bool:
    """Add all the blocks or none, and say which. None is no verdict: a plain replay gives that."""
    presumed = _Presumed(checker)
    trial = batch.fork(presumed.judge)
    try:
        for block in blocks:
            trial.replay(block, senders_checked=True)
            for entry in block.entries:
                sent = entry.transaction
                presumed.add(sent.sender, sent.digest(batch.genesis.hash), sent.signature)
        presumed.finish()
    except (ManoError, _WronglyPresumed):
        return False
    batch.absorb(trial)
    return True


class _Presumed:
    """Signatures that have been taken on trust."""

    def __init__(self, checker: Checker) -> None:
        self._checker = checker
        self._filling = Bundle([])
        self._handed_over = deque[Bundle]()
        self._started = False
        self._last_replays: dict[int, tuple[tuple[Receipt, ...], Position]] = {}
        """By app, whose terms never change within one chain."""

    def judge(self, terms: Terms, receipts: Sequence[Receipt]) -> Position:
        game, players, receipts = terms.game, terms.players, tuple(receipts)
        earlier, position = self._last_replays.get(terms.app_id, ((), None))
        if position is None or receipts[: len(earlier)] != earlier:
            earlier, position = (), game.opening(terms.opening_seat)
        for seq, receipt in enumerate(receipts[len(earlier) :], len(earlier) + 1):
            before, position = position, play_receipt(game, position, seq, receipt)
            digest = receipt_digest(terms.app_id, seq, before.state, receipt.move)
            self.add(players[receipt.seat], digest, receipt.signature)
        self._last_replays[terms.app_id] = receipts, position
        return position

    def add(self, account: Account, digest: bytes, signature: bytes) -> None:
        self._filling.signed.append((account, digest, signature))
        if len(self._filling.signed) < BUNDLE_SIZE:
            return
        bundle, self._filling = self._filling, Bundle([])
        if not self._started:
            self._checker.start()
            self._started = True
        if self._checker.offer(bundle):
            self._handed_over.append(bundle)
        else:
            _require_valid(bundle)
        while self._handed_over and self._handed_over[0].all_valid is not None:
            _require_valid(self._handed_over.popleft())

    def finish(self) -> None:
        # The checker works from the front, so the two meet in the middle.
        for bundle in self._filling, *reversed(self._handed_over):
            self._checker.collect()
            _require_valid(bundle)


def _require_valid(bundle: Bundle) -> None:
    if not (bundle.all_valid or all(verify(*signed) for signed in bundle.signed)):
        raise _WronglyPresumed

"""The real ledger, behind a producer that holds back the honest seat's transactions."""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import takewhile

from mano.channel.binary import sha3, u64
from mano.channel.blocks import Block
from mano.channel.bodies import AppMove, CreateApp, JoinApp, SettleApp
from mano.channel.genesis import Genesis
from mano.channel.receipts import Receipt
from mano.channel.replay import Transcript
from mano.channel.replies import Effect, Progress, TransactionStatus
from mano.channel.transactions import Transaction
from mano.node.ledger import Ledger, admit, advance, execute
from mano.node.ledger.execution import body_of, fee_of
from mano.node.ledger.state import due_height
from mano.rules.errors import ManoError
from tests.simulation.keys import CHEAT, HONEST, PRODUCER

FEE = 1_000_000
STAKE = 100_000_000
FUNDS = 100 * STAKE
BLOCK_SECONDS = 15
GENESIS = Genesis(
    0,
    PRODUCER.account,
    ((HONEST.account, FUNDS), (CHEAT.account, FUNDS)),
    BLOCK_SECONDS * 1000,
    FEE,
    protocol=1,
)


def new_ledger(protocol):
    return replace(Ledger.of_genesis(GENESIS), protocol=protocol)


def transaction(key, draft):
    """The ledger leaves signatures to its caller, and a wallet checks only those of stakes."""
    body = draft.body
    sent = Transaction(
        body.TYPE, draft.timestamp, key.account, None, FEE, body.encode(), draft.message
    )
    is_stake = isinstance(body, CreateApp | JoinApp)
    return replace(sent, signature=key.sign(sent.digest(GENESIS.hash))) if is_stake else sent


class Node:
    """Holds one app."""

    def __init__(self, clock, held_back, creator, offer, protocol):
        self._clock = clock
        self._held_back = held_back
        self.ledger = new_ledger(protocol)
        created = transaction(creator, offer)
        self._entries = defaultdict(list, {0: [execute(self.ledger, created)]})
        self.app = self.ledger.app(created.id)
        self.claimed = None
        """The claim's receipts, or the moves of a game on chain."""
        self.fees = Counter({offer.body.TYPE: FEE * (creator is HONEST)})
        """What the honest seat has paid, by type of transaction."""
        self._waiting = {}
        self._gate = None
        """The height from which the honest seat's transactions pass, once it has sent one."""
        self._drops = False
        self._replayed = None

    @property
    def now(self):
        return self.ledger.timestamp

    def submit(self, key, draft, by):
        return self.offer(transaction(key, draft), by)

    def offer(self, sent, by):
        """As `take`, for a sender that does not care why it is refused."""
        try:
            return self.take(sent, by)
        except ManoError:
            return False

    def take(self, sent, by):
        """Say whether the transaction now waits for a block, and did not before."""
        if sent.hash in self._waiting or self.ledger.is_confirmed(sent.hash):
            return False
        admit(self.ledger, sent, self.now, self._judge)
        honest = sent.sender == HONEST.account
        # A join is never dropped, since nothing is at stake until it is in.
        if honest and self._holds_back() and self._drops and sent.type != JoinApp.TYPE:
            return False
        self._waiting[sent.hash] = sent, body_of(sent), by
        return True

    def awaits(self, key):
        return any(sent.sender == key.account for sent, _, _ in self._waiting.values())

    def upgrade(self):
        self.ledger.protocol = 2
        self._clock.note("upgrade in mid-dispute" if self.app.claim else "upgrade")

    def drop_until(self, height):
        self._gate, self._drops = height, True

    def _holds_back(self):
        clock = self._clock
        if self._gate is None:
            blocks = clock.delay(self._held_back)
            self._gate, self._drops = clock.height + blocks, clock.chance(0.3)
            if blocks:
                clock.note("dropped filing" if self._drops else "held-back filing", blocks)
            if blocks == 200:
                clock.note("filing held back for 200 blocks")
        return clock.height < self._gate

    def busy_heights(self):
        heights = [due_height(self.app), self._gate]
        return heights + [self._earliest(sent) for sent, _, _ in self._waiting.values()]

    def _earliest(self, sent):
        held_until = self._gate if sent.sender == HONEST.account else 0
        return max(self.ledger.height, held_until) + 1

    def mine(self, height):
        """Make the block at `height`. Nothing may be due in the blocks that it leaps over."""
        self.ledger.height = height - 1
        block = [item for item in self._waiting.values() if self._earliest(item[0]) == height]
        advance(self.ledger, sha3(u64(height)), height * BLOCK_SECONDS)
        self.app = self.ledger.app(self.app.id)
        if self.app.opening_seat is not None and self._replayed is None:
            self._replayed = Transcript.start(self.app.terms())
            self.claimed = None if self.app.channel else self._replayed
        self._clock.random.shuffle(block)
        for sent, body, by in block:
            del self._waiting[sent.hash]
            if sent.sender == HONEST.account:
                self._gate = None
            self._execute(sent, body, by)

    def block(self, height):
        """Made only when asked for, with what a proof of a game's terms reads."""
        parent = self.block(height - 1).hash if height else GENESIS.hash
        block = Block(1, height, 0, parent, u64(height), b"", tuple(self._entries[height]))
        return replace(block, signature=PRODUCER.sign(block.hash))

    def stake(self, player):
        entries = (entry for entries in self._entries.values() for entry in entries)
        return next(one.transaction for one in entries if one.transaction.sender == player)

    def status(self, transaction_hash):
        for height, entries in self._entries.items():
            for entry in entries:
                if entry.transaction.hash == transaction_hash:
                    return TransactionStatus(Progress.CONFIRMED, height, entry.effect, entry.reason)
        is_waiting = transaction_hash in self._waiting
        return TransactionStatus(Progress.MEMPOOL if is_waiting else Progress.NOT_FOUND)

    def _execute(self, sent, body, by):
        before, note = self.app, self._clock.note
        try:
            entry = execute(self.ledger, sent, self._judge)
        except ManoError as error:
            note("transaction dropped", error.reason)
            return
        self.app = self.ledger.app(before.id)
        self._entries[self.ledger.height].append(entry)
        if sent.sender == HONEST.account and entry.effect is not Effect.FREE_NOOP:
            self.fees[sent.type] += fee_of(sent)
        what = f"{type(body).__name__} by the {by}"
        if entry.effect is not Effect.APPLIED:
            note(f"{what} lost a race", entry.reason)
            return
        if isinstance(body, SettleApp):
            self.claimed = self._replayed
        elif isinstance(body, AppMove):
            move = Receipt(before.turn, body.move, b"")
            self.claimed = self.claimed.extend([move], trusted=True)
        note(what, self.claimed and self.claimed.seq)
        deadline = before.claim and before.claim.challenge_deadline_height
        if self.ledger.height == (deadline or before.deadline_height):
            note(f"{what} in the last block")

    def _judge(self, terms, receipts):
        """The real replay, from where these receipts part from the last that it passed."""
        pairs = zip(self._replayed.receipts, receipts, strict=False)
        shared = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
        self._replayed = self._replayed.prefix(shared).extend(receipts[shared:])
        return self._replayed.position

"""The real ledger's answers about one game of tic-tac-toe, each worked out once.

A chain is named by its moves, one byte each, since the search compares millions of them.
"""

from contextlib import nullcontext
from dataclasses import replace
from functools import cache
from itertools import count
from typing import NamedTuple
from unittest import mock

from mano.channel.agreements import Agreement
from mano.channel.apps import OPENING_DELAY
from mano.channel.binary import u64
from mano.channel.bodies import CreateApp
from mano.channel.replay import Transcript
from mano.channel.replies import Effect
from mano.channel.versions import NEWEST_PROTOCOL
from mano.node.ledger import Ledger, advance, execute, plain_replay
from mano.rules.boards.tic_tac_toe import TicTacToe
from mano.wallet.safety.drafts import Draft, close, concession, settlement
from tests.simulation.chain import STAKE, genesis_of
from tests.simulation.keys import CHEAT, HONEST
from tests.simulation.node import transaction


class Variant(NamedTuple):
    protocol: int = NEWEST_PROTOCOL
    pace: int | None = None
    by_chips: bool = False
    """The sooner a win, the more it pays. No casino match is small enough to search."""
    level: bool = False
    """Each win leaves the loser the same, as each draw in chess does. Nor is chess small enough."""

    def __str__(self):
        pace, chips = f", pace {self.pace}" * bool(self.pace), ", by chips" * self.by_chips
        return f"version {self.protocol}{pace}{chips}{', level' * self.level}"

    def priced(self):
        def stacks(game, position):
            if position.winner_seat is None:
                return None
            chips = 2 if self.level else 2 + position.state.count(0), 1
            return chips[::-1] if position.winner_seat else chips

        return mock.patch.object(TicTacToe, "stacks", stacks) if self.by_chips else nullcontext()


def named(transcript):
    return b"".join(transcript.moves)


class Court:
    def __init__(self, seat, opening_seat, variant):
        self._variant, self._genesis = variant, genesis_of(variant.protocol)
        self._keys = (CHEAT, HONEST) if seat else (HONEST, CHEAT)
        starts = (self._started(u64(number)) for number in count())
        self._ledger, self._app = next(s for s in starts if s[1].opening_seat == opening_seat)
        self.height = self._ledger.height
        """Every first claim is filed at this height."""
        for name in (
            "transcript",
            "app",
            "paid",
            "agreement",
            "closed",
            "conceded",
            "_settlement",
            "_overrides",
        ):
            setattr(self, name, cache(getattr(self, name)))

    def _started(self, seed):
        ledger = Ledger.of_genesis(self._genesis)
        offer = CreateApp(TicTacToe.app_type, STAKE, pace=self._variant.pace)
        created = self._sent(self._keys[0], Draft(offer, 0))
        execute(ledger, created)
        execute(ledger, self._sent(self._keys[1], Draft(ledger.app(created.id).join(), 0)))
        for _ in range(OPENING_DELAY):
            advance(ledger, seed, 0)
        return ledger, ledger.app(created.id)

    def _sent(self, key, draft):
        return transaction(key, draft, self._genesis)

    def transcript(self, moves):
        if not moves:
            return Transcript.start(self._app.terms())
        before = self.transcript(moves[:-1])
        return before.sign(moves[-1:], self._keys[before.position.turn])

    def app(self, claim):
        """The app while these moves are its claim. None is no claim."""
        return self._app if claim is None else self._filed(self._app, claim, self.height)

    def accepts(self, claim, moves, last_block):
        """Whether `moves` becomes the claim, in the first or the last block of the window."""
        return claim is None or self._overrides(self.app(claim).claim, moves, last_block)

    def paid(self, claim):
        """What the honest seat gets when this claim's window has passed."""
        app, ledger = self.app(claim), self._ledger.fork()
        ledger.put(app)
        ledger.height = app.claim.challenge_deadline_height
        advance(ledger, b"", 0)
        return ledger.balance(HONEST.account) - self._ledger.balance(HONEST.account)

    def agreement(self, key, pays):
        return Agreement.signed(key, self._genesis.hash, self._app.id, self._keys.index(key), pays)

    def closed(self, claim, agreement):
        """What the honest seat gets if this agreement is used now, or None if it cannot be."""
        key = self._keys[1 - agreement.seat]
        return self._paid_at_once(claim, key, close(self._app, agreement))

    def conceded(self, claim, key):
        """Likewise, if this seat concedes."""
        return self._paid_at_once(claim, key, concession(self._app, self._keys.index(key), 0))

    def _paid_at_once(self, claim, key, draft):
        ledger = self._ledger.fork()
        ledger.put(self.app(claim))
        if execute(ledger, self._sent(key, draft)).effect is not Effect.APPLIED:
            return None
        return ledger.balance(HONEST.account) - self._ledger.balance(HONEST.account)

    def _overrides(self, standing, moves, last_block):
        height = standing.challenge_deadline_height if last_block else self.height + 1
        app = self._filed(replace(self._app, claim=standing), moves, height)
        if app is None:
            return False
        # The search counts each window from its start, which is sound if an override leaves no
        # trace of the claim that it replaced.
        first = self.app(moves).claim
        deadline = first.challenge_deadline_height - self.height + height
        assert app.claim == replace(first, challenge_deadline_height=deadline)
        return True

    def _filed(self, app, moves, height):
        ledger = self._ledger.fork()
        ledger.put(app)
        ledger.height = height - 1
        advance(ledger, b"", 0)
        filing, position = self._settlement(moves)
        applied = execute(ledger, filing, lambda *_: position).effect is Effect.APPLIED
        return ledger.app(app.id) if applied else None

    def _settlement(self, moves):
        transcript = self.transcript(moves)
        return self._sent(CHEAT, settlement(transcript)), plain_replay(
            transcript.terms, transcript.receipts
        )

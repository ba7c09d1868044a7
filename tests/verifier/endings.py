"""Games that a real ledger has paid, in each way that one can end, as files with their proofs."""

from dataclasses import replace
from functools import cache

from mano.channel.apps import OPENING_DELAY, WINDOW
from mano.channel.bodies import AppMove, ClaimAppTimeout, CloseApp, ResignApp, SettleApp
from mano.channel.gamefile import GameFile
from mano.channel.headers import decode_header
from mano.channel.pays import payouts
from mano.channel.resultproof import ResultProof, SealedApp
from mano.channel.stakes import Stakes
from mano.channel.state import app_key
from tests.node.kit import (
    CREATOR,
    DRAWN,
    JOINER,
    OPENER_WINS,
    SEATS,
    STAKE,
    TIC_TAC_TOE,
    MemoryChain,
    close,
    offer,
    played,
)


class Played:
    """One game, on a chain of its own. Receipts wait to be filed, unlike moves on chain."""

    def __init__(self, moves=OPENER_WINS, game=TIC_TAC_TOE, channel=True):
        """`moves` may be a function of the app."""
        self.chain = chain = MemoryChain()
        offered = chain.apply(CREATOR, offer(game, channel=channel))
        self.stakes = Stakes(offered, chain.apply(JOINER, chain.app(offered.id).join()))
        chain.mine(OPENING_DELAY)
        self.app = app = chain.app(offered.id)
        self.opener = app.opening_seat
        self.receipts = played(app, moves(app) if callable(moves) else moves).receipts
        if not channel:
            self.receipts = tuple(replace(one, signature=b"") for one in self.receipts)
            for one in self.receipts:
                chain.apply(SEATS[one.seat], AppMove(app.id, one.move))

    def claimed(self, seq=None):
        self.chain.apply(CREATOR, SettleApp(self.app.id, self.receipts[:seq]))
        return self

    def waited(self):
        self.chain.mine(WINDOW + 1)
        return self

    def agreed(self):
        pays = self.chain.app(self.app.id).claim.pays
        self.chain.apply(CREATOR, close(self.chain.genesis_hash, self.app, JOINER, pays))
        return self

    def resigned(self):
        """By the opener."""
        given_up = CloseApp(self.app.id, payouts(STAKE, 1 - self.opener), bytes(64))
        self.chain.apply(
            SEATS[self.opener], given_up if self.app.channel else ResignApp(self.app.id)
        )
        return self

    def timed_out(self):
        self.waited().chain.apply(SEATS[self.receipts[-1].seat], ClaimAppTimeout(self.app.id))
        return self

    @property
    def file(self):
        batch, app = self.chain.batch, self.app
        of_app = batch.state.tree.prove(app_key(app.id))
        header = decode_header(batch.blocks[-1].encode_header())
        proof = ResultProof(batch.genesis, (), SealedApp(header, of_app.value, of_app.siblings))
        parts = {"stakes": self.stakes, "proof": proof}
        return GameFile(batch.genesis.hash, app.id, self.receipts, app.terms(), **parts)


ENDINGS = {
    "won": lambda: Played().claimed().waited(),
    "agreed": lambda: Played().claimed().agreed(),
    "drawn": lambda: Played(DRAWN).claimed().agreed(),
    "abandoned": lambda: Played(OPENER_WINS[:3]).claimed().waited(),
    "paid on a stale claim": lambda: Played().claimed(2).waited(),
    "resigned": lambda: Played(OPENER_WINS[:3]).resigned(),
    "resigned under a claim": lambda: Played(OPENER_WINS[:3]).claimed(1).resigned(),
    "resigned at once": lambda: Played([]).resigned(),
    "won on chain": lambda: Played(channel=False),
    "resigned on chain": lambda: Played(OPENER_WINS[:3], channel=False).resigned(),
    "timed out on chain": lambda: Played(OPENER_WINS[:3], channel=False).timed_out(),
}


@cache
def ended(how):
    return ENDINGS[how]().file

"""Rule 4: what a decision sends, dated so that every process signs the very same bytes.

A transaction is in the chain at most once, so sending it again on each block costs one fee.
"""

from dataclasses import dataclass

from mano.channel.agreements import Agreement
from mano.channel.apps import App
from mano.channel.bodies import AppMove, Body, ClaimAppTimeout, CloseApp, ResignApp, SettleApp
from mano.channel.pays import payouts
from mano.channel.replay import Transcript
from mano.channel.signatures import SIGNATURE_BYTES
from mano.channel.transactions import TIMESTAMP_TOLERANCE, WITHDRAWAL

LIVE_COPIES = 2
"""A dated draft is renewed before it expires, so this many of it can wait for a block at once."""


@dataclass(frozen=True, slots=True)
class Draft:
    body: Body
    timestamp: int
    message: bytes = b""


def settlement(transcript: Transcript) -> Draft:
    """A SettleApp may bear any date. With none, a tower's copy is the wallet's own."""
    return Draft(SettleApp(transcript.terms.app_id, transcript.receipts), 0)


def close(app: App, agreement: Agreement) -> Draft:
    return Draft(CloseApp(app.id, agreement.pays, agreement.signature), 0)


def withdrawal(app: App, now: int) -> Draft:
    """Rule 9: its message keeps it from conceding the game, should it land after a first move."""
    return Draft(ResignApp(app.id), _shared_date(now), WITHDRAWAL)


def concession(app: App, seat: int, now: int) -> Draft:
    """In a channel it signs the pot over, for which the ledger reads no agreement."""
    if app.channel:
        return Draft(CloseApp(app.id, payouts(app.stake, 1 - seat), bytes(SIGNATURE_BYTES)), 0)
    return Draft(ResignApp(app.id), _shared_date(now), b"concede")


def timeout_claim(app: App, now: int) -> Draft:
    """Its message tells it from an earlier claim that a late move beat."""
    return Draft(ClaimAppTimeout(app.id), _shared_date(now), f"after move {app.seq}".encode())


def app_move(app: App, move: bytes, now: int) -> Draft:
    """An AppMove names no `seq`, so a second valid one could be played at a later turn.

    The caller stores it, and drafts it again only once it has `expired`.
    """
    return Draft(AppMove(app.id, move), now, f"move {app.seq + 1}".encode())


def expired(timestamp: int, now: int) -> bool:
    """One that a node's wrong clock dated far ahead is of no use either."""
    return abs(now - timestamp) > TIMESTAMP_TOLERANCE


def _shared_date(now: int) -> int:
    step = TIMESTAMP_TOLERANCE // LIVE_COPIES
    return now // step * step

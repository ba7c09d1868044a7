"""The moves that an honest seat makes without being asked, and the seeds that go into them."""

import hashlib
import hmac

from mano.rules.casino.referee import REVEAL, SHOW, draws_of
from mano.rules.casino.state import BLIND_BYTES, MOST_SEED_BYTES, Phase, State, join_bet
from mano.rules.errors import IllegalMove
from mano.rules.game import Secrets

_RANDOM_DIGITS = 32
MOST_CLIENT_TEXT_BYTES = MOST_SEED_BYTES - _RANDOM_DIGITS - 1


def server_seed(lasting: bytes, round_number: int, blind: bytes) -> str:
    """Derived, not stored, so that a wallet restored from its words can still reveal."""
    message = b"mano1 server seed" + round_number.to_bytes(2, "little") + blind
    return hmac.digest(lasting, message, "sha256").hex()


def client_seed(secrets: Secrets) -> str:
    """The player's text, cut to fit, then digits that the house could not have planned for."""
    text = secrets.client_text.encode(errors="replace")[:MOST_CLIENT_TEXT_BYTES]
    digits = _drawn_from(secrets, b"client seed").hex()[:_RANDOM_DIGITS]
    return f"{text.decode(errors='ignore')}-{digits}" if text else digits


def random_number(secrets: Secrets) -> int:
    """For a bot's choices."""
    return int.from_bytes(_drawn_from(secrets, b"whim"))


def is_due(state: State) -> bool:
    return state.phase in (Phase.COMMIT, Phase.HOUSE) or (
        state.phase == Phase.BET and state.showdown
    )


def move(state: State, secrets: Secrets) -> bytes:
    """The commit, show, reveal or showdown seed that is due."""
    if state.phase == Phase.COMMIT:
        blind = _drawn_from(secrets, b"blind")[:BLIND_BYTES]
        return _commitment(server_seed(secrets.lasting, state.round, blind)) + blind
    if state.phase == Phase.BET:
        return join_bet(client_seed(secrets), b"")
    seed = _committed_seed(state, secrets)
    if not state.showdown:
        hand = state.hand()
        step = hand.bet.table.advance(hand, draws_of(state, hand, seed))
        if isinstance(step, bytes):
            return SHOW + step
    return REVEAL + seed.encode()


def _commitment(seed: str) -> bytes:
    return hashlib.sha256(seed.encode()).digest()


def _committed_seed(state: State, secrets: Secrets) -> str:
    for lasting in secrets.openers:
        if _commitment(seed := server_seed(lasting, state.round, state.blind)) == state.commitment:
            return seed
    raise IllegalMove("this round's commitment was not made from this wallet's secret")


def _drawn_from(secrets: Secrets, purpose: bytes) -> bytes:
    return hmac.digest(secrets.fresh, b"mano1 " + purpose, "sha256")

"""Dice from two hash chains. Each move shows the mover's next link back, which nobody could
choose or foresee, and its roll comes from that link and the opponent's latest."""

import hashlib
import hmac
from itertools import count

from mano.rules.game import MAX_RECEIPTS, Secrets
from mano.rules.rng import Draws

BLIND_BYTES, LINK_BYTES = 16, 32
LINKS = MAX_RECEIPTS // 2
FIRST_ROLL = 3
"""The `seq` that has it. The two before show the ends of the chains."""

Roll = tuple[int, int]


def hashed(seat: int, link: bytes) -> bytes:
    """The seat is in it so that neither can copy the other's chain."""
    return hashlib.sha256(b"%c%b" % (seat, link)).digest()


def fresh_blind(secrets: Secrets) -> bytes:
    return hmac.digest(secrets.fresh, b"mano2 blind", "sha256")[:BLIND_BYTES]


def link_for(lasting: bytes, seat: int, blind: bytes, seq: int) -> bytes:
    """Derived, not stored, so that a wallet restored from its words finds its dice."""
    link = hmac.digest(lasting, b"mano2 dice" + blind, "sha256")
    for _ in range(LINKS - (seq - 1) // 2):
        link = hashed(seat, link)
    return link


def roll(link: bytes, other_link: bytes, seq: int) -> Roll:
    """The first roll is never a double."""
    draws, cursors = Draws(link.hex(), other_link.hex(), seq), count()
    while True:
        dice = 1 + draws.pick(next(cursors), 6), 1 + draws.pick(next(cursors), 6)
        if seq > FIRST_ROLL or dice[0] != dice[1]:
            return dice

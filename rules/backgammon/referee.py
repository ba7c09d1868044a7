"""The bytes of backgammon.

first move  = blind 16 ‖ the chain's last link 32
later moves = the next link back 32 ‖ play
state       = receipts u16 ‖ for the side on the move and then the other:
              checkers on each point from 0 to 25 ‖ blind 16 ‖ latest link 32
"""

import struct
from typing import NamedTuple

from mano.rules.backgammon import dice
from mano.rules.backgammon.dice import BLIND_BYTES, FIRST_ROLL, LINK_BYTES, Roll
from mano.rules.backgammon.moves import CHECKERS, OFF, Men, after
from mano.rules.errors import IllegalMove
from mano.rules.game import MAX_RECEIPTS, Outcome, Position, Secrets, Verdict

STATE = struct.Struct("<H" + "26s16s32s" * 2)


class State(NamedTuple):
    receipts: int
    ours: bytes
    blind: bytes
    link: bytes
    theirs: bytes
    other_blind: bytes
    other_link: bytes

    @property
    def men(self) -> Men:
        return Men(self.ours, self.theirs)

    @property
    def seq(self) -> int:
        """That of the move which is due."""
        return self.receipts + 1

    def roll(self, link: bytes) -> Roll:
        return dice.roll(link, self.other_link, self.seq)


def decode(state: bytes) -> State:
    return State._make(STATE.unpack(state))


def judge(encoded: bytes, seat: int, move: bytes) -> Verdict:
    state = decode(encoded)
    men, blind, seq = state.men, state.blind, state.seq
    if seq < FIRST_ROLL:
        if len(move) != BLIND_BYTES + LINK_BYTES:
            raise IllegalMove(f"a seat's first move is {BLIND_BYTES + LINK_BYTES} bytes")
        blind, link = move[:BLIND_BYTES], move[BLIND_BYTES:]
    else:
        link = move[:LINK_BYTES]
        if len(link) != LINK_BYTES or dice.hashed(seat, link) != state.link:
            raise IllegalMove("the move does not start with the next link of the seat's chain")
        men = after(men, state.roll(link), move[LINK_BYTES:])
    encoded = STATE.pack(
        seq, men.theirs, state.other_blind, state.other_link, men.ours, blind, link
    )
    if men.ours[OFF] == CHECKERS:
        return encoded, Outcome.WIN, seat
    return encoded, Outcome.DRAW if seq >= MAX_RECEIPTS else Outcome.ONGOING, None


def first_move(seat: int, secrets: Secrets) -> bytes:
    blind = dice.fresh_blind(secrets)
    return blind + dice.link_for(secrets.lasting, seat, blind, 1)


def own_link(position: Position, secrets: Secrets) -> bytes:
    """The link that the seat on the clock must show next."""
    state = decode(position.state)
    for lasting in secrets.openers:
        link = dice.link_for(lasting, position.turn, state.blind, state.seq)
        if dice.hashed(position.turn, link) == state.link:
            return link
    raise IllegalMove("this game's dice were not made from this wallet's secret")

"""A game in Portable Game Notation, in the standard's export format."""

import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from mano.rules.chess import notation
from mano.rules.chess.referee import ACCEPT, decode, split_move
from mano.rules.game import Outcome, Position


class Player(NamedTuple):
    name: str
    address: str
    """Anybody can take any name."""


def pgn(
    positions: Sequence[Position],
    moves: Sequence[bytes],
    event: str,
    players: Sequence[Player],
    conceded_to: int | None = None,
    day: str | None = None,
) -> str:
    """`players` go by seat. `conceded_to` is the seat that won a game which was not played out."""
    white, end = positions[0].turn, positions[-1]
    winner = end.winner_seat if conceded_to is None else conceded_to
    if winner is not None:
        result = "1-0" if winner == white else "0-1"
    else:
        result = "1/2-1/2" if end.outcome is Outcome.DRAW else "*"
    tags = {
        "Event": event,
        "Site": "?",
        "Date": day or "????.??.??",
        "Round": "-",
        "White": players[white].name,
        "Black": players[1 - white].name,
        "Result": result,
        "BlackAddress": players[1 - white].address,
        "WhiteAddress": players[white].address,
    }
    words, offered = [], False
    for number, (position, data) in enumerate(zip(positions, moves, strict=False)):
        if data == ACCEPT:
            break
        if number % 2 == 0 or offered:
            words.append(f"{number // 2 + 1}{'...' if number % 2 else '.'}")
        move, offered = split_move(data)
        words.append(notation.written(decode(position.state).setup, move))
        words += ["{Draw offered.}"] * offered
    head = "".join(f'[{name} "{_escaped(value)}"]\n' for name, value in tags.items())
    return f"{head}\n{textwrap.fill(' '.join([*words, result]), 79, break_on_hyphens=False)}\n\n"


def _escaped(value: str) -> str:
    return value.replace("\\", "\\\\").replace('"', '\\"')

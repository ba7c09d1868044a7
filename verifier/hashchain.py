"""Crash's hash chain: each round's hash is the SHA-256 of the next round's."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from mano.rules.rng import Draws, seed_bytes
from mano.rules.tables.layout import Layout
from mano.verifier.checks import Check
from mano.verifier.sites.crash import BustabitV3, SiteCrash, check_game_number
from mano.verifier.typed import BadInput

MOST_EARLIER = 10_000
MOST_LINKS = 10_000_000
"""The length of the chains that sites publish."""
_STRIDE = 50_000

Progress = Callable[[int, int], None]
"""Told how many links have been walked, and of how many at most."""


@dataclass(frozen=True, slots=True)
class EarlierRound:
    back: int
    game_number: int | None
    hash: str
    result: int


@dataclass(frozen=True, slots=True)
class ClaimedPosition:
    """Where a hash is said to lie: in the chain with this end, and perhaps as this game."""

    terminating_hash: str
    first_game: int
    game_number: int | None


def published_end(layout: Layout[Any]) -> str:
    return layout.terminating_hash if isinstance(layout, SiteCrash) else ""


def claimed_position(
    layout: Layout[Any], terminating_hash: str, game_number: int | None
) -> ClaimedPosition | None:
    if not terminating_hash and game_number is None:
        return None
    end = published_end(layout)
    if isinstance(layout, SiteCrash) and end and terminating_hash in ("", end):
        check_game_number(layout, game_number)
        place = ClaimedPosition(end, layout.first_game, game_number)
    elif terminating_hash:
        place = ClaimedPosition(terminating_hash, 1, game_number)
    else:
        message = "a game number can only be checked with the chain's terminating hash"
        raise BadInput("terminating_hash", message, "missing")
    first, last = place.first_game, place.first_game + MOST_LINKS - 1
    if game_number is not None and not first <= game_number <= last:
        raise BadInput("game_number", f"the game number can be {first:,} to {last:,}")
    return place


def walk(
    layout: Layout[Any], start: str, place: ClaimedPosition, progress: Progress | None = None
) -> tuple[Check, int | None]:
    """Check a hash's place, and give its true game number if it is in the chain."""
    claimed = place.game_number
    # A little further than claimed, so that a number that is slightly off can be put right.
    most = MOST_LINKS if claimed is None else claimed - place.first_game + 1 + _STRIDE
    links = links_between(layout, start, place.terminating_hash, most, progress)
    if links is None:
        text = f"The terminating hash is not within {most:,} links of this hash."
        return Check("chain", False, text), None
    number = place.first_game + links - 1
    text = f"The terminating hash is {links:,} links away, which makes this game {number:,}"
    if claimed in (None, number):
        return Check("chain", True, f"{text}."), number
    return Check("chain", False, f"{text}, not {claimed:,}."), number


def links_between(
    layout: Layout[Any], start: str, end: str, most: int, progress: Progress | None = None
) -> int | None:
    """`layout.commitment_to` over and over, without the calls that would treble a long walk."""
    of_bytes = isinstance(layout, BustabitV3)
    link, goal = map(
        layout.hash_bytes if isinstance(layout, BustabitV3) else seed_bytes, (start, end)
    )
    for done in range(0, most, _STRIDE):
        if progress:
            progress(done, most)
        for links in range(done + 1, min(done + _STRIDE, most) + 1):
            link = sha256(link).digest() if of_bytes else sha256(link).hexdigest().encode()
            if link == goal:
                return links
    return None


def earlier_rounds(
    layout: Layout[Any], link: str, salt: str, count: int, end: str, game_number: int | None
) -> Iterator[EarlierRound]:
    """The latest first. The terminating hash was public before any bet, so it is no round."""
    first = layout.first_readable if isinstance(layout, SiteCrash) else 0
    for back in range(1, count + 1):
        link = layout.commitment_to(link)
        number = None if game_number is None else game_number - back
        if link == end or (number is not None and number < first):
            return
        yield EarlierRound(back, number, link, layout.draw(Draws(link, salt)))

"""How checkers move. Each side counts the points from its own home: 0 is off, and 25 the bar.

A play is `origin u8 ‖ die u8` for each step. Many orders lead to one position, and just one of
them is legal: origins never rise, and the higher die goes first if it can.
"""

from collections.abc import Iterator
from typing import NamedTuple

from mano.rules.backgammon.dice import Roll
from mano.rules.errors import IllegalMove

OFF, BAR = 0, 25
CHECKERS = 15
OPENING = bytes({24: 2, 13: 5, 8: 3, 6: 5}.get(point, 0) for point in range(BAR + 1))
_HOME = 6


class Men(NamedTuple):
    """How many checkers the side on the move has on each point, and how many the other has."""

    ours: bytes
    theirs: bytes

    def turned(self) -> "Men":
        return Men(self.theirs, self.ours)


def dice_of(roll: Roll) -> tuple[int, ...]:
    return roll * 2 if roll[0] == roll[1] else (max(roll), min(roll))


def without(dice: tuple[int, ...], die: int) -> tuple[int, ...]:
    at = dice.index(die)
    return dice[:at] + dice[at + 1 :]


def step(men: Men, origin: int, die: int) -> Men | None:
    """Where one checker's step leads, if it can be made."""
    ours, theirs = men
    if not OFF < origin <= BAR or not ours[origin] or (ours[BAR] and origin != BAR):
        return None
    target = origin - die
    if target <= OFF:
        if any(ours[(_HOME if target == OFF else origin) + 1 :]):
            return None
        target = OFF
    elif blockers := theirs[BAR - target]:
        if blockers > 1:
            return None
        theirs = _moved(theirs, BAR - target, BAR)
    return Men(_moved(ours, origin, target), theirs)


def steps(men: Men, die: int, highest: int = BAR) -> Iterator[tuple[int, Men]]:
    for origin in range(highest, OFF, -1):
        if men.ours[origin] and (reached := step(men, origin, die)):
            yield origin, reached


def can_play(men: Men, dice: tuple[int, ...]) -> bool:
    """Whether all of these dice can be played, in some order."""
    return not dice or any(
        can_play(reached, without(dice, die))
        for die in dict.fromkeys(dice)
        for _, reached in steps(men, die)
    )


def dice_to_play(men: Men, roll: Roll) -> tuple[int, ...]:
    """The dice that must be played: as many as can be, and of two that exclude each other the
    higher."""
    high, low = max(roll), min(roll)
    if high != low:
        return next(dice for dice in ((high, low), (high,), (low,), ()) if can_play(men, dice))
    # With a double, no step costs another checker one of its own.
    played = 0
    while played < 4 and (first := next(steps(men, high), None)):
        played, men = played + 1, first[1]
    return (high,) * played


def plays(men: Men, roll: Roll) -> dict[Men, bytes]:
    """Each position that the roll can lead to, with its play."""
    found: dict[Men, bytes] = {}

    def go_on(men: Men, dice: tuple[int, ...], play: bytes, highest: int) -> None:
        if not dice:
            found.setdefault(men, play)
        for die in dict.fromkeys(dice):
            for origin, reached in steps(men, die, highest):
                go_on(reached, without(dice, die), play + bytes((origin, die)), origin)

    go_on(men, dice_to_play(men, roll), b"", BAR)
    return found


def after(men: Men, roll: Roll, play: bytes) -> Men:
    """Where a play leads, or `IllegalMove`. It accepts what `plays` finds, with no search."""
    origins, dice, rolled = play[::2], tuple(play[1::2]), dice_of(roll)
    needed = rolled if len(dice) == len(rolled) else dice_to_play(men, roll)
    if len(play) % 2 or dice not in (needed, needed[::-1]):
        raise IllegalMove(
            "the roll is {}-{}, and all of it that can be played must be".format(*roll)
        )
    reached, highest = men, BAR
    for origin, die in zip(origins, dice, strict=True):
        if origin > highest or (following := step(reached, origin, die)) is None:
            raise IllegalMove(f"no checker can play a {die} from point {origin} at that step")
        reached, highest = following, origin
    if dice != needed and (high_first := step(men, origins[0], dice[1])):
        others = origins[1], origins[0] - dice[1]
        if any(step(high_first, origin, dice[0]) == reached for origin in others):
            raise IllegalMove("that play is written with the higher die first")
    return reached


def _moved(side: bytes, origin: int, target: int) -> bytes:
    changed = bytearray(side)
    changed[origin] -= 1
    changed[target] += 1
    return bytes(changed)

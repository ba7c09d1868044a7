"""The bot of dots and boxes: take what is offered, give the least, and keep control at the end."""

from mano.rules.dots.sheet import Sheet, bits
from mano.rules.game import Secrets
from mano.rules.tabletop import tie_breaker

_LONG_CHAIN = 3
_WORTH_CONTROL = 5
"""With this many boxes still open, it pays to leave two and make the other side open the rest."""


def turn(sheet: Sheet, drawn: int, secrets: Secrets) -> list[int]:
    taken = sheet.run(drawn, sheet.free(drawn))
    after = drawn | bits(taken)
    free = sorted(sheet.free(after), key=lambda line: tie_breaker(secrets, bytes([line])))
    if not free:
        return taken
    if safe := [line for line in free if sheet.is_safe(after, line)]:
        return [*taken, safe[0]]
    least, line = min(((_given(sheet, after, line), line) for line in free), key=lambda one: one[0])
    if len(taken) >= 2 and least >= _LONG_CHAIN:
        still_open = len(sheet.boxes) - sheet.closed(after)
        if still_open >= _WORTH_CONTROL and not sheet.closes(drawn | bits(taken[:-2]), taken[-1]):
            return [*taken[:-2], taken[-1]]
    return [*taken, line]


def _given(sheet: Sheet, drawn: int, line: int) -> int:
    """How many boxes the other side can take after this line."""
    drawn |= 1 << line
    return sheet.closed(drawn | bits(sheet.run(drawn, sheet.free(drawn)))) - sheet.closed(drawn)

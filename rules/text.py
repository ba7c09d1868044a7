"""Other people's text made safe to show, and names and numbers as people type them."""

import re
from collections.abc import Iterable

from mano.rules.unseen import EMOJI, SHAPING

_QUOTED_LENGTH = 40
_WHOLE_NUMBER = re.compile(r"[0-9]{1,18}")
_HUNDREDTHS = re.compile(r"[x×]?([0-9]{1,9})(?:[.,]([0-9]{1,2})|(\.[0-9]{2})0+)?[x×]?")


def printable(text: str) -> str:
    """Spell out control, escape, direction and other invisible characters, as `\\x1b`.

    Emoji stay whole, and so do the words of scripts that need a joiner.
    """
    if text.isprintable():
        return text
    return re.sub(f"(?s){SHAPING}|[{EMOJI}]|(.)", lambda c: _spelt(c[1]) if c[1] else c[0], text)


def quoted(text: str) -> str:
    """Typed text as an error message repeats it: on one short line, with nothing unseen."""
    start = "".join(map(_spelt, text[:_QUOTED_LENGTH]))
    return f"'{start}{'…' if len(text) > _QUOTED_LENGTH else ''}'"


def _spelt(character: str) -> str:
    return character if character.isprintable() else character.encode("unicode_escape").decode()


def bare(name: str) -> str:
    """A name without its case and separators, so that `Sic Bo` finds `sic-bo`."""
    return re.sub(r"[\s_'’-]", "", name).lower()


def listed(words: Iterable[object]) -> str:
    """Alternatives in prose: `a, b or c`."""
    *others, last = map(str, words)
    return f"{', '.join(others)} or {last}" if others else last


def whole_number(text: str) -> int | None:
    """Plain digits only: `int` would also take signs, underscores and other scripts' digits."""
    text = text.strip()
    return int(text) if _WHOLE_NUMBER.fullmatch(text) else None


def hundredths(text: str) -> int | None:
    """Read `1.86`, `1,86` or `1.86x` as 186. `1,000` could mean two things, so it means none."""
    match = _HUNDREDTHS.fullmatch(text.strip().lower())
    if match is None:
        return None
    fraction = match[2] or (match[3] or ".")[1:]
    return int(match[1]) * 100 + int(fraction.ljust(2, "0"))


def decimal(amount: int) -> str:
    """Write 186 hundredths as `1.86`."""
    return f"{amount // 100}.{amount % 100:02}"


def times(amount: int) -> str:
    """Write a multiplier in hundredths as briefly as it can be: `1.5x`, `36x`."""
    return decimal(amount).rstrip("0").rstrip(".") + "x"


def counted(count: int, noun: str) -> str:
    """`1 round`, `1,200 rounds`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"

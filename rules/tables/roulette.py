"""European roulette. A spot is its place in `SPOTS`, and pays 36 over the numbers it covers."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from mano.rules.rng import Draws
from mano.rules.scene import Cell, Field, Figure, Grid, Selection, Tone
from mano.rules.tables.layout import Pieces, Provenance
from mano.rules.tables.table import InstantTable

_REDS = frozenset({1, 3, 5, 7, 9, 12, 14, 16, 18, 19, 21, 23, 25, 27, 30, 32, 34, 36})
_NUMBERS = range(1, 37)
_WHEEL = (
    (0, 32, 15, 19, 4, 21, 2, 25, 17, 34, 6, 27, 13),
    (36, 11, 30, 8, 23, 10, 5, 24, 16, 33, 1, 20),
    (14, 31, 9, 22, 18, 29, 7, 28, 12, 35, 3, 26),
)
_TONES = {"red": Tone.RED, "black": Tone.BLACK, "green": Tone.GOOD}
_SAYINGS = {
    r"\bcol\b": "column",
    r"^(zero|green)$": "0",
    r"^(straight|number) (?=[0-9]+$)": "",
    r"^(first|1st) (dozen|column)$": r"\2 1",
    r"^(second|2nd) (dozen|column)$": r"\2 2",
    r"^(third|3rd) (dozen|column)$": r"\2 3",
    r"^([123]) (dozen|column)$": r"\2 \1",
}


@dataclass(frozen=True, slots=True)
class Spot:
    name: str
    numbers: frozenset[int]


def _inside(kind: str, shape: tuple[int, ...], starts: Iterable[int]) -> list[Spot]:
    groups = ([start + step for step in shape] for start in starts)
    return [Spot(f"{kind} {'-'.join(map(str, group))}", frozenset(group)) for group in groups]


SPOTS = (
    *(Spot(str(number), frozenset({number})) for number in range(37)),
    *(Spot(f"dozen {n + 1}", frozenset(_NUMBERS[12 * n : 12 * n + 12])) for n in range(3)),
    *(Spot(f"column {n + 1}", frozenset(_NUMBERS[n::3])) for n in range(3)),
    Spot("low", frozenset(_NUMBERS[:18])),
    Spot("even", frozenset(_NUMBERS[1::2])),
    Spot("red", _REDS),
    Spot("black", frozenset(_NUMBERS) - _REDS),
    Spot("odd", frozenset(_NUMBERS[::2])),
    Spot("high", frozenset(_NUMBERS[18:])),
    *_inside("split", (0, 1), (n for n in range(36) if n % 3 or n == 0)),
    *_inside("split", (0, 2), [0]),
    *_inside("split", (0, 3), range(34)),
    *_inside("street", (0, 1, 2), (0, *range(1, 35, 3))),
    *_inside("street", (0, 2, 3), [0]),
    *_inside("corner", (0, 1, 2, 3), [0]),
    *_inside("corner", (0, 1, 3, 4), (n for n in range(33) if n % 3)),
    *_inside("line", (0, 1, 2, 3, 4, 5), range(1, 32, 3)),
)
_BY_NAME = {spot.name: place for place, spot in enumerate(SPOTS)}
_BY_NUMBERS = {spot.numbers: place for place, spot in enumerate(SPOTS)}


def _colour(pocket: int) -> str:
    return "red" if pocket in _REDS else "black" if pocket else "green"


def _pocket(number: int, marked: bool = False, move: str | None = None) -> Cell:
    return Cell(str(number), f"{number}, {_colour(number)}", _TONES[_colour(number)], marked, move)


class Roulette(InstantTable[int]):
    name = "roulette"
    provenance = Provenance.VECTOR
    rules = "One of 37 pockets, 0 to 36. A stake wins if it covers the pocket."
    cursors = "0: pick(37)."
    returns = "97.30 %"
    betting = (
        "Type stakes and spots, such as '200 on red, 100 on 17'. Spots: a number, red, black, "
        "odd, even, low, high, dozen 2, column 3, split 17-20, street 4-6, corner 1-5, line 1-6."
    )
    examples = ("on red", "on black", "on odd", "on dozen 2", "on 17")
    spot_bytes = 1
    most_spots = 12

    def draw(self, draws: Draws) -> int:
        return draws.pick(0, 37)

    def multiplier(self, spot: int, drawn: int) -> int:
        return self.best(spot) if drawn in SPOTS[spot].numbers else 0

    def best(self, spot: int) -> int:
        return 3600 // len(SPOTS[spot].numbers)

    def pays(self) -> Mapping[str, int]:
        sizes = {"number": 1, "split": 2, "street": 3, "corner": 4, "line": 6}
        sizes |= {"dozen or column": 12, "red, black, odd, even, low or high": 18}
        return {kind: 3600 // size for kind, size in sizes.items()}

    def is_spot(self, spot: int) -> bool:
        return spot < len(SPOTS)

    def read_spot(self, text: str) -> int | None:
        text = re.sub(r"^(1st|2nd|3rd|first|second|third) 12$", r"\1 dozen", text)
        for saying, meaning in _SAYINGS.items():
            text = re.sub(saying, meaning, text)
        if text in _BY_NAME:
            return _BY_NAME[text]
        match = re.fullmatch(
            r"(?:(split|street|corner|line) )?([0-9]{1,2}(?:[-/ ][0-9]{1,2})*)", text
        )
        if match is None or "00" in text:  # Only an American wheel has the double zero.
            return None
        numbers = frozenset(map(int, re.split(r"[-/ ]", match[2])))
        if match[1]:
            of_kind = (spot for spot in SPOTS if spot.name.startswith(match[1]))
            fits = [spot for spot in of_kind if numbers <= spot.numbers]
            # The zero's streets and corner are meant only by those who name the zero.
            fits = [spot for spot in fits if (0 in spot.numbers) == (0 in numbers)]
            return _BY_NAME[fits[0].name] if len(fits) == 1 else None
        if numbers not in _BY_NUMBERS and match[2].count("-") == 1 == len(numbers) - 1:
            numbers = frozenset(range(min(numbers), max(numbers) + 1))
        return _BY_NUMBERS.get(numbers)

    def name_spot(self, spot: int) -> str:
        return f"on {SPOTS[spot].name}"

    def spot_fields(self) -> tuple[Field, ...]:
        cells = [_pocket(number, move=str(number)) for number in range(37)] + [
            Cell(name, name, _TONES.get(name, Tone.PLAIN), name == "red", name)
            for name in (spot.name for spot in SPOTS[37:])
        ]
        rows = cells[:1], cells[3:37:3], cells[2:37:3], cells[1:37:3]
        layout = tuple(map(tuple, (*rows, cells[37:40], cells[40:43], cells[43:49])))
        return (Selection("spot", "Spot", layout, others=tuple(cells[49:])),)

    def picture(self, drawn: int) -> Pieces:
        chances = [spot.name for spot in SPOTS[37:49] if drawn in spot.numbers]
        note = ", ".join(reversed(chances)) or "green"
        wheel = tuple(tuple(_pocket(number, number == drawn) for number in arc) for arc in _WHEEL)
        pocket = Figure("Pocket", str(drawn), _TONES[_colour(drawn)], note)
        return Grid("Wheel", "wheel", wheel), pocket

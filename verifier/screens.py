"""Results in the table's own words: what a round put on the screen, and whether a text says it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from mano.rules.scene import Cards, Cell, Dice, Fact, Figure, Grid, Piece
from mano.rules.tables.layout import Pieces
from mano.rules.text import hundredths, times
from mano.verifier.typed import plain

Words = tuple[str, ...]

CARD = re.compile(r"(?:10|[2-9tjqka])[cdhs]")
_WORD = re.compile(rf"{CARD.pattern}\b|[0-9]+(?:,[0-9]+x|\.[0-9]+x?|x)?|[^\W\d_]+|[✗·↙↘]")
_SIGNS = str.maketrans({"♣": "c ", "♦": "d ", "♥": "h ", "♠": "s ", "✓": "·", "×": "x"})
# A comma between thousands, and words that say nothing of the draws.
_IDLE = re.compile(
    r"(?<=[0-9]),(?=[0-9]{3}\b)|of 0 to [0-9,]+|of the \w+ bag|\bwith\b|of a kind|folded|doubled"
)
_OPTIONAL = ("total", "bucket", "point", "pays", "soft", "item", "wins")

_HANDS = "royal straight flush four three two full house pair high card"
OUTCOME_WORDS = {
    "roulette": "red black green odd even low high dozen column",
    "sic-bo": "big small odd even any triple",
    "chinchiro": "player triple no hand point",
    "koban": "h t",
    "omikuji": "dai chu sho han sue kichi kyo pays no three alike",
    "video-poker": f"{_HANDS} low jacks or better final",
    "holdem": f"{_HANDS} does not qualify",
    "blackjack": "soft bust blackjack hand",
    "hanabi": "wild boom star moon drum fan koi bell leaf free spin spins the best of them",
    "plinko": "↙ ↘",
}
"""What one round of a table can show and another lack. Other words cannot contradict a round."""


@dataclass(frozen=True, slots=True)
class Part:
    """One thing on the screen, such as a hand. Any of its facts can stand for it."""

    name: str
    facts: tuple[Words, ...]


def words_of(text: str) -> Words:
    """`K♦` as `kd`, `1.50` as `1.5x`, and no punctuation."""
    return tuple(map(_spelling, _WORD.findall(_IDLE.sub("", plain(text)).translate(_SIGNS))))


def _spelling(word: str) -> str:
    if CARD.fullmatch(word):
        return word.replace("t", "10")
    amount = None if word.isdigit() else hundredths(word)
    return word if amount is None else times(amount)


def parts_of(pieces: Pieces) -> list[Part]:
    parts = []
    for name, *texts in filter(None, map(_texts, pieces)):
        facts = list(map(words_of, texts))
        brief = (tuple(word for word in fact if word not in _OPTIONAL) for fact in facts)
        facts += [fact for fact in brief if fact not in facts]
        parts.append(Part(name, tuple(filter(None, facts))))
    return parts


def _texts(piece: Piece) -> list[str]:
    """A piece's name, and then each thing that it says."""
    match piece:
        case Cards():
            return [piece.label, _joined(piece.cards), *piece.note.split(", ")]
        case Dice():
            return [piece.label, " ".join(map(str, piece.faces)), *piece.note.split(", ")]
        case Figure():
            return [piece.label, piece.text, *piece.note.split(", ")]
        case Fact():
            return [piece.label, *piece.text.split(" with ")]
        case Grid(look="pegs"):
            return [piece.row_labels[0], _joined(piece.rows[0])]
        case Grid(look="coins"):
            return [piece.row_labels[-1], _joined(piece.rows[-1])]
        # A wheel, a board or a bag has the same cells in every round, so it proves nothing.
        case Grid(look="tiles" | "reels") if len(piece.rows) > 1:
            rows = list(map(_joined, piece.rows))
            labelled = map(" ".join, zip(piece.row_labels or [""] * len(rows), rows, strict=True))
            return [piece.label, " ".join(rows), " ".join((*piece.column_labels, *labelled))]
    return []


def _joined(cells: Sequence[Cell]) -> str:
    return " ".join(cell.text for cell in cells)


def matching_parts(words: Words, parts: list[Part], in_order: bool = True) -> Words | None:
    """The names of the parts that these words tell, if they tell nothing else.

    Parts that go unnamed must come in the screen's order, or swapped hands would pass.
    """
    if not words:
        return ()
    for at, part in enumerate(parts):
        name = words_of(part.name)
        for named in (True, False) if words[: len(name)] == name else (False,):
            others = parts[at + 1 :] + parts[:at] * (named or not in_order)
            if (
                named
                and not part.facts
                and (more := matching_parts(words[len(name) :], others, in_order)) is not None
            ):
                return more
            for rest in _after(words[len(name) * named :], part.facts):
                if (
                    more := () if rest == name else matching_parts(rest, others, in_order)
                ) is not None:
                    return (part.name, *more)
    return None


def _after(words: Words, facts: tuple[Words, ...]) -> Iterator[Words]:
    """What is left once one or more of the facts are taken off the front."""
    for at, fact in enumerate(facts):
        if words[: len(fact)] == fact:
            yield from _after(words[len(fact) :], facts[:at] + facts[at + 1 :])
            yield words[len(fact) :]

"""Results in words: as mano writes them, and as people type what they saw."""

import json
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from mano.rules.tables.cards import DECK, face, spellings
from mano.rules.tables.layout import Layout
from mano.rules.tables.mines import Mines
from mano.rules.text import decimal, quoted, whole_number
from mano.verifier.typed import BadInput, plain

CARD_TABLES = ("video-poker", "holdem", "blackjack", "andar-bahar", "hilo", "baccarat")
_SIDES = {"koban": ("heads", "tails"), "flip": ("heads", "tails"), "plinko": ("left", "right")}
_THINGS = {
    "rock-paper-scissors": ("rock", "paper", "scissors"),
    "diamonds": ("green", "purple", "yellow", "red", "cyan", "pink", "blue"),
}
_PARTS = {
    "chinchiro": ("dealer", "player"),
    "omikuji": ("tier", "cells"),
    "andar-bahar": ("joker", "race"),
    "hanabi": ("spins",),
    "koban": ("flip",),
    "bingo": ("card", "balls"),
}
_WORD = re.compile(r"""[^\s,;:/|()\[\]"'–-]+""")
_DATE = re.compile(r"[0-9]{4}(-[0-9]{2}){2}\b.*|([0-9]{1,2}[-/.]){2}([0-9]{4}|0[0-9])")


def numbers_in(result: Any) -> Iterator[int]:
    """A result's numbers in order, however they are nested."""
    if isinstance(result, int):
        yield result
    else:
        for part in result.values() if isinstance(result, dict) else result:
            yield from numbers_in(part)


def write_result(layout: Layout[Any], result: Any) -> str:
    """A result, or any part of one. `read_numbers` reads it back."""
    if isinstance(result, str):
        return result
    if isinstance(result, int):
        if layout.in_hundredths:
            return decimal(result) + "x" * layout.is_multiplier
        return _written(layout.name).get(result) or str(result)
    if isinstance(result, dict):
        parts = (f"{name} {write_result(layout, part)}" for name, part in result.items())
        return "; ".join(map(str.rstrip, parts))
    joint = " / " if result and isinstance(result[0], list) else " "
    return joint.join(write_result(layout, part) for part in result)


@lru_cache(maxsize=256)
def read_numbers(table: str, text: str) -> tuple[int, ...]:
    """Read `3 2 1`, `3-2-1`, `Kd 5♦`, `HHT`, `b3 c2` or JSON as the numbers of a result."""
    words, parts, names = plain(text), _PARTS.get(table, ()), _read(table)
    if _DATE.fullmatch(words):
        fault = "looks like a date that a spreadsheet has made: keep the column as text"
        raise BadInput("expect", f"the result {quoted(text)} {fault}")
    if parts and words.startswith("{"):
        words = _in_order(words, parts)
    if table in _SIDES and re.fullmatch(r"[ht]+|[lr]+|[01]+", words):
        words = " ".join(words)
    numbers = []
    for word in _WORD.findall(words.replace("\ufe0f", "")):
        if (number := names.get(word, whole_number(word))) is not None:
            numbers.append(number)
        elif word not in parts:
            message = (
                f"the result {quoted(text)} has {quoted(word)}, which means nothing in {table}"
            )
            raise BadInput("expect", message)
    if not numbers:
        raise BadInput("expect", f"the result {quoted(text)} has no numbers in it")
    return tuple(numbers)


def _in_order(text: str, parts: tuple[str, ...]) -> str:
    """A JSON object's values in the result's own order. Anything else is left to be refused."""
    try:
        found = json.loads(text)
        return json.dumps([found[part] for part in parts], ensure_ascii=False)
    except (ValueError, KeyError, RecursionError):
        return text


@cache
def _written(table: str) -> dict[int, str]:
    """What a table calls the numbers in its result, where it has words for them."""
    if table in CARD_TABLES:
        return {card: face(card).text for card in DECK}
    if table == "mines":
        return {cell: Mines().name_pick(cell) for cell in range(Mines.width)}
    sides = [word[0].upper() for word in _SIDES.get(table, ())]
    return dict(enumerate(_THINGS.get(table, sides)))


@cache
def _read(table: str) -> dict[str, int]:
    read = {name.lower(): number for number, name in _written(table).items()}
    if table in CARD_TABLES:
        read |= {name[-1] + name[:-1]: card for name, card in read.items()}
        read |= {name: card for card in DECK for name in spellings(card)}
        read |= {name.replace("10", "t"): card for name, card in read.items()}
    return read | {word: side for side, word in enumerate(_SIDES.get(table, ()))}

"""Reading BIP-39 recovery words as people write them down."""

import difflib
import re
import unicodedata
from itertools import zip_longest

from mnemonic import Mnemonic

from mano.rules.errors import ManoError
from mano.rules.text import listed

MOST_WORDS = 24
_COUNTS = (12, 15, 18, 21, MOST_WORDS)
_WORD = re.compile(r"[^\W\d_]+")
_NUMBER = re.compile(r"\d+")
_HEADING = re.compile(r"^[^\d\n:]*:(?=[^:\n]*$)", re.MULTILINE)
_LABEL = re.compile(r"\bword[ #]*(?=\d)")


class BadWords(ManoError):
    reason = "bad_words"

    def __init__(self, fault: str, hint: str = "") -> None:
        super().__init__(f"{fault}: {hint}" if hint else fault)
        self.fault = fault
        """Without the hint, which gives a word away and is not for a log."""


def parse_words(text: str) -> str:
    """The words in their one spelling. Where the layout allows two orders, the checksum decides."""
    english = Mnemonic("english")
    orders = _orders(_plain(text))
    readings = {
        " ".join(_in_full(word, number, english.wordlist) for number, word in enumerate(order, 1))
        for order in orders
    }
    if (count := len(orders[0])) not in _COUNTS:
        raise BadWords(f"recovery words number 12, 15, 18, 21 or 24, and these are {count}")
    match [reading for reading in readings if english.check(reading)]:
        case [words]:
            return words
        case []:
            raise BadWords("the words fail their checksum: one is wrong or out of order")
        case _:
            raise BadWords(
                "the words make one wallet when read along the rows, and another when read down "
                "the columns: number them, or type them in order on one line"
            )


def _plain(text: str) -> str:
    """Without capitals, accents, unseen characters, a heading, or `Word 1` and `1st` for 1."""
    text = unicodedata.normalize("NFKD", "\n".join(text.splitlines())).lower()
    text = "".join(char for char in text if unicodedata.category(char) not in ("Mn", "Cf"))
    text = re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", _HEADING.sub("", text))
    # `word` is a recovery word too, so it is a label only if every number has it.
    every = len(_LABEL.findall(text)) == len(_NUMBER.findall(text))
    return _LABEL.sub("", text) if every else text


def _orders(text: str) -> list[list[str]]:
    """Each order in which the words may be meant."""
    numbers = [int(digits) for digits in _NUMBER.findall(text)]
    if len(numbers) in _COUNTS and sorted(numbers) == list(range(1, len(numbers) + 1)):
        numbered_lines = "\n".join(filter(_NUMBER.search, text.splitlines()))
        for words in map(_WORD.findall, (numbered_lines, text)):
            if len(words) == len(numbers):
                return [[word for _, word in sorted(zip(numbers, words, strict=True))]]
    rows = [row for row in map(_WORD.findall, text.splitlines()) if row]
    by_row = [word for row in rows for word in row]
    by_column = [word for column in zip_longest(*rows) for word in column if word]
    widths = [len(row) for row in rows]
    is_card = rows and widths == sorted(widths, reverse=True) and widths[0] - widths[-1] <= 1
    return [by_row, by_column] if is_card else [by_row]


def _in_full(start: str, number: int, wordlist: list[str]) -> str:
    """No two words share their first four letters, so many cards keep only those."""
    fitting = [start] if start in wordlist else [one for one in wordlist if one.startswith(start)]
    if len(fitting) == 1:
        return fitting[0]
    if fitting:
        hint = f"it could be {listed(fitting[:2])}, for example"
        raise BadWords(f"word {number} is too short", hint)
    near = difflib.get_close_matches(start, wordlist, 1)
    raise BadWords(f"word {number} is not a recovery word", f"is it '{near[0]}'?" if near else "")

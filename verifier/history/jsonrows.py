"""The rounds of a JSON file, one at a time: a list, a list in an object, or an object a line."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, TextIO

from mano.rules.errors import ManoError
from mano.verifier.history.columns import Columns, columns_in, meaning
from mano.verifier.history.records import BLOCK, TOO_LONG, Record, Unreadable

MOST_BREAKS = 100
_MOST_WRAPPERS = 8

# A number stays as it was written, and an object is a tuple of pairs, so a repeated name shows.
_PARSER = json.JSONDecoder(
    object_pairs_hook=tuple, parse_int=str, parse_float=str, parse_constant=str
)
_CLOSERS = {"[": "]", "{": "}"}
_NO_SEPARATOR = re.compile(r"[^\s,:]")
_LIST = re.compile(r"\[\s*+\{")
_DOCUMENT = re.compile(r'["{\[]')
_DOCUMENT_ON_A_NEW_LINE = re.compile(r"(?<=[\r\n])[{\[]")
_columns = lru_cache(maxsize=64)(Columns)


def json_rows(head: str, rest: TextIO, game: str, scheme: str) -> Iterator[Record | Unreadable]:
    for number, item in enumerate(_Items(head, rest), 1):
        try:
            if not isinstance(item, tuple):
                raise item if isinstance(item, ManoError) else ManoError("it is no JSON object")
            headings, cells = zip(*_fields(item), ("", ""), strict=True)
            yield number, _columns(headings[:-1], game, scheme), list(cells)
        except (ManoError, RecursionError) as error:
            yield Unreadable(number, str(error))


def _fields(members: tuple[tuple[str, Any], ...], path: str = "") -> Iterator[tuple[str, str]]:
    """A round's fields by their paths, within objects and within texts that hold an object."""
    for name, value in members:
        heading = path + name
        if isinstance(value, str) and "{" in value and not columns_in([heading]):
            with suppress(ValueError):
                value = _PARSER.decode(value)
        if isinstance(value, str):
            yield heading, value
        elif meaning(heading)[0] in ("result", "actions"):
            yield heading, _text_of(value)
        elif isinstance(value, tuple):
            yield from _fields(value, f"{heading}.")
        elif not path:
            yield heading, ""


def _text_of(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_text_of, value))
    if isinstance(value, tuple):
        return json.dumps(dict(value), ensure_ascii=False)
    return "" if value is None else str(value)


class _Items:
    """The parser takes only whole values, so what wraps the rounds is stepped through here.

    A streaming parser such as ijson names no line for a break, and cannot go on after one.
    """

    def __init__(self, head: str, rest: TextIO) -> None:
        self._text, self._rest, self._at, self._start = head, rest, 0, (1, 1)

    def __iter__(self) -> Iterator[object]:
        """Each outermost object or else the items of its lists, and an error for each break."""
        breaks, opening = 0, _DOCUMENT
        while self._seek(opening):
            try:
                yield from self._document()
                opening = _DOCUMENT
            except json.JSONDecodeError as error:
                self._at, opening = error.pos, _DOCUMENT_ON_A_NEW_LINE
                cause = "the JSON breaks at line {}, column {}".format(*self._place())
                cause += f" ({error.msg.removesuffix(' at').lower()})"
                if (breaks := breaks + 1) > MOST_BREAKS:
                    raise ManoError(f"{cause}, after {MOST_BREAKS} such", "not_history") from None
                yield ManoError(cause + ", and the rest is unread" * (not self._seek(opening)))

    def _document(self) -> Iterator[object]:
        start = self._at
        try:
            whole = self._value()
        except (json.JSONDecodeError, ManoError) as error:
            if not _LIST.search(self._text, start, getattr(error, "pos", len(self._text))):
                raise
            whole = error
        own = columns_in([name for name, _ in whole] if isinstance(whole, tuple) else ())
        if len(own) < 2 or not own & {"server_seed", "hash"}:
            self._at = start
            for item in self._listed():
                whole = None
                yield item
        if whole:
            yield whole

    def _listed(self) -> Iterator[object]:
        """The items of the outermost lists of objects in the next value."""
        closers, listing = "", False
        while True:
            mark = self._seek(_NO_SEPARATOR)
            if closers and mark == closers[-1]:
                closers, listing, self._at = closers[:-1], False, self._at + 1
            elif listing := listing or (closers[-1:], mark) == ("]", "{"):
                yield self._value()
            elif mark in _CLOSERS and len(closers) < _MOST_WRAPPERS:
                closers, self._at = closers + _CLOSERS[mark], self._at + 1
            else:
                self._value()
            if not closers:
                return

    def _value(self) -> object:
        try:
            value, self._at = _PARSER.raw_decode(self._text, self._at)
        except RecursionError:
            raise json.JSONDecodeError("too deeply nested", self._text, self._at + 1) from None
        except json.JSONDecodeError as error:
            reached = len(self._text) if error.msg.startswith("Unterminated") else error.pos
            if reached > self._at + BLOCK:
                raise ManoError(TOO_LONG, "too_large") from None
            raise
        return value

    def _seek(self, wanted: re.Pattern[str]) -> str:
        """Go to the next such character, if any, and have more than a row's worth after it."""
        while True:
            found = wanted.search(self._text, self._at)
            self._at = found.start() if found else len(self._text)
            if len(self._text) - self._at > 2 * BLOCK or not (more := self._rest.read(BLOCK)):
                return found[0] if found else ""
            # The character before is kept, since it may be a line's end.
            self._at -= (kept := min(self._at, 1))
            self._start, self._text, self._at = self._place(), self._text[self._at :] + more, kept

    def _place(self) -> tuple[int, int]:
        (line, column), ends = self._start, self._text.count("\n", 0, self._at)
        return line + ends, self._at - (self._text.rfind("\n", 0, self._at) if ends else -column)

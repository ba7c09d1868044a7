"""The rows of a CSV file, however it was saved. They are numbered as the file's lines."""

import csv
import io
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice
from typing import TextIO

from mano.rules.errors import ManoError
from mano.verifier.history.columns import Columns, is_header
from mano.verifier.history.records import BLOCK, TOO_LONG, Record, Unreadable

MOST_TITLE_LINES = 100
MOST_LINES_IN_A_ROW = 20

_DELIMITERS = ",;\t|"
_UNSEEN = "\ufeff \t"
_TOTALS = ("Total", "Totals", "TOTAL", "total", "Sum")


class CsvRows:
    def __init__(self, head: str, rest: TextIO, game: str, scheme: str) -> None:
        self._text, self._rest, self._lines = head, rest, deque[str]()
        self._number, self._delimiter, headings = self._header()
        # Spaces beside the header's delimiters show that they are the file's layout, not its text.
        self.padded = sum(heading != heading.strip() for heading in headings) > 1
        self.columns = Columns(headings, game, scheme)
        self.columns.check()
        line = self._lines[0] if self._read_on() else '"'
        if line.count('"') % 2 == 0 and self.columns.are_units(line.split(self._delimiter)):
            self._lines.popleft()
            self._number += 1

    def __iter__(self) -> Iterator[Record | Unreadable]:
        columns, lines, delimiter, padded = self.columns, self._lines, self._delimiter, self.padded
        # The header comes again where two files were joined.
        width, first = len(columns.headings), columns.headings[0].strip()
        odd_starts = {"", first, *_TOTALS}
        while len(lines) >= MOST_LINES_IN_A_ROW or self._read_on():
            number = self._number = self._number + 1
            line = lines.popleft()
            # Splitting is several times quicker than the CSV reader, and the same without quotes.
            cells = self._quoted(line) if '"' in line else line.rstrip("\r\n").split(delimiter)
            if not cells:
                yield Unreadable(number, "a quotation mark in it is never closed")
                continue
            if padded:
                cells = [cell.strip() for cell in cells]
            if len(cells) != width or cells[0].strip(_UNSEEN) in odd_starts:
                if _says_nothing(cells) or (cells[0].strip(_UNSEEN) == first and is_header(cells)):
                    continue
                if "".join(cells[width:]).strip():
                    yield Unreadable(number, self._too_wide(len(cells)))
                    continue
                cells += [""] * (width - len(cells))
            cells.append("")
            yield number, columns, cells

    def _read_on(self) -> bool:
        """Have a whole row in the queue, and say whether any line is left."""
        while self._text and len(self._lines) < MOST_LINES_IN_A_ROW:
            if len(self._text) > 3 * BLOCK:
                raise ManoError(TOO_LONG, "too_large")
            lines, more = list(io.StringIO(self._text, newline="")), self._rest.read(BLOCK)
            # The last line may go on in the next block.
            self._text = more and lines.pop() + more
            self._lines += lines
        return bool(self._lines)

    def _header(self) -> tuple[int, str, list[str]]:
        for number in range(1, MOST_TITLE_LINES + 1):
            if not self._read_on():
                break
            line = self._lines.popleft()[: csv.field_size_limit()]
            for delimiter in sorted(_DELIMITERS, key=line.count, reverse=True):
                cells = next(csv.reader([line], delimiter=delimiter))
                if is_header(cells) and not line.startswith("# "):
                    return number, delimiter, cells
        wanted = "game, server_seed, client_seed, nonce, commitment and result"
        message = f"none of the first {MOST_TITLE_LINES} lines is a header, with {wanted}"
        raise ManoError(message, "no_header")

    def _quoted(self, line: str) -> list[str]:
        """The cells of a row that may run on, or none if a stray quotation mark makes it."""
        lines = chain([line], islice(self._lines, MOST_LINES_IN_A_ROW - 1))
        reader = csv.reader(lines, delimiter=self._delimiter, skipinitialspace=self.padded)
        try:
            cells = next(reader)
        except csv.Error:
            return []
        if reader.line_num > 1:
            # A cell may hold line ends, but not as many delimiters as a row of its own.
            row = len(self.columns.headings) - 1
            held = (one.count(self._delimiter) for one in cells if "\n" in one or "\r" in one)
            if reader.line_num == MOST_LINES_IN_A_ROW or max(held) >= row:
                return []
            for _ in range(reader.line_num - 1):
                self._lines.popleft()
                self._number += 1
        return cells

    def _too_wide(self, count: int) -> str:
        cause = f"it has {count} cells, and the header has {len(self.columns.headings)}"
        if self._delimiter == ",":
            return f"{cause}: a cell with a comma in it, such as 1,86, needs quotation marks"
        return cause


def _says_nothing(cells: list[str]) -> bool:
    """An empty row, a comment or a total."""
    texts = [text for cell in cells if (text := cell.strip().strip("\x1a\0"))]
    if not texts or texts[0].startswith(("# ", "```")):
        return True
    return texts[0] in _TOTALS and not any(map(str.isalpha, "".join(texts[1:])))

"""A history's rows, before and after they are verified, whatever its format."""

from dataclasses import replace
from typing import NamedTuple

from mano.verifier.checks import Check, Verdict
from mano.verifier.comparison import Comparison
from mano.verifier.finding import Finding
from mano.verifier.history.columns import Columns
from mano.verifier.question import Question
from mano.verifier.single import examine

BLOCK = 256 * 1024
"""How many characters are read at a time, which is also the most that a row is sure to hold."""
TOO_LONG = f"a row is too long: the most is {BLOCK:,} characters"

Record = tuple[int, Columns, list[str]]
"""A row's number and cells, with one more, empty, at their end."""


class Unreadable(NamedTuple):
    number: int
    cause: str


class Row(NamedTuple):
    number: int
    verdict: Verdict
    question: Question
    comparison: Comparison | None
    link: Check | None = None
    """Whether its hash leads to that of an earlier game in the next row, or the one before."""

    @property
    def name(self) -> str:
        layout, game = self.question.layout, self.question.game_number
        if not layout.salted:
            return f"{layout.name} at nonce {self.question.nonce}"
        return layout.name if game is None else f"{layout.name}, game {game:,}"

    @property
    def finding(self) -> Finding:
        """All about the round, worked out on request: most rows need only their verdict."""
        found = examine(self.question)
        return replace(found, checks=(*found.checks, self.link)) if self.link else found

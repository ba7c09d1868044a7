"""The links between neighbouring rows of a crash history, newest first or oldest first."""

from collections.abc import Iterable, Iterator

from mano.rules.tables.salt import SALT_PREFIX
from mano.rules.text import counted
from mano.verifier.checks import Check, verdict_of
from mano.verifier.hashchain import links_between
from mano.verifier.history.nonces import MOST_WARNINGS
from mano.verifier.history.records import Row, Unreadable

LONGEST_GAP = 1_000
"""How many links are walked across games that the history leaves out."""


class Links:
    """An earlier game's hash was public before the next bet, so it stands for a commitment."""

    def __init__(self) -> None:
        self.count = 0
        self._faults = 0
        self._warnings: list[str] = []

    def checked(self, rows: Iterable[Row | Unreadable]) -> Iterator[Row | Unreadable]:
        """The rows in their order. Each crash row waits for the next, which may vouch for it."""
        held = None
        for row in rows:
            if isinstance(row, Row) and row.question.layout.salted and _is_chained(row):
                if held:
                    above, row = self._joined(held, row)
                    yield above
                held = row
                continue
            if held:
                yield held
            held = None
            yield row
        if held:
            yield held

    def warnings(self) -> Iterator[str]:
        if self.count:
            yield "Each hash commits to the next game's, so the oldest of a run stays unchecked."
        yield from self._warnings
        if more := self._faults - len(self._warnings):
            yield f"The links have {counted(more, 'more fault')} of these kinds."

    def _joined(self, first: Row, second: Row) -> tuple[Row, Row]:
        rows = f"rows {first.number} and {second.number}"
        if first.question.client_seed != second.question.client_seed:
            # A house that could choose a salt for each hash could choose the result.
            self._warn(f"The salts in {rows} differ, so neither vouches for the other.")
            return first, second
        one, other = first.question.game_number, second.question.game_number
        if one is None or other is None:
            # With no numbers, a game that was left out looks just like a broken link.
            if (linked := self._linked(first, second, 1, claimed=False)) is not first:
                return linked, second
            if (linked := self._linked(second, first, 1, claimed=False)) is second:
                self._warn(f"The hashes in {rows} are not linked: a game is missing, or altered.")
            return first, linked
        low, high = sorted((one, other))
        if high - low > 1:
            self._warn(f"Gap: {counted(high - low - 1, 'game')} left out between {rows}.")
        if high == low:
            self._warn(f"Repeat: game {low:,} is in {rows}.")
        if not 0 < high - low <= LONGEST_GAP:
            return first, second
        if one > other:
            return self._linked(first, second, high - low, claimed=True), second
        return first, self._linked(second, first, high - low, claimed=True)

    def _linked(self, later: Row, earlier: Row, links: int, claimed: bool) -> Row:
        layout, link = later.question[:2]
        holds = links_between(layout, link, earlier.question.server_seed, links) == links
        # In a file that is out of order, a second link must not hide a broken first.
        if not (holds or claimed) or (later.link and not later.link.holds):
            return later
        self.count += 1
        leads = "leads" if holds else "does not lead"
        text = f"Its hash {leads} to that in row {earlier.number}, {counted(links, 'game')} earlier"
        check = Check("chain", holds, f"{text}, under the scheme {layout.scheme}.")
        agreed = later.comparison.holds if later.comparison else None
        return later._replace(verdict=verdict_of(holds, agreed), link=check)

    def _warn(self, text: str) -> None:
        self._faults += 1
        if len(self._warnings) < MOST_WARNINGS:
            self._warnings.append(text)


def _is_chained(row: Row) -> bool:
    """A match draws a new hash for each round, and a row with a commitment needs no other."""
    question = row.question
    own = question.commitment or question.client_seed.startswith(SALT_PREFIX)
    return question.layout.is_multiplier and not own

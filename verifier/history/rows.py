"""Verifying a history as it is read, so that its length does not matter."""

import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import groupby, islice
from typing import Any, BinaryIO, NamedTuple

from mano.rules.errors import ManoError
from mano.rules.tables.layout import Result
from mano.rules.text import counted, listed, quoted
from mano.verifier.checks import Verdict, verdict_of
from mano.verifier.comparison import EXACT, compare, with_fitting_formula
from mano.verifier.history.columns import is_header
from mano.verifier.history.csvrows import CsvRows
from mano.verifier.history.damage import seed_damage
from mano.verifier.history.jsonrows import json_rows
from mano.verifier.history.links import Links
from mano.verifier.history.nonces import Nonces
from mano.verifier.history.records import BLOCK, Record, Row, Unreadable
from mano.verifier.question import Question
from mano.verifier.single import examine
from mano.verifier.sites.stake import CALCULATOR
from mano.verifier.slips import matching_scheme
from mano.verifier.subjects import SCHEME_NAMES, scheme_named, subject_named
from mano.verifier.typed import read_sha256

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON_OPENING = re.compile(r'^[ \t\ufeff]*+(?=\{\s*+["/]|\[\s*+[{/\]])', re.MULTILINE)
_BATCH = 128
# Looking a member up in its enum would cost a hundredth of a row's time.
_VERIFIED = Verdict.VERIFIED


class History:
    """Iterate once for the rows. The verdict, the summary and the warnings are then complete."""

    def __init__(self, file: BinaryIO, game: str = "", scheme: str = "") -> None:
        """`game` and `scheme` are for rows that name none."""
        game = game and subject_named(game, scheme).name
        self._records = _records(file, game, scheme_named(scheme))
        self.counts = dict.fromkeys(Verdict, 0)
        self.unreadable = 0
        self.warnings: list[str] = []
        self._unseen = self._uncommitted = self._by_calculator = 0
        self._committed: tuple[object, str, str] = None, "", ""

    def __iter__(self) -> Iterator[Row | Unreadable]:
        links, counts = Links(), self.counts
        with closing(Nonces()) as nonces:
            for row in links.checked(self._judged(nonces)):
                if isinstance(row, Row):
                    counts[row.verdict] += 1
                else:
                    self.unreadable += 1
                yield row
            self.warnings += *self._remarks(links), *links.warnings(), *nonces.warnings()
        if not self.unreadable and not any(counts.values()):
            raise ManoError("the history has no rounds in it", "empty")

    @property
    def verdict(self) -> Verdict:
        if self.counts[Verdict.MISMATCH]:
            return Verdict.MISMATCH
        doubts = self.counts[Verdict.UNCHECKED] + self.unreadable
        return Verdict.UNCHECKED if doubts else Verdict.VERIFIED

    @property
    def summary(self) -> str:
        counts = {verdict.value: count for verdict, count in self.counts.items()}
        counts["unreadable"] = self.unreadable
        parts = ", ".join(f"{count:,} {word}" for word, count in counts.items() if count)
        return f"{counted(sum(counts.values()), 'round')}: {parts}."

    def _remarks(self, links: Links) -> Iterator[str]:
        if isinstance(self._records, CsvRows) and self._records.padded:
            yield "The header has spaces around its cells, so they were taken off every cell."
        unread = {"commitment": 0 if links.count else self._uncommitted, "result": self._unseen}
        for name in filter(unread.get, unread):
            rounds = counted(unread[name], "round")
            yield f"No {name} was read in {rounds}: there is no column '{name}', or it is empty."
        if self._by_calculator:
            rounds = counted(self._by_calculator, "round")
            yield f"Limbo fits Stake's calculator, and not its documentation, in {rounds}."

    def _judged(self, nonces: Nonces) -> Iterator[Row | Unreadable]:
        for kind, records in groupby(self._records, type):
            while batch := list[Any](islice(records, _BATCH)):
                yield from batch if kind is Unreadable else self._rows(batch, nonces)

    def _rows(self, records: list[Record], nonces: Nonces) -> Sequence[Row | Unreadable]:
        """Each stage takes a whole batch, which keeps the processor's caches warm for the HMACs."""
        try:
            questions = [columns.question(cells) for _, columns, cells in records]
            results = [question.result() for question in questions]
            rows = list(map(self._row, records, questions, results))
        except ManoError as error:
            if error.reason == "no_column":
                raise
            if len(records) > 1:
                return [row for record in records for row in self._rows([record], nonces)]
            number, columns, cells = records[0]
            # The row has still used its nonce, so it is no gap.
            if seeds := columns.seeds(cells):
                nonces.add(*seeds, number)
            return [Unreadable(number, str(error))]
        for number, _, (layout, server, client, nonce, commitment, seen, _, _), _, _ in rows:
            if not (commitment and seen):
                self._uncommitted += not commitment
                self._unseen += not seen
            if not layout.salted:
                nonces.add(server, client, nonce, number)
            if layout is CALCULATOR:
                self._by_calculator += 1
        return rows

    def _row(self, record: Record, question: Question, result: Result) -> Row:
        number, columns, cells = record
        committed = agreed = how = None
        if not question.client_seed and question.layout.name == "crash" and not columns.has("salt"):
            raise ManoError(f"the history has no salt: {_scheme_wanted(question)}", "no_column")
        if question.commitment:
            layout, seed, commitment = self._committed
            if question.server_seed != seed or question.layout is not layout:
                commitment = question.layout.commitment_to(question.server_seed)
                self._committed = question.layout, question.server_seed, commitment
            committed = question.commitment == commitment
            if not committed:
                tidy = read_sha256("commitment", question.commitment)
                question, committed = question._replace(commitment=tidy), tidy == commitment
        if question.actions:
            examine(question)
        if question.seen:
            how = compare(question, result)
            if how.holds is False and (other := with_fitting_formula(question)) is not question:
                question, how = other, EXACT
            agreed = how.holds
        if committed and agreed:
            return tuple.__new__(Row, (number, _VERIFIED, question, how, None))
        if harm := seed_damage(question, committed, agreed):
            raise ManoError(harm)
        if agreed is False and committed is not False:
            if len(cells) > len(columns.headings) + 1:
                raise ManoError("it differs, and has more cells than the header: is one split?")
            if not columns.has("result", "result (hundredths)", "bust"):
                cure = "if that column is not the pay, name it 'result'"
                raise ManoError(f"its multiplier {quoted(question.seen)} is not the result: {cure}")
        return Row(number, verdict_of(committed, agreed), question, how)


class HistoryReport(NamedTuple):
    verdict: Verdict
    summary: str
    warnings: tuple[str, ...]
    rows: tuple[Row | Unreadable, ...]


def verify_history_text(text: str, game: str = "", scheme: str = "") -> HistoryReport:
    history = History(io.BytesIO(text.encode(errors="surrogatepass")), game, scheme)
    rows = tuple(history)
    return HistoryReport(history.verdict, history.summary, tuple(history.warnings), rows)


def _records(file: BinaryIO, game: str, scheme: str) -> Iterable[Record | Unreadable]:
    buffered = io.BufferedReader(file)  # type: ignore[type-var]
    start = buffered.peek(4)
    if start.startswith(_WORKBOOKS):
        raise ManoError("this is a workbook: save it as CSV first", "not_history")
    # A stray byte in a column of remarks should not stop the rounds from being read.
    text = io.TextIOWrapper(buffered, json.detect_encoding(start), errors="replace", newline="")
    head = text.read(BLOCK)
    if not head.strip():
        raise ManoError("the history is empty", "empty")
    opening = _JSON_OPENING.search(head)
    if opening and not is_header(re.split(r"[,;\t|\n]", head[: opening.end()])):
        if re.search(r'"format"\s*:\s*"mano-game/', head):
            raise ManoError("this is a game file: give it to `mano verify game`", "not_history")
        return json_rows(head, text, game, scheme)
    return CsvRows(head, text, game, scheme)


def _scheme_wanted(question: Question) -> str:
    likely = matching_scheme(question)
    hint = f"its first round matches under {likely.scheme}" if likely else listed(SCHEME_NAMES[1:])
    return f"add that column, or name the site's rules with --scheme ({hint})"

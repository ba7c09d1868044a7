"""A match's rounds as a CSV history, which is safe to open in a spreadsheet or a terminal."""

import csv
import io
import re
from collections.abc import Sequence
from urllib.parse import quote

from mano.verifier.finding import Finding
from mano.verifier.history.columns import PERCENT

# A spreadsheet that saves in a code page has no suits.
_SUITS = str.maketrans("♣♦♥♠", "cdhs")
_HARMLESS = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.:-]*")


def history_csv(findings: Sequence[Finding]) -> str:
    rows = [_row(finding) for finding in findings]
    first = ("game", "server_seed", "client_seed", "nonce", "commitment", "result")
    names = dict.fromkeys([*first, *(name for row in rows for name in row)])
    text = io.StringIO()
    writer = csv.DictWriter(text, list(names), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def _row(finding: Finding) -> dict[str, object]:
    question, layout = finding.question, finding.question.layout
    row: dict[str, object] = {"game": layout.name, "commitment": question.commitment}
    row |= {"result": finding.result_text.translate(_SUITS), **finding.options}
    seeds = [question.server_seed, question.client_seed]
    # A client seed is the opponent's text. Encoded, it can be no formula and no escape sequence.
    if not all(map(_HARMLESS.fullmatch, seeds)):
        seeds = [quote(seed, safe="").replace("-", "%2D") for seed in seeds]
        row["encoding"] = PERCENT
    if layout.salted:
        return row | {"hash": seeds[0], "salt": seeds[1]}
    return row | {"server_seed": seeds[0], "client_seed": seeds[1], "nonce": question.nonce}

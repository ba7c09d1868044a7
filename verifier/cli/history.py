"""`mano verify history`. Rows are reported as they are read, and the verdict comes last."""

import json
import shutil
import sys
from tempfile import SpooledTemporaryFile
from typing import BinaryIO

import click

from mano.channel.binary import Json
from mano.rules.text import counted, listed, printable
from mano.service.cli.commands import json_option
from mano.verifier.checks import Verdict
from mano.verifier.cli.output import status_of, tell, tell_each, tell_verdict
from mano.verifier.history.records import Row, Unreadable
from mano.verifier.history.rows import History
from mano.verifier.subjects import SCHEME_NAMES
from mano.verifier.typed import BadInput

_ROWS_LISTED = 20
_MOST_NAMED = 1_000
_SPOOL_BYTES = 8 * 1024 * 1024


@click.command("history")
@click.argument("file", type=click.File("rb"))
@click.option("--game", default="", metavar="TABLE", help="The game of rows that name none.")
@click.option("--scheme", default="", metavar="NAME", help=f"Whose rules: {listed(SCHEME_NAMES)}.")
@click.option("--all", "every", is_flag=True, help="List every round, not only the first 20.")
@json_option
def command(file: BinaryIO, game: str, scheme: str, every: bool, as_json: bool) -> int:
    """Check every round in a CSV or JSON FILE, or in standard input for -.

    The columns are game, server_seed, client_seed, nonce, commitment and result; hash and salt for
    keno and crash; and any table's options. A site's crash history needs only id, bust and hash.
    The exit status is 1 if a round does not match, or a
    row cannot be read.
    """
    try:
        history = History(file, game, scheme)
    except BadInput as error:
        raise click.BadParameter(str(error), param_hint="--scheme") from None
    if as_json:
        _print_json(history)
    else:
        _report(history, every)
    return 1 if history.unreadable else status_of(history.verdict)


def _report(history: History, every: bool) -> None:
    room, left_out = sys.maxsize if every else _ROWS_LISTED, 0
    mismatch = Verdict.MISMATCH
    for row in history:
        if isinstance(row, Unreadable):
            tell(f"Row {row.number}: UNREADABLE: {row.cause}")
        elif row.verdict is mismatch:
            _tell_mismatch(row)
        elif room:
            room -= 1
            doubt = row.comparison and row.comparison.holds is None and row.comparison.how
            why = f", not compared: {doubt}" if doubt else ""
            tell(f"Row {row.number}: {row.verdict}: {row.name}, {row.finding.result_text}{why}")
        else:
            left_out += 1
    if left_out:
        tell(f"… and {counted(left_out, 'more round')} with no mismatch, which --all lists.")
    tell_each("Warning", history.warnings)
    tell_verdict(history.verdict, history.summary)


def _tell_mismatch(row: Row) -> None:
    finding = row.finding
    failed = " ".join(check.text for check in finding.checks if check.holds is False)
    tell(f"Row {row.number}: MISMATCH: {row.name}. {failed}")
    tell_each("  Likely slip", finding.slips)


def _print_json(history: History) -> None:
    """The rounds wait in a file, so that a failure half way still prints just one object."""
    unreadable: list[str] = []
    with SpooledTemporaryFile(_SPOOL_BYTES, "w+") as rounds:
        comma = ""
        for row in history:
            if isinstance(row, Row):
                rounds.write(comma + json.dumps({"row": row.number} | row.finding.to_json()))
                comma = ", "
            elif len(unreadable) < _MOST_NAMED:
                unreadable.append(f"Row {row.number}: {row.cause}")
        whole: Json = {
            "verdict": history.verdict.value,
            "counts": {**history.counts, "unreadable": history.unreadable},
            "warnings": [*unreadable, *history.warnings],
        }
        if unreadable:
            whole |= {"error": unreadable[0], "reason": "unreadable_row"}
            click.echo(f"error: {printable(unreadable[0])}", err=True)
        sys.stdout.write(json.dumps(whole)[:-1] + ', "rounds": [')
        rounds.seek(0)
        shutil.copyfileobj(rounds, sys.stdout)
        sys.stdout.write("]}\n")

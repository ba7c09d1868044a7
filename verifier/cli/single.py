"""`mano verify TABLE`: one round."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager

import click

from mano.rules.errors import BadParams
from mano.rules.text import decimal
from mano.service.cli.commands import json_option, print_json
from mano.verifier.cli.output import show, status_of, tell, tell_each, tell_verdict
from mano.verifier.finding import Finding
from mano.verifier.hashchain import Progress
from mano.verifier.question import missing, subject_of
from mano.verifier.single import verify_round
from mano.verifier.steps import commitment_command
from mano.verifier.subjects import Input, Subject, subjects_of
from mano.verifier.typed import BadInput

_MARKS = {True: "✓", False: "✗", None: "–"}
_METAVARS = {
    "commitment": "HEX",
    "terminating_hash": "HEX",
    "expect": "RESULT",
    "nonce": "N",
    "earlier": "N",
    "game_number": "N",
}


def round_command(game: str) -> click.Command:
    """It has the flags of every scheme. Where they differ, the help is the first's."""
    subjects, inputs = subjects_of(game), dict[str, Input]()
    game = subjects[0].name
    for one in (one for subject in subjects for one in subject.inputs):
        inputs.setdefault(one.name, one)

    @click.command(game, params=[_option(game, one) for one in inputs.values()])
    @click.option("--explain", is_flag=True, help="Show each draw, and an openssl line for it.")
    @json_option
    def command(explain: bool, as_json: bool, **flags: str | None) -> int:
        finding = _verify(game, {name: text for name, text in flags.items() if text is not None})
        if as_json:
            whole = {"summary": finding.summary, "rules": finding.rules}
            print_json(finding.to_json(explain) | whole)
        else:
            _report(finding, explain)
        return status_of(finding.verdict)

    command.help = f"Recompute a round of {game}. At a terminal it asks for what is missing."
    return command


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _option(game: str, one: Input) -> click.Option:
    flags = [_flag(one.name)]
    if (game, one.name) == ("video-poker", "actions"):
        flags.insert(0, "--hold")
    words = f"{one.help} [default: {one.default}]" if one.default else one.help
    metavar = "VALUE" if one.default else _METAVARS.get(one.name, "TEXT")
    return click.Option([*flags, one.name], metavar=metavar, help=words)


def _verify(game: str, typed: dict[str, str]) -> Finding:
    try:
        subject = subject_of(game, typed)
        if absent := missing(subject, typed):
            if not sys.stdin.isatty():
                raise click.UsageError(f"missing {', '.join(map(_flag, absent))}")
            typed |= _ask(subject, typed, absent)
        with _progress_bar() as progress:
            return verify_round(game, typed, progress)
    except BadInput as error:
        raise click.BadParameter(str(error), param_hint=_flag(error.name)) from None
    except BadParams as error:
        if error.reason != BadParams.reason:
            raise
        raise click.UsageError(str(error)) from None


def _ask(subject: Subject, typed: Mapping[str, str], absent: list[str]) -> dict[str, str]:
    """Whoever is asked for the seeds is also asked for the table's options and the two checks."""
    answers = {}
    for one in subject.inputs:
        if one.name == "scheme" and subject.name != "crash":
            continue
        if one.name in absent:
            answers[one.name] = click.prompt(one.label, err=True)
        elif one.name not in typed and (one.default or one.name in ("commitment", "expect")):
            label = one.label if one.default else f"{one.label} (Enter to skip)"
            shown = bool(one.default)
            answers[one.name] = click.prompt(label, one.default, show_default=shown, err=True)
    return answers


@contextmanager
def _progress_bar() -> Iterator[Progress | None]:
    """A bar that appears when a walk begins, on a terminal only."""
    with ExitStack() as stack:
        bar = None

        def advance(done: int, most: int) -> None:
            nonlocal bar
            bar = bar or stack.enter_context(
                click.progressbar(length=most, label="Walking the chain", file=sys.stderr)
            )
            bar.update(done - bar.pos)

        yield advance if sys.stderr.isatty() else None


def _report(finding: Finding, explain: bool) -> None:
    tell_verdict(finding.verdict, finding.summary)
    tell_each("Likely slip", finding.slips)
    tell()
    show(finding.scene)
    tell()
    for check in finding.checks:
        tell(f"{_MARKS[check.holds]} {check.text}")
    tell_each("Note", finding.notes)
    whose, *rules = finding.rules
    tell(f"Rules: {whose}")
    for rule in rules if explain or finding.question.layout.salted else ():
        tell(f"  {rule}")
    if explain:
        _explain(finding)
    if finding.earlier:
        tell()
        tell("Earlier rounds, the latest first:")
    for one in finding.earlier:
        name = f"{one.back} back" if one.game_number is None else f"game {one.game_number}"
        tell(f"{name:>14}  {one.hash}  {decimal(one.result):>8}x")


def _explain(finding: Finding) -> None:
    question = finding.question
    for step in finding.steps:
        tell()
        tell(f"{'Link' if question.layout.salted else 'Cursor'} {step.cursor}")
        facts = {"message": step.message, "digest": step.digest, "u": repr(step.u)}
        for label, text in (facts | {"outcome": step.outcome}).items():
            if text:
                tell(f"  {label:<8} {text}")
        tell(f"  {step.command}")
    if question.commitment:
        tell()
        tell(f"Commitment {question.commitment}")
        tell(f"  {commitment_command(question.server_seed, question.layout)}")

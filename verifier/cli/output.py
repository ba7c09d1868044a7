"""The verifier's words in a terminal. Every line is made printable, and none is wrapped."""

from collections.abc import Iterable

import click
from rich.console import Console

from mano.rules.scene import Scene
from mano.rules.text import printable
from mano.service.render.draw import draw
from mano.verifier.checks import Verdict

_COLOURS = {Verdict.VERIFIED: "green", Verdict.MISMATCH: "red", Verdict.UNCHECKED: "yellow"}


def tell(line: str = "") -> None:
    click.echo(printable(line))


def tell_verdict(verdict: Verdict, summary: str) -> None:
    word = click.style(verdict.value.upper(), _COLOURS[verdict], bold=True)
    click.echo(f"{word}  {printable(summary)}")


def tell_each(label: str, lines: Iterable[str]) -> None:
    for line in lines:
        tell(f"{label}: {line}")


def show(scene: Scene) -> None:
    Console().print(draw(scene), soft_wrap=True)


def status_of(verdict: Verdict) -> int:
    return int(verdict is Verdict.MISMATCH)

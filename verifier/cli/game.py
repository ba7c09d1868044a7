"""What `mano verify game` reads and prints."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import click

from mano.channel.amounts import format_amount
from mano.channel.apps import short_id
from mano.channel.binary import Json
from mano.channel.gamefile import MAX_GAME_FILE_BYTES, GameFile
from mano.rules.errors import ManoError
from mano.rules.text import printable
from mano.service.runtime.textfiles import read_text
from mano.verifier.cli.output import show, status_of, tell, tell_each, tell_verdict
from mano.verifier.game import GameReport, evidence_scene, verify_game
from mano.verifier.history.export import history_csv

LookUp = Callable[[str], GameFile]
"""Finds a game by its id, in a wallet or on a node."""


def report_game(
    game: str, look_up: LookUp, as_csv: bool, as_json: Callable[[Json], None] | None
) -> int:
    """`game` is an id or a file's name, and `as_json` prints JSON. Gives the exit status."""
    if as_csv and as_json:
        raise click.UsageError("give --csv or --json, not both")
    by_id = bool(re.fullmatch(r"[0-9a-fA-F]+", game.strip())) and not Path(game).is_file()
    file = look_up(game) if by_id else GameFile.parse(read_text(game, MAX_GAME_FILE_BYTES))
    own_terms = not by_id and file.terms is not None
    if not (by_id or (file.terms and file.stakes)):
        file = _with_stakes(file, look_up)
    report = verify_game(file, from_node=by_id)
    if as_json:
        as_json(report.to_json())
    elif as_csv:
        click.echo(history_csv([one.finding for one in report.rounds]), nl=False)
    else:
        _report(report, own_terms)
    if report.failure and (as_json or as_csv):
        click.echo(f"error: {printable(str(report.failure))}", err=True)
    return status_of(report.verdict)


def _with_stakes(file: GameFile, look_up: LookUp) -> GameFile:
    """A file that names its terms can be replayed without their proof, though not verified."""
    try:
        known = look_up(short_id(file.app_id))
        if known.genesis_hash != file.genesis_hash:
            raise ManoError("its game is on another chain than this node's", "wrong_chain")
    except ManoError as error:
        if file.terms:
            return file
        message = "the file does not name its game and players, so a node is needed"
        raise ManoError(f"{message}: {error}", error.reason) from None
    return replace(file, terms=file.terms or known.terms, stakes=known.stakes)


def _report(report: GameReport, own_terms: bool) -> None:
    terms = report.terms
    tell_verdict(report.verdict, report.summary)
    tell_each("Warning", report.warnings)
    stake = "" if report.stake is None else f", for {format_amount(report.stake)} each"
    tell(f"Game {short_id(terms.app_id)}: {terms.game.title}{stake}")
    for seat, player in enumerate(terms.players):
        tell(f"Seat {seat}: {player}")
    if own_terms and not report.ending.proved:
        tell("This file cannot show whose join the chain took. See that these are who you expect.")
    for sentence in report.ending.sentences():
        tell(sentence)
    for scene in [one.scene for one in report.rounds] + [*map(evidence_scene, report.evidence)]:
        tell()
        show(scene)

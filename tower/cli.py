"""`mano tower`."""

import os
from pathlib import Path

import click

from mano.channel.urls import DEFAULT_NODE, parse_nodes
from mano.rules.errors import ManoError
from mano.service.alerts.outlets import outlets_for
from mano.service.cli.options import (
    names_option,
    node_option,
    notify_option,
    ntfy_option,
    on_alert_option,
)
from mano.service.runtime.children import NTFY_TOKEN
from mano.service.runtime.endpoints import LOOPBACK, Endpoint
from mano.service.runtime.eventloop import run_server
from mano.tower.rations import DAILY
from mano.tower.server import serve


@click.command()
@click.option(
    "--data",
    required=True,
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the settlements.",
)
@node_option
@click.option("--listen", default=f"{LOOPBACK}:7702", show_default=True, metavar="HOST:PORT")
@names_option
@on_alert_option
@notify_option
@ntfy_option
@click.option(
    "--ntfy-daily",
    type=click.IntRange(1),
    default=DAILY,
    show_default=True,
    metavar="N",
    help="How many messages a day the ntfy server takes from this tower.",
)
@click.option(
    "--max-games",
    type=click.IntRange(1),
    default=100_000,
    show_default=True,
    metavar="N",
    help="Refuse new games beyond this many.",
)
def tower(
    data: Path,
    node: str | None,
    listen: str,
    names: tuple[str, ...],
    on_alert: str | None,
    notify: tuple[str, ...],
    ntfy: str | None,
    ntfy_daily: int,
    max_games: int,
) -> None:
    """Keep players' signed settlements, and file them when a claim goes against them.

    A tower holds no key and needs no wallet. It cannot move for anyone.
    """
    endpoint, nodes = Endpoint.parse(listen), parse_nodes(node or DEFAULT_NODE)
    outlets, token = outlets_for(on_alert, notify), os.environ.get(NTFY_TOKEN, "").strip()
    if not (token.isascii() and token.isprintable()):
        raise ManoError(f"{NTFY_TOKEN} is not one line of ASCII", "bad_token")
    run_server(serve(data, nodes, endpoint, names, outlets, max_games, ntfy, token, ntfy_daily))

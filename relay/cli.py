"""The `mano-relay` command."""

from pathlib import Path

import click

from mano.relay.server import RelaySettings, serve
from mano.service.cli.commands import run_command
from mano.service.cli.options import names_option, proxy_option
from mano.service.runtime.connections import Address
from mano.service.runtime.endpoints import Endpoint
from mano.service.runtime.eventloop import run_server


@click.command("mano-relay", context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--data",
    required=True,
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the mailboxes.",
)
@click.option("--node", required=True, metavar="URL", help="The node that says who holds a seat.")
@click.option("--listen", default="127.0.0.1:7701", metavar="HOST:PORT", show_default=True)
@names_option
@proxy_option
@click.version_option(package_name="mano-channel", prog_name="mano-relay")
def relay(
    data: Path,
    node: str,
    listen: str,
    names: tuple[str, ...],
    proxies: tuple[Address, ...],
) -> None:
    """Carry moves between the two seats of each game, and keep them for one who is away."""
    endpoint = Endpoint.parse(listen)
    run_server(serve(RelaySettings(data, node, endpoint, frozenset(names), frozenset(proxies))))


def main() -> None:
    run_command(relay)

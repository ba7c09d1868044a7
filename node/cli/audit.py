"""`mano-node audit`."""

from pathlib import Path

import click
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from mano.node.cli.options import data_option
from mano.node.storage.audit import audit_folder
from mano.service.cli.commands import json_option, print_json


@click.command()
@data_option
@json_option
def audit(folder: Path, as_json: bool) -> None:
    """Replay a folder's chain from its genesis, and compare all that it stores with the result.

    Its node may keep running. The replay needs as much room in TMPDIR as the chain takes.
    """
    console, columns = Console(stderr=True), Progress.get_default_columns()
    with Progress(
        *columns, MofNCompleteColumn(), console=console, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("Replaying blocks", total=None)
        found = audit_folder(folder, lambda done, end: bar.update(task, completed=done, total=end))
    tip = found.tip
    if as_json:
        print_json(
            {
                "genesis_hash": found.genesis_hash.hex(),
                "height": tip.height,
                "block_hash": tip.hash.hex(),
                "state_root": tip.state_root.hex(),
                "transactions": found.transactions,
            }
        )
        return
    click.echo(f"All {tip.height:,} blocks and {found.transactions:,} transactions replay.")
    click.echo(f"  genesis     {found.genesis_hash.hex()}")
    click.echo(f"  last block  {tip.hash.hex()}")
    click.echo(f"  state root  {tip.state_root.hex()}")

"""`mano-node init`."""

import re
import shlex
import time
from collections import Counter
from decimal import Decimal
from pathlib import Path

import click

from mano.channel.accounts import Account, parse_address
from mano.channel.amounts import format_amount, parse_amount
from mano.channel.genesis import DEFAULT_BLOCK_MILLISECONDS, DEFAULT_MIN_FEE
from mano.node.cli.options import data_option
from mano.node.storage.folder import KEY_FILE, create_chain
from mano.rules.errors import ManoError
from mano.rules.text import quoted
from mano.service.cli.commands import json_option, print_json


@click.command()
@data_option
@click.option("--dev", is_flag=True, help="Make a play-money chain, with a faucet.")
@click.option(
    "--block-time",
    default=str(DEFAULT_BLOCK_MILLISECONDS // 1000),
    show_default=True,
    metavar="SECONDS",
    help="It may be a fraction. With --dev, 0 makes blocks only through /dev/mine.",
)
@click.option(
    "--min-fee",
    type=parse_amount,
    default=format_amount(DEFAULT_MIN_FEE),
    show_default=True,
    metavar="ZBC",
    help="The least fee of a transaction. A higher one makes larger pots safe.",
)
@click.option("--fund", multiple=True, metavar="ADDRESS=ZBC", help="Give an account its start.")
@json_option
def init(
    folder: Path,
    dev: bool,
    block_time: str,
    min_fee: int,
    fund: tuple[str, ...],
    as_json: bool,
) -> None:
    """Begin a new chain in a folder, with a new key to sign its blocks."""
    funds = Counter[Account]()
    for account, units in map(_funding, fund):
        funds[account] += units
    genesis = create_chain(
        folder,
        int(time.time()),
        funds,
        dev=dev,
        block_milliseconds=_milliseconds(block_time),
        min_fee=min_fee,
    )
    if as_json:
        print_json(
            {
                "genesis_hash": genesis.hash.hex(),
                "authority": str(genesis.authority),
                "supply": genesis.supply,
                "block_time": genesis.block_time,
                "dev": genesis.dev,
                "protocol_version": genesis.protocol,
            }
        )
        return
    click.echo(f"Began a {'development ' if dev else ''}chain in {folder}.")
    click.echo(f"  genesis    {genesis.hash.hex()}")
    click.echo(f"  authority  {genesis.authority}")
    click.echo(f"  protocol   version {genesis.protocol}")
    click.echo(f"  supply     {format_amount(genesis.supply)}")
    if not genesis.supply:
        click.echo("Nobody can ever pay on a chain with no supply: see --fund and --dev.")
    click.echo(f"Keep {folder / KEY_FILE} safe: it signs the blocks and holds the fees.")
    click.echo(f"Next: mano-node run --data {shlex.quote(str(folder))}")


def _funding(text: str) -> tuple[Account, int]:
    address, equals, amount = text.partition("=")
    if not equals:
        raise ManoError(f"--fund takes ADDRESS=ZBC, not {quoted(text)}", "bad_fund")
    return parse_address(address), parse_amount(amount)


def _milliseconds(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}(\.[0-9]{0,3}0*)?|\.[0-9]{1,3}", text.strip()):
        message = f"the block time is seconds with at most three decimals, not {quoted(text)}"
        raise ManoError(message, "bad_block_time")
    return int(Decimal(text) * 1000)

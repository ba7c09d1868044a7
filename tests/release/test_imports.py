"""What a program pays for at start."""

import subprocess
import sys

import click
import pytest

from mano import cli as wallet
from mano.node import cli as node


@pytest.mark.parametrize(
    ("modules", "unwanted"),
    [
        ("mano.rules, mano.channel, mano.service, mano.wallet", "aiohttp click rich websockets"),
        (
            "mano.wallet.terminal.commands.watch, mano.wallet.terminal.commands.ui, mano.tower.cli",
            "apprise",
        ),
        ("mano.cli, mano.node.cli", "aiohttp asyncio nacl rich mano.rules.registry"),
    ],
)
def test_an_import_brings_in_no_more_than_it_needs(modules, unwanted):
    script = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert set(loaded.split()) & set(unwanted.split()) == set()


@pytest.mark.parametrize("program", [wallet.program, node.program])
def test_each_command_is_where_its_program_lists_it(program):
    context = click.Context(program)
    for name in program.list_commands(context):
        assert program.get_command(context, name).name == name

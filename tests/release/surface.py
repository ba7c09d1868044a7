"""All that a program written against mano may rely on, one item to a line.

`python -m tests.release.surface` adds what is new to `surface.txt`. It never takes a line out.
"""

import dataclasses
import importlib
import inspect
from enum import Enum
from pathlib import Path
from unittest.mock import MagicMock

import click

from mano.cli import program as wallet
from mano.node.api import node_application
from mano.node.cli import program as node
from mano.relay.cli import relay
from mano.tower.server import Routes

PINNED = Path(__file__).with_name("surface.txt")
PROGRAMS = {program.name: program for program in (wallet, node, relay)}
MODULES = "mano.rules", "mano.rules.scene", "mano.channel", "mano.wallet"
LASTING = {
    "mano.wallet.Wallet": """create restore open back_up funds lobby find games offer join
        quote_offer quote_join quote_payment spend confirm game events listen""",
    "mano.wallet.GameHandle": "view until move play claim agree resign",
    "mano.wallet.SeatView": """app seat phase chain id seq opponent my_turn over pays prompt
        deadline blocks_left done""",
    "mano.wallet.Quote": "amount fee balance reserve worst_case affordable unsafe",
    "mano.wallet.Alert": "kind message account app_id height deadline to_json",
    "mano.wallet.Settings": "node relays towers other_nodes topic",
}
"""The other members of these classes serve mano's own commands and pages, and may change."""


def surface():
    for name, program in PROGRAMS.items():
        yield from _command(name, program)
    for server, app in (
        ("node", node_application(MagicMock())),
        ("tower", Routes(MagicMock(), ()).application()),
    ):
        for route in app.router.routes():
            path = route.resource.canonical
            if route.method != "HEAD" and path.startswith(("/api", "/v1", "/health", "/metrics")):
                yield f"{server} {route.method} {path}"
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            yield from _python(f"{module.__name__}.{name}", getattr(module, name))


def _command(path, command):
    arguments = [one for one in command.params if isinstance(one, click.Argument)]
    yield " ".join([path, *("ARG" if one.required else "[ARG]" for one in arguments)])
    for option in command.params:
        if isinstance(option, click.Option):
            variable = f" (or {option.envvar})" if option.envvar else ""
            yield from (
                f"{path} {flag}{' VALUE' * (not option.is_flag)}{variable}" for flag in option.opts
            )
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from _command(f"{path} {name}", command.get_command(context, name))


def _python(path, value):
    if inspect.isfunction(value) or inspect.ismethod(value):
        parameters = inspect.signature(value).parameters.values()
        names = (f"{one.name}{'?' * (one.default is not one.empty)}" for one in parameters)
        yield f"{path}({', '.join(name for name in names if name != 'self')})"
        return
    yield path
    if inspect.isclass(value):
        if issubclass(value, Enum):
            yield from (f"{path}.{member.name} = {member.value}" for member in value)
            return
        fields = dataclasses.fields(value) if dataclasses.is_dataclass(value) else ()
        places = {one.name: "" if one.kw_only else f" {at}" for at, one in enumerate(fields)}
        for name in LASTING[path].split() if path in LASTING else {*places, *vars(value)}:
            if name in places:
                yield f"{path}.{name} (field{places[name]})"
            elif not name.startswith("_"):
                yield from _python(f"{path}.{name}", getattr(value, name))


if __name__ == "__main__":
    lines = {*surface(), *(PINNED.read_text().splitlines() if PINNED.exists() else ())}
    PINNED.write_text("".join(f"{line}\n" for line in sorted(lines)))

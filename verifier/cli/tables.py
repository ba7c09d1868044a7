"""`mano tables`: each table's rules, pays and return."""

from typing import Any

import click

from mano.rules.tables.registry import TABLE_NAMES, table_named
from mano.rules.tables.table import Table
from mano.rules.text import times
from mano.service.cli.commands import json_option, print_json

_WARNING = (
    "Fair does not mean free of edge: every table returns less than is staked. "
    "Play for stakes is for adults."
)


@click.command()
@click.argument("table", required=False)
@json_option
def tables(table: str | None, as_json: bool, **options: str | None) -> None:
    """List the casino's tables, or give one TABLE's rules, pays and return."""
    typed = {name: text for name, text in options.items() if text is not None}
    if typed and table is None:
        raise click.UsageError(f"name the table that --{next(iter(typed))} is for")
    names = TABLE_NAMES if table is None else [table]
    shown = [table_named(name).from_options(typed) for name in names]
    if as_json:
        print_json({"tables": [_as_json(one) for one in shown]})
        return
    page = click.HelpFormatter()
    for one in shown:
        _write(page, one, in_full=table is not None)
    page.write_paragraph()
    if table is None:
        page.write_text("`mano tables TABLE` says how to bet there, and which draws it reads.")
    page.write_text(_WARNING)
    click.echo(page.getvalue(), nl=False)


tables.params += [
    click.Option([f"--{name}"], metavar="VALUE", help=f"The {name} to give the pays for.")
    for name in dict.fromkeys(
        option.name for table in TABLE_NAMES for option in table_named(table).bet_options()
    )
]


def _write(page: click.HelpFormatter, table: Table[Any], in_full: bool) -> None:
    pays = table.pays()
    facts = [("Rules", table.rules), ("Return", table.returns)]
    if in_full:
        facts += [("Bets", table.betting), ("Draws", table.cursors)]
        facts += [("Layout", table.provenance.words)]
        facts += [
            (option.name.capitalize(), f"{option.allowed} ({option.default} unless you say)")
            for option in table.bet_options()
        ]
    else:
        facts += [("Pays", "; ".join(f"{name}: {times(pay)}" for name, pay in pays.items()))]
    with page.section(table.name):
        page.write_dl(facts)
    if in_full:
        settings = [f" ({one.name} {table.settings[one.name]})" for one in table.bet_options()]
        with page.section(f"Pays{''.join(settings)}, the stake included"):
            page.write_dl([(name, times(pay)) for name, pay in pays.items()], col_max=44)


def _as_json(table: Table[Any]) -> dict[str, Any]:
    return {
        "name": table.name,
        "rules": table.rules,
        "return": table.returns,
        "pays": dict(table.pays()),
        "bets": table.betting,
        "draws": table.cursors,
        "provenance": table.provenance,
        "options": {
            option.name: {"value": table.settings[option.name], "values": list(option.values)}
            for option in table.bet_options()
        },
    }

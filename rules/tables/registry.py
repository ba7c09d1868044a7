"""The tables of rules version 1. Each is imported when it is first named."""

from functools import cache
from typing import TYPE_CHECKING, Any, cast

from mano.lazy import load
from mano.rules.distinct import require_distinct
from mano.rules.errors import BadParams
from mano.rules.text import bare, listed, quoted

if TYPE_CHECKING:
    from mano.rules.tables.layout import Layout
    from mano.rules.tables.table import Table

# A table's number in params and bets is its place here, from 1, so the order is consensus.
TABLE_NAMES = (
    "limbo",
    "roulette",
    "fukubukuro",
    "sic-bo",
    "chinchiro",
    "koban",
    "omikuji",
    "pagoda",
    "video-poker",
    "holdem",
    "blackjack",
    "andar-bahar",
    "hanabi",
    "bingo",
    "keno",
    "crash",
    "mines",
    "towers",
    "plinko",
    "dice",
    "wheel",
)
require_distinct("table", map(bare, TABLE_NAMES))
_BY_BARE_NAME = {bare(name): name for name in TABLE_NAMES}


def find_table(name: str) -> "type[Table[Any]] | None":
    """The table of this name, whatever its case and separators."""
    known = _BY_BARE_NAME.get(bare(name))
    return None if known is None else cast("type[Table[Any]]", _load(known))


def table_named(name: str) -> "type[Table[Any]]":
    table = find_table(name)
    if table is None:
        message = f"there is no table {quoted(name)}: choose {listed(TABLE_NAMES)}"
        raise BadParams(message, "unknown_table")
    return table


def layout_named(name: str) -> "type[Layout[Any]]":
    """Any table, or the showdown, which can be verified but takes no bets."""
    return _load("showdown") if bare(name) == "showdown" else table_named(name)


@cache
def table_numbered(number: int) -> "type[Table[Any]]":
    return table_named(TABLE_NAMES[number - 1])


def number_of(table: "type[Table[Any]]") -> int:
    return TABLE_NAMES.index(table.name) + 1


@cache
def _load(name: str) -> "type[Layout[Any]]":
    """`sic-bo` is the class `SicBo` in the module `sic_bo`."""
    module = f"mano.rules.tables.{name.replace('-', '_')}"
    table = cast("type[Layout[Any]]", load(name.title().replace("-", ""), module))
    if table.name != name:
        # Its bets would be signed with the other table's number.
        raise ValueError(f"the table {name} calls itself {table.name}")
    return table

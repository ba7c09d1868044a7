"""What can be verified: a game under a scheme, with its inputs. Flags, forms and columns follow."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from mano.rules.errors import BadParams
from mano.rules.options import Option
from mano.rules.tables.layout import Layout
from mano.rules.tables.registry import TABLE_NAMES, layout_named
from mano.rules.tables.table import DecidedTable
from mano.rules.text import bare, listed, quoted
from mano.verifier import sites
from mano.verifier.digest import Digest
from mano.verifier.typed import BadInput, plain

_OWN_GAMES = (*TABLE_NAMES, "showdown")
GAME_NAMES = (*dict.fromkeys((*_OWN_GAMES, *(one.name for one in sites.LAYOUTS))), "digest")
SCHEME_NAMES = tuple(dict.fromkeys((Layout.scheme, *(one.scheme for one in sites.LAYOUTS))))
_MOST_CHOICES = 12


@dataclass(frozen=True, slots=True)
class Input:
    name: str
    label: str
    help: str
    required: bool = False
    default: str = ""
    choices: tuple[str, ...] = ()
    """All its values, where they are few."""


@dataclass(frozen=True, slots=True)
class Subject:
    name: str
    layout: type[Layout[Any]]
    inputs: tuple[Input, ...]

    def takes(self, name: str) -> bool:
        return any(one.name == name for one in self.inputs)

    def bind(self, typed: Mapping[str, str]) -> Layout[Any]:
        """Its layout, with those of the typed options that it has."""
        if self.layout is Digest:
            return Digest.from_options(typed)
        options = {one.name: plain(typed.get(one.name, "")) for one in self.layout.options}
        # A column of numbers with blanks in it comes back from a data frame as 4.0.
        given = {name: text.removesuffix(".0") for name, text in options.items() if text}
        return self.layout.from_options(given)


_SEEDS = (
    Input("server_seed", "Server seed", "The seed that the house revealed afterwards.", True),
    Input("client_seed", "Client seed", "The player's seed.", True),
    Input("nonce", "Nonce", "The bet's number under these seeds.", True),
)
_HASH = Input("hash", "Hash", "The round's hash, revealed afterwards.", True)
_SALT = Input("salt", "Salt", "The salt, with any 'mano1:' at its start.", True)
_CRASH_SALT = Input("salt", "Salt", f"{_SALT.help} The sites' schemes know their own.")
_CHECKS = (
    Input("commitment", "Commitment", "The SHA-256 that was shown before the bet."),
    Input("expect", "Result you saw", "As the table showed it: 1.86x, 17, '3 2 1', 'Kd 5d 8c'."),
)
_SEPARATOR = Input("separator", "Separator", "What stands between client seed and nonce.")
_CHAIN = (
    Input("earlier", "Earlier rounds", "How many earlier rounds of the chain to list."),
    Input("terminating_hash", "Terminating hash", "Walk the chain to this published end."),
    Input("game_number", "Game number", "Check that the hash has this place in the chain."),
)


def schemes() -> tuple[Subject, ...]:
    """Every game, under the scheme that it has unless another is named."""
    return tuple(map(subject_named, GAME_NAMES))


def subject_named(game: str, scheme: str = "") -> Subject:
    """Case and spacing do not matter. With no scheme, it is mano's if mano has the game."""
    subjects = subjects_of(game)
    if not (name := scheme_named(scheme)):
        return subjects[0]
    for subject in subjects:
        if subject.layout.scheme == name:
            return subject
    others = listed(one.layout.scheme for one in subjects)
    raise BadInput("scheme", f"the scheme {name} has no {subjects[0].name}: choose {others}")


def scheme_named(text: str) -> str:
    """A scheme's own spelling, or nothing for nothing."""
    key = bare(plain(text)).replace(".", "")
    for name in ("", *SCHEME_NAMES):
        if bare(name) == key:
            return name
    raise BadInput("scheme", f"the scheme can be {listed(SCHEME_NAMES)}, not {quoted(text)}")


def subjects_of(game: str) -> tuple[Subject, ...]:
    """The game under each scheme that has it."""
    for name in GAME_NAMES:
        if bare(name) == bare(game):
            return _subjects(name)
    message = f"there is no table {quoted(game)}: choose {listed(GAME_NAMES)}"
    raise BadParams(message, "unknown_table")


@cache
def _subjects(game: str) -> tuple[Subject, ...]:
    own = [layout_named(game)] if game in _OWN_GAMES else [Digest] * (game == Digest.name)
    layouts = [*own, *(one for one in sites.LAYOUTS if one.name == game)]
    names = tuple(one.scheme for one in layouts)
    return tuple(Subject(game, one, _inputs(one, names)) for one in layouts)


def _inputs(layout: type[Layout[Any]], schemes: tuple[str, ...]) -> tuple[Input, ...]:
    whose = f"Whose rules to apply: {listed(schemes)}."
    scheme = Input("scheme", "Scheme", whose, False, layout.scheme, schemes)
    rest = (*_CHECKS, *map(_option, layout.options), scheme)
    if layout.name == "crash":
        return (_HASH, _CRASH_SALT, *rest, *_CHAIN)
    inputs = (*((_HASH, _SALT) if layout.salted else _SEEDS), *rest)
    if issubclass(layout, DecidedTable):
        inputs += (Input("actions", "Decisions", f"Replay these, in order. {layout.deciding}"),)
    return (*inputs, _SEPARATOR) if layout is Digest else inputs


def _option(option: Option[Any]) -> Input:
    choices = tuple(map(str, option.values)) if len(option.values) <= _MOST_CHOICES else ()
    words = f"{option.help.capitalize()}: {option.allowed}."
    return Input(option.name, option.name.capitalize(), words, False, str(option.default), choices)

"""Which column of a history holds what, and the round that a row describes."""

import re
from collections.abc import Sequence
from functools import lru_cache
from operator import itemgetter
from typing import Any
from urllib.parse import unquote

from mano.rules.errors import ManoError
from mano.rules.rng import seed_bytes
from mano.rules.tables.layout import Layout
from mano.rules.text import bare, decimal, quoted
from mano.verifier.history.damage import NOTHING
from mano.verifier.question import Question
from mano.verifier.sites.crash import check_game_number, own_salt, site_of, tidy_hash
from mano.verifier.subjects import GAME_NAMES, subject_named
from mano.verifier.typed import MOST_CHARACTERS, plain, read_whole

PERCENT = "percent"
"""In the column `encoding`: this row's seeds are percent-encoded, as mano writes odd ones."""

_NAMES = (
    "game, table, game name",
    "server_seed, revealed server seed, unhashed server seed, server seed unhashed,"
    " serverSeed.seed",
    "client_seed, player seed, clientSeed.seed",
    "nonce",
    "commitment, commit, hashed server seed, server seed hash, server seed (hashed),"
    " server seed (SHA-256), serverSeed.seedHash",
    "result, outcome, expect, expected",
    "result (hundredths)",
    "bust, rate, crash point, busted at",
    "multiplier",
    "hash, game hash",
    "salt",
    "actions, hold",
    "game number, game id",
)
"""Each column, and what else sites call it. Case, spacing and punctuation do not matter."""
_SEEDS = ("server_seed", "client_seed", "nonce")
_OF_A_ROUND = re.compile(r"^\W*[0-9][0-9.,]*x?\W*$|[0-9a-fA-F]{16}")
_GAMES = frozenset(map(bare, GAME_NAMES))
_ABSENT = -1
"""The place of a column that is not there: every row is given an empty cell at its end."""
_MOST_GAME_SPELLINGS = _COLUMNS_SEARCHED = _LONGEST_HEADING = 256


def _key(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())


_COLUMNS = {_key(one): names.split(",")[0] for names in _NAMES for one in names.split(",")}
_KNOWN = frozenset(_COLUMNS.values())


@lru_cache(maxsize=1_024)
def meaning(heading: str) -> tuple[str, int]:
    """The column that a heading names, and how loosely: of two headings, the closer counts.

    It is tried whole, then without a remark in brackets, then as the end of `state.result`.
    """
    steps = re.split(r"\.(?=\w)", plain(heading[:_LONGEST_HEADING]))
    for depth, step in enumerate(steps):
        path = "".join(steps[depth:])
        for key in _key(path), _key(re.sub(r"\([^()]*\)", "", path)):
            if name := _COLUMNS.get(key):
                return name, 2 * depth + (key != _key(name))
        # A seed has a nonce of its own, and anything has an id: neither is the round's.
        if _key(step).endswith("serverseed") or steps[depth + 1 :] == ["id"]:
            break
    return key, 2 * depth


def columns_in(headings: Sequence[str]) -> set[str]:
    return {meaning(one)[0] for one in headings[:_COLUMNS_SEARCHED]} & _KNOWN


def is_header(cells: Sequence[str]) -> bool:
    return len(columns_in(cells)) >= 2


class Columns:
    def __init__(self, headings: Sequence[str], game: str, scheme: str) -> None:
        """`game` and `scheme` are for rows that name none."""
        self.headings, self._meanings = headings, list(map(meaning, headings))
        self._of_crash = self.has("hash") and not self.has("server_seed")
        self._game, self._scheme = game or "crash" * self._of_crash, scheme
        self._names = itemgetter(self.place("game"), self.place("scheme"))
        self._readers: dict[tuple[str, str], _Reader] = {}

    def place(self, *names: str) -> int:
        """Where the first of these columns is."""
        for name in names:
            found = sorted((far, at) for at, (one, far) in enumerate(self._meanings) if one == name)
            if len(found) > 1 and found[0][0] == found[1][0]:
                both = " and ".join(quoted(self.headings[at]) for _, at in found[:2])
                raise ManoError(f"the columns {both} mean the same: keep one", "ambiguous")
            if found:
                return found[0][1]
        return _ABSENT

    def has(self, *names: str) -> bool:
        return self.place(*names) != _ABSENT

    def check(self) -> None:
        """Refuse a header under which no row could be read."""
        present = set(filter(self.has, _COLUMNS.values()))
        if "game" not in present and not self._game:
            raise ManoError("the header has no column 'game': add one, or give --game", "no_column")
        for name in () if "hash" in present else _SEEDS:
            if name not in present:
                raise ManoError(f"the header has no column '{name}'", "no_column")

    def question(self, cells: list[str]) -> Question:
        """Its commitment is as it was written: one that equals the seed's needs no reading."""
        names = self._names(cells)
        return (self._readers.get(names) or self._reader(*names)).question(cells)

    def seeds(self, cells: list[str]) -> tuple[str, str, int] | None:
        """The seeds and nonce of a row, if they can be read, whatever else is wrong with it."""
        try:
            server, client, nonce = (cells[self.place(name)] for name in _SEEDS)
            sound = server and len(seed_bytes(server + client)) <= 2 * MOST_CHARACTERS
            return (server, client, read_whole("nonce", nonce)) if sound else None
        except ManoError:
            return None

    def are_units(self, cells: list[str]) -> bool:
        """Whether a row has nothing of a round, as the units or remarks under a header have not."""
        return not any(_OF_A_ROUND.search(cell) or bare(cell) in _GAMES for cell in cells)

    def _reader(self, game: str, scheme: str) -> "_Reader":
        if self._of_crash and _number_in(game) is not None:
            game = ""
        if (game, scheme) not in self._readers:
            if len(self._readers) == _MOST_GAME_SPELLINGS:
                self._readers.clear()
            whose = self._scheme if scheme.strip() in NOTHING else scheme
            self._readers[game, scheme] = _Reader(self, plain(game) or self._game, whose, not game)
        return self._readers[game, scheme]


class _Reader:
    """Reads the rows of one game. Columns that this game has no use for may hold anything."""

    def __init__(self, columns: Columns, game: str, scheme: str, unnamed: bool) -> None:
        if bare(game) not in _GAMES:
            raise ManoError(f"mano knows no game {quoted(game)}" if game else "it names no game")
        subject = subject_named(game, scheme)
        self._layout, self._scheme = subject.bind({}), scheme
        crash = self._layout.salted and self._layout.is_multiplier
        others = ("bust",) * crash + ("multiplier",) * self._layout.is_multiplier
        result = columns.place("result", "result (hundredths)", *others)
        own_json = columns.has("draws") and columns.has("verdict")
        hundredths = own_json or result == columns.place("result (hundredths)")
        self._in_hundredths = hundredths and self._layout.in_hundredths
        self._main = itemgetter(*map(columns.place, (*_SEEDS, "commitment", "encoding")), result)
        self._hash, self._salt = columns.place("hash"), columns.place("salt")
        self._number = columns.place("game number", *["game"] * unnamed, "id") if crash else _ABSENT
        self._actions = columns.place("actions") if subject.takes("actions") else _ABSENT
        options = ("separator", *(option.name for option in subject.layout.options))
        present = (name for name in options if subject.takes(name) and columns.has(name))
        self._options = [(name, columns.place(name)) for name in present]

    def question(self, cells: list[str]) -> Question:
        server, client, nonce, commitment, encoding, seen = self._main(cells)
        layout, number = self._layout, None
        if self._options:
            typed = [(name, cells[place][:MOST_CHARACTERS]) for name, place in self._options]
            layout = _layout(layout.name, layout.scheme, tuple(typed))
        if layout.salted:
            salt = "" if cells[self._salt] in NOTHING else cells[self._salt]
            if salt and layout.name == "crash":
                layout = _layout(layout.name, site_of(salt, self._scheme), ())
            server = tidy_hash(layout, cells[self._hash] or server)
            client = salt or own_salt(layout) or client
            # Another scheme may have a use for the nonce.
            nonce, number = str(_number_in(nonce) or 0), _number_in(cells[self._number])
            check_game_number(layout, number)
        if encoding == PERCENT:
            server, client = unquote(server), unquote(client)
        if not server:
            raise ManoError(f"it has no {'hash' if layout.salted else 'server seed'}")
        if len(server) > MOST_CHARACTERS or len(client) > MOST_CHARACTERS:
            raise ManoError(f"a seed is too long: the most is {MOST_CHARACTERS:,} characters")
        commitment, seen = commitment.strip(), seen.strip()
        commitment = "" if commitment in NOTHING else commitment
        seen, actions = "" if seen in NOTHING else seen, cells[self._actions].strip()
        if self._in_hundredths and seen:
            seen = decimal(read_whole("expect", seen))
        count = read_whole("nonce", nonce)
        fields = layout, server, client, count, commitment, seen, actions, number
        # A named tuple's own constructor would take a twentieth of the row's time.
        return tuple.__new__(Question, fields)


def _number_in(cell: str) -> int | None:
    try:
        return read_whole("game_number", cell.strip().lstrip("#")) if cell else None
    except ManoError:
        return None


@lru_cache(maxsize=256)
def _layout(game: str, scheme: str, options: tuple[tuple[str, str], ...]) -> Layout[Any]:
    return subject_named(game, scheme).bind(dict(options))

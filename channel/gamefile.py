"""A game file: the receipts of one app, to carry by hand where there is no relay."""

import re
from dataclasses import dataclass
from typing import Self

from mano.channel.accounts import parse_address
from mano.channel.agreements import Agreement
from mano.channel.apps import Result
from mano.channel.binary import Malformed
from mano.channel.fields import Fields, Json
from mano.channel.receipts import Receipt, receipts_from_json
from mano.channel.replay import Terms
from mano.channel.savedjson import saved_object
from mano.channel.stakes import Stakes
from mano.channel.transactions import Transaction
from mano.rules.game import MAX_RECEIPTS
from mano.rules.registry import load_game

FORMAT = "mano-game/1"
MAX_GAME_FILE_BYTES = 4 * 1024 * 1024

_WHAT = "the game file"
_TERMS = ("app_type", "params", "players", "opening_seat")
_STAKES = ("offer", "join")
_SMALL_NUMBER = re.compile(r"([0-9]{1,3})(?:\.0)?")


@dataclass(frozen=True, slots=True)
class GameFile:
    genesis_hash: bytes
    app_id: int
    receipts: tuple[Receipt, ...]
    terms: Terms | None = None
    """What the file says was played, and by whom. Only its `stakes` prove that."""
    agreements: tuple[Agreement, ...] = ()
    result: Result | None = None
    """As a node gave it. Nobody signs it, so it is neither written to a file nor read from one."""
    stakes: Stakes | None = None

    def to_json(self) -> Json:
        agreements = [agreement.to_json() for agreement in self.agreements]
        return {
            "format": FORMAT,
            "genesis_hash": self.genesis_hash.hex(),
            "app_id": str(self.app_id),
            **(_terms_to_json(self.terms) if self.terms else {}),
            **(_stakes_to_json(self.stakes) if self.stakes else {}),
            "receipts": [receipt.to_json() for receipt in self.receipts],
            **({"agreements": agreements} if agreements else {}),
        }

    @classmethod
    def parse(cls, text: str) -> Self:
        fields = Fields(saved_object(text, _WHAT), _WHAT)
        if (found := fields.text("format").strip()) != FORMAT:
            raise Malformed(f"the file's format is {found[:40]!r}; this mano reads {FORMAT}")
        _mend_numbers(fields, "app_type", "opening_seat")
        agreements = fields.optional("agreements", lambda name: fields.objects(name, 2)) or []
        for signed in *fields.objects("receipts", MAX_RECEIPTS), *agreements:
            _mend_numbers(signed, "seat")
        genesis_hash, app_id = fields.hex("genesis_hash", 32), fields.app_id("app_id")
        receipts, terms = receipts_from_json(fields), _terms_of(app_id, fields)
        agreed = tuple(map(Agreement.from_json, agreements))
        return cls(genesis_hash, app_id, receipts, terms, agreed, stakes=_stakes_of(fields))


def _stakes_to_json(stakes: Stakes) -> Json:
    return {name: stake.encode().hex() for name, stake in zip(_STAKES, stakes.both, strict=True)}


def _stakes_of(fields: Fields) -> Stakes | None:
    if all(fields.raw.get(name) is None for name in _STAKES):
        return None
    return Stakes(*(Transaction.decode(fields.hex(name)) for name in _STAKES))


def _terms_to_json(terms: Terms) -> Json:
    return {
        "app_type": terms.game.app_type,
        "params": terms.game.params.hex(),
        "players": [str(player) for player in terms.players],
        "opening_seat": terms.opening_seat,
    }


def _terms_of(app_id: int, fields: Fields) -> Terms | None:
    if all(fields.raw.get(name) is None for name in _TERMS):
        return None
    game = load_game(fields.integer("app_type", 0, 255), fields.hex("params"))
    players = [parse_address(player) for player in fields.texts("players", 2)]
    if len(players) != 2:
        raise Malformed(f"'players' in {_WHAT} must be two addresses")
    return Terms(app_id, game, (players[0], players[1]), fields.seat("opening_seat"))


def _mend_numbers(fields: Fields, *names: str) -> None:
    """Other programs write 1 back as "1" or 1.0."""
    for name in names:
        value = fields.raw.get(name)
        if isinstance(value, str | float) and (number := _SMALL_NUMBER.fullmatch(str(value))):
            fields.raw[name] = int(number[1])

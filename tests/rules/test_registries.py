"""A game or a table that would hide another stops the import."""

from pathlib import Path

import pytest

from mano.rules import registry
from mano.rules.chess.game import Chess
from mano.rules.tables import registry as tables
from mano.rules.tables.dice import Dice


def imported_again(module, edit=lambda source: source):
    names = {"__name__": module.__name__}
    exec(edit(Path(module.__file__).read_text()), names)
    return names


@pytest.mark.parametrize(
    ("attribute", "value", "complaint"),
    [("app_type", 1, "the app type 1"), ("name", "Connect Four", "the game 'connectfour'")],
)
def test_two_games_cannot_share_an_app_type_or_a_name(monkeypatch, attribute, value, complaint):
    assert imported_again(registry)["GAMES"] == registry.GAMES
    monkeypatch.setattr(Chess, attribute, value)
    with pytest.raises(ValueError, match=f"{complaint} is registered twice"):
        imported_again(registry)


def test_two_tables_cannot_share_a_name():
    with pytest.raises(ValueError, match="the table 'sicbo' is registered twice"):
        imported_again(tables, lambda source: source.replace('"wheel",', '"wheel", "sicbo",'))


def test_a_table_cannot_take_anothers_number_by_its_name(monkeypatch):
    monkeypatch.setattr(Dice, "name", "limbo")
    with pytest.raises(ValueError, match="the table dice calls itself limbo"):
        imported_again(tables)["table_named"]("dice")

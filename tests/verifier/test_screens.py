"""A round's result, typed into the verifier as the table showed it."""

import pytest

from mano.rules.casino.rounds import finished_rounds
from mano.rules.scene import Cards, Dice, Fact, Figure, Grid
from mano.rules.tables.registry import TABLE_NAMES
from mano.verifier import verify_round
from mano.wallet.pages.rounds import inputs_of
from tests.rules.kit import Sitting, casino
from tests.verifier.rounds import COMMITMENT, example


def played(table, matches=3):
    """Half of the moves are the bot's, and half any legal ones."""
    for seed in range(matches):
        sitting = Sitting(casino(table, rounds=8), seed)
        sitting.finish(lambda one: one.random.choice([one.bot_move, one.any_choice])())
        yield from finished_rounds(sitting.positions, sitting.moves)


def said(piece):
    """The label, the value and the note of a piece that tells what was drawn."""
    match piece:
        case Cards():
            return piece.label, " ".join(card.text for card in piece.cards), piece.note
        case Dice():
            return piece.label, "-".join(map(str, piece.faces)), piece.note
        case Figure():
            return piece.label, piece.text, piece.note
        case Fact(label=label) if label != "Hits":
            return piece.label, piece.text, ""
        case Grid(label="Board"):
            return "", " ".join(c.text for row in piece.rows for c in row if c.marked), ""
        case Grid(label="Flips"):
            return "flip", " ".join(cell.text for cell in piece.rows[-1]), ""
        case Grid(label="Fall"):
            return "path", " ".join(cell.text for cell in piece.rows[0]), ""
        case Grid(label=label) if label not in ("Wheel", "Items"):
            return label, " / ".join(" ".join(c.text for c in row) for row in piece.rows), ""


def whole_screen(past):
    return "\n".join(" ".join(one) for one in map(said, past.picture) if one)


def verdict(past, text, actions=True):
    typed = inputs_of(past) | {"expect": text}
    typed |= {"actions": ""} if "actions" in typed and not actions else {}
    return verify_round(past.table.name, typed).verdict


@pytest.mark.parametrize("table", TABLE_NAMES)
def test_whatever_a_table_showed_verifies(table):
    for past in played(table):
        lines = [one for one in map(said, past.picture) if one]
        values = " ".join(value for _, value, _ in lines)
        texts = {whole_screen(past), values, f"{whole_screen(past)}\nResult: you {past.outcome}"}
        texts |= {
            text for one in lines if one[1] for text in (one[1], " ".join(one[:2]), " ".join(one))
        }
        for text in texts:
            assert verdict(past, text) == "verified", text
        for text in whole_screen(past), values:
            assert verdict(past, text, actions=False) == "verified", text
        for text in past.outcome, *(note for _, _, note in lines if note):
            assert verdict(past, text) != "mismatch" != verdict(past, text, actions=False), text


@pytest.mark.parametrize("table", TABLE_NAMES)
def test_the_screen_of_another_round_is_a_mismatch(table):
    rounds = [past for past in played(table) if past.table.name == table]
    pairs = [
        (past, other)
        for past, other in zip(rounds, rounds[1:] + rounds[:1], strict=True)
        if past.result != other.result
    ]
    assert len(pairs) > 10
    for past, other in pairs:
        for actions in True, False:
            assert verdict(past, whole_screen(other), actions) == "mismatch", whole_screen(other)


@pytest.mark.parametrize(
    ("table", "right", "wrong"),
    [
        ("sic-bo", "6", "7"),
        ("sic-bo", "total 6, small", "total 6, big"),
        ("roulette", "17 black", "17 red"),
        ("plinko", "5", "6"),
        ("plinko", "bucket 5", "bucket 7"),
        ("pagoda", "2 2 1 3", "2 2 1 4"),
        ("limbo", "Multiplier 1.86x", "Multiplier 1.87x"),
        ("video-poker", "Kd 4d 10h 6d Kc", "Kd 10h 4d 6d Kc"),
    ],
)
def test_a_part_of_the_screen_is_compared_too(table, right, wrong):
    found = [example(table, commitment=COMMITMENT, expect=text) for text in (right, wrong)]
    assert [one.verdict for one in found] == ["verified", "mismatch"]


@pytest.mark.parametrize("table", ["pagoda", "towers"])
def test_traps_are_counted_from_one_and_from_either_end(table):
    floors = [sorted(one) if table == "towers" else [one] for one in example(table).result]
    for order in floors, floors[::-1], floors[:4]:
        text = " / ".join(" ".join(str(trap + 1) for trap in floor) for floor in order)
        check = example(table, expect=text).checks[1]
        assert check.holds and "counted from 1" in check.text


def test_swapped_hands_are_never_verified():
    dealer, board, player = (said(piece)[1] for piece in example("holdem").scene.pieces)

    def holds(text):
        return example("holdem", expect=text).checks[1].holds

    assert holds(f"Player {player} Dealer {dealer}") is True
    assert holds(f"Player {dealer} Dealer {player}") is False
    assert holds(f"{player} {board} {dealer}") is None


def test_a_climb_that_took_the_houses_last_chips_verifies():
    for seed in range(20):
        sitting = Sitting(casino("pagoda", rounds=2), seed).type("commit", "max tiles 2 on tile 1")
        sitting.finish(lambda one: one.parse("1") if one.state.phase == 3 else one.bot_move())
        past = finished_rounds(sitting.positions, sitting.moves)[0]
        if past.capped:
            assert "cash out" not in past.actions
            assert verify_round("pagoda", inputs_of(past)).verdict == "verified"
            return
    pytest.fail("no climb was capped")

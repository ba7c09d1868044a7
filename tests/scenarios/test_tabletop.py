"""The games on a board, through the commands that a player runs."""

import io
import json
from datetime import UTC, datetime

import chess.pgn
import pytest

from tests.kit.programs import run
from tests.kit.terminal import Terminal
from tests.kit.world import ZBC, alternate

FLEET = "a1-e1 a2-d2 a3-c3 a4-c4 a5-b5"


def test_chess_is_exported_as_pgn_with_the_result_that_the_chain_gave(world):
    game_id, white, black = world.game(world.player(), world.player(), "chess")
    alternate(game_id, white, black, "e4 e5 nf3")
    assert white.run("export", game_id, "--pgn").stdout.endswith("\n\n1. e4 e5 2. Nf3 *\n\n")
    white.file(white.transcript(game_id))
    world.payout(game_id)
    text = black.run("export", game_id, "--pgn").stdout
    assert f'[White "{white.address}"]' in text and text.endswith("2. Nf3 1-0\n\n")


def test_a_game_is_exported_whole_with_its_date_and_names_while_the_node_is_gone(world, no_node):
    one, other = world.player(), world.player()
    one.json("name", "night owl")
    days = {f"{datetime.now(UTC):%Y.%m.%d}"}
    game_id, white, black = world.game(one, other, "chess")
    days.add(f"{datetime.now(UTC):%Y.%m.%d}")
    alternate(game_id, white, black, "e4 e5")
    other.json("name", "--of", other.address, "fox")
    other.json("resign", game_id, "--yes")

    text = other.run("export", game_id, "--pgn", "--node", no_node).stdout
    tags = chess.pgn.read_game(io.StringIO(text)).headers
    colours = ("White", "Black") if white is one else ("Black", "White")
    assert [tags[colour] for colour in colours] == ["night owl", "fox"]
    assert [tags[f"{colour}Address"] for colour in colours] == [one.address, other.address]
    assert tags["Date"] in days and tags["Result"] == ("1-0" if white is one else "0-1")
    file = other.run("export", game_id[:4], "--node", no_node).stdout
    assert len(json.loads(file)["receipts"]) == 2
    verified = other.run("verify", "game", "-", "--json", "--node", no_node, input=file).stdout
    assert json.loads(verified)["stake"] == ZBC


def test_a_wallet_restored_in_mid_game_finds_its_dice_and_the_verifier_shows_them(world):
    game_id, first, second = world.game(world.player(), world.player(), "backgammon")
    alternate(game_id, first, second, "commit commit auto auto")
    plays = first.json("show", game_id, "--wait")["legal_moves"]
    restored = world.player(words=first.words)
    assert restored.json("show", game_id, "--wait")["legal_moves"] == plays != ["auto"]
    restored.move(game_id, plays[0])
    report = restored.json("verify", "game", game_id)
    assert "only the start of a game: 5 sound moves, with 3 proven rolls" in report["summary"]
    assert [roll["facts"]["nonce"] for roll in report["evidence"]] == [3, 4, 5]


def test_a_wallet_restored_in_mid_game_finds_its_fleet_and_nobody_else_sees_it(world):
    game_id, first, second = world.game(world.player(), world.player(), "battleship")
    first.move(game_id, FLEET)
    assert first.json("move", game_id, FLEET, "--seq", 1)
    assert "already signed" in first.run("move", game_id, "random", "--seq", 1).stderr
    alternate(game_id, second, first, "random j10 a5")
    restored = world.player(words=first.words)
    assert " 5 [X] ■  · " in restored.run("show", game_id, "--wait").stdout
    restored.move(game_id, "j9")
    assert second.run("show", game_id, "--wait").stdout.split("Your fleet")[0].count("■") == 0
    assert second.transcript(game_id).moves[-1] == bytes([1, 89])


def test_a_turn_is_entered_line_by_line_at_a_terminal_and_can_be_undone(world):
    game_id, first, second = world.game(world.player(), world.player(), "dots-and-boxes", size=2)
    alternate(game_id, first, second, "a1-b1 a1-a2 a2-b2")
    with Terminal("play", game_id, **second.env) as terminal:
        for question, answer in (
            ("Your move: ", "b1-b2"),
            ("Draw another line (undo): ", "undo"),
            ("Your move: ", "b2 b1"),
            ("Draw another line (undo): ", "b3-c3"),
        ):
            terminal.expect(question)
            terminal.type(answer)
        terminal.expect("you       b1-b2 b3-c3")


@pytest.mark.parametrize("game", ["backgammon", "battleship"])
def test_the_demo_plays_a_game_with_secrets_to_the_payout(game):
    summary = json.loads(run("mano", "demo", "--json", "--game", game).stdout)
    assert (summary["status"], summary["result"]["kind"]) == ("finished", "win")

"""`mano watch` against an opponent who cheats or falls silent."""

import shutil
import sqlite3
import sys
from contextlib import closing

import pytest

from mano.channel.apps import app_id_of
from tests.kit.programs import BIN, run, until
from tests.kit.world import FEE, ZBC, alternate


def put_on_the_clock(game_id, cheat, honest, moves="b2"):
    """The cheat moves last and claims, so that only a move will answer."""
    alternate(game_id, cheat, honest, moves)
    cheat.file(cheat.transcript(game_id))


def test_a_stale_claim_on_a_won_game_is_overridden(world, table):
    game_id, winner, cheat = table
    alternate(game_id, winner, cheat, "a1 a2 b1 b2 c1")
    cheat.file(cheat.transcript(game_id).prefix(4))
    winner.start("watch")
    assert world.claim(game_id, 5)["outcome"] == "win"
    world.payout(game_id)
    assert winner.balance == 100 * ZBC + 98 * ZBC // 100 - 2 * FEE


def test_a_fork_that_takes_a_move_back_is_overridden_and_never_answered(world, table):
    game_id, cheat, honest = table
    alternate(game_id, cheat, honest, "a1 b2 c1 b1")
    held = honest.transcript(game_id)
    honest.start("watch")
    cheat.file(cheat.signed(held.prefix(2), "c3"))
    assert world.claim(game_id, 4)["claimant"] == honest.address
    assert honest.transcript(game_id).receipts == held.receipts


def test_a_silent_opponent_is_claimed_against_when_patience_ends_and_not_before(world, table):
    game_id, first, _ = table
    first.move(game_id, "b2")
    world.mine(9)
    for claimed in False, True:
        first.json("watch", "--once", "--patience", 10)
        world.mine()
        assert bool(world.app(game_id)["claim"]) is claimed
    assert world.payout(game_id)["kind"] == "abandon"


def test_a_move_that_wins_is_made_at_once_under_a_claim(world, table):
    game_id, honest, cheat = table
    alternate(game_id, honest, cheat, "a1 a2 b1 b2")
    cheat.file(cheat.transcript(game_id))
    honest.json("watch", "--once")
    assert world.claim(game_id, 5)["outcome"] == "win"


def test_a_choice_raises_an_alert_then_reminders_and_in_the_end_the_bot_moves(world, table, alerts):
    game_id, cheat, honest = table
    watch = honest.start("watch", *alerts.option)
    put_on_the_clock(game_id, cheat, honest)
    deadline = world.app(game_id)["claim"]["challenge_deadline_height"]
    [alert] = alerts.wait_for(1)
    assert (alert["kind"], alert["id"]) == ("move_needed", game_id)
    assert alert["deadline_height"] == deadline
    watch.wait_for(f"Move by block {deadline:,}, in 240 blocks")
    for _ in range(10):
        world.mine()
    world.mine(110)
    assert [alert["blocks_left"] for alert in alerts.wait_for(2)] == [240, 120]
    assert honest.transcript(game_id).seq == 1
    world.mine(60)
    assert world.claim(game_id, 2)["claimant"] == honest.address


def test_the_last_resort_can_be_turned_off(world, table):
    game_id, cheat, honest = table
    put_on_the_clock(game_id, cheat, honest)
    world.mine(230)
    watched = honest.json("watch", "--once", "--no-last-resort")
    assert watched["alerts"][0]["blocks_left"] == 10
    assert honest.transcript(game_id).seq == 1


def test_a_typed_move_comes_before_the_last_resort_and_answers_the_claim(world, table):
    game_id, cheat, honest = table
    put_on_the_clock(game_id, cheat, honest)
    world.mine(230)
    honest.json("move", game_id, "b3")
    world.claim(game_id, 2)
    assert honest.transcript(game_id).moves[1] == bytes([7])


def test_once_from_a_timer_raises_an_alert_until_its_command_succeeds(world, table, alerts):
    game_id, cheat, honest = table
    put_on_the_clock(game_id, cheat, honest)
    honest.json("watch", "--once", "--on-alert", "false")
    for _ in range(2):
        assert len(honest.json("watch", "--once", *alerts.option)["alerts"]) == 1
        assert len(alerts.read()) == 1
        world.mine()


@pytest.mark.skipif(sys.platform != "linux", reason="it writes to /dev/full")
def test_a_log_that_cannot_be_written_stops_neither_filings_nor_alerts(world, table, alerts):
    game_id, cheat, honest = table
    put_on_the_clock(game_id, cheat, honest)
    world.mine(200)
    command = f"exec {BIN / 'mano'} watch --once --on-alert '{alerts.option[1]}' > /dev/full"
    done = run(shutil.which("sh"), "-c", command, env=honest.env)
    assert done.returncode == 1 and "No space left" in done.stderr
    assert alerts.read()
    world.claim(game_id, 2)


def test_games_and_show_put_the_alert_first(world, table):
    game_id, cheat, honest = table
    world.game(honest, cheat)
    put_on_the_clock(game_id, cheat, honest)
    assert honest.json("games")["games"][0]["id"] == game_id
    for command in ("games",), ("show", game_id):
        first_line = honest.run(*command).stdout.splitlines()[0]
        assert first_line.startswith("ALERT") and "Move by block" in first_line


def test_no_money_for_the_fee_is_an_alert_and_the_filing_follows_the_funds(world, alerts):
    game_id, winner, loser = world.game(*(world.player(funds=ZBC + FEE) for _ in "ab"))
    alternate(game_id, winner, loser, "a1 a2 b1 b2 c1")
    winner.start("watch", *alerts.option)
    assert alerts.wait_for(1)[0]["kind"] == "no_fee"
    world.api("/dev/faucet", {"address": winner.address, "amount": FEE})
    world.claim(game_id, 5)


def test_watch_outlives_the_node_and_the_relay_and_says_when_the_node_is_gone(own_world, alerts):
    world = own_world
    game_id, honest, cheat = world.game(world.player(), world.player())
    alternate(game_id, honest, cheat, "a1 a2 b1")
    watch = honest.start("watch", *alerts.option)
    watch.wait_for("The opponent's move")
    for server in world.node, world.relay:
        server.kill()
    assert alerts.wait_for(1)[0]["kind"] == "node_unreachable"
    for server in world.node, world.relay:
        server.start()
    cheat.move(game_id, "b2")
    until(lambda: honest.transcript(game_id).seq == 4)
    cheat.file(cheat.transcript(game_id).prefix(2))
    world.claim(game_id, 3)
    assert watch.stop() == 0


def test_one_games_trouble_does_not_stop_the_others(world, table):
    game_id, honest, cheat = table
    damaged, opener, _ = world.game(honest, cheat)
    alternate(game_id, honest, cheat, "a1 a2 b1")
    opener.move(damaged, "b2")
    honest.json("show", damaged)
    with closing(sqlite3.connect(honest.home / "wallet.db")) as store, store:
        store.execute(
            "UPDATE games SET genesis_hash = x'ff' WHERE app_id = ?", (app_id_of(damaged),)
        )
    cheat.file(cheat.transcript(game_id).prefix(2))
    [alert] = honest.json("watch", "--once")["alerts"]
    assert (alert["kind"], alert["id"]) == ("not_watched", damaged)
    world.claim(game_id, 3)


def test_watch_and_play_share_a_wallet_and_sign_each_seq_once(world):
    game_id, *players = world.game(
        world.player(), world.player(), "casino", table="keno", rounds=20
    )
    watches = [player.start("watch") for player in players]
    with world.mining():
        plays = [player.start("play", game_id, "--bot") for player in players]
        assert [play.wait() for play in plays] == [0, 0]
    transcripts = [player.transcript(game_id) for player in players]
    assert transcripts[0].receipts == transcripts[1].receipts and transcripts[0].position.finished
    assert not any("behind" in process.output for process in (*watches, *plays))
    result = world.payout(game_id)
    assert sum(player.balance for player in players) == 200 * ZBC - 3 * FEE - result["rake"]


def test_on_chain_watch_moves_rather_than_forfeit_and_claims_the_timeout(world):
    game_id, first, _ = world.game(world.player(), world.player(), channel=False)
    first.start("watch")
    world.mine(180)
    world.mine_until(lambda: world.app(game_id)["seq"] == 1)
    world.mine(240)
    assert world.mine_until(lambda: world.app(game_id)["result"])["kind"] == "timeout"
    assert first.balance == 100 * ZBC + 98 * ZBC // 100 - 3 * FEE


def test_the_alert_command_can_be_tried_and_never_sees_the_passphrase(world, alerts):
    player = world.player(funds=0)
    player.json("watch", "--test-alert", *alerts.option)
    assert alerts.read()[0]["kind"] == "test"
    leak = f"{sys.executable} -c 'import os; exit(\"MANO_PASSPHRASE\" in os.environ)'"
    player.json("watch", "--test-alert", "--on-alert", leak)
    failed = player.json("watch", "--test-alert", "--on-alert", "exit 3", status=1)
    assert failed["reason"] == "alert_failed"

"""`--notify` and topics, from the command line to a server that stands in for the phone."""

from tests.kit.programs import run
from tests.kit.world import alternate


def test_a_turn_is_told_once_across_runs_and_a_claim_after_it(world, table, inbox):
    game_id, first, second = table
    first.move(game_id, "a1")
    options = "--notify", f"json://{inbox.address}", "--notify-turns"
    assert second.json("watch", "--once", *options)["alerts"] == []
    watch = second.start("watch", *options, 0)
    watch.wait_for(game_id[:8])
    alternate(game_id, second, first, "a2 b1")
    inbox.wait_for(2)
    first.file(first.transcript(game_id))
    turn = "mano: your move", f"{game_id}: It is your move in tic-tac-toe."
    *turns, claim = ((one["title"], one["message"]) for one in inbox.wait_for(3))
    assert turns == [turn, turn] and "or lose the pot" in claim[1]
    assert watch.output.count("ALERT") == 1


def test_a_stale_claim_is_overridden_while_a_notification_hangs(world, table, inbox):
    game_id, honest, cheat = table
    inbox.gate.clear()
    url = f"json://{inbox.address}/hook?rto=600"
    ui = honest.start(
        "ui", "--no-open", "--listen=127.0.0.1:0", "--notify-turns=0", MANO_NOTIFY=url
    )
    inbox.wait_for(1)
    alternate(game_id, honest, cheat, "a1 a2")
    stale = cheat.transcript(game_id)
    honest.move(game_id, "b1")
    cheat.file(stale)
    assert world.claim(game_id, 3)["claimant"] == honest.address
    assert ui.stop() == 0


def test_a_url_is_tried_or_refused_without_being_repeated(tmp_path, inbox):
    env, url = {"MANO_HOME": str(tmp_path)}, f"json://me:secret@{inbox.address}/secret"
    assert (
        run("mano", "watch", "--test-alert", "--notify", url, env=env).stdout == "Sent to 1 URL.\n"
    )
    inbox.status = 401
    for command, why in (
        (("watch", "--test-alert", "--notify", url), "--notify 1 (JSON) was not sent"),
        (("tower", "--data", tmp_path, "--notify", "secret://secret"), "--notify 1 is not a URL"),
    ):
        done = run("mano", *command, env=env)
        assert (done.returncode, done.stdout) == (1, "")
        assert why in done.stderr and "secret" not in done.stderr


def test_a_tower_tells_a_player_who_is_away_even_after_a_restart(world, inbox):
    tower = world.tower(f"--ntfy={inbox.url}", "--notify", f"json://{inbox.address}/operator")
    game_id, first, away = world.game(*(world.player(towers=[tower]) for _ in "ab"))
    told = away.run("config", "--topic", "new").stdout
    topic = away.json("config")["topic"]
    assert f"subscribe to {inbox.url}/{topic}" in told
    assert away.json("watch", "--once")["alerts"] == []
    tower.kill()
    tower.start()
    first.move(game_id, "a1")
    first.file(first.transcript(game_id))
    inbox.wait_for(2)
    assert {one.get("topic") for one in inbox.messages} == {topic, None}
    assert all(one["message"].startswith(f"{game_id}: Move by block") for one in inbox.messages)
    assert topic not in tower.output

    tower.kill()
    tower.command.remove(f"--ntfy={inbox.url}")
    tower.start()
    assert "no_topic" in [alert["kind"] for alert in away.json("watch", "--once")["alerts"]]
    assert away.json("config", "--topic", "new", status=1)["reason"] == "no_ntfy"
    assert away.json("config", "--topic", "none")["topic"] == ""
    assert "no_topic" not in [alert["kind"] for alert in away.json("watch", "--once")["alerts"]]

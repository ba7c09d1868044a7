import asyncio
import json
import os
import pty
import re
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest

from mano.channel.apps import short_id
from mano.channel.gamefile import GameFile
from mano.rules.rng import commitment_to
from mano.verifier import schemes
from tests.kit.programs import BIN, environment, run
from tests.node.kit import CREATOR, played, settlement
from tests.node.live import new_chain, running_node
from tests.rules.kit import Sitting, casino
from tests.verifier.matches import match, with_client_text
from tests.verifier.rounds import (
    COMMITMENT,
    HOSTILE,
    SALTED,
    SEED,
    SEEDS,
    assert_only_text,
    flags,
    verify,
    verify_json,
)

EXAMPLE = flags(**SEEDS)
ROUND = SEEDS | {"game": "roulette", "commitment": COMMITMENT, "result": 17}


def at_a_terminal(*arguments, typed=""):
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    process = subprocess.Popen([BIN / "mano", "verify", *arguments], env=environment(), **streams)
    os.close(theirs)
    os.write(ours, typed.encode())
    shown = b""
    with suppress(OSError):
        while more := os.read(ours, 4096):
            shown += more
    os.close(ours)
    return process.wait(), shown.decode()


@pytest.mark.parametrize("scheme", schemes(), ids=lambda scheme: scheme.name)
def test_every_scheme_is_a_command_with_a_flag_for_each_input(scheme):
    defaults = {one.name: one.default for one in scheme.inputs}
    typed = flags(**defaults | (SALTED if scheme.layout.salted else SEEDS))
    found = verify_json(scheme.name, *typed)
    assert found["checks"] == {"commitment": None, "result": None}
    assert all(sorted(draw) == ["cursor", "u"] for draw in found["draws"])
    shown = verify(scheme.name.upper(), *typed, "--explain").output
    assert "UNCHECKED" in shown.splitlines()[0]
    assert shown.count("| openssl dgst") == len(found["draws"]) > 0


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["--commitment", COMMITMENT, "--expect", "17"], 0, "VERIFIED"),
        (["--nonce", "0", "--expect", "17"], 1, "Likely slip: The nonce"),
        (["--nonce", "x"], 2, "--nonce: the nonce must be"),
    ],
    ids=["verified", "mismatch", "usage"],
)
def test_the_exit_status_tells_a_mismatch_from_wrong_usage(arguments, status, words):
    done = run("mano", "verify", "roulette", *EXAMPLE, *arguments)
    assert done.returncode == status and words in done.stdout + done.stderr


def test_one_round_loads_no_network_database_or_key_code():
    report = "import sys, atexit; atexit.register(lambda: print(*sys.modules))"
    program = f"{report}; from mano.cli import main; main()"
    shown = subprocess.check_output([sys.executable, "-c", program, "verify", "limbo", *EXAMPLE])
    loaded = set(shown.decode().split())
    assert "mano.rules.tables.limbo" in loaded
    assert not loaded & {"asyncio", "aiohttp", "sqlite3", "nacl", "mano.rules.tables.keno"}


def test_hold_replays_video_poker():
    assert verify_json("video-poker", *EXAMPLE, "--hold", "1,5")["played"]["pay"] == 100


def test_a_terminal_is_asked_for_what_is_missing_and_nothing_typed_is_trimmed():
    typed = f"betkyo \n1\n{COMMITMENT}\n17\n"
    status, shown = at_a_terminal("roulette", "--server-seed", SEED, typed=typed)
    assert "Client seed:" in shown and "Server seed:" not in shown
    assert status == 1 and "white space after the client seed, the result matches" in shown


def test_a_script_is_never_asked():
    done = run("mano", "verify", "limbo", "--server-seed", SEED, "--json", input="betkyo\n1\n")
    assert done.returncode == 2
    assert json.loads(done.stdout) == {"error": "missing --client-seed, --nonce", "reason": "usage"}


def test_a_walk_shows_a_progress_bar_at_a_terminal():
    end = commitment_to(commitment_to(SEED))
    status, shown = at_a_terminal("crash", *flags(**SALTED, terminating_hash=end, earlier=1))
    assert status == 0 and "Walking the chain  [" in shown and f"game 1  {COMMITMENT}" in shown


def test_text_from_a_flag_a_file_or_an_opponent_stays_text(tmp_path):
    typed = flags(**SEEDS | {"client_seed": HOSTILE, "separator": HOSTILE})
    assert_only_text(verify("digest", *typed, "--explain").output)
    rows = [ROUND | {"game": HOSTILE}, *[ROUND | {"client_seed": HOSTILE}] * 2]
    assert_only_text(verify("history", "-", input=json.dumps(rows)).output)
    file = with_client_text(Sitting(casino("limbo", rounds=1)), HOSTILE)
    (tmp_path / "game").write_text(json.dumps(file.to_json()), "utf-16")
    assert_only_text(verify("game", tmp_path / "game").output)


def test_a_history_lists_every_fault_but_only_its_first_sound_rounds():
    rows = [ROUND | {"client_seed": f"c{n}", "result": ""} for n in range(25)]
    saved = json.dumps([*rows, ROUND | {"nonce": 0}, ROUND | {"nonce": "x"}])
    done = verify("history", "-", input=saved)
    assert (done.status, done.output.count("Row ")) == (1, 22)
    assert "Row 26: MISMATCH" in done.output and "Row 27: UNREADABLE" in done.output
    assert verify("history", "-", "--all", input=saved).output.count("Row ") == 27


def test_a_history_as_json_has_every_round_and_fails_on_an_unreadable_row():
    found = verify_json("history", "-", input=json.dumps([ROUND, ROUND]))
    assert [
        (one["row"], one["nonce"], one["result"], one["verdict"]) for one in found["rounds"]
    ] == [
        (1, 1, 17, "verified"),
        (2, 1, 17, "verified"),
    ]
    assert found["warnings"][0].startswith("Repeat")
    found = verify_json("history", "-", input=json.dumps([ROUND, {"game": "dice"}]), status=1)
    assert (found["verdict"], found["error"]) == ("unchecked", "Row 2: it has no server seed")


def test_a_game_file_is_verified_with_no_node_and_an_edited_one_fails():
    saved = json.dumps(match().to_json())
    assert verify_json("game", "-", input=saved)["verdict"] == "verified"
    assert verify("game", "-", "--csv", input=saved).output.count("\nblackjack,") == 2
    edited = json.dumps(match().to_json() | {"app_id": "6"})
    assert verify_json("game", "-", input=edited, status=1)["reason"] == "false_terms"


async def test_a_node_gives_a_game_by_its_id_and_the_terms_that_a_file_lacks(tmp_path):
    async with running_node(new_chain(tmp_path / "node")) as node:
        app = await node.start(casino("dice", rounds=2))
        moves = Sitting(app.game, opening_seat=app.opening_seat).finish().moves
        await node.apply(CREATOR, settlement(app, moves))
        bare = GameFile((await node.info()).genesis_hash, app.id, played(app, moves).receipts)

        def ask(*arguments):
            places = "--home", tmp_path / "home", "--node", node.url
            return run("mano", "verify", "game", *arguments, *places, "--json")

        for number, file in enumerate([bare, replace(bare, genesis_hash=bytes(32))]):
            (tmp_path / f"{number}.json").write_text(json.dumps(file.to_json()))
        games = short_id(app.id), tmp_path / "0.json", tmp_path / "1.json"
        by_id, by_file, foreign = [
            json.loads((await asyncio.to_thread(ask, game)).stdout) for game in games
        ]
    assert by_id == by_file and (by_id["stale"], by_id["stale_reason"]) == (False, None)
    assert (by_id["verdict"], len(by_id["rounds"])) == ("verified", 3)
    assert foreign["reason"] == "wrong_chain"


def test_the_commands_in_the_manual_work_as_written(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "verifier.md").read_text("utf-8")
    script = "".join(re.findall(r"```sh\n(.*?)```", manual, re.DOTALL))
    env = environment({"PATH": f"{BIN}:{os.environ['PATH']}"})
    shown = subprocess.check_output(["sh", "-ec", script], cwd=tmp_path, env=env, text=True)
    verdicts = re.findall(r"^(?:VERIFIED|UNCHECKED)", shown, re.MULTILINE)
    assert verdicts == ["VERIFIED", "UNCHECKED", "VERIFIED", "VERIFIED"]

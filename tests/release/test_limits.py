"""Endless and bottomless input is refused in one line, under a cap on memory and on time."""

import resource
import subprocess
import sys

import pytest

from tests.kit.programs import BIN, environment

MEMORY = 1024**3
CPU_SECONDS = 10
READERS = {
    "import": "mano import {file}",
    "passphrase": "mano init --passphrase-file {file}",
    "words": "mano init --restore < {file}",
    "verify game": "mano verify game {file}",
    "verify history": "mano verify history {file}",
    "check": "mano-node check {file}",
    "restore": "mano-node restore --data restored {file}",
}
BOMBS = {
    "nested": b'{"format": "mano-game/1", "receipts": ' + b"[" * 1_000_000,
    "digits": b'{"format": "mano-game/1", "app_id": ' + b"9" * 3_000_000 + b"}",
    "columns": b"game," * 700_000,
}


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux holds a cap on memory")
@pytest.mark.parametrize("bomb", ["sparse", *BOMBS])
@pytest.mark.parametrize("reader", READERS)
def test_input_past_the_limits_is_refused_in_one_line(reader, bomb, tmp_path):
    with (tmp_path / "bomb").open("wb") as file:
        file.write(BOMBS.get(bomb, b"x"))
        if bomb == "sparse":
            file.truncate(4 * MEMORY)
    done = subprocess.run(
        f"{BIN}/{READERS[reader].format(file='bomb')}",
        shell=True,
        cwd=tmp_path,
        env=environment({"MANO_HOME": str(tmp_path / "home"), "MANO_PASSPHRASE": "secret"}),
        preexec_fn=cap,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1, done.stderr[-2000:]
    assert done.stderr.startswith("error: ") and done.stderr.count("\n") == 1
    assert len(done.stdout + done.stderr) < 400

"""The verifier and the start of `mano`, each as a whole process beside a bare one."""

import csv
import subprocess
import sys
import tempfile
from pathlib import Path

from bench.measure import Row, interleave
from mano.rules.rng import Draws, commitment_to
from mano.rules.text import decimal
from mano.verifier.subjects import subject_named
from tests.kit.programs import BIN, environment

ROUNDS = 100_000
MANO = BIN / "mano"
# A child's peak memory starts at its parent's, so the parent has to be small.
LAUNCHER = """
import os, sys, time
start = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
_, status, usage = os.wait4(child, 0)
print(time.perf_counter() - start, usage.ru_maxrss)
sys.exit(status != 0)
"""
BARE_LOOP = """
import csv, hmac, sys
with open(sys.argv[1], newline="") as file:
    for game, server_seed, client_seed, nonce, commitment, result in csv.reader(file):
        hmac.digest(server_seed.encode(), f"MESSAGE".encode(), "sha256")
"""
MESSAGES = {"mano": "{client_seed}-{nonce}-0", "stake": "{client_seed}:{nonce}:0"}


def write_history(path, rounds, rounds_a_pair, scheme="mano"):
    """Limbo, which has one HMAC a round, and so the least to hide the verifier's own work."""
    table = subject_named("limbo", scheme).bind({})
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["game", "server_seed", "client_seed", "nonce", "commitment", "result"])
        for number in range(rounds):
            pair, nonce = divmod(number, rounds_a_pair)
            seeds = commitment_to(str(pair)), f"player{pair}"
            result = decimal(table.draw(Draws(*seeds, nonce)))
            writer.writerow(["limbo", *seeds, nonce, commitment_to(seeds[0]), f"{result}x"])
    return path


class Run:
    """A command to time, which also keeps the peak memory of each run."""

    def __init__(self, folder, *command):
        self.command, self.megabytes = [sys.executable, "-S", "-c", LAUNCHER, *command], []
        # An installed package has its bytecode, whatever this shell says about writing any.
        settings = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder)}
        self.env = environment(settings)

    def __call__(self):
        seconds, kilobytes = subprocess.check_output(self.command, env=self.env).split()
        self.megabytes.append(int(kilobytes) / 1024)
        return float(seconds)


def starts(folder):
    bare = Run(folder, sys.executable, "-c", "import click, rich.console")
    limbo = Run(folder, MANO, "verify", "limbo", "--server-seed=a", "--client-seed=b", "--nonce=1")
    helped, verified, imported = interleave(Run(folder, MANO, "--help"), limbo, bare)
    yield Row("`mano --help` / importing click and rich", helped, imported, 2)
    yield Row("`mano verify limbo` / importing click and rich", verified, imported, 2)


def histories(folder, kind, rounds_a_pair):
    short = write_history(folder / "short.csv", ROUNDS, rounds_a_pair)
    long = write_history(folder / "long.csv", 10 * ROUNDS, rounds_a_pair)
    bare = Run(folder, sys.executable, "-c", BARE_LOOP.replace("MESSAGE", MESSAGES["mano"]), short)
    once, tenfold = (Run(folder, MANO, "verify", "history", file) for file in (short, long))
    name = f"A history of 100,000 rounds, {kind} / a bare loop of its HMACs and CSV"
    yield Row(name, *interleave(once, bare, rounds=7), 3)
    yield Row("Ten times those rounds / 100,000", *interleave(tenfold, once, rounds=3), 10)
    name = "Peak memory for ten times those rounds / 100,000"
    yield Row(name, tenfold.megabytes, once.megabytes, 1.1, "MB")


def stake_histories(folder):
    short = write_history(folder / "short.csv", ROUNDS, 1_000, "stake")
    long = write_history(folder / "long.csv", 10 * ROUNDS, 1_000, "stake")
    bare = Run(folder, sys.executable, "-c", BARE_LOOP.replace("MESSAGE", MESSAGES["stake"]), long)
    command = MANO, "verify", "history", "--scheme=stake"
    once, tenfold = (Run(folder, *command, file) for file in (short, long))
    once()
    name = "A history of a million Stake rounds / a bare loop of its HMACs and CSV"
    yield Row(name, *interleave(tenfold, bare, rounds=3), 3)
    once.megabytes.clear()
    interleave(once, rounds=3)
    yield Row("Its peak memory / that for 100,000", tenfold.megabytes, once.megabytes, 1.1, "MB")


def rows():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        yield from starts(folder)
        yield from histories(folder, "1,000 to a seed pair", 1_000)
        yield from histories(folder, "each with new seeds", 1)
        yield from stake_histories(folder)

"""The released programs, from this repository's history, and a chain that either version runs."""

import json
import subprocess
import sys

from mano.wallet.store.keyfile import KeyFile
from mano.wallet.store.keys import new_words
from tests.conftest import lacking
from tests.kit.programs import Process, run
from tests.kit.world import PASSPHRASE, ZBC, DevChain
from tests.release.manual import ROOT

COMMIT = "b4967c9"
MAINS = {"mano": "mano.wallet.cli", "mano-node": "mano.node.cli", "mano-relay": "mano.relay.cli"}
UNATTENDED = "--yes", "--detach"


def install(folder):
    """Give the folder of the programs. They run on this environment's libraries."""
    archive = subprocess.run(["git", "-C", ROOT, "archive", COMMIT, "src"], capture_output=True)
    if archive.returncode:
        lacking(f"the released commit {COMMIT} is not in this checkout: git fetch --unshallow")
    subprocess.run(["tar", "-xC", folder], input=archive.stdout, check=True)
    python = f'#!/bin/sh\nPYTHONPATH="{folder}/src" exec "{sys.executable}" -P'
    scripts = {
        name: f'{python} -c "from {main} import main; main()"' for name, main in MAINS.items()
    }
    for name, script in {**scripts, "python": python}.items():
        (folder / name).write_text(f'{script} "$@"\n')
        (folder / name).chmod(0o755)
    return folder


class Network(DevChain):
    """Programs that are known only by their commands. Each is taken from a folder `programs`."""

    def relay(self, programs):
        return self.serve(programs / "mano-relay", "--data", self.path("relay"), *self._at_node)

    def tower(self, programs):
        return self.serve(programs / "mano", "tower", "--data", self.path("tower"), *self._at_node)

    @property
    def _at_node(self):
        return "--node", self.node.url

    def wallet(self, programs, relay, tower=None):
        wallet = Wallet(self, programs, relay, tower)
        self.api("/dev/faucet", {"address": wallet.address, "amount": 100 * ZBC})
        self.mine()
        return wallet

    def game(self, creator, joiner, *options, game="tic-tac-toe"):
        """Stake on a game. Gives its id, the opener and the other player."""
        game_id = creator.json("offer", game, "--stake", 1, *UNATTENDED, *options)["id"]
        joiner.json("join", game_id, *UNATTENDED)
        self.mine(3)
        players, opener = (creator, joiner), self.app(game_id)["opening_seat"]
        return game_id, players[opener], players[1 - opener]


class Wallet:
    def __init__(self, network, programs, relay, tower):
        self.network, self.program, self.home = network, programs / "mano", network.path("wallet")
        key_file = KeyFile.seal(new_words(), PASSPHRASE, cost=4)
        key_file.save(self.home)
        self.address = str(key_file.account)
        self.env = {
            "MANO_HOME": str(self.home),
            "MANO_PASSPHRASE": PASSPHRASE,
            "MANO_NEW_PASSPHRASE": PASSPHRASE,
            "MANO_NODE": network.node.url,
            "MANO_RELAY": relay.url if relay else "none",
            "MANO_TOWER": tower.url if tower else "none",
        }

    def json(self, *arguments, status=0):
        with self.network.mining():
            return answer(self.program, *arguments, status=status, env=self.env)

    def start(self, *arguments):
        log = self.network.path("log")
        return self.network.enter_context(Process(log, self.program, *arguments, env=self.env))


def answer(program, *arguments, status=0, env=None):
    done = run(program, *arguments, "--json", env=env)
    assert done.returncode == status, (arguments, done.stdout + done.stderr)
    return json.loads(done.stdout)

"""The released programs and today's, together on one chain."""

import pytest

from mano.channel.apps import WINDOW
from mano.wallet import Settings
from tests.kit.programs import BIN, run, until
from tests.kit.world import call
from tests.release.released import Network, answer, install


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    programs = install(tmp_path_factory.mktemp("released"))
    where = run(programs / "python", "-c", "import mano.rules as rules; print(rules.__file__)")
    assert where.stdout.startswith(str(programs))
    return programs


def is_finished(claim):
    return claim and claim["outcome"] != "ongoing"


def restart_node(network, *, upgrade):
    """Under today's program, on the same folder and port."""
    assert network.node.stop() == 0
    if upgrade:
        answer("mano-node", "upgrade", *network.data, "--yes")
    network.node.command[0] = str(BIN / "mano-node")
    network.node.start()
    assert network.api("/node/info")["protocol_version"] == 1 + upgrade


@pytest.mark.parametrize("upgrade", [False, True], ids=["as it is", "upgraded"])
def test_a_released_dispute_is_seen_through_on_a_new_node(released, tmp_path, upgrade):
    with Network(tmp_path, released) as network:
        relay, tower = network.relay(released), network.tower(released)
        wallets = [network.wallet(released, relay, tower) for _ in "ab"]
        game_id, first, second = network.game(*wallets)
        first.json("move", game_id, "a1")
        second.json("move", game_id, "a2")
        second.json("settle", game_id, "--yes")
        before = network.app(game_id)

        restart_node(network, upgrade=upgrade)
        network.mine()
        assert network.app(game_id)["claim"].items() >= before["claim"].items()
        first.json("move", game_id, "b1")
        network.claim(game_id, 3)
        second.json("move", game_id, "b2")
        first.json("move", game_id, "c1")
        network.claim(game_id, 5)
        height = network.mine(WINDOW + 1)
        paid = first.json("show", game_id)
        assert (paid["result"]["kind"], paid["result"]["winner_seat"]) == ("win", paid["seat"])

        # The relay has to ask the new node about a game that it does not know yet.
        game_id, first, second = network.game(*wallets)
        assert first.json("move", game_id, "a1")["seq"] == second.json("show", game_id)["seq"] == 1
        assert call(f"{tower.url}/health")["status"] == "ok"
        assert answer("mano-node", "audit", *network.data)["height"] > height


def test_a_released_follower_keeps_up_until_the_chain_is_upgraded(released, tmp_path):
    with Network(tmp_path, released) as network:
        restart_node(network, upgrade=False)
        follow = "--follow", network.node.url, "--genesis-hash", network.made["genesis_hash"]
        follower = network.serve(
            released / "mano-node", "run", "--data", tmp_path / "copy", *follow
        )

        def followed():
            return call(f"{follower.url}/api/v1/blocks/latest")

        relay = network.relay(BIN)
        game_id, first, _ = network.game(network.wallet(BIN, relay), network.wallet(BIN, relay))
        first.json("move", game_id, "a1")
        first.json("settle", game_id, "--yes")
        network.mine(WINDOW + 1)
        last = network.api("/blocks/latest")
        assert network.app(game_id)["result"]["kind"] == "abandon"
        until(lambda: followed()["block_hash"] == last["block_hash"], "the follower")

        restart_node(network, upgrade=True)
        network.mine()
        follower.wait_for("upgrade mano")
        assert followed()["height"] == last["height"]


@pytest.mark.parametrize("whose", ["released", "new"])
def test_a_released_wallet_plays_a_new_one_through_either_relay(released, tmp_path, whose):
    with Network(tmp_path, BIN) as network:
        relay = network.relay(released if whose == "released" else BIN)
        old, new = network.wallet(released, relay), network.wallet(BIN, relay)
        seats = (old, new) if whose == "released" else (new, old)
        new.json("name", "night owl")
        game_id, *_ = network.game(*seats)
        with network.mining():
            plays = [wallet.start("play", game_id, "--bot") for wallet in seats]
            until(lambda: is_finished(network.app(game_id)["claim"]), "the winner's claim")
        network.mine(WINDOW + 1)
        assert [play.wait() for play in plays] == [0, 0]
        shown = [wallet.json("show", game_id) for wallet in seats]
        assert shown[0]["receipts"] == shown[1]["receipts"] and shown[0]["seq"] >= 5
        assert shown[0]["result"]["kind"] == shown[1]["result"]["kind"] == shown[0]["outcome"]

        game_id, first, _ = network.game(*seats)
        if first is old:
            old.json("move", game_id, "a1")
        new.json("resign", game_id, "--yes")
        # Only having heard the resignation makes it claim so soon.
        old.json("watch", "--once")
        network.mine(WINDOW + 1)
        assert network.app(game_id)["result"]["winner_seat"] == seats.index(old)


def test_a_released_node_carries_names(released, tmp_path):
    with Network(tmp_path, released) as network:
        owl, other = (network.wallet(BIN, None) for _ in "ab")
        owl.json("name", "night owl")
        network.game(owl, other)
        assert other.json("name")["others"] == [{"address": owl.address, "name": "night owl"}]


@pytest.mark.parametrize("whose", ["released", "new"])
def test_a_tower_backs_up_a_wallet_of_the_other_version_that_has_a_topic(released, tmp_path, whose):
    towers, wallets = (released, BIN) if whose == "released" else (BIN, released)
    with Network(tmp_path, BIN) as network:
        tower = network.tower(towers)
        game_id, first, _ = network.game(*(network.wallet(wallets, None, tower) for _ in "ab"))
        Settings(topic="my-secret-topic").save(first.home)
        moved = first.json("move", game_id, "a1")
        assert [backup["current"] for backup in moved["backups"]] == [True]
        assert ("too old to take a topic" in str(moved)) == (whose == "released")


@pytest.mark.parametrize("kept", ["store", "words"])
def test_a_seed_that_a_release_committed_to_is_still_revealed(released, tmp_path, kept):
    with Network(tmp_path, BIN, protocol=1) as network:
        relay = network.relay(BIN)
        wallets = [network.wallet(released, relay) for _ in "ab"]
        game_id, house, player = network.game(*wallets, "--table", "dice", game="casino")
        house.json("move", game_id, "commit")
        player.json("move", game_id, "under 50 100")
        house.program = BIN / "mano"
        if kept == "words":
            for file in house.home.glob("wallet.db*"):
                file.unlink()
        assert house.json("move", game_id, "reveal")["seq"] == 3

"""Keys, settings and payments, and what is said to bad input."""

import json
import stat

import pytest

from mano.channel.accounts import Account, AccountKind, parse_address
from mano.cli import program
from mano.rules import ManoError
from mano.wallet import Wallet
from tests.kit.programs import run
from tests.kit.world import FEE, PASSPHRASE, ZBC


def test_a_wallet_is_private_is_never_overwritten_and_comes_back_from_its_words(tmp_path):
    def mano(home, *arguments, input="", **env):
        env = {"MANO_HOME": str(tmp_path / home), "MANO_PASSPHRASE": "pässword", **env}
        return json.loads(run("mano", *arguments, "--json", env=env, input=input).stdout)

    address = mano("first", "init", "--tower", "tower.example:7702")["address"]
    words = mano("first", "words")["words"]
    key_file = tmp_path / "first" / "key.json"
    assert stat.S_IMODE(key_file.stat().st_mode) == 0o600
    assert " ".join(words.split()[:2]) not in key_file.read_text()
    assert mano("first", "config")["towers"] == ["http://tower.example:7702"]
    assert mano("first", "init", "--restore", input=words)["reason"] == "wallet_exists"
    written_down = "\r\n".join(f"{n}. {word.title()}" for n, word in enumerate(words.split(), 1))
    assert mano("second", "init", "--restore", input=written_down)["address"] == address

    (tmp_path / "new").write_bytes("\ufeffanother\r\n".encode())
    mano("first", "passphrase", "--new-passphrase-file", tmp_path / "new")
    assert mano("first", "words")["reason"] == "wrong_passphrase"
    assert mano("first", "words", MANO_PASSPHRASE="another")["words"] == words


def test_a_flag_beats_the_environment_which_beats_the_settings_and_only_config_saves(world):
    player = world.player(funds=0)
    assert (
        json.loads(player.run("config", "--json", MANO_NODE="a:1").stdout)["node"] == "http://a:1"
    )
    assert player.json("config")["node"] == world.node.url
    assert player.run("balance", "--node", world.node.url, MANO_NODE="a:1").stdout == "0 ZBC\n"
    assert player.json("config", "--relay", "none")["relays"] == []
    assert player.json("config")["relays"] == []
    assert player.json("config", "--relay", "auto")["relays"] is None


def test_two_equal_payments_in_one_second_are_two_payments(world):
    payer, payee = world.player(), world.player(funds=0)
    payment = ("send", payee.address.lower(), "1,5", "--yes", "--no-wait")
    payments = [payer.start(*payment) for _ in range(3)]
    assert [payment.wait() for payment in payments] == [0, 0, 0]
    world.mine()
    assert payee.json("balance")["balance"] == 3 * 150_000_000
    assert payer.balance == 100 * ZBC - 3 * (150_000_000 + FEE)


def test_an_address_with_no_checksum_takes_force_until_the_chain_has_seen_it(world):
    payer, friend = world.player(), world.player(funds=0)
    solana = str(Account(AccountKind.SOLANA, bytes(range(200, 232))))
    offer = "offer", "reversi", "--stake", "2", "--detach", "--opponent"
    for address in solana[:-1], friend.account.key.hex():
        for command in ("send", address, "2"), (*offer, address):
            assert payer.json(*command, "--yes", status=1)["reason"] == "unknown_address"
    world.mine()
    assert payer.balance == 100 * ZBC
    with world.mining():
        payer.json("send", solana, "1", "--yes", "--force")
        payer.json("send", solana, "1", "--yes")
        payer.json("send", f"{friend.address}\u200b", "1", "--yes")
        friend.json("send", payer.address, "0.99", "--yes")
        assert friend.balance == 0
        payer.json("send", friend.account.key.hex(), "1", "--yes")
    assert (world.api(f"/accounts/{solana}")["balance"], friend.balance) == (2 * ZBC, ZBC)


async def test_a_program_is_refused_such_an_address_too(world):
    nobody = parse_address("cd" * 32)
    async with Wallet.open(world.player().home, PASSPHRASE) as wallet:
        quote = await wallet.quote_payment(nobody, ZBC)
        with pytest.raises(ManoError, match="never seen"):
            await wallet.spend(quote)
        assert (await wallet.spending.sign(quote, force=True)).recipient == nobody


def test_a_name_with_a_joined_emoji_is_shown_whole(world):
    name = "Sam 🧑\u200d🚀"
    assert f"You stake as {name} (" in world.player(funds=0).run("name", name).stdout


def test_the_faucet_waits_for_its_block(world):
    with world.mining():
        assert world.player(funds=0).json("faucet", "2.5")["balance"] == 250_000_000


def test_bad_input_gets_one_line_that_names_the_cause_and_costs_nothing(world, no_node, tmp_path):
    player = world.player()
    mistyped = player.address[:-1] + ("A" if player.address[-1] != "A" else "B")
    (tmp_path / "junk").write_bytes(b"\x89PNG\xff")
    for arguments, env, cause in (
        (("send", mistyped, "1"), {}, "checksum"),
        (("send", player.address, "0.000000001"), {}, "too many decimals"),
        (("send", player.address, "1,000"), {}, "ambiguous"),
        (("send", player.address, "1000"), {}, "insufficient balance"),
        (("send", player.address, "1"), {"MANO_PASSPHRASE": "no"}, "wrong passphrase"),
        (("balance", "--node", no_node), {}, "connection refused"),
        (("balance", "--node", world.relay.url), {}, "this is a mano relay"),
        (("balance", "--home", tmp_path / "empty"), {}, "there is no wallet"),
        (("offer", "go", "--stake", "1"), {}, "there is no game 'go'"),
        (("offer", "gomoku", "--size", "33", "--stake", "1"), {}, "5 to 32"),
        (("play", "\x1b[2J"), {}, "'\\x1b[2J' is not a game's id"),
        (("show", "0123456789abcdef"), {}, "there is no game"),
        (("join", "mano+http://host/abc"), {}, "cut short"),
        (("import", tmp_path / "junk"), {}, "not UTF-8"),
        (("import", tmp_path / "absent"), {}, "No such file"),
    ):
        refused = player.run(*arguments, **env)
        assert (refused.returncode, refused.stdout) == (1, "")
        assert cause in refused.stderr and refused.stderr.count("\n") == 1, refused.stderr
    world.mine()
    assert player.balance == 100 * ZBC


def test_wrong_usage_has_status_2_and_is_json_if_asked():
    refused = run("mano", "offer", "gomoku", "--json")
    assert (refused.returncode, json.loads(refused.stdout)["reason"]) == (2, "usage")


@pytest.mark.parametrize("name", program.list_commands(None))
def test_every_listed_command_loads_and_has_help(name):
    assert program.get_command(None, name).help

"""`mano demo` and `mano host`, which start servers of their own."""

import json
import re
import signal
import socket
import urllib.request
from urllib.parse import urlsplit

import pytest

from mano.channel.amounts import parse_amount
from mano.channel.invitation import Invitation
from mano.demo.command import STAKE
from mano.host.servers import FEE
from mano.rules.registry import GAMES
from mano.wallet.safety.reserve import worst_case_fees
from tests.kit.programs import Process, run, until
from tests.kit.terminal import Terminal
from tests.kit.world import PASSPHRASE, ZBC, call
from tests.release.manual import commands


def listening(url):
    with socket.socket() as probe:
        return probe.connect_ex((urlsplit(url).hostname, urlsplit(url).port)) == 0


def servers_in(text):
    return re.findall(r"(?:http|ws)://127\.0\.0\.1:\d+", text)


@pytest.mark.parametrize("kind", GAMES, ids=lambda kind: kind.name)
def test_the_stakes_of_the_manual_and_the_demo_are_sound_at_a_hosts_fee(kind):
    lines = [*commands("README.md"), *commands("docs/players.md")]
    shown = {parse_amount(line[line.index("--stake") + 1]) for line in lines if "--stake" in line}
    game = kind.from_options({})
    assert shown
    for stake in *shown, STAKE:
        assert worst_case_fees(game, FEE) < stake / 3
        assert worst_case_fees(game, FEE, channel=False) < stake


@pytest.mark.parametrize("options", [(), ("--game", "casino", "--table", "blackjack")])
def test_the_demo_plays_from_stakes_to_payout_and_leaves_nothing_behind(options, tmp_path):
    done = run("mano", "demo", "--json", *options, env={"TMPDIR": str(tmp_path)})
    summary = json.loads(done.stdout)
    assert summary["status"] == "finished" and summary["fees"] == 3 * FEE
    assert summary["result"]["agreed"]
    assert sum(summary["balances"]) == 200 * ZBC - 3 * FEE - summary["result"]["rake"]
    assert summary["fees_on_chain"] == (summary["seq"] + 2) * FEE
    for chapter in "The receipts", "The settlement", "The window is", "The payout", "Try next":
        assert chapter in done.stderr
    assert not options or ("Commitment" in done.stderr and "Check: ✓" in done.stderr)
    assert [listening(url) for url in servers_in(done.stderr)] == [False, False]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("options", [(), ("--rounds", "0")])
def test_the_cheats_stale_claim_is_overridden(options):
    done = run("mano", "demo", "--cheat", "--json", *options)
    assert "The bot cheats" in done.stderr and "overriding a claim of" in done.stderr
    assert "240/240" in done.stderr
    summary = json.loads(done.stdout)
    assert (summary["result"]["winner_seat"], summary["fees"]) == (0, 4 * FEE)


def test_a_person_plays_the_demo_at_a_terminal():
    cells = (f"{column}{row}" for row in "123" for column in "abc")
    with Terminal("demo") as terminal:
        while terminal.expect("Your move: ", "Try next") != "Try next":
            terminal.type(next(cells))
        assert terminal.popen.wait(60) == 0
    assert "you       a1" in terminal.shown or "a1 is taken" in terminal.shown


@pytest.mark.parametrize("options", [(), ("--cheat",)])
def test_a_resigned_demo_goes_on_to_the_payout(options):
    with Terminal("demo", *options) as terminal:
        terminal.expect("Your move: ")
        terminal.type("resign")
        terminal.expect("[y/N]")
        terminal.type("y")
        terminal.expect("Try next")
        assert terminal.popen.wait(60) == 0
    assert "You lost" in terminal.shown and "The bot cheats" not in terminal.shown


def test_a_game_that_is_resigned_in_the_demos_browser_is_paid_out(tmp_path):
    with Process(tmp_path / "demo.log", "mano", "demo", "--ui", "--no-open") as demo:
        link = demo.wait_for("listening on").split()[-1]
        origin, game, token = re.fullmatch(r"(.*)/#(.*)\?token=(.*)", link).groups()

        def ask(path, body=None):
            request = urllib.request.Request(
                f"{origin}/api{game}{path}",
                body and json.dumps(body).encode(),
                {"Authorization": f"Bearer {token}"},
            )
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                request
            ) as reply:
                return json.load(reply)

        until(lambda: ask("")["game"].get("prompt"))
        ask("/resign", {"withdraw": False})
        until(lambda: ask("")["game"]["headline"]["text"] == "You lost")
        assert demo.stop() == 0


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_the_demo_leaves_no_server_running_however_it_is_stopped(stop, tmp_path):
    with Terminal("demo", TMPDIR=str(tmp_path)) as terminal:
        terminal.expect("Your move: ")
        servers = servers_in(terminal.shown)
        assert [listening(url) for url in servers] == [True, True]
        terminal.popen.send_signal(stop)
        terminal.popen.wait(60)
        until(lambda: not any(map(listening, servers)))
    assert stop == signal.SIGKILL or not list(tmp_path.iterdir())


def test_friends_play_through_a_host_that_keeps_its_chain(tmp_path):
    serve = ("host", "--data", tmp_path / "host", "--listen", "127.0.0.1:0", "--block-time", "0.1")
    one, other = (
        {"MANO_HOME": str(tmp_path / name), "MANO_PASSPHRASE": PASSPHRASE} for name in "ab"
    )
    with Process(tmp_path / "host.log", "mano", *serve) as host:
        url = host.wait_for("listening on").split()[-1]
        assert "players trust it" in host.output
        chain = Invitation.parse(host.wait_for("mano join"))
        assert "You have 100 ZBC" in run("mano", "join", chain, env=one).stdout
        offering = ("offer", "connect-four", "--stake", "1", "--yes", "--bot")
        with Process(tmp_path / "offer.log", "mano", *offering, env=one) as offer:
            invitation = Invitation.parse(offer.wait_for("mano join"))
            assert run("mano", "join", invitation, "--yes", "--bot", env=other).returncode == 0
            assert offer.wait() == 0
        assert f"process {host.popen.pid}" in run("mano", *serve).stderr
        assert host.stop() == 0 and not listening(url)
        host.start()
        url = host.wait_for("listening on").split()[-1]
        app = call(f"{url}/api/v1/apps/{invitation.app_id}")
        assert app["claim"] or app["result"]


def test_a_chain_that_a_host_began_earlier_keeps_its_fee(tmp_path):
    run("mano-node", "init", "--data", tmp_path / "node", "--dev")
    serve = "host", "--data", tmp_path, "--listen", "127.0.0.1:0"
    with Process(tmp_path / "host.log", "mano", *serve) as host:
        url = host.wait_for("listening on").split()[-1]
        assert call(f"{url}/api/v1/node/info")["min_fee"] == ZBC // 100


def test_a_host_whose_port_is_in_use_says_so(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        listen = f"127.0.0.1:{taken.getsockname()[1]}"
        refused = run("mano", "host", "--data", tmp_path, "--listen", listen)
    assert refused.stderr == f"error: cannot listen on {listen}: the port is in use\n"

"""`mano-relay` as an operator runs it."""

import json
import resource
import socket

import pytest
from websockets.exceptions import ConnectionClosedOK

from mano.channel.frames import Flush, Presence, Resign, Stored
from tests.conftest import lacking
from tests.kit.programs import Server, run
from tests.relay.client import get, health_becomes, log_both_in, log_in, metric, run_of, turned_away
from tests.relay.disk import games_on_disk

RESIGN = Resign(b"r" * 64)


@pytest.fixture
def arguments(chain, tmp_path):
    return "--data", tmp_path / "data", "--node", chain.url


@pytest.fixture
def server(arguments, tmp_path):
    with Server(tmp_path / "log", "mano-relay", *arguments) as server:
        yield server
        assert "Traceback" not in server.output


async def test_a_kill_loses_nothing_flushed_and_sigterm_nothing_at_all(server, game):
    await (await log_in(server.url, game)).flush(run_of(1, 3), RESIGN)
    server.kill()
    server.start()
    creator, joiner = await log_both_in(server.url, game)
    assert joiner.catch_up == [Presence(True), run_of(1, 3), RESIGN, Stored(0)]

    await joiner.send(run_of(1, 4))
    assert await creator.receive() == run_of(1, 4)
    server.popen.terminate()
    with pytest.raises(ConnectionClosedOK):
        await creator.receive()
    assert server.wait() == 0
    assert server.output.splitlines()[-1].endswith("stopped")
    server.start()
    assert (await log_in(server.url, game, 1)).catch_up[-1] == Stored(4)


async def test_a_full_disk_is_never_called_stored_and_play_goes_on(server, chain, game, tmp_path):
    if not hasattr(resource, "prlimit"):
        lacking("only Linux can limit the file size of a running process")
    creator, joiner = await log_both_in(server.url, game)
    await creator.flush(run_of(1, 1))
    full = (tmp_path / "data" / "relay.db-wal").stat().st_size
    _, hard = limits = resource.prlimit(server.popen.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.popen.pid, resource.RLIMIT_FSIZE, (full, hard))

    await creator.send(run_of(2, 2), run_of(9, 9))
    assert await creator.receive() == Stored(1)
    await creator.send(Flush())
    assert await creator.refusal() == "storage"
    assert run_of(2, 2) in await joiner.until(Presence)
    assert await turned_away(server.url, await chain.start_game()) == "storage"
    status, text = await get(server.url, "/health")
    assert (status, json.loads(text)["reason"]) == (503, "storage")
    assert "is the disk full?" in server.output
    creator = await log_in(server.url, game)
    assert creator.catch_up == [Presence(True), run_of(1, 1), Stored(1)]

    resource.prlimit(server.popen.pid, resource.RLIMIT_FSIZE, limits)
    await health_becomes(server.url, 200)
    assert await creator.flush(run_of(2, 3)) == [Stored(3)]
    assert games_on_disk(tmp_path / "data") == {game.app_id}


async def test_an_operator_sees_health_and_counts_and_is_stopped_from_a_second_start(
    server, game, arguments
):
    creator, _ = await log_both_in(server.url, game)
    assert await metric(server.url, "connections") == 3  # The third is the one that asks.
    await creator.flush(run_of(1, 2), run_of(2, 3))
    await turned_away(server.url, game, server="other:1")
    assert await get(server.url, "/health") == (200, '{"status": "ok"}')
    assert (await get(server.url, "/"))[0] == 404
    assert (await get(server.url, f"/v1/apps/{game.app_id}"))[0] == 426
    names = ["logins_total", "receipts_stored_total", 'refusals_total{reason="bad_login"}']
    assert [await metric(server.url, name) for name in names] == [2, 3, 1]

    second = run("mano-relay", *arguments, "--listen", "0")
    assert second.returncode == 1
    assert f"in use by process {server.popen.pid}" in second.stderr


def test_a_port_in_use_is_one_line(arguments):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        endpoint = f"127.0.0.1:{taken.getsockname()[1]}"
        done = run("python", "-m", "mano.relay", *arguments, "--listen", endpoint)
    assert done.returncode == 1
    assert done.stderr == f"error: cannot listen on {endpoint}: the port is in use\n"


def test_it_starts_with_no_node_and_raises_a_low_limit_on_open_files(tmp_path, no_node):
    program = (
        "import resource; resource.setrlimit(resource.RLIMIT_NOFILE, (64, 1000));"
        "import mano.relay.__main__"
    )
    arguments = "--data", tmp_path / "data", "--node", no_node
    with Server(tmp_path / "log", "python", "-c", program, *arguments) as server:
        assert "up to 872 connections" in server.output
        assert f"cannot reach the node at http://{no_node}" in server.output

"""Two relays behind nginx with TLS, from the configuration in `deploy`."""

import socket
from contextlib import ExitStack
from pathlib import Path

import aiohttp

from mano.channel.frames import SUBPROTOCOL, Presence, Stored
from tests.kit.programs import Server
from tests.kit.proxy import make_certificate, running_nginx
from tests.relay.client import log_both_in, log_in, metric, run_of, turned_away

ROOT = Path(__file__).parents[2]
SITE = (ROOT / "deploy" / "nginx-relay.conf").read_text()


def nginx(folder, port, relays):
    site = SITE
    for example, real in {
        "10.0.0.11:7701": relays[0].url.removeprefix("ws://"),
        "10.0.0.12:7701": relays[1].url.removeprefix("ws://"),
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/mano/": f"{folder}/",
    }.items():
        assert example in site
        site = site.replace(example, real)
    return running_nginx(folder, site)


async def test_games_spread_over_two_relays_and_move_when_one_dies(chain, tmp_path):
    trust = make_certificate(tmp_path)
    with ExitStack() as stack:
        with socket.create_server(("127.0.0.1", 0)) as reserved:
            port = reserved.getsockname()[1]
            options = "--node", chain.url, "--name", f"127.0.0.1:{port}"
            relays = [
                stack.enter_context(
                    Server(
                        tmp_path / f"{name}.log", "mano-relay", "--data", tmp_path / name, *options
                    )
                )
                for name in ("first", "second")
            ]
        stack.enter_context(nginx(tmp_path, port, relays))
        url, hosted = f"wss://127.0.0.1:{port}", ([], [])

        while min(map(len, hosted)) < 2:
            assert sum(map(len, hosted)) < 60, "one relay gets no games"
            game = await chain.start_game()
            creator, joiner = await log_both_in(url, game, ssl=trust)
            assert await creator.flush(run_of(1, 1024, size=160)) == [Stored(1024)]
            assert await joiner.receive() == run_of(1, 1024, size=160)
            on_second = await metric(relays[1].url, "logins_total") > 2 * len(hosted[1])
            hosted[on_second].append(game)

        assert await turned_away(url, game, server="other:443", ssl=trust) == "bad_login"
        async with (
            aiohttp.ClientSession() as session,
            session.get(f"https://127.0.0.1:{port}/metrics", ssl=trust) as response,
        ):
            assert response.status == 404

        relays[0].kill()
        creator, joiner = await log_both_in(url, hosted[0][0], ssl=trust)
        assert creator.catch_up == [Presence(False), Stored(0)]
        await creator.send(run_of(1, 3))
        assert await joiner.receive() == run_of(1, 3)
        unmoved = await log_in(url, hosted[1][0], since=1024, ssl=trust, subprotocols=[SUBPROTOCOL])
        assert unmoved.socket.subprotocol == SUBPROTOCOL
        assert unmoved.catch_up[-1] == Stored(1024)

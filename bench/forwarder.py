"""The relay's baseline: each message goes to the other websockets on its path, and that is all.

Run it as `python bench/forwarder.py --listen HOST:PORT`, or start it with `forwarder(log)`.
"""

import argparse
import resource
from collections import defaultdict
from contextlib import suppress

import uvloop
from websockets.asyncio.server import serve
from websockets.exceptions import ConnectionClosed

paths = defaultdict(set)


async def forward(connection):
    peers = paths[connection.request.path]
    peers.add(connection)
    try:
        with suppress(ConnectionClosed):
            async for message in connection:
                for peer in tuple(peers):
                    if peer is not connection:
                        await peer.send(message)
    finally:
        peers.remove(connection)


async def main(host, port):
    async with serve(forward, host, int(port), compression=None, backlog=1024) as server:
        print(
            f"forwarder listening on ws://{host}:{server.sockets[0].getsockname()[1]}", flush=True
        )
        await server.serve_forever()


def allow_open_files(count=16_384):
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, count), hard))


def forwarder(log):
    from tests.kit.programs import Server

    return Server(log, "python", __file__)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--listen", default="127.0.0.1:0")
    allow_open_files()
    uvloop.run(main(*parser.parse_args().listen.rsplit(":", 1)))

"""The least that any node does for an override: two requests, their cryptography and one commit.

It judges nothing, and keeps no state or index. Start it with `bare_node(folder)`.
"""

import asyncio
import json
import sqlite3
import sys

import uvloop
from aiohttp import web

from mano.channel.binary import sha3
from mano.channel.signatures import Signer, verify
from mano.service.runtime.endpoints import Endpoint, announce
from tests.kit.programs import Server

SIGNER = Signer(bytes(32))
DIGEST = bytes(32)
SIGNATURE = SIGNER.sign(DIGEST)


async def main(path, listen):
    db, waiting = sqlite3.connect(path, isolation_level=None), []
    db.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; CREATE TABLE blocks (data)")

    async def submit(request):
        waiting.append(bytes.fromhex(json.loads(await request.read())["transaction_body_bytes"]))
        for _ in "its hash", "its digest":
            sha3(waiting[-1])
        for _ in "its sender", "a new receipt", "another":
            verify(SIGNER.account, DIGEST, SIGNATURE)
        return web.json_response({})

    async def mine(request):
        await request.read()
        for _ in "the seed", "the block":
            SIGNER.sign(DIGEST)
        db.execute("INSERT INTO blocks VALUES (?)", [waiting.pop()])
        return web.json_response({})

    app = web.Application()
    app.add_routes([web.post("/api/v1/transactions", submit), web.post("/api/v1/dev/mine", mine)])
    await (runner := web.AppRunner(app, access_log=None)).setup()
    await web.SockSite(runner, listener := Endpoint.parse(listen).bind()).start()
    announce("bare node", f"http://{Endpoint.of(listener)}")
    await asyncio.Event().wait()


def bare_node(folder):
    return Server(folder / "log", "python", "-m", __name__, folder / "bare.db")


if __name__ == "__main__":
    uvloop.run(main(sys.argv[1], sys.argv[-1]))

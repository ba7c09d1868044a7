"""An upstream that gives whatever blocks a test tells it to."""

import asyncio
from contextlib import asynccontextmanager
from dataclasses import replace

from aiohttp import web

from mano.channel.replies import BlockSummary, GenesisReply, NodeInfo, RawBlocks
from mano.service.runtime.endpoints import LOOPBACK, Endpoint
from mano.service.runtime.http import application, serving
from tests.node.kit import AUTHORITY


def signed(block, **fields):
    """The block with fields changed, and the authority's signature on the result."""
    return replace(block, **fields).sealed_by(AUTHORITY)


class Forger:
    def __init__(self, genesis, blocks):
        self.genesis, self.blocks, self.lag = genesis, list(blocks), 0
        """Each a `Block`, or bytes. The first `info` leaves out the last `lag` of them."""

    async def info(self, request):
        if "after" in request.query:
            await asyncio.sleep(0.05)
        height, self.lag = len(self.blocks) - self.lag, 0
        info = NodeInfo(height, self.genesis.hash, 1, 15, 0, False, None, 1)
        return web.json_response(info.to_json())

    async def genesis_bytes(self, request):
        return web.json_response(GenesisReply.of(self.genesis).to_json())

    async def raw(self, request):
        page = self.blocks[int(request.query["after"]) :][: int(request.query["limit"])]
        encoded = (block if isinstance(block, bytes) else block.encode() for block in page)
        return web.json_response(RawBlocks(tuple(encoded), len(self.blocks)).to_json())

    async def block(self, request):
        block = self.blocks[int(request.match_info["height"]) - 1]
        summary = BlockSummary(block.height, block.hash, block.timestamp, b"", b"", 0)
        return web.json_response(summary.to_json())


@asynccontextmanager
async def forging(genesis, blocks):
    forger, app, listener = Forger(genesis, blocks), application(), Endpoint(LOOPBACK, 0).bind()
    app.router.add_get("/api/v1/node/info", forger.info)
    app.router.add_get("/api/v1/genesis", forger.genesis_bytes)
    app.router.add_get("/api/v1/blocks/raw", forger.raw)
    app.router.add_get("/api/v1/blocks/{height}", forger.block)
    forger.url = f"http://{Endpoint.of(listener)}"
    async with serving(app, listener):
        yield forger

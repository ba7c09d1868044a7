"""Routes about the chain as a whole: the node, its genesis, blocks, accounts and supply."""

from aiohttp import web

from mano.channel.accounts import parse_address
from mano.channel.replies import GenesisReply, Holding, NodeInfo, RawBlocks
from mano.node.api.companions import COMPANIONS
from mano.node.api.requests import (
    API,
    NODE,
    Order,
    not_found,
    page_reply,
    parse_number,
    query_number,
    read_paging,
)
from mano.service.chain.client import LONGEST_WAIT
from mano.service.runtime.http import HttpError, end_with_client, reply

routes = web.RouteTableDef()


@routes.get(f"{API}/node/info")
async def info(request: web.Request) -> web.Response:
    return reply(await node_info(request))


async def node_info(request: web.Request) -> NodeInfo:
    node = request.app[NODE]
    if (after := query_number(request, "after")) is not None:
        end_with_client(request)
        await node.wait_above(after, LONGEST_WAIT)
    genesis = node.genesis
    info = NodeInfo(
        height=node.tip.height,
        genesis_hash=genesis.hash,
        min_fee=genesis.min_fee,
        block_time=genesis.block_time,
        timestamp=node.timestamp(),
        dev=genesis.dev,
        relay=node.upstream_relay,
        tower=node.upstream_tower,
        protocol=node.next_protocol,
    )
    return request.app[COMPANIONS].named_in(info, request)


@routes.get(f"{API}/genesis")
async def genesis(request: web.Request) -> web.Response:
    return reply(GenesisReply.of(request.app[NODE].genesis))


@routes.get(f"{API}/blocks")
async def blocks(request: web.Request) -> web.Response:
    page = await request.app[NODE].history.blocks(read_paging(request, Order.NEWEST))
    return page_reply("blocks", page)


@routes.get(f"{API}/blocks/raw")
async def raw_blocks(request: web.Request) -> web.Response:
    node, paging = request.app[NODE], read_paging(request)
    end_with_client(request)
    found = await node.history.raw_blocks(paging.after or 0, paging.limit)
    return reply(RawBlocks(tuple(found), node.tip.height))


@routes.get(API + "/blocks/{height}")
async def block(request: web.Request) -> web.Response:
    return reply(await request.app[NODE].history.block(stored_height(request)))


@routes.get(API + "/blocks/{height}/transactions")
async def block_transactions(request: web.Request) -> web.Response:
    history = request.app[NODE].history
    page = await history.block_transactions(stored_height(request), read_paging(request))
    return page_reply("transactions", page)


@routes.get(API + "/blocks/{height}/entries")
async def block_entries(request: web.Request) -> web.Response:
    history = request.app[NODE].history
    page = await history.block_entries(stored_height(request), read_paging(request))
    return page_reply("entries", page)


def stored_height(request: web.Request) -> int:
    text, latest = request.match_info["height"], request.app[NODE].tip.height
    height = latest if text == "latest" else parse_number(text, "height")
    if height > latest:
        raise not_found(f"block {height}")
    return height


@routes.get(API + "/accounts/{address}")
async def account(request: web.Request) -> web.Response:
    node, holder = request.app[NODE], parse_address(request.match_info["address"])
    balance = node.store.holding(holder)
    if balance is None:
        raise HttpError(f"account does not exist: {holder} not found", "unknown_account", 404)
    spendable = max(0, balance - node.mempool.spends(holder))
    return reply(Holding(holder, balance, spendable))


@routes.get(API + "/accounts/{address}/transactions")
async def account_transactions(request: web.Request) -> web.Response:
    holder = parse_address(request.match_info["address"])
    page = await request.app[NODE].history.account_transactions(holder, read_paging(request))
    return page_reply("transactions", page)


@routes.get(API + "/accounts/{address}/entries")
async def account_entries(request: web.Request) -> web.Response:
    holder = parse_address(request.match_info["address"])
    page = await request.app[NODE].history.account_entries(holder, read_paging(request))
    return page_reply("entries", page)


@routes.get(f"{API}/supply")
async def supply(request: web.Request) -> web.Response:
    node = request.app[NODE]
    return web.json_response(await node.history.supply(node.tip.height))

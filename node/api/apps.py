"""Routes about apps."""

from aiohttp import web

from mano.channel.apps import App, Status
from mano.channel.receipts import ReceiptList
from mano.channel.shapes import Address, Shape, parse_app_id
from mano.node.api.requests import API, NODE, page_reply, query_number, read_paging, read_query
from mano.node.storage.history import Page
from mano.rules.game import MAX_RECEIPTS
from mano.service.runtime.http import HttpError, reply

routes = web.RouteTableDef()


class _Filter(Shape):
    status: Status | None = None
    player: Address | None = None


@routes.get(f"{API}/apps")
async def apps(request: web.Request) -> web.Response:
    return page_reply("apps", await listed_apps(request))


@routes.get(API + "/apps/{id}")
async def app(request: web.Request) -> web.Response:
    return reply(requested_app(request))


@routes.get(API + "/apps/{id}/receipts")
async def receipts(request: web.Request) -> web.Response:
    """With `seq`, those of the claim of that length, or that many of the moves on chain."""
    app, seq = requested_app(request), query_number(request, "seq", 0, MAX_RECEIPTS)
    found = await request.app[NODE].history.receipts(app, seq)
    return reply(ReceiptList(tuple(found)))


@routes.get(API + "/apps/{id}/claims")
async def claims(request: web.Request) -> web.Response:
    page = await request.app[NODE].history.claims(requested_app(request).id, read_paging(request))
    return page_reply("claims", page)


@routes.get(API + "/apps/{id}/transactions")
async def transactions(request: web.Request) -> web.Response:
    history = request.app[NODE].history
    page = await history.app_transactions(requested_app(request).id, read_paging(request))
    return page_reply("transactions", page)


async def listed_apps(request: web.Request) -> Page[App]:
    wanted, claimed = read_query(_Filter, request), query_number(request, "claimed", 0, 1) == 1
    node = request.app[NODE]
    page = await node.history.apps(wanted.status, wanted.player, claimed, read_paging(request))
    return Page(list(map(node.shown, page.items)), page.next)


def requested_app(request: web.Request) -> App:
    app_id = parse_app_id(request.match_info["id"])
    found = request.app[NODE].store.app(app_id)
    if found is None:
        raise HttpError(f"unknown app: {app_id} not found", "unknown_app", 404)
    return request.app[NODE].shown(found)

"""Routes about apps."""

from aiohttp import web

from mano.channel.accounts import parse_address
from mano.channel.apps import App, Status
from mano.channel.fields import parse_app_id
from mano.node.api.requests import API, NODE, page_reply, query_fields, query_number, read_paging
from mano.node.storage.history import Page
from mano.service.runtime.http import HttpError

routes = web.RouteTableDef()


@routes.get(f"{API}/apps")
async def apps(request: web.Request) -> web.Response:
    page = await listed_apps(request, query_number(request, "protocol", 1) or 1)
    return page_reply("apps", [found.to_json() for found in page.items], page.next)


@routes.get(API + "/apps/{id}")
async def app(request: web.Request) -> web.Response:
    return web.json_response(requested_app(request).to_json())


@routes.get(API + "/apps/{id}/receipts")
async def receipts(request: web.Request) -> web.Response:
    found = await request.app[NODE].history.receipts(requested_app(request))
    return web.json_response({"receipts": [receipt.to_json() for receipt in found]})


@routes.get(API + "/apps/{id}/claims")
async def claims(request: web.Request) -> web.Response:
    page = await request.app[NODE].history.claims(requested_app(request).id, read_paging(request))
    return page_reply("claims", page.items, page.next)


@routes.get(API + "/apps/{id}/transactions")
async def transactions(request: web.Request) -> web.Response:
    history = request.app[NODE].history
    page = await history.app_transactions(requested_app(request).id, read_paging(request))
    return page_reply("transactions", page.items, page.next)


async def listed_apps(request: web.Request, protocol: int) -> Page[App]:
    query = query_fields(request)
    return await request.app[NODE].history.apps(
        query.optional("status", lambda name: query.word(name, Status)),
        query.optional("player", lambda name: parse_address(query.text(name))),
        query_number(request, "claimed", 0, 1) == 1,
        protocol,
        read_paging(request),
    )


def requested_app(request: web.Request) -> App:
    app_id = parse_app_id(request.match_info["id"])
    found = request.app[NODE].store.app(app_id)
    if found is None:
        raise HttpError(f"unknown app: {app_id} not found", "unknown_app", 404)
    return found

"""What the routes share: reading paths and queries, and writing pages."""

from collections.abc import Sequence
from enum import StrEnum

from aiohttp import web

from mano.channel.binary import Malformed
from mano.channel.fields import I64_MAX, Fields, Json
from mano.node.node import Node
from mano.node.storage.history import Paging
from mano.rules.text import quoted, whole_number
from mano.service.chain.client import MAX_PAGE
from mano.service.runtime.http import HttpError

API = "/api/v1"
DEFAULT_PAGE = 100
NODE = web.AppKey("node", Node)


class Order(StrEnum):
    OLDEST = "oldest"
    NEWEST = "newest"


def not_found(what: str, reason: str = "not_found") -> HttpError:
    return HttpError(f"{what} not found", reason, 404)


def parse_number(text: str, name: str, low: int = 0, high: int = I64_MAX) -> int:
    number = whole_number(text)
    if number is None or not low <= number <= high:
        span = f"from {low}" if high == I64_MAX else f"from {low} to {high}"
        raise Malformed(f"'{name}' must be a whole number {span}, not {quoted(text)}")
    return number


def query_number(request: web.Request, name: str, low: int = 0, high: int = I64_MAX) -> int | None:
    text = request.query.get(name)
    return parse_number(text, name, low, high) if text else None


def query_fields(request: web.Request) -> Fields:
    """The query's text. A name with no value counts as left out."""
    return Fields({name: text for name, text in request.query.items() if text}, "the query")


def read_paging(request: web.Request, usual: Order = Order.OLDEST) -> Paging:
    query = query_fields(request)
    order = query.optional("order", lambda name: query.word(name, Order)) or usual
    limit = query_number(request, "limit", 1, MAX_PAGE) or DEFAULT_PAGE
    return Paging(limit, query_number(request, "after"), order is Order.NEWEST)


def page_reply(name: str, items: Sequence[Json], cursor: int | None) -> web.Response:
    return web.json_response({name: items, "next": None if cursor is None else str(cursor)})

"""The order in which requests are served, so that a flood holds up neither blocks nor overrides."""

import re
from contextlib import suppress

from aiohttp import web
from aiohttp.typedefs import Handler

from mano.channel.accounts import Account
from mano.channel.bodies import AppMove, SettleApp
from mano.node.api import proxy, transactions
from mano.rules.errors import ManoError
from mano.service.runtime.http import client_address, read_body, require_client
from mano.service.runtime.turns import Turns

TURNS = web.AppKey("turns", Turns)
FEW_KEYS_BYTES = 512

# Parsing JSON can take milliseconds, which nobody gets out of turn. These only decide the order.
_TYPE = re.compile(rb'"transaction_type"\s*+:\s*+(%d|%d)\b' % (SettleApp.TYPE, AppMove.TYPE))
_SENDER = re.compile(rb'"sender_account_address"\s*+:\s*+"((?:[0-9a-fA-F]{2}){32,36})"')
_BODY = re.compile(rb'"transaction_body_bytes"\s*+:\s*+"((?:[0-9a-fA-F]{2}){8,12})')


@web.middleware
async def middleware(request: web.Request, handler: Handler) -> web.StreamResponse:
    """The body comes first, or a client could take many turns and use them all at one moment."""
    kind = _kind(request, await read_body(request)) if request.body_exists else "question"
    await take_turn(request, kind)
    return await handler(request)


async def take_turn(request: web.Request, kind: str) -> None:
    await request.app[TURNS].wait(kind, client_address(request))
    require_client(request)


def _kind(request: web.Request, payload: bytes) -> str:
    """A claim has to be proved before it is answered, and that takes few keys."""
    if request.path.endswith("/proofs"):
        return "few proofs" if len(payload) <= FEW_KEYS_BYTES else "many proofs"
    return "urgent" if _looks_urgent(request, payload) else "order"


def _looks_urgent(request: web.Request, payload: bytes) -> bool:
    if request.match_info.handler is not transactions.submit or not (kind := _TYPE.search(payload)):
        return False
    if (sender := _SENDER.search(payload)) and (body := _BODY.search(payload)):
        admission = proxy.admission_of(request.app)
        with suppress(ManoError):
            account = Account.decode(bytes.fromhex(sender[1].decode()))
            return admission.is_urgent(int(kind[1]), account, bytes.fromhex(body[1].decode()))
    return False

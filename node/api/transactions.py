"""Routes for sending a transaction and for asking what became of it."""

from aiohttp import web
from msgspec.structs import astuple

from mano.channel.bodies import body_kind
from mano.channel.replies import Progress, Submitted, TransactionDetail, TransactionStatus
from mano.channel.transactions import Transaction
from mano.node.api.requests import API, NODE, requested_hash
from mano.node.ledger.execution import named_app
from mano.node.node import Node
from mano.rules.errors import ManoError
from mano.service.runtime.http import client_address, end_with_client, read_json, refusal, reply

routes = web.RouteTableDef()


@routes.post(f"{API}/transactions")
async def submit(request: web.Request) -> web.Response:
    node = request.app[NODE]
    try:
        transaction = Transaction.from_payload(await read_json(request))
        end_with_client(request)
        is_new = await node.admission.submit(transaction, client_address(request))
    except ManoError as error:
        node.metrics.refusals.labels(error.reason).inc()
        raise
    return reply(Submitted("success", not is_new, transaction.hash), status=202)


@routes.get(f"{API}/transactions/estimate-fee")
async def estimate_fee(request: web.Request) -> web.Response:
    return web.json_response({"fee": request.app[NODE].genesis.min_fee})


@routes.get(API + "/transactions/{hash}/status")
async def status(request: web.Request) -> web.Response:
    node, wanted = request.app[NODE], requested_hash(request)
    found = _status(node, wanted)
    return reply(found) if found else _not_found(node, wanted)


@routes.get(API + "/transactions/{hash}")
async def detail(request: web.Request) -> web.Response:
    node, wanted = request.app[NODE], requested_hash(request)
    found, entry = _status(node, wanted), node.store.entry(wanted)
    transaction = entry.transaction if entry else node.mempool.get(wanted)
    if found is None or transaction is None:
        return _not_found(node, wanted)
    shown = TransactionDetail(
        *astuple(found),
        transaction_hash=wanted,
        transaction_type=transaction.type,
        type_name=body_kind(transaction.type).__name__,
        fee=transaction.fee,
        sender=transaction.sender,
        recipient=transaction.recipient,
        app_id=named_app(transaction),
    )
    return web.json_response(transaction.to_payload() | shown.to_json())


def _status(node: Node, wanted: bytes) -> TransactionStatus | None:
    # A transaction leaves the mempool after it is stored, so in this order it cannot be missed.
    if confirmed := node.store.status(wanted):
        return confirmed
    return TransactionStatus(Progress.MEMPOOL) if node.mempool.get(wanted) else None


def _not_found(node: Node, wanted: bytes) -> web.Response:
    message, reason = "transaction not found", "not_found"
    more = {"status": Progress.NOT_FOUND.value, "block_height": None, "effect": None}
    if logged := node.mempool.refusals.get(wanted):
        message, reason = f"{message}; it was turned away: {logged.message}", logged.reason
    if logged and logged.about:
        kind, sender, app_id = logged.about
        more |= {"type_name": body_kind(kind).__name__, "sender": str(sender)}
        more["app_id"] = None if app_id is None else str(app_id)
    return refusal(message, reason, 404, **more, seq=logged and logged.seq)

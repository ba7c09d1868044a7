"""Routes that only a development chain serves."""

from aiohttp import web

from mano.channel.accounts import parse_address
from mano.channel.amounts import MAX_UNITS, UNITS_PER_ZBC, format_amount
from mano.node.api.requests import API, NODE
from mano.node.roles.producer import Producer
from mano.rules.errors import ManoError
from mano.service.runtime.allowance import Allowances, Rate
from mano.service.runtime.endpoints import LOOPBACK
from mano.service.runtime.http import HttpError, client_address, read_fields

MAX_MINED_BLOCKS = 10_000
FAUCET_ALLOWANCE = Rate(10_000 * UNITS_PER_ZBC, 10_000 * UNITS_PER_ZBC / 86_400)
LEAST_CHARGE = 100 * UNITS_PER_ZBC
"""Small payments cost the faucet fees, and its places in the mempool."""
TAKEN = web.AppKey("taken", Allowances)
PRODUCER = web.AppKey[Producer | None]("producer")
routes = web.RouteTableDef()


@routes.post(f"{API}/dev/mine")
async def mine(request: web.Request) -> web.Response:
    producer = _producer(request)
    if producer.node.genesis.block_time:
        message = "this chain makes its own blocks: mining more would run out players' windows"
        raise HttpError(message, "timed_blocks", 403)
    blocks = (await read_fields(request)).integer("blocks", 1, MAX_MINED_BLOCKS)
    try:
        return web.json_response({"height": await producer.produce(blocks)})
    except ManoError as error:
        raise HttpError(str(error), error.reason, 503) from None


@routes.post(f"{API}/dev/faucet")
async def faucet(request: web.Request) -> web.Response:
    producer, fields = _producer(request), await read_fields(request)
    recipient, amount = (
        parse_address(fields.text("address")),
        fields.integer("amount", 1, MAX_UNITS),
    )
    caller, taken, charge = client_address(request), request.app[TAKEN], max(amount, LEAST_CHARGE)
    if caller != LOOPBACK and taken[caller].debt + charge > FAUCET_ALLOWANCE.burst:
        most = format_amount(FAUCET_ALLOWANCE.burst)
        message = f"the faucet gives one caller at most {most} a day: ask for less, or later"
        raise HttpError(message, "faucet_limit", 429)
    payment = producer.faucet_payment(recipient, amount)
    await producer.node.admission.submit(payment, caller)
    taken.charge(caller, charge)
    return web.json_response({"transaction_hash": payment.hash.hex()})


def _producer(request: web.Request) -> Producer:
    if not request.app[NODE].genesis.dev:
        raise HttpError("this is not a development chain", "not_dev", 403)
    producer = request.app[PRODUCER]
    if producer is None:
        raise HttpError("this node only follows: ask the one that produces", "not_producer", 403)
    return producer

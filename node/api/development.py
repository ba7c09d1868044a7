"""Routes that only a development chain serves."""

from aiohttp import web

from mano.channel.amounts import UNITS_PER_ZBC, format_amount
from mano.channel.replies import FaucetOrder, FaucetPayment, Mined, MiningOrder
from mano.node.api.requests import API, NODE
from mano.node.roles.producer import Producer
from mano.rules.errors import ManoError
from mano.service.runtime.allowance import Allowances, Rate
from mano.service.runtime.endpoints import LOOPBACK
from mano.service.runtime.http import HttpError, client_address, read_as, reply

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
    order = await read_as(MiningOrder, request)
    try:
        return reply(Mined(await producer.produce(order.blocks)))
    except ManoError as error:
        raise HttpError(str(error), error.reason, 503) from None


@routes.post(f"{API}/dev/faucet")
async def faucet(request: web.Request) -> web.Response:
    producer, order = _producer(request), await read_as(FaucetOrder, request)
    caller, taken = client_address(request), request.app[TAKEN]
    charge = max(order.amount, LEAST_CHARGE)
    if caller != LOOPBACK and taken[caller].debt + charge > FAUCET_ALLOWANCE.burst:
        most = format_amount(FAUCET_ALLOWANCE.burst)
        message = f"the faucet gives one caller at most {most} a day: ask for less, or later"
        raise HttpError(message, "faucet_limit", 429)
    payment = producer.faucet_payment(order.address, order.amount)
    await producer.node.admission.submit(payment, caller)
    taken.charge(caller, charge)
    return reply(FaucetPayment(payment.hash))


def _producer(request: web.Request) -> Producer:
    if not request.app[NODE].genesis.dev:
        raise HttpError("this is not a development chain", "not_dev", 403)
    producer = request.app[PRODUCER]
    if producer is None:
        raise HttpError("this node only follows: ask the one that produces", "not_producer", 403)
    return producer

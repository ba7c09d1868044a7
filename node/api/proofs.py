"""Routes that give what a client can check."""

from aiohttp import web
from msgspec.structs import asdict, replace

from mano.channel.accounts import parse_address
from mano.channel.proofs import Handovers, KeyProof, ProofRequest
from mano.channel.shapes import parse_app_id
from mano.channel.state import account_key, app_key
from mano.channel.versions import PROOFS
from mano.node.api.chain import node_info, stored_height
from mano.node.api.requests import API, NODE, query_number
from mano.node.api.triage import take_turn
from mano.service.chain.client import LONGEST_WAIT
from mano.service.runtime.http import HttpError, end_with_client, read_json, reply

routes = web.RouteTableDef()


@routes.post(f"{API}/proofs")
async def proofs(request: web.Request) -> web.Response:
    node, asked = request.app[NODE], ProofRequest.from_json(await read_json(request), "the request")
    if asked.after is not None:
        end_with_client(request)
        await node.wait_above(asked.after, LONGEST_WAIT)
        # One block wakes all who wait, and their proofs must not hold up the answers to it.
        await take_turn(request, "woken")
    return reply(replace(node.read(asked.keys, asked.since), info=await node_info(request)))


@routes.get(API + "/apps/{id}/proof")
async def app_proof(request: web.Request) -> web.Response:
    return _key_proof(request, app_key(parse_app_id(request.match_info["id"])))


@routes.get(API + "/accounts/{address}/proof")
async def account_proof(request: web.Request) -> web.Response:
    return _key_proof(request, account_key(parse_address(request.match_info["address"])))


@routes.get(API + "/blocks/{height}/proof")
async def block_proof(request: web.Request) -> web.Response:
    if (proof := request.app[NODE].store.block_proof(height := stored_height(request))) is None:
        raise _unprovable(height)
    return reply(proof)


@routes.get(f"{API}/handovers")
async def handovers(request: web.Request) -> web.Response:
    found = request.app[NODE].store.handovers(query_number(request, "after") or 0)
    return reply(Handovers(tuple(found)))


def _key_proof(request: web.Request, key: bytes) -> web.Response:
    header, [proof] = request.app[NODE].store.prove([key])
    if header.protocol < PROOFS:
        raise _unprovable(header.height)
    return reply(KeyProof(**asdict(proof), height=header.height, header=header))


def _unprovable(height: int) -> HttpError:
    message = f"nothing can be proved of block {height}: that takes a block of protocol {PROOFS}"
    return HttpError(message, "needs_upgrade", 409)

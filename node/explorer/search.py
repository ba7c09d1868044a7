"""What a pasted height, id, hash, address or invitation names on this chain."""

import re
from contextlib import suppress

from mano.channel.accounts import parse_address
from mano.channel.apps import app_id_of, short_id
from mano.channel.invitation import Invitation
from mano.channel.shapes import parse_app_id
from mano.node.api.requests import API
from mano.node.node import Node
from mano.node.roles.forwarder import ClientCall, Forwarder, RefusedUpstream
from mano.rules.errors import ManoError
from mano.rules.text import quoted, whole_number
from mano.service.runtime.http import HttpError

MAX_QUERY_LENGTH = 1000
SHORTEST_START = 4

_SHORT_ID = re.compile(r"[0-9a-f]{16}")
_HASH = re.compile(r"[0-9a-f]{64}")
_START = re.compile(r"[0-9a-f]{1,63}")


async def find(node: Node, query: str, forwarder: Forwarder | None, client: str) -> str:
    """The path of the page that shows it. Some text has several readings, so each is tried."""
    if len(query) > MAX_QUERY_LENGTH:
        raise ManoError(f"a search is at most {MAX_QUERY_LENGTH} characters", "too_large")
    query = query.strip()
    text = query.lower().removeprefix("#").removeprefix("0x")
    if "mano+" in text:
        return _invited(node, Invitation.parse(text[text.index("mano+") :]))
    if app_id := next(filter(node.store.app, _app_ids(text)), None):
        return f"apps/{short_id(app_id)}"
    height = whole_number(text.replace(",", ""))
    if height is not None and height <= node.tip.height:
        return f"blocks/{height}"
    if _HASH.fullmatch(text):
        return await _hashed(node, bytes.fromhex(text), forwarder, client)
    is_start = _START.fullmatch(text)
    if is_start and len(text) >= SHORTEST_START and (path := await _started(node, text)):
        return path
    if is_start or height is not None or _app_ids(text):
        hint = f": give {SHORTEST_START} digits of an id" if len(text) < SHORTEST_START else ""
        raise ManoError(f"this chain has no app or block {quoted(query)}{hint}", "not_found")
    return f"accounts/{parse_address(query)}"


def _invited(node: Node, invitation: Invitation) -> str:
    if invitation.genesis_hash != node.genesis.hash:
        raise ManoError(f"the invitation is to another chain, at {invitation.node}", "wrong_chain")
    return "" if invitation.app_id is None else f"apps/{short_id(invitation.app_id)}"


async def _started(node: Node, digits: str) -> str | None:
    apps = await node.history.hashes_starting(digits, of_apps=True)
    found = apps or await node.history.hashes_starting(digits, of_apps=False)
    names = [digest[:8].hex() if apps else digest.hex() for digest in found]
    if len(names) > 1:
        raise ManoError(f"{digits} starts both {names[0]} and {names[1]}", "ambiguous_id")
    return f"{'apps' if apps else 'transactions'}/{names[0]}" if names else None


def _app_ids(text: str) -> list[int]:
    ids = []
    if _SHORT_ID.fullmatch(text):
        ids.append(app_id_of(text))
    with suppress(ManoError):
        ids.append(parse_app_id(text))
    return ids


async def _hashed(node: Node, digest: bytes, forwarder: Forwarder | None, client: str) -> str:
    mempool = node.mempool
    if node.store.is_confirmed(digest) or mempool.get(digest) or mempool.refusals.get(digest):
        return f"transactions/{digest.hex()}"
    if node.store.holding(account := parse_address(digest.hex())) is not None:
        return f"accounts/{account}"
    if (height := await node.history.height_of(digest)) is not None:
        return f"blocks/{height}"
    if forwarder and await _is_known_upstream(forwarder, digest, client):
        return f"transactions/{digest.hex()}"
    raise ManoError("no transaction, account or recent block has that hash", "not_found")


async def _is_known_upstream(forwarder: Forwarder, digest: bytes, client: str) -> bool:
    """Only the producer knows what waits, and what it refused."""
    path = f"{API}/transactions/{digest.hex()}/status"
    try:
        return await forwarder.forward(ClientCall(path, client, hops=1)) is not None
    except RefusedUpstream as refusal:
        return refusal.reason != "not_found"
    except HttpError as error:
        message = f"no block here has that hash, and the producer cannot be asked: {error}"
        raise ManoError(message, error.reason) from None

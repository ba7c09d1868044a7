"""The client of the node's HTTP API. Nothing else in this package does I/O."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager, suppress
from ipaddress import ip_address
from typing import Self, TypeVar
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp

from mano.channel.accounts import Account, BadAddress
from mano.channel.apps import App, Status
from mano.channel.binary import Malformed
from mano.channel.blocks import Block
from mano.channel.entries import AccountEntry
from mano.channel.feed import HEARTBEAT_SECONDS, Feed, Update, Watch
from mano.channel.fields import Fields, Json
from mano.channel.genesis import Genesis
from mano.channel.receipts import Receipt, receipts_from_json
from mano.channel.replies import Effect, NodeInfo, PastClaim, Progress, TransactionStatus
from mano.channel.replies import Refused as Refused
from mano.channel.replies import Unreachable as Unreachable
from mano.channel.transactions import Transaction
from mano.channel.urls import parse_url
from mano.channel.versions import NEWEST_PROTOCOL
from mano.rules.unknown import UnknownGame

T = TypeVar("T")

TIMEOUT = 15.0
LONGEST_WAIT = 10.0
"""Seconds for which a node holds `/node/info?after=` before it answers with no new block."""
MAX_PAGE = 1000
PAGE_SECONDS = 60.0
"""A page of blocks can be 16 MiB of hex, and the link slow."""
STAKES_AMONG = 20
"""A game's stakes are its first two transactions, but for joins that failed."""
UPDATE_BYTES = 8 * 1024 * 1024


def cause_of(error: Exception) -> str:
    """Why a connection failed, in the system's few words where it has them."""
    # A resolver's or a TLS library's numbers are not the system's.
    if type(error).__module__ == "builtins" and (number := getattr(error, "errno", None)):
        return os.strerror(number).lower()
    return " ".join(str(getattr(error, "strerror", None) or error).split())[:200] or "no answer"


def proxy_for(url: str) -> str | None:
    """The proxy that the environment names for a server. This machine is dialled directly."""
    parts = urlsplit(url)
    with suppress(ValueError):
        address = ip_address(parts.hostname or "")
        if address.is_loopback or address.is_unspecified:
            return None
    if parts.hostname == "localhost" or proxy_bypass(parts.netloc):
        return None
    proxy = getproxies().get(parts.scheme.replace("ws", "http"))
    return proxy if proxy is None or "://" in proxy else f"http://{proxy}"


async def _no_redirect(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """No server may send a client elsewhere. A websocket has no option to say so."""
    response = await send(request)
    if 300 <= response.status < 400:
        response.close()
        raise aiohttp.ClientError(f"its answer (HTTP {response.status}) is not a mano one")
    return response


class JsonClient:
    """Calls to one of mano's HTTP servers, which all refuse in the same form."""

    role = "server"
    prefix = ""
    max_reply_bytes = 64 * 1024 * 1024

    def __init__(self, url: str) -> None:
        self.url = parse_url(url)
        self._proxy = proxy_for(self.url)
        self._session: aiohttp.ClientSession | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def close(self) -> None:
        if self._session is not None:
            await self._session.close()
            self._session = None

    async def call(
        self,
        path: str,
        body: Json | None = None,
        query: Mapping[str, str | int] | None = None,
        timeout: float = TIMEOUT,
        headers: Mapping[str, str] | None = None,
    ) -> Fields:
        """GET the path, or POST to it if there is a body."""
        method, url = "GET" if body is None else "POST", self.url + self.prefix + path
        async with (
            self._dialling(timeout) as session,
            session.request(method, url, json=body, params=query, headers=headers) as response,
        ):
            data = bytearray()
            async for chunk in response.content.iter_any():
                data += chunk
                if len(data) > self.max_reply_bytes:
                    raise self._unreachable("its reply is too large")
        return self._read(response.status, bytes(data))

    async def _find(self, path: str, body: Json | None = None) -> Fields | None:
        """None if the server has no such thing, or is too old to have the route."""
        try:
            return await self.call(path, body)
        except Refused as refusal:
            if refusal.status == 404:
                return None
            raise

    @asynccontextmanager
    async def _dialling(self, timeout: float) -> AsyncIterator[aiohttp.ClientSession]:
        if self._session is None:
            self._session = aiohttp.ClientSession(proxy=self._proxy, middlewares=[_no_redirect])
        try:
            async with asyncio.timeout(timeout):
                yield self._session
        except TimeoutError:
            raise self._unreachable(f"no answer in {timeout:g} seconds") from None
        except (aiohttp.ClientHttpProxyError, aiohttp.InvalidURL):
            # Their text has the proxy's URL, which may hold a password.
            raise self._unreachable("the proxy refused, or its URL is wrong") from None
        except (aiohttp.ClientError, OSError) as error:
            raise self._unreachable(cause_of(getattr(error, "os_error", error))) from None

    def _read(self, status: int, data: bytes) -> Fields:
        try:
            reply = Fields.parse(data, f"the {self.role}'s reply")
            if status >= 300:
                # Another program's 404 must not be taken for "no such game".
                reply.boolean("success")
                reason = reply.optional("reason", reply.text) or "refused"
                if reason == "upstream_unreachable":
                    # A follower lost its producer, perhaps after passing the request on.
                    raise self._unreachable(reply.text("error")[:500])
                raise Refused(reply.text("error")[:500], reason[:100], status)
        except Malformed:
            raise self._unreachable(f"its answer (HTTP {status}) is not a mano one") from None
        return reply

    @contextmanager
    def _reading(self) -> Iterator[None]:
        """A reply without the fields that it should have is no more use than none."""
        try:
            yield
        except (Malformed, BadAddress) as error:
            raise self._unreachable(f"its answer is not a mano one ({error})") from None

    def _unreachable(self, cause: str) -> Unreachable:
        way = " through the proxy" if self._proxy else ""
        message = f"cannot reach the {self.role} at {self.url}{way}: {cause}"
        return Unreachable(message, f"{self.role}_unreachable")


class NodeClient(JsonClient):
    role = "node"
    prefix = "/api/v1"

    async def info(self, after: int | None = None) -> NodeInfo:
        """With `after`, the node waits a while for a height above it before it answers."""
        query = None if after is None else {"after": after}
        timeout = TIMEOUT if after is None else TIMEOUT + LONGEST_WAIT
        with self._reading():
            return NodeInfo.from_json(await self.call("/node/info", query=query, timeout=timeout))

    @asynccontextmanager
    async def feed(self) -> AsyncIterator[Feed]:
        async with self._dialling(TIMEOUT) as session:
            socket = await session.ws_connect(
                f"{self.url}{self.prefix}/feed",
                max_msg_size=UPDATE_BYTES,
                timeout=aiohttp.ClientWSTimeout(ws_close=0.1),
            )
        async with socket:
            yield _FeedSocket(self, socket)

    async def genesis(self) -> Genesis:
        with self._reading():
            return Genesis.from_json(await self.call("/genesis"))

    async def last_block_timestamp(self) -> int:
        with self._reading():
            return (await self.call("/blocks/latest")).integer("timestamp")

    async def raw_blocks(self, after: int, limit: int = MAX_PAGE) -> list[bytes]:
        """The next encoded blocks above a height, of which the node has said it has some."""
        query = {"after": after, "limit": limit}
        reply = await self.call("/blocks/raw", query=query, timeout=PAGE_SECONDS)
        try:
            blocks = [bytes.fromhex(text) for text in reply.texts("blocks", limit)]
        except (Malformed, ValueError) as error:
            raise self._unreachable(f"its answer is not a mano one ({error})") from None
        if not blocks:
            raise self._unreachable(f"it does not give block {after + 1}")
        return blocks

    async def block(self, height: int) -> Block:
        [data] = await self.raw_blocks(height - 1, 1)
        return Block.decode(data)

    async def balance(self, account: Account) -> int:
        reply = await self._find(f"/accounts/{account.encode().hex()}")
        with self._reading():
            return reply.integer("balance") if reply else 0

    async def app(self, app_id: int) -> App | None:
        reply = await self._find(f"/apps/{app_id}")
        with self._reading():
            return App.from_json(reply) if reply else None

    async def receipts(self, app_id: int) -> tuple[Receipt, ...]:
        """Those of the standing or applied claim, or the moves of a game played on chain."""
        with self._reading():
            return receipts_from_json(await self.call(f"/apps/{app_id}/receipts"))

    async def claims(self, app_id: int) -> list[PastClaim]:
        """The first page of those that have stood, in order."""
        page = await self.call(f"/apps/{app_id}/claims", query={"limit": MAX_PAGE})
        with self._reading():
            return [PastClaim.from_json(fields) for fields in page.objects("claims", MAX_PAGE)]

    async def stake(self, app_id: int, player: Account) -> Transaction:
        """The player's CreateApp or JoinApp. Whether they signed it is for the caller to check."""

        def summary(sent: Fields) -> tuple[str, str, bytes]:
            return sent.text("sender"), sent.text("effect"), sent.hex("transaction_hash", 32)

        # Anybody can pay to put failed transactions between the two.
        path = f"/apps/{app_id}/transactions"
        listed = self._listed(path, "transactions", {"limit": STAKES_AMONG}, summary)
        async for sender, effect, sent in listed:
            if (sender, effect) == (str(player), Effect.APPLIED):
                with self._reading():
                    return Transaction.from_payload(await self.call(f"/transactions/{sent.hex()}"))
        raise Refused(f"the node shows no stake of {player} in that game", "not_found", 404)

    async def apps(
        self,
        *,
        status: Status | None = None,
        player: Account | None = None,
        claimed: bool = False,
        newest_first: bool = False,
    ) -> AsyncIterator[App]:
        """An offer that this version could not take is listed only among its `player`'s own."""
        query: dict[str, str | int] = {"protocol": NEWEST_PROTOCOL}
        if newest_first:
            query["order"] = "newest"
        if status:
            query["status"] = status.value
        if player:
            query["player"] = player.encode().hex()
        if claimed:
            query["claimed"] = 1
        async for app in self._listed("/apps", "apps", query, App.from_json):
            if player or status is not Status.OPEN or not isinstance(app.game, UnknownGame):
                yield app

    def entries(self, account: Account) -> AsyncIterator[AccountEntry]:
        """The oldest first."""
        path = f"/accounts/{account.encode().hex()}/entries"
        return self._listed(path, "entries", {}, AccountEntry.from_json)

    async def _listed(
        self, path: str, name: str, query: dict[str, str | int], read: Callable[[Fields], T]
    ) -> AsyncIterator[T]:
        cursors: set[str] = set()
        while True:
            page = await self.call(path, query={"limit": MAX_PAGE, **query})
            with self._reading():
                items = list(map(read, page.objects(name, MAX_PAGE)))
                cursor = page.optional("next", page.text)
            for item in items:
                yield item
            if cursor is None:
                return
            if cursor in cursors:
                raise self._unreachable("its pages go round in a circle")
            cursors.add(cursor)
            query["after"] = cursor

    async def submit(self, transaction: Transaction) -> bool:
        """Send a transaction, and say whether it was new to the node."""
        reply = await self.call("/transactions", transaction.to_payload())
        with self._reading():
            return not reply.boolean("duplicate")

    async def status(self, transaction_hash: bytes) -> TransactionStatus:
        try:
            reply = await self.call(f"/transactions/{transaction_hash.hex()}/status")
        except Refused as refusal:
            if refusal.status != 404:
                raise
            return TransactionStatus(Progress.NOT_FOUND, reason=refusal.reason)
        with self._reading():
            return TransactionStatus.from_json(reply)

    async def mine(self, blocks: int = 1) -> int:
        reply = await self.call("/dev/mine", {"blocks": blocks}, timeout=120)
        with self._reading():
            return reply.integer("height")

    async def faucet(self, account: Account, amount: int) -> bytes:
        reply = await self.call("/dev/faucet", {"address": str(account), "amount": amount})
        with self._reading():
            return reply.hex("transaction_hash", 32)


class _FeedSocket:
    def __init__(self, node: NodeClient, socket: aiohttp.ClientWebSocketResponse) -> None:
        self._node, self._socket = node, socket

    async def send(self, watch: Watch) -> None:
        async with self._node._dialling(TIMEOUT):
            await self._socket.send_json(watch.to_json())

    async def receive(self) -> Update:
        async with self._node._dialling(HEARTBEAT_SECONDS + TIMEOUT):
            message = await self._socket.receive()
        if message.type is not aiohttp.WSMsgType.TEXT:
            raise self._node._unreachable("its feed has closed")
        with self._node._reading():
            return Update.from_json(Fields.parse(message.data, "the node's update"))

"""What the clients of nodes and towers share: dialling, and reading replies and refusals."""

import asyncio
import os
import socket
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager, suppress
from ipaddress import ip_address
from typing import Self
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp

from mano.channel.accounts import BadAddress
from mano.channel.binary import Json, Malformed
from mano.channel.replies import (
    Refusal,
    Refused,
    Unreachable,
)
from mano.channel.shapes import Form, parse_json
from mano.channel.urls import parse_url
from mano.service.chain.reach import Reach, reach_of_host

TIMEOUT = 15.0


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

    def __init__(self, url: str, reach: Reach = Reach.MACHINE) -> None:
        """It dials nothing closer than its `reach`, wherever the URL's name leads."""
        self.url, self._reach = parse_url(url), reach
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
    ) -> Json:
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

    async def ask(
        self,
        reply: type[Form],
        path: str,
        body: Json | None = None,
        query: Mapping[str, str | int] | None = None,
        timeout: float = TIMEOUT,
    ) -> Form:
        """As `call`, for a reply of this shape."""
        given = await self.call(path, body, query, timeout)
        with self._reading():
            return reply.from_json(given, f"the {self.role}'s reply")

    @asynccontextmanager
    async def _dialling(self, timeout: float) -> AsyncIterator[aiohttp.ClientSession]:
        if self._session is None:
            self._session = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(socket_factory=self._socket),
                proxy=self._proxy,
                middlewares=[_no_redirect],
            )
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

    def _socket(self, target: aiohttp.AddrInfoType) -> socket.socket:
        family, kind, protocol, _, address = target
        if not self._proxy and reach_of_host(address[0]) < self._reach:
            raise OSError("its name leads into this machine or its network")
        return socket.socket(family, kind, protocol)

    def _read(self, status: int, data: bytes) -> Json:
        try:
            reply = parse_json(data, "the reply")
            if status < 300:
                return reply
            # Another program's 404 must not be taken for "no such game".
            refusal = Refusal.from_json(reply, "the refusal")
        except Malformed:
            raise self._unreachable(f"its answer (HTTP {status}) is not a mano one") from None
        if refusal.reason == "upstream_unreachable":
            # A follower lost its producer, perhaps after passing the request on.
            raise self._unreachable(refusal.error[:500])
        raise Refused(refusal.error[:500], refusal.reason[:100], status)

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

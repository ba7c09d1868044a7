"""Bounds on what an HTTP server's clients can tie up. aiohttp itself counts and hurries nobody.

A newcomer is never turned away, since whoever filled the server could then keep an override out.
Room is made for it at the cost of the network that holds the most.
"""

import asyncio
import ipaddress
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import cast

from mano.service.runtime.endpoints import LOOPBACK

Address = ipaddress.IPv4Address | ipaddress.IPv6Address


@dataclass(frozen=True)
class Limits:
    request_bytes: int = 640 * 1024
    """Room for the largest transaction in hex."""
    buffered_bytes: int = 128 * 1024 * 1024
    """Of all unanswered requests and unread replies together."""
    connections: int = 32_768
    network_connections: int = 256
    """A proxy has no such limit, since it speaks for many. Loopback is always one."""
    patience_seconds: float = 30
    """How long a client may take to send a request's head, to send its body, or to read a reply."""


def address_of(host: str) -> Address:
    """An IPv4 client of an IPv6 socket has the address that it would have anywhere else."""
    address = ipaddress.ip_address(host)
    return getattr(address, "ipv4_mapped", None) or address


def network_of(host: str) -> str:
    """The name under which a client is counted. One IPv6 customer has a whole /64."""
    address = address_of(host)
    if address.is_loopback:
        return LOOPBACK
    return str(address if address.version == 4 else ipaddress.IPv6Address(int(address) >> 64 << 64))


class Connections:
    """A server's connections by network, each network's longest unserved first."""

    def __init__(self, limits: Limits, proxies: Iterable[Address] = ()) -> None:
        self.limits = limits
        self._proxies = {address_of(str(proxy)) for proxy in proxies}
        self._unlimited = {LOOPBACK, *(network_of(str(proxy)) for proxy in self._proxies)}
        self._networks: dict[str, dict[Connection, int]] = {}
        self._count = self._buffered = 0

    def network_behind(self, host: str, forwarded_for: str) -> str:
        """Only a proxy is believed, and only its last entry: a client can write the others."""
        if (address := address_of(host)).is_loopback or address in self._proxies:
            with suppress(ValueError):
                return network_of(forwarded_for.rpartition(",")[2].strip())
        return network_of(host)

    def enter(self, connection: "Connection") -> None:
        own = self._networks.get(connection.network, {})
        is_limited = connection.network not in self._unlimited
        if is_limited and len(own) >= self.limits.network_connections:
            next(iter(own)).cut()
        elif self._count >= self.limits.connections:
            largest = max(self._networks.values(), key=len)
            next(iter(largest)).cut()
        self._networks.setdefault(connection.network, {})[connection] = 0
        self._count += 1

    def leave(self, connection: "Connection") -> None:
        own = self._networks.get(connection.network, {})
        if connection in own:
            self._count -= 1
            self._buffered -= own.pop(connection)
            if not own:
                del self._networks[connection.network]

    def serve(self, connection: "Connection", network: str) -> None:
        """Put it last in line to be cut, among those of the network for which it now speaks."""
        size = self._networks.get(connection.network, {}).get(connection)
        if size is not None:
            self.leave(connection)
            connection.network = network
            self.enter(connection)
            self.hold(connection, size)

    def hold(self, connection: "Connection", size: int) -> None:
        """Note how many bytes a connection now keeps in memory."""
        own = self._networks.get(connection.network, {})
        if connection in own:
            self._buffered += size - own[connection]
            own[connection] = size
        while self._buffered > self.limits.buffered_bytes:
            heaviest = max(self._networks.values(), key=lambda own: sum(own.values()))
            max(heaviest, key=heaviest.__getitem__).cut()


class Connection(asyncio.Protocol):
    """One connection. It stands before aiohttp's protocol, and passes everything on."""

    def __init__(self, inner: Callable[[], asyncio.Protocol], connections: Connections) -> None:
        self._inner, self._all = inner(), connections
        self.limits = connections.limits
        self._clock: asyncio.TimerHandle | None = None
        self._received = self._unread = 0
        self.dependent: asyncio.Task[object] | None = None
        """A handler that is cancelled if the connection is lost."""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._host = (transport.get_extra_info("peername") or ("0.0.0.0",))[0]
        self.network = self._own_network = network_of(self._host)
        self._all.enter(self)
        self._inner.connection_made(transport)
        self.await_client()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_clock()
        self._all.leave(self)
        self._inner.connection_lost(exc)
        if self.dependent:
            self.dependent.cancel()

    def cut(self) -> None:
        self._all.leave(self)
        self._transport.abort()

    def begin_request(self, forwarded_for: str) -> None:
        self._stop_clock()
        behind = forwarded_for and self._all.network_behind(self._host, forwarded_for)
        self._all.serve(self, behind or self._own_network)

    def await_client(self) -> None:
        """It is the client's turn: to read the reply, and to send its next request."""
        self._received, self.dependent = 0, None
        self._count_bytes()
        self._stop_clock()
        if not self._transport.is_closing():
            loop = asyncio.get_running_loop()
            self._clock = loop.call_later(self.limits.patience_seconds, self.cut)

    def data_received(self, data: bytes) -> None:
        # No more than one request's worth is kept, however long a websocket goes on.
        self._received = min(self._received + len(data), self.limits.request_bytes)
        self._inner.data_received(data)
        self._count_bytes()

    def pause_writing(self) -> None:
        self._unread = self._transport.get_write_buffer_size()
        self._inner.pause_writing()
        self._count_bytes()

    def resume_writing(self) -> None:
        self._unread = 0
        self._inner.resume_writing()
        self._count_bytes()

    def _count_bytes(self) -> None:
        self._all.hold(self, self._received + self._unread)

    def _stop_clock(self) -> None:
        if self._clock is not None:
            self._clock.cancel()

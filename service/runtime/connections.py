"""Bounds on what an HTTP server's clients can tie up. aiohttp itself counts and hurries nobody.

By default a newcomer is never turned away, since whoever filled the server could then keep an
override out. Room is made for it at the cost of the network that holds the most.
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
class HttpLimits:
    request_bytes: int = 640 * 1024
    """Room for the largest transaction in hex."""
    buffered_bytes: int = 128 * 1024 * 1024
    """Of all unanswered requests and unread replies together."""
    connections: int = 32_768
    network_connections: int = 256
    """A proxy has no such limit, since it speaks for many. Loopback is always one."""
    spare_connections: int | None = None
    """If set, no room is made. So many past a limit come in to be told why, and others are cut."""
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

    def __init__(self, limits: HttpLimits, proxies: Iterable[Address] = ()) -> None:
        self.limits = limits
        self._proxies = {address_of(str(proxy)) for proxy in proxies}
        self._unlimited = {LOOPBACK, *map(str, self._proxies)}
        self._networks: dict[str, dict[Connection, int]] = {}
        self.count = self._buffered = 0

    def network_behind(self, host: str, forwarded_for: str) -> str:
        """Only a proxy is believed, and only its last entry: a client can write the others."""
        address = address_of(host)
        if forwarded_for and (address.is_loopback or address in self._proxies):
            with suppress(ValueError):
                return self._network_of(forwarded_for.rpartition(",")[2].strip())
        return self._network_of(host)

    def _network_of(self, host: str) -> str:
        """A proxy is counted apart from the rest of its /64."""
        address = address_of(host)
        is_apart = address in self._proxies and not address.is_loopback
        return str(address) if is_apart else network_of(host)

    def is_limited(self, network: str) -> bool:
        return network not in self._unlimited

    def crowding(self, network: str, spare: int = 0) -> str | None:
        """Which limit has been passed by more than `spare`, if any."""
        most = self.limits.network_connections
        if self.is_limited(network) and len(self._networks.get(network, ())) > most + spare:
            return f"an address has at most {most} connections"
        if self.count > self.limits.connections + spare:
            return "the server has all the connections that it can hold"
        return None

    def enter(self, connection: "Connection") -> None:
        spare = self.limits.spare_connections
        if spare is None:
            self._make_room(connection.network)
        self._networks.setdefault(connection.network, {})[connection] = 0
        self.count += 1
        if spare is not None and self.crowding(connection.network, spare):
            connection.cut()

    def _make_room(self, network: str) -> None:
        own = self._networks.get(network, {})
        if self.is_limited(network) and len(own) >= self.limits.network_connections:
            next(iter(own)).cut()
        elif self.count >= self.limits.connections:
            largest = max(self._networks.values(), key=len)
            next(iter(largest)).cut()

    def leave(self, connection: "Connection") -> None:
        own = self._networks.get(connection.network, {})
        if connection in own:
            self.count -= 1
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
        self._inner, self.all = inner(), connections
        self.limits = connections.limits
        self._clock: asyncio.TimerHandle | None = None
        self._received = self._unread = 0
        self.dependent: asyncio.Task[object] | None = None
        """A handler that is cancelled if the connection is lost."""
        self.meter: Callable[[int], None] | None = None
        """Told the size of each read, once aiohttp has it."""
        self.deadline = 0.0
        """When the client's latest turn runs out, or would have, by the loop's clock."""
        self.has_hung_up = False
        self.lost: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._host = (transport.get_extra_info("peername") or ("0.0.0.0",))[0]
        self.network = self._own_network = self.all.network_behind(self._host, "")
        self._inner.connection_made(transport)
        self.all.enter(self)
        self.await_client()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_clock()
        self.all.leave(self)
        self._inner.connection_lost(exc)
        self.lost.set_result(None)
        self.meter = None
        if self.dependent:
            self.dependent.cancel()

    @property
    def unsent_bytes(self) -> int:
        return self._transport.get_write_buffer_size()

    def cut(self) -> None:
        self.all.leave(self)
        self._transport.abort()

    def hang_up(self, seconds: float) -> None:
        """Drop what the client sends until it hangs up too, or for so long.

        Closing with unread input would reset the connection, and could lose the last bytes sent.
        """
        self.has_hung_up = True
        if not self._transport.is_closing():
            self._start_clock(seconds)
            self._transport.resume_reading()
            with suppress(OSError):  # The client may have reset the connection already.
                self._transport.write_eof()

    def begin_request(self, forwarded_for: str) -> None:
        self._stop_clock()
        behind = forwarded_for and self.all.network_behind(self._host, forwarded_for)
        self.all.serve(self, behind or self._own_network)

    def await_client(self) -> None:
        """It is the client's turn: to read the reply, and to send its next request."""
        self.dependent = None
        self.release_input()
        if not self._transport.is_closing():
            self._start_clock(self.limits.patience_seconds)

    def release_input(self) -> None:
        """What has been received is dealt with, and no longer counts as held."""
        self._received = 0
        self._count_bytes()

    def data_received(self, data: bytes) -> None:
        if self.has_hung_up:
            return
        # No more than one request's worth is kept, however long a websocket goes on.
        self._received = min(self._received + len(data), self.limits.request_bytes)
        self._inner.data_received(data)
        self._count_bytes()
        if self.meter:
            self.meter(len(data))

    def pause_writing(self) -> None:
        self._unread = self.unsent_bytes
        self._inner.pause_writing()
        self._count_bytes()

    def resume_writing(self) -> None:
        self._unread = 0
        self._inner.resume_writing()
        self._count_bytes()

    def _count_bytes(self) -> None:
        self.all.hold(self, self._received + self._unread)

    def _start_clock(self, seconds: float) -> None:
        self._stop_clock()
        loop = asyncio.get_running_loop()
        self.deadline = loop.time() + seconds
        self._clock = loop.call_later(seconds, self.cut)

    def _stop_clock(self) -> None:
        if self._clock is not None:
            self._clock.cancel()

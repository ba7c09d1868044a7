"""One client's websocket, with bounds on what it can make the relay hold or wait for.

The protocol is that of websockets' sans-I/O layer. Driving it here makes sending a plain call that
no slow reader can hold up, and brings pings and fragments under the same limits as messages.
"""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from http import HTTPStatus
from typing import cast

from websockets.frames import CloseCode, Opcode
from websockets.frames import Frame as Fragment
from websockets.http11 import Request
from websockets.protocol import State
from websockets.server import ServerProtocol
from websockets.typing import Subprotocol

from mano.channel.binary import Malformed
from mano.channel.frames import SUBPROTOCOL, Refusal, encode_frame
from mano.relay import metrics
from mano.relay.limits import Limits
from mano.rules.errors import ManoError
from mano.service.runtime.allowance import Allowance


def _newest(_: ServerProtocol, offered: Sequence[Subprotocol]) -> Subprotocol | None:
    """A wallet that names none that we know is still served, with version 1's frames."""
    return Subprotocol(SUBPROTOCOL) if SUBPROTOCOL in offered else None


class Link(asyncio.Protocol):
    def __init__(self, limits: Limits, on_connection: Callable[["Link"], None]) -> None:
        self._limits = limits
        self._on_connection = on_connection
        self._loop = asyncio.get_running_loop()
        self._protocol = ServerProtocol(max_size=None, select_subprotocol=_newest)
        self._allowance = Allowance(limits.frames)
        self._request: Request | None = None
        self._messages = deque[bytes]()
        self._fragments = bytearray()
        self._unparsed_bytes = 0
        self._size_limit = limits.login_bytes
        self._arrival: asyncio.Future[None] | None = None
        self._heard = True
        self._paused = False
        self.closing = False
        self.closed: asyncio.Future[None] = self._loop.create_future()

    @property
    def knows_agreements(self) -> bool:
        return self._protocol.subprotocol == SUBPROTOCOL

    async def request(self) -> Request | None:
        """The HTTP request, or None if the client sent none."""
        while self._request is None and not self.closing:
            await self._wait()
        return None if self.closing else self._request

    def respond(self, status: HTTPStatus, text: str, content_type: str) -> None:
        response = self._protocol.reject(status, text)
        del response.headers["Content-Type"]
        response.headers["Content-Type"] = content_type
        if self._request and self._request.method == "HEAD":
            response.body = b""
        self._protocol.send_response(response)
        self._write()

    def accept(self, request: Request) -> None:
        """Upgrade to a websocket. A request that asks for none gets an error, and is closed."""
        self._protocol.send_response(self._protocol.accept(request))
        self._write()

    async def receive(self) -> bytes | None:
        """The next message, or None after the last. What came before a hang-up is still given."""
        while not self._messages:
            if self.closing:
                return None
            await self._wait()
        return self._messages.popleft()

    def send(self, message: bytes) -> None:
        if not self.closing:
            self._protocol.send_binary(message)
            self._write()

    def refuse(self, error: ManoError) -> None:
        """Say why, and close. What the client sent and is not yet read is dropped."""
        self._messages.clear()
        if self.closing:
            return
        metrics.REFUSALS.labels(error.reason).inc()
        if self._protocol.state is State.OPEN:
            self._protocol.send_binary(encode_frame(Refusal(error.reason, str(error))))
        self.close(CloseCode.POLICY_VIOLATION)

    def close(self, code: CloseCode = CloseCode.GOING_AWAY) -> None:
        if not self.closing:
            self._protocol.fail(code)
            self._write()

    def abort(self) -> None:
        self.closing = True
        self._transport.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self.host: str = (transport.get_extra_info("peername") or ("",))[0]
        self._timer = self._loop.call_later(self._limits.login_seconds, self._login_overdue)
        self._on_connection(self)

    def connection_lost(self, exc: Exception | None) -> None:
        self.closing = True
        self._timer.cancel()
        self._wake()
        self.closed.set_result(None)

    def data_received(self, data: bytes) -> None:
        if self.closing:
            return
        if self._messages:
            self._pause()
        self._heard = True
        self._unparsed_bytes += len(data)
        self._protocol.receive_data(data)
        try:
            for event in self._protocol.events_received():
                self._unparsed_bytes = 0
                if isinstance(event, Fragment):
                    self._take(event)
                elif isinstance(event, Request):
                    self._request = event
            self._check_size(self._unparsed_bytes)
        except ManoError as error:
            self.refuse(error)
        self._write()
        self._wake()

    def _take(self, fragment: Fragment) -> None:
        if not self._allowance.spend(1 + len(fragment.data) // 1024):
            raise ManoError("frames are coming faster than any game needs", "too_fast")
        if fragment.opcode is Opcode.TEXT:
            raise Malformed("a frame is a binary message, not text")
        if fragment.opcode is not Opcode.BINARY and fragment.opcode is not Opcode.CONT:
            return
        self._fragments += fragment.data
        self._check_size(len(self._fragments))
        if fragment.fin:
            self._messages.append(bytes(self._fragments))
            self._fragments.clear()
            if self._size_limit != self._limits.frame_bytes:
                # That was the login. Nothing more is read from the socket until it is judged.
                self._pause()
                self._size_limit = self._limits.frame_bytes
                self._set_timer(self._limits.ping_seconds, self._ping)

    def _check_size(self, size: int) -> None:
        if size > self._size_limit:
            raise ManoError(f"a frame here is at most {self._size_limit:,} bytes", "too_large")

    def _write(self) -> None:
        for data in self._protocol.data_to_send():
            if self._transport.is_closing():
                self.closing = True
                return
            if data:
                self._transport.write(data)
            else:
                self._hang_up()
        if (
            not self.closing
            and self._transport.get_write_buffer_size() > self._limits.backlog_bytes
        ):
            self.refuse(ManoError("this connection is not reading what it is sent", "too_slow"))

    def _hang_up(self) -> None:
        # Closing with unread input would reset the connection, and could lose the last frames.
        self.closing = True
        self._set_timer(self._limits.close_seconds, self.abort)
        self._resume()
        self._wake()
        with suppress(OSError):  # The client may have reset the connection already.
            self._transport.write_eof()

    def _wait(self) -> asyncio.Future[None]:
        self._resume()
        self._arrival = self._loop.create_future()
        return self._arrival

    def _wake(self) -> None:
        if self._arrival is not None and not self._arrival.done():
            self._arrival.set_result(None)

    def _pause(self) -> None:
        if not self._paused:
            self._paused = True
            self._transport.pause_reading()

    def _resume(self) -> None:
        if self._paused:
            self._paused = False
            self._transport.resume_reading()

    def _set_timer(self, seconds: float, action: Callable[[], None]) -> None:
        self._timer.cancel()
        self._timer = self._loop.call_later(seconds, action)

    def _login_overdue(self) -> None:
        self.refuse(ManoError(f"no login in {self._limits.login_seconds:g} seconds", "too_slow"))

    def _ping(self) -> None:
        if not self._heard:
            self.refuse(ManoError("this connection does not answer pings", "too_slow"))
        elif not self.closing:
            self._heard = False
            self._set_timer(self._limits.ping_seconds, self._ping)
            self._protocol.send_ping(b"")
            self._write()

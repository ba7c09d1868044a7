"""Where a server listens."""

import errno
import re
import resource
import socket
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from mano.rules.errors import ManoError

LOOPBACK = "127.0.0.1"
EVERY_ADDRESS = {"0.0.0.0": LOOPBACK, "::": "::1"}
"""Each with the address at which this machine reaches a server that listens there."""
RESERVED_FILES = 128
"""For a server's store, its own calls, and connections that are being refused."""
_ENDPOINT = re.compile(r"(?:(?P<host>\[[^\]]+\]|[^:/]*):)?(?P<port>[0-9]{1,5})")


@dataclass(frozen=True)
class Endpoint:
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> Self:
        """`HOST:PORT`, or a port alone for loopback. Port 0 takes any free one."""
        match = _ENDPOINT.fullmatch(text.strip())
        if not match or int(match["port"]) > 65535:
            raise ManoError(f"{text!r} is not HOST:PORT, like {LOOPBACK}:7700", "bad_listen")
        return cls((match["host"] or "").strip("[]") or LOOPBACK, int(match["port"]))

    @classmethod
    def of(cls, listener: socket.socket) -> Self:
        return cls(*listener.getsockname()[:2])

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    def bind(self) -> socket.socket:
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        try:
            listener = socket.create_server((self.host, self.port), family=family, backlog=1024)
        except (OSError, TypeError, ValueError) as error:
            in_use = getattr(error, "errno", None) == errno.EADDRINUSE
            cause = "the port is in use" if in_use else getattr(error, "strerror", error)
            raise ManoError(f"cannot listen on {self}: {cause}", "cannot_listen") from None
        # Connections inherit this. asyncio leaves it unset on a socket that it did not make, and
        # the second of two small writes then waits 40 ms for an acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener


def announce(program: str, url: str) -> None:
    """Say on standard output that a server is ready. Whoever started it waits for this line."""
    with suppress(OSError):  # A log on a full disk must not stop a server.
        print(f"{program} listening on {url}", flush=True)


def make_room_for(connections: int) -> int:
    """Raise the soft limit on open files, and say how many connections then fit."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = connections + RESERVED_FILES
    if soft == resource.RLIM_INFINITY or soft >= wanted:
        return connections
    # macOS reports no hard limit, yet may refuse more than 10,240.
    for files in (wanted, hard, 10_240):
        with suppress(ValueError, OSError):
            if soft < files <= wanted:
                resource.setrlimit(resource.RLIMIT_NOFILE, (files, hard))
                soft = files
    return max(soft - RESERVED_FILES, soft // 2)

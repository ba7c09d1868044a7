"""The relay, tower and page that a node names to wallets, and may serve on its own port."""

import asyncio
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from aiohttp import web
from msgspec.structs import replace

from mano.channel.replies import NodeInfo
from mano.channel.urls import parse_url
from mano.rules.errors import ManoError
from mano.service.render.exported import PATH, add_page
from mano.service.runtime.endpoints import EVERY_ADDRESS
from mano.service.runtime.gateway import answers, pass_on


@dataclass(frozen=True)
class Companions:
    relay: str | None = None
    tower: str | None = None
    page: Path | None = None
    one_port: bool = False
    """Whether wallets reach the relay and the tower through the node."""

    def add_to(self, app: web.Application) -> None:
        app[COMPANIONS] = self
        if self.page:
            add_page(app, self.page)
        for role, url in self._passed_on.items():
            pass_on(app, role, url)

    @property
    def _passed_on(self) -> dict[str, str]:
        named = {"relay": self.relay, "tower": self.tower} if self.one_port else {}
        return {role: parse_url(url) for role, url in named.items() if url}

    async def why_unhealthy(self) -> str | None:
        """Those behind this port cannot be asked by whoever watches it."""
        answered = await asyncio.gather(*map(answers, self._passed_on.values()))
        silent = (role for role, does in zip(self._passed_on, answered, strict=True) if not does)
        return "; ".join(f"the {role} does not answer" for role in silent) or None

    def named_in(self, info: NodeInfo, request: web.Request) -> NodeInfo:
        """Each at the address by which this client reaches it."""

        def reached(own: str | None, upstream: str | None, scheme: str, path: str) -> str | None:
            if own and self.one_port:
                return _own_url(request, scheme, path)
            url = own or upstream
            return url and as_reached(url, request.host)

        return replace(
            info,
            relay=reached(self.relay, info.relay, "ws", "/relay"),
            tower=reached(self.tower, info.tower, "http", "/tower"),
            page=_own_url(request, "http", PATH) if self.page else None,
        )


COMPANIONS = web.AppKey("companions", Companions)


def _own_url(request: web.Request, scheme: str, path: str) -> str | None:
    """The client alone is told, so it can mislead only itself with these headers."""
    secure = request.headers.get("X-Forwarded-Proto") == "https"
    try:
        return parse_url(f"http{'s' * secure}://{request.host}", scheme) + path
    except ManoError:
        return None


def as_reached(url: str, host_header: str) -> str | None:
    """A server that listens on every address is at the one by which the client came here."""
    if urlsplit(url if "://" in url else f"//{url}").hostname not in EVERY_ADDRESS:
        return url
    try:
        host = urlsplit(parse_url(host_header)).hostname or ""
    except ManoError:
        return None
    wildcard = "[::]" if "[::]" in url else "0.0.0.0"
    return url.replace(wildcard, f"[{host}]" if ":" in host else host, 1)

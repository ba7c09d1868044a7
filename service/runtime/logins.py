"""The names that a relay or a tower answers to.

A login is signed for the host and port that the wallet dialled. A server that took any name could
be handed a login by another, which would then read or disturb that player's game. So nothing that
a client says, such as its Host header, adds to the names.
"""

from collections.abc import Iterable
from contextlib import suppress
from ipaddress import ip_address

from mano.channel.urls import parse_url, server_name
from mano.lazy import load
from mano.rules.errors import ManoError
from mano.rules.text import quoted
from mano.service.runtime.connections import Address
from mano.service.runtime.endpoints import EVERY_ADDRESS, Endpoint


class BadLogin(ManoError):
    reason, status = "bad_login", 403


class OwnNames:
    """Each is `HOST[:PORT]` or a URL. The host 0.0.0.0 or [::] is every address of this machine.

    With none, the server is for this machine alone, on whatever port a tunnel or proxy shows it.
    """

    def __init__(self, role: str, names: Iterable[str] = ()) -> None:
        self._role = role
        self._names = {spelling for name in names for spelling in _spellings(name)}

    def require_for(self, listening: Endpoint) -> None:
        if not (self._names or ip_address(listening.host).is_loopback):
            raise ManoError(
                f"a {self._role} on {listening} needs --name HOST:PORT, as wallets dial it, or "
                f"another could pass on their logins; --name {listening} suits those who dial an "
                "address",
                "no_name",
            )

    def check(self, name: str, *, caller_is_local: bool) -> None:
        if not self._is_own(name, caller_is_local):
            raise BadLogin(
                f"the login is for {quoted(name)}, which is no --name of this {self._role}"
            )

    def _is_own(self, name: str, caller_is_local: bool) -> bool:
        host, _, port = name.rpartition(":")
        if name in self._names and host not in EVERY_ADDRESS:
            return True
        everywhere = [every for every in EVERY_ADDRESS if f"{every}:{port}" in self._names]
        if _is_local(host):
            # From another machine, that is the name of a server there.
            return caller_is_local and bool(everywhere or not self._names)
        return any(host in map(str, own_addresses(every)) for every in everywhere)


def own_addresses(every_address: str) -> list[Address]:
    """Those that this machine has now, in the family of 0.0.0.0 or of ::."""
    found = (
        ip_address(address.ip if isinstance(address.ip, str) else address.ip[0])
        for adapter in load("get_adapters", "ifaddr")()
        for address in adapter.ips
    )
    return [one for one in found if one.version == ip_address(every_address).version]


def _spellings(name: str) -> set[str]:
    """Behind a proxy, a missing port may be 80 or 443."""
    urls = (name if "://" in name else f"{scheme}://{name}" for scheme in ("http", "https"))
    return {server_name(parse_url(url)) for url in urls}


def _is_local(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback or host in EVERY_ADDRESS
    return host == "localhost"

"""Who is calling, and how much each address has used."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from weakref import WeakValueDictionary

from mano.relay.limits import Limits
from mano.service.runtime.allowance import Allowance
from mano.service.runtime.connections import Address, address_of, network_of
from mano.service.runtime.endpoints import LOOPBACK
from mano.service.runtime.recent import Recent

REMEMBERED_ADDRESSES = 65_536


@dataclass(slots=True, weakref_slot=True)
class Caller:
    logins: Allowance
    lookups: Allowance
    connections: int = 0

    @contextmanager
    def connected(self) -> Iterator[None]:
        self.connections += 1
        try:
            yield
        finally:
            self.connections -= 1


class Callers:
    def __init__(self, limits: Limits, proxies: frozenset[Address]) -> None:
        self._limits = limits
        self._proxies = {address_of(str(proxy)) for proxy in proxies}
        # A caller lives while it is connected or recent, so that hanging up resets nothing.
        self._known = WeakValueDictionary[str, Caller]()
        self._recent = Recent[str, Caller](REMEMBERED_ADDRESSES)

    def at(self, host: str) -> Caller | None:
        """None for a proxy, loopback included: it speaks for many, so it has no limits itself."""
        try:
            address, network = address_of(host.strip()), network_of(host.strip())
        except ValueError:
            return None
        if network == LOOPBACK or address in self._proxies:
            return None
        fresh = Caller(Allowance(self._limits.logins), Allowance(self._limits.lookups))
        caller = self._known.setdefault(network, fresh)
        self._recent.put(network, caller)
        return caller

    def behind_proxy(self, forwarded_for: list[str]) -> Caller | None:
        """Only the last entry is the proxy's own word. A client can write the others."""
        return self.at(",".join(forwarded_for).rpartition(",")[2])

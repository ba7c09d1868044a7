"""How close to this machine an address is. A chain's word must not bring a client any closer."""

import re
from contextlib import suppress
from enum import IntEnum
from functools import lru_cache
from ipaddress import IPv6Address, ip_address
from urllib.parse import urlsplit

from msgspec.structs import replace

from mano.channel.replies import NodeInfo
from mano.channel.urls import parse_url
from mano.rules.errors import ManoError

_NUMBER = re.compile(r"(^|\.)(0x[0-9a-f]*|[0-9]+)$")
"""A host that ends so is dialled as an address, in one of many spellings."""
_PRIVATE_NAME = re.compile(r"^[^.]*$|\.(local|internal|lan|home\.arpa)$")


class Reach(IntEnum):
    MACHINE = 0
    NETWORK = 1
    INTERNET = 2


def reach_of(url: str) -> Reach:
    """By its spelling. A name may still lead elsewhere, so a client checks what it dials too."""
    return reach_of_host((urlsplit(url).hostname or "").rstrip("."))


def kept_at_distance(said: NodeInfo, node: str) -> NodeInfo:
    """Without a relay or tower that is spelled as closer than the node which names it."""
    return replace(said, relay=_no_closer(said.relay, node), tower=_no_closer(said.tower, node))


@lru_cache(maxsize=64)
def _no_closer(url: str | None, node: str) -> str | None:
    with suppress(ManoError):
        if url and reach_of(parse_url(url)) >= reach_of(node):
            return url
    return None


def reach_of_host(host: str) -> Reach:
    try:
        address = ip_address(host)
    except ValueError:
        if f".{host}".endswith(".localhost") or _NUMBER.search(host):
            return Reach.MACHINE
        return Reach.NETWORK if _PRIVATE_NAME.search(host) else Reach.INTERNET
    if isinstance(address, IPv6Address):
        address = address.ipv4_mapped or address
    # A cloud's metadata is link-local, and no validator's place.
    if address.is_loopback or address.is_unspecified or address.is_link_local:
        return Reach.MACHINE
    return Reach.INTERNET if address.is_global else Reach.NETWORK

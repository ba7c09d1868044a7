"""A play-money node, a relay and a tower, for as long as their parent wants them."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path

from mano.channel.amounts import format_amount
from mano.channel.urls import parse_url
from mano.host.child import Child, local_url
from mano.service.runtime.endpoints import LOOPBACK, Endpoint
from mano.service.runtime.tasks import alongside

FEE = 60_000
"""Of a new chain. Friends stake 1 ZBC, which the fees of the longest game must not pass."""


@dataclass(frozen=True)
class Hosted:
    node: Endpoint
    relay: Endpoint
    children: tuple[Child, ...]

    @property
    def url(self) -> str:
        """The node, as this machine reaches it."""
        return local_url(self.node)

    async def keep_running(self, say: Callable[[str], None]) -> None:
        """For ever, or until the failure of the first child that stops."""
        async with alongside(*(child.keep_serving(say) for child in self.children)):
            await asyncio.Future()


@asynccontextmanager
async def hosting(
    folder: Path,
    listen: Endpoint,
    block_time: str,
    *,
    for_friends: bool = False,
    names: Sequence[str] = (),
    page: Path | None = None,
    ntfy: str | None = None,
) -> AsyncIterator[Hosted]:
    """Serve the chain in `folder`, begun now if there is none.

    `for_friends` there is a tower too, and the node's port leads to everything. They reach it by
    the address that it listens on, or by one of the `names`.
    """
    with listen.bind() as trial:
        node_at = Endpoint.of(trial)
    node, relay, tower = (Child(name, folder) for name in ("node", "relay", "tower"))
    children = (node, relay, tower) if for_friends else (node, relay)
    if not (folder / "node" / "chain.sqlite").exists():
        await node.run("init", "--dev", "--block-time", block_time, "--min-fee", format_amount(FEE))
    try:
        of_node = "--node", local_url(node_at)
        logins = _name_options(names, node_at) if for_friends else []
        relay_at = await relay.serve(Endpoint(LOOPBACK, 0), *of_node, *logins)
        named = ["--relay", local_url(relay_at), *(["--page", str(page)] if page else [])]
        if for_friends:
            options = *logins, *(("--ntfy", ntfy) if ntfy else ())
            tower_at = await tower.serve(Endpoint(LOOPBACK, 0), *of_node, *options)
            named += "--tower", local_url(tower_at), "--one-port"
        yield Hosted(await node.serve(node_at, "run", *named), relay_at, children)
    finally:
        await asyncio.gather(*(child.stop() for child in children))


async def upgrade(folder: Path) -> None:
    """Move the chain in `folder`, which is not being served, to the newest protocol."""
    await Child("node", folder).run("upgrade", "--yes")


def url_of(name: str, port: int) -> str:
    """A bare host is at that port. A router, a proxy or a tunnel may have one of its own."""
    is_whole = "://" in name or "]:" in name or name.count(":") == 1
    return parse_url(name if is_whole else f"http://{Endpoint(name, port)}")


def _name_options(names: Sequence[str], listening: Endpoint) -> list[str]:
    """The relay and the tower see only the node's calls, so they are told what friends dial."""
    host = listening.host
    hosts = *names, host, *["localhost"] * ip_address(host).is_loopback
    return [f"--name={url_of(name, listening.port)}" for name in hosts]

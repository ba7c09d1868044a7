"""`mano-node run`."""

import logging
import socket
import ssl
from contextlib import AsyncExitStack, aclosing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from mano.channel.urls import parse_url
from mano.node.api import node_application
from mano.node.api.companions import Companions
from mano.node.cli.options import data_option, parse_hash, parse_urls
from mano.node.explorer.routes import with_explorer
from mano.node.node import Node, open_node
from mano.node.roles.cluster.etcd import Etcd, tls_context
from mano.node.roles.cluster.member import Member
from mano.node.roles.cluster.sharedlog import SharedLog
from mano.node.roles.follow.follower import Follower, begin_following
from mano.node.roles.follow.peer import require_chain
from mano.node.roles.producer import Producer
from mano.node.roles.recovery import Recovery
from mano.node.storage.folder import NodeKeys, mark_behind
from mano.rules.errors import ManoError
from mano.service.cli.options import proxy_option
from mano.service.runtime.connections import Address
from mano.service.runtime.endpoints import EVERY_ADDRESS, LOOPBACK, Endpoint, announce
from mano.service.runtime.eventloop import run_server
from mano.service.runtime.files import hold_folder
from mano.service.runtime.http import serving

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_NEEDS = (
    ("advertise", "etcd"),
    ("etcd_ca", "etcd"),
    ("etcd_cert", "etcd"),
    ("etcd_cert", "etcd_key"),
    ("etcd_key", "etcd_cert"),
)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Plan:
    folder: Path
    endpoint: Endpoint
    proxies: tuple[Address, ...]
    companions: Companions
    upstreams: list[str]
    genesis_hash: bytes | None
    witnesses: list[str] | None
    etcd: list[str]
    etcd_tls: ssl.SSLContext | None
    advertised: str | None


@click.command()
@data_option
@click.option("--listen", default=f"{LOOPBACK}:7700", show_default=True, metavar="HOST:PORT")
@proxy_option
@click.option("--relay", metavar="URL", help="A relay to name to wallets.")
@click.option("--tower", metavar="URL", help="A tower to name to wallets in browsers.")
@click.option("--one-port", is_flag=True, help="Serve those two here, as /relay and /tower.")
@click.option(
    "--page",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Serve what `mano page` wrote, as /play/.",
)
@click.option("--follow", metavar="URL,...", help="Replay these nodes' blocks, and make none.")
@click.option("--genesis-hash", metavar="HEX", help="Refuse any other chain.")
@click.option(
    "--catch-up",
    metavar="URL,...|none",
    help="After a restore: every node that may hold later blocks, to take before signing.",
)
@click.option("--etcd", metavar="URL,...", help="Take turns with other producers through etcd.")
@click.option("--etcd-ca", type=_FILE, help="The authority that signed etcd's certificates.")
@click.option("--etcd-cert", type=_FILE, help="The certificate to show to etcd.")
@click.option("--etcd-key", type=_FILE, help="That certificate's key.")
@click.option("--advertise", metavar="URL", help="Where the other producers reach this one.")
def run(folder: Path, **given: Any) -> None:
    """Produce blocks, or follow a node that does, and serve the API."""
    plan = _plan(folder, given)
    with hold_folder(folder), plan.endpoint.bind() as listener:
        run_server(_run(plan, listener))


def _plan(folder: Path, given: dict[str, Any]) -> _Plan:
    # An empty value, as from an unset variable, must not turn a follower into a lone producer.
    named = {name for name, value in given.items() if value is not None}
    for name, needed in _NEEDS:
        if name in named and needed not in named:
            raise click.UsageError(f"--{name} needs --{needed}".replace("_", "-"))
    if "follow" in named and named & {"etcd", "catch_up"}:
        raise click.UsageError("a node that follows makes no blocks: drop --etcd and --catch-up")
    if "relay" in named:
        parse_url(given["relay"], "ws")
    tower = parse_url(given["tower"]) if "tower" in named else None
    etcd = parse_urls(given["etcd"]) if "etcd" in named else []
    witnesses, tls = None, None
    if "catch_up" in named:
        witnesses = [] if given["catch_up"].lower() == "none" else parse_urls(given["catch_up"])
    if named & {"etcd_ca", "etcd_cert"}:
        if not all(url.startswith("https://") for url in etcd):
            raise click.UsageError("with certificates, each --etcd URL must start with https://")
        tls = tls_context(given["etcd_ca"], given["etcd_cert"], given["etcd_key"])
    return _Plan(
        folder=folder,
        endpoint=Endpoint.parse(given["listen"]),
        proxies=given["proxies"],
        companions=Companions(given["relay"], tower, given["page"], given["one_port"]),
        upstreams=parse_urls(given["follow"]) if "follow" in named else [],
        genesis_hash=parse_hash(given["genesis_hash"]) if "genesis_hash" in named else None,
        witnesses=witnesses,
        etcd=etcd,
        etcd_tls=tls,
        advertised=parse_url(given["advertise"]) if "advertise" in named else None,
    )


async def _run(plan: _Plan, listener: socket.socket) -> None:
    if plan.upstreams:
        await begin_following(plan.folder, plan.upstreams, plan.genesis_hash)
    async with open_node(plan.folder) as node, AsyncExitStack() as stack:
        require_chain(str(plan.folder), node.genesis.hash, plan.genesis_hash or node.genesis.hash)
        log.info("chain %s is at height %d", node.genesis.hash.hex(), node.tip.height)
        role = await _role(plan, node, Endpoint.of(listener), stack)
        if role.forwarder:
            await stack.enter_async_context(aclosing(role.forwarder))
        producer = role if isinstance(role, Producer) else None
        app = with_explorer(node_application(node, producer, plan.companions, role.forwarder))
        async with serving(app, listener, proxies=plan.proxies):
            announce("mano-node", f"http://{Endpoint.of(listener)}")
            await node.supervisor.run_to_end("the task that adds blocks", role.run)


async def _role(
    plan: _Plan, node: Node, endpoint: Endpoint, stack: AsyncExitStack
) -> Producer | Follower:
    if plan.upstreams:
        mark_behind(plan.folder)
        follower = Follower(node, plan.folder, plan.upstreams)
        await follower.forwarder.point_at(plan.upstreams[0])
        return follower
    keys, recovery = NodeKeys.read(plan.folder), Recovery(node, plan.folder, plan.witnesses)
    if not plan.etcd:
        producer = Producer(node, keys)
        await recovery.finish()
        return producer
    if plan.advertised is None and endpoint.host in EVERY_ADDRESS:
        message = f"the other producers cannot dial {endpoint}: give --advertise URL"
        raise ManoError(message, "no_advertise")
    etcd = await stack.enter_async_context(Etcd(plan.etcd, plan.etcd_tls))
    url = plan.advertised or f"http://{endpoint}"
    return Member(keys, SharedLog(etcd, node.genesis.hash), url, recovery)

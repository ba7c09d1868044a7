"""A play-money node, a relay and a tower, as child processes that cannot outlive their parent."""

import asyncio
import os
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from mano.channel.amounts import format_amount
from mano.rules.errors import ManoError
from mano.service.children import NTFY_TOKEN
from mano.service.endpoints import LOOPBACK, Endpoint
from mano.service.eventloop import TETHER
from mano.service.files import is_full, make_private

FEE = 60_000
"""Of a new chain. Friends stake 1 or 2 ZBC: at a lower fee the larger pot would repay a cheat for
filling a window, and at a higher one the fees of a long game could pass the smaller stake."""
STOP_SECONDS = 10
_EVERY_ADDRESS = {"0.0.0.0": LOOPBACK, "::": "::1"}


@dataclass(frozen=True)
class Child:
    name: str
    process: Process
    log: Path

    def failure(self) -> ManoError:
        if is_full(self.log.parent):
            message = f"the {self.name} has stopped, and the disk is full: see {self.log.parent}"
            return ManoError(message, "server_failed")
        lines = self.log.read_text(errors="replace").splitlines()
        last = lines[-1] if lines else ""
        if last.startswith("error: "):
            return ManoError(f"the {self.name}: {last.removeprefix('error: ')}", "server_failed")
        return ManoError(f"the {self.name} has stopped: see {self.log}", "server_failed")


@dataclass(frozen=True)
class Hosted:
    node: Endpoint
    relay: Endpoint
    children: tuple[Child, ...]

    @property
    def url(self) -> str:
        """The node, as this machine reaches it."""
        return _local_url(self.node)

    async def keep_running(self) -> None:
        """Wait for ever, or raise the failure of the first child that stops."""
        waits = {asyncio.create_task(child.process.wait()): child for child in self.children}
        try:
            done, _ = await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for wait in waits:
                wait.cancel()
        raise waits[done.pop()].failure()


@asynccontextmanager
async def hosting(
    folder: Path,
    listen: Endpoint,
    block_time: str,
    *,
    for_friends: bool = False,
    page: Path | None = None,
    ntfy: str | None = None,
) -> AsyncIterator[Hosted]:
    """Serve the chain in `folder`, begun now if there is none. The relay takes the next port.

    `for_friends` there is a tower too, and the node's port leads to everything.
    """
    with listen.bind() as trial:
        node_at = Endpoint.of(trial)
    if not (folder / "node" / "chain.sqlite").exists():
        terms = "--block-time", block_time, "--min-fee", format_amount(FEE)
        await _run_node(folder, "init", "--dev", *terms)
    async with AsyncExitStack() as stack:
        children = []

        async def serve(name: str, at: Endpoint, *arguments: str) -> Endpoint:
            where = "--data", str(folder / name), "--listen", str(at)
            child = await stack.enter_async_context(_child(name, folder, *arguments, *where))
            children.append(child)
            return await _listening(child)

        of_node = "--node", _local_url(node_at)
        next_port = Endpoint(node_at.host, listen.port and listen.port + 1)
        relay_at = await serve("relay", next_port, *of_node)
        named = ["--relay", _local_url(relay_at), *(["--page", str(page)] if page else [])]
        if for_friends:
            telling = ("--ntfy", ntfy) if ntfy else ()
            tower_at = await serve("tower", Endpoint(LOOPBACK, 0), *of_node, *telling)
            named += "--tower", _local_url(tower_at), "--one-port"
        yield Hosted(await serve("node", node_at, "run", *named), relay_at, tuple(children))


async def upgrade(folder: Path) -> None:
    """Move the chain in `folder`, which is not being served, to the newest protocol."""
    await _run_node(folder, "upgrade", "--yes")


async def _run_node(folder: Path, command: str, *options: str) -> None:
    async with _child("node", folder, command, "--data", str(folder / "node"), *options) as child:
        if await child.process.wait():
            raise child.failure()


def _local_url(endpoint: Endpoint) -> str:
    return f"http://{Endpoint(_EVERY_ADDRESS.get(endpoint.host, endpoint.host), endpoint.port)}"


@asynccontextmanager
async def _child(name: str, folder: Path, *arguments: str) -> AsyncIterator[Child]:
    """In a session of its own, so that Ctrl-C reaches the parent alone, which stops it in turn."""
    log = folder / f"{name}.log"
    environment = {
        key: value
        for key, value in os.environ.items()
        if (key, name) == (NTFY_TOKEN, "tower") or not key.startswith("MANO_")
    }
    with log.open("ab") as errors:
        make_private(log)
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", f"mano.{name}", *arguments),
            stdin=PIPE,
            stdout=PIPE,
            stderr=errors,
            env={**environment, TETHER: "1"},
            start_new_session=True,
        )
    try:
        yield Child(name, process, log)
    finally:
        assert process.stdin is not None
        process.stdin.close()
        try:
            await asyncio.wait_for(process.wait(), STOP_SECONDS)
        except TimeoutError:
            with suppress(ProcessLookupError):
                process.kill()


async def _listening(child: Child) -> Endpoint:
    assert child.process.stdout is not None
    line = await child.process.stdout.readline()
    if not line:
        await child.process.wait()
        raise child.failure()
    return Endpoint.parse(line.decode().rpartition("//")[2])

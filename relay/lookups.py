"""What the relay asks its node, which is believed only while it stays on the relay's chain."""

import asyncio
import logging

from mano.channel.apps import App
from mano.relay.limits import RelayLimits
from mano.relay.store import RelayStore
from mano.rules.errors import ManoError
from mano.service.chain.client import NodeClient

log = logging.getLogger(__name__)


class WrongChain(ManoError):
    reason = "wrong_chain"


class NodeUnreachable(ManoError):
    reason = "node_unreachable"


class Lookups:
    def __init__(
        self, node: NodeClient, store: RelayStore, limits: RelayLimits, genesis_hash: bytes | None
    ) -> None:
        self._node = node
        self._store = store
        self._limits = limits
        self._running = asyncio.Semaphore(limits.running_lookups)
        self._waiting = 0
        self._adopting = asyncio.Lock()
        self._reachable = True
        self.genesis_hash = genesis_hash

    async def confirm(self, deadline: float) -> bytes:
        """Check that the node is on this folder's chain. A new folder takes the node's."""
        genesis_hash, _ = await self._ask(None, deadline)
        return genesis_hash

    async def app(self, app_id: int, deadline: float) -> App | None:
        _, app = await self._ask(app_id, deadline)
        return app

    async def _ask(self, app_id: int | None, deadline: float) -> tuple[bytes, App | None]:
        if self._waiting >= self._limits.waiting_lookups:
            raise ManoError("the relay is waiting for its node: try again soon", "busy")
        self._waiting += 1
        try:
            async with asyncio.timeout_at(deadline), self._running:
                found = (await self._node.info()).genesis_hash
                app = None if app_id is None else await self._node.app(app_id)
        except (ManoError, TimeoutError) as error:
            self._report(str(error) or f"the node at {self._node.url} does not answer in time")
            # This text goes to strangers, so the node's address stays in the log.
            raise NodeUnreachable("the relay cannot reach its node to look this game up") from None
        finally:
            self._waiting -= 1
        await self._require(found)
        self._report(None)
        return found, app

    async def _require(self, found: bytes) -> None:
        async with self._adopting:
            if self.genesis_hash is None:
                await self._store.set_genesis_hash(found)
                self.genesis_hash = found
        if found != self.genesis_hash:
            raise WrongChain(
                f"the relay's node is on chain {found.hex()[:16]}, but its data folder belongs to "
                f"chain {self.genesis_hash.hex()[:16]}"
            )

    def _report(self, trouble: str | None) -> None:
        """Log an outage once, and its end."""
        if trouble and self._reachable:
            log.warning("%s; serving only the games already known", trouble)
        elif not trouble and not self._reachable:
            log.info("the node answers again")
        self._reachable = not trouble

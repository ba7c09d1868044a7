"""What the relay asks of the chain, within bounds that strangers cannot stretch."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

from mano.channel.apps import App
from mano.relay.limits import RelayLimits
from mano.relay.store import RelayStore
from mano.rules.errors import ManoError
from mano.service.chain.lookups import versions_of
from mano.service.chain.nodeapi import NodeApi
from mano.service.chain.view import VerifiedView

T = TypeVar("T")

log = logging.getLogger(__name__)


class WrongChain(ManoError):
    reason = "wrong_chain"


class NodeUnreachable(ManoError):
    reason = "node_unreachable"


class Lookups:
    def __init__(
        self, chain: VerifiedView[NodeApi], store: RelayStore, limits: RelayLimits
    ) -> None:
        self._chain, self._store, self._limits = chain, store, limits
        self._running = asyncio.Semaphore(limits.running_lookups)
        self._waiting = 0
        self._keeping = asyncio.Lock()
        self._reachable = True
        self._kept = chain.belief.anchor

    @property
    def genesis_hash(self) -> bytes | None:
        return self._kept.genesis_hash if self._kept else None

    async def confirm(self, deadline: float) -> bytes:
        """Check that the node is on this folder's chain. A new folder takes the node's."""
        return (await self._ask(self._chain.check, deadline)).genesis_hash

    async def app(self, app_id: int, deadline: float) -> App | None:
        """In a split view, a game goes on for as long as any node says so."""
        versions = await self._ask(partial(versions_of, self._chain, app_id), deadline)
        return min(versions, key=lambda app: (app is None, app is not None and app.ended))

    async def _ask(self, ask: Callable[[], Awaitable[T]], deadline: float) -> T:
        if self._waiting >= self._limits.waiting_lookups:
            raise ManoError("the relay is waiting for its node: try again soon", "busy")
        self._waiting += 1
        try:
            async with asyncio.timeout_at(deadline), self._running:
                found = await ask()
        except (ManoError, TimeoutError) as error:
            # These texts go to strangers, so the node's address stays in the log.
            if isinstance(error, ManoError) and error.reason == WrongChain.reason:
                ours = (self._chain.genesis_hash or b"").hex()[:16]
                message = (
                    f"the relay's node is on another chain: its folder belongs to chain {ours}"
                )
                raise WrongChain(message) from None
            url = self._chain.leader.client.url
            self._report(str(error) or f"the node at {url} does not answer in time")
            raise NodeUnreachable("the relay cannot reach its node to look this game up") from None
        finally:
            self._waiting -= 1
        await self._keep_anchor()
        self._report(None)
        return found

    async def _keep_anchor(self) -> None:
        async with self._keeping:
            anchor, kept = self._chain.belief.anchor, self._kept
            if anchor and not (kept and kept.essentials == anchor.essentials):
                await self._store.keep_anchor(anchor)
                self._kept = anchor

    def _report(self, trouble: str | None) -> None:
        """Log an outage once, and its end."""
        if trouble and self._reachable:
            log.warning("%s; serving only the games already known", trouble)
        elif not trouble and not self._reachable:
            log.info("the node answers again")
        self._reachable = not trouble

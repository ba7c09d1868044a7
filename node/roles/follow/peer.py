"""Another node, as a source of blocks."""

from mano.channel.genesis import Genesis
from mano.channel.replies import BlockSummary, NodeInfo
from mano.rules.errors import ManoError
from mano.service.chain.client import PAGE_SECONDS, NodeClient


class Peer(NodeClient):
    async def genesis(self, timeout: float = PAGE_SECONDS) -> Genesis:
        return await super().genesis(timeout)

    async def info_of(self, genesis: Genesis, after: int | None = None) -> NodeInfo:
        """As `info`, but a node on another chain is refused."""
        info = await self.info(after)
        require_chain(f"the node at {self.url}", info.genesis_hash, genesis.hash)
        return info

    async def block_hash(self, height: int) -> bytes:
        return (await self.ask(BlockSummary, f"/blocks/{height}")).block_hash


def require_chain(holder: str, found: bytes, wanted: bytes) -> None:
    if found != wanted:
        message = f"{holder} is on chain {found.hex()}, not on {wanted.hex()}"
        raise ManoError(message, "wrong_chain")

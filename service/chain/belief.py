"""What a client believes of its chain, and the requests by which it comes to believe more."""

from collections.abc import Callable

from mano.channel import trust
from mano.channel.genesis import Genesis
from mano.channel.headers import Header
from mano.channel.trust import Anchor, BadProof, OtherValidators
from mano.rules.errors import ManoError
from mano.service.chain.nodeapi import NodeApi
from mano.service.runtime.recent import Recent

HEADERS_REMEMBERED = 1024


class Belief:
    """It stores nothing: the caller keeps `anchor` for the next run. With none, any chain will do.

    `advice` ends the message about a node that is on another chain.
    """

    def __init__(self, anchor: Anchor | None, advice: str, new_set: Callable[[], None]) -> None:
        self.anchor, self._advice, self._new_set = anchor, advice, new_set
        self.genesis: Genesis | None = None
        self._headers = Recent[int, Header](HEADERS_REMEMBERED)

    @property
    def seen(self) -> int:
        """The height of the highest sealed block."""
        return self.anchor.header.height if self.anchor and self.anchor.header else 0

    @property
    def proved(self) -> bool:
        """Whether the chain has reached the version from which no node's word counts."""
        return bool(self.anchor and self.genesis and self.anchor.needs_proofs(self.genesis))

    async def require_chain(self, node: NodeApi, said: bytes) -> None:
        self._require(node, said, said)
        if self.genesis is None:
            genesis = await node.genesis()
            self._require(node, genesis.hash, said)
            self.genesis, self.anchor = genesis, self.anchor or Anchor(genesis.hash)

    def _require(self, node: NodeApi, shown: bytes, said: bytes) -> None:
        if shown != (pinned := self.anchor.genesis_hash if self.anchor else said):
            raise ManoError(
                f"the node at {node.url} is on another chain (genesis {shown.hex()[:12]}, "
                f"not {pinned.hex()[:12]}): {self._advice}",
                "wrong_chain",
            )

    async def take(self, node: NodeApi, header: Header, *, past: bool = False) -> None:
        """Raise unless the header may be acted on. A `past` one may be of a retired set."""
        if past and self._headers.get(header.height) == header:
            return None
        while True:
            try:
                return self._take(header)
            except OtherValidators as error:
                if await self._follow_handovers(node):
                    continue
                if header.height > self.seen and not (self.anchor and self.anchor.mark):
                    raise BadProof(str(error)) from None
                raise ManoError(
                    f"the node at {node.url} is behind: {error}", "node_behind"
                ) from None

    def _take(self, header: Header) -> None:
        assert self.anchor and self.genesis
        if trust.believe(self.anchor, self.genesis, header):
            self.anchor = trust.after_header(self.anchor, header, self._headers.get(header.height))
            self._headers.put(header.height, header)

    async def _follow_handovers(self, node: NodeApi) -> bool:
        """Say whether a later set is known now, from this node or from another meanwhile."""
        assert self.anchor and self.genesis
        genesis, reached = self.genesis, self.anchor

        def serial(anchor: Anchor) -> int:
            return anchor.present_set(genesis).serial

        before = serial(reached)
        while True:
            after = serial(reached)
            for handover in await node.handovers(after):
                if handover.validators.serial > serial(reached):
                    reached = trust.after_handover(reached, genesis, handover)
            if not reached.mark or serial(reached) == after:
                break
        # Short of a link's set, they may be a retired key's fork, and would shut out the true ones.
        if not reached.mark and serial(reached) > before:
            self.anchor = self.anchor.merged(reached)
            self._new_set()
        return serial(self.anchor) > before

"""What a node that may be lying has to prove, with what the players and the producer signed.

That is what became of a transaction, and a game's terms, which no receipt signs: what is played,
by whom, for how much, and who opens.
"""

import asyncio
from collections.abc import Callable

from mano.channel.apps import OPENING_DELAY, App, Status, drawn_seat, short_id
from mano.channel.blocks import Block
from mano.channel.bodies import CreateApp, JoinApp, decode_body
from mano.channel.replies import Effect, TransactionStatus, Unreachable
from mano.channel.signatures import verify
from mano.channel.stakes import Stakes
from mano.channel.transactions import Transaction
from mano.rules.errors import ManoError
from mano.service.chain.nodes import CheckedNode, NodeApi
from mano.service.runtime.recent import Recent

STAKES_SECONDS = 15.0
"""Each request has its own limit. This one is for a node whose pages never end."""
_PROOFS_REMEMBERED = 1024


class KnownTerms:
    """Of games that have started. `kept` gives the ones that a game is being played by."""

    def __init__(self, kept: Callable[[int], App | None]) -> None:
        self._kept = kept
        self._proved = Recent[int, App](_PROOFS_REMEMBERED)

    def of(self, app_id: int) -> App | None:
        return self._proved.get(app_id) or self._kept(app_id)

    async def check(self, node: CheckedNode[NodeApi], app: App) -> None:
        """A sole node is trusted, until it changes its word."""
        if app.opening_seat is not None and (app.status is Status.OPEN or len(app.players) != 2):
            both = f"shows game {short_id(app.id)} as both an offer and under way"
            raise _lie(node.client, both)
        known = self.of(app.id)
        in_doubt = not app.fits(known) if known else node.nodes.several
        if in_doubt:
            await prove_terms(node, app)
            if app.opening_seat is not None:
                self._proved.put(app.id, app)


async def prove_terms(node: CheckedNode[NodeApi], app: App) -> None:
    """Raise unless signed blocks have the offer and, if `app` shows them, the join and the draw."""
    if not await _in_blocks(node, app):
        raise _lie(node.client, f"gives game {short_id(app.id)} terms that its blocks do not")


async def prove_stakes(node: NodeApi, genesis_hash: bytes, app: App) -> Stakes:
    """Blocks cannot show that a game is of this chain: a producer signs whatever it likes."""
    try:
        async with asyncio.timeout(STAKES_SECONDS):
            stakes = Stakes(*[await node.stake(app.id, player) for player in app.players])
    except TimeoutError:
        raise Unreachable(f"the node at {node.url} is too slow", "node_unreachable") from None
    try:
        stakes.require(genesis_hash, app)
    except ManoError as error:
        raise _lie(node, f"shows a game that is false, since {error}") from None
    return stakes


async def prove_effect(node: CheckedNode[NodeApi], sent: bytes, said: TransactionStatus) -> None:
    """Raise unless the transaction with this hash is in a signed block, as the node has said."""
    try:
        entries = (await _signed_block(node, said.block_height or 0)).entries
        fates = {entry.transaction.hash: (entry.effect, entry.reason) for entry in entries}
        if fates.get(sent) != (said.effect, said.reason):
            raise _lie(node.client, "says of a transaction what its blocks do not")
    except ManoError as error:
        # The transaction's fate is as unknown as if no answer had come.
        raise Unreachable(str(error), error.reason) from None


def _lie(node: NodeApi, what: str) -> ManoError:
    return ManoError(f"the node at {node.url} {what}: stop using it", "node_inconsistent")


async def _in_blocks(node: CheckedNode[NodeApi], app: App) -> bool:
    block = await _signed_block(node, app.created_height)
    if not any(_offers(app, sent) for sent in _applied(block, CreateApp.TYPE)):
        return False
    if app.joined_height is None:
        return len(app.players) == 1 and app.opening_seat is None
    block, join = await _signed_block(node, app.joined_height), app.join().encode()
    joiners = tuple(sent.sender for sent in _applied(block, JoinApp.TYPE) if sent.body == join)
    if not joiners or joiners != app.players[1:]:
        return False
    if app.opening_seat is None:
        return True
    # One key may have signed other chains, so the draw has to descend from the join.
    for _ in range(OPENING_DELAY):
        parent, block = block, await _signed_block(node, block.height + 1)
        if block.parent != parent.hash:
            return False
    return app.opening_seat == drawn_seat(app.id, block.seed)


async def _signed_block(node: CheckedNode[NodeApi], height: int) -> Block:
    block, genesis = await node.client.block(height), node.nodes.genesis
    if not (genesis and verify(genesis.authority, block.hash, block.signature)):
        raise _lie(node.client, "gives a block that the producer did not sign")
    if block.height != height:
        raise _lie(node.client, f"gives block {block.height:,} for block {height:,}")
    return block


def _applied(block: Block, kind: int) -> list[Transaction]:
    applied = (entry.transaction for entry in block.entries if entry.effect is Effect.APPLIED)
    return [sent for sent in applied if sent.type == kind]


def _offers(app: App, sent: Transaction) -> bool:
    body = decode_body(sent.type, sent.body) if sent.id == app.id else None
    return isinstance(body, CreateApp) and App.offered(sent, body, app.created_height).fits(app)

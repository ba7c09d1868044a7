"""Replaying a page of encoded blocks, up to the first that is not what its replay gives."""

from collections.abc import Sequence

from mano.channel.blocks import Block
from mano.channel.versions import NewerProtocol
from mano.node.chain.batch import Batch
from mano.node.replay.fast import FastReplay
from mano.node.replay.speculation import replay_speculatively
from mano.rules.errors import ManoError


def read_block(data: bytes, height: int) -> Block:
    try:
        return Block.decode(data)
    except NewerProtocol as error:
        raise NewerProtocol(f"at height {height}, {error}") from None
    except ManoError as error:
        raise ManoError(f"block {height} cannot be read: {error}", "malformed_block") from None


def replay_blocks(batch: Batch, encoded: Sequence[bytes], judge: FastReplay) -> None:
    """Grow the batch. If a block is refused, those before it stay."""
    # A lone block is the latest, and its overrides extend transcripts that the judge remembers.
    if len(encoded) > 1:
        with judge.lend_checker() as checker:
            if replay_speculatively(batch, map(Block.decode, encoded), checker):
                return
    for data in encoded:
        batch.replay(read_block(data, batch.tip.height + 1))

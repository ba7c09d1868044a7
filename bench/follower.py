"""A follower with an empty folder, fetching, replaying and storing a real node process's blocks."""

import tempfile
import time
from contextlib import closing
from pathlib import Path

from nacl.bindings import crypto_sign_open

from bench.measure import Row, interleave, seconds
from mano.channel.apps import OPENING_DELAY
from mano.channel.bodies import JoinApp, SettleApp
from mano.channel.replies import Effect
from mano.node.node import open_node
from mano.node.roles.follow.catchup import catch_up
from mano.node.roles.follow.follower import begin_following
from mano.node.roles.follow.peer import Peer
from mano.node.storage.folder import CHAIN_FILE, NodeKeys
from mano.node.storage.store import ChainStore
from mano.rules.boards.connect_four import ConnectFour
from mano.rules.boards.gomoku import Gomoku
from mano.service.runtime.eventloop import run
from tests.node.kit import (
    CREATOR,
    FULL_BOARD,
    GOMOKU_32,
    JOINER,
    LONG_CASINO,
    TIC_TAC_TOE,
    MemoryChain,
    offer,
    settlement,
)
from tests.node.live import new_chain, node_process
from tests.rules.kit import Sitting, casino

ROUNDS = 5
BLOCKS = 10
SHORT = [TIC_TAC_TOE, ConnectFour(), Gomoku(), casino(rounds=10)] * 4
MIXED = [*SHORT, GOMOKU_32, LONG_CASINO]
"""The games that each block settles."""


def rows():
    yield _row("Follower catching up: short and 1024-receipt games", MIXED, BLOCKS, 0.85)
    yield _row("Follower catching up: short games only", SHORT, 2 * BLOCKS, None)


def _row(name, games, blocks, target):
    with tempfile.TemporaryDirectory() as scratch:
        folder = new_chain(Path(scratch) / "producer")
        made, signatures = _fill(folder, games, blocks)
        digests = [number.to_bytes(32) for number in range(signatures)]
        signed, public_key = [CREATOR.sign(d) + d for d in digests], CREATOR.account.key

        def loop():
            for message in signed:
                crypto_sign_open(message, public_key)

        with node_process(folder) as producer:
            samples = interleave(
                lambda: run(_follow(producer.url, made)), lambda: seconds(loop), rounds=ROUNDS
            )
    return Row(f"{name}, {signatures:,} signatures", *samples, target)


async def _follow(url, made):
    with tempfile.TemporaryDirectory() as scratch:
        await begin_following(Path(scratch), [url], made.genesis.hash)
        async with open_node(Path(scratch)) as node, Peer(url) as peer:
            start = time.perf_counter()
            await catch_up(node, peer, made.tip.height)
            taken = time.perf_counter() - start
            assert node.tip == made.tip
    return taken


def _fill(folder, games, blocks):
    """Store the chain, and count its signatures. A receipt that is filed twice counts once."""
    with closing(ChainStore(folder / CHAIN_FILE)) as store:
        chain, receipts = MemoryChain(store.begin(), NodeKeys.read(folder).authority), 0
        for _ in range(blocks):
            offers = [chain.sign(CREATOR, offer(game, 1000)) for game in games]
            chain.block(*offers)
            chain.block(*(chain.sign(JOINER, JoinApp(offered.id)) for offered in offers))
            chain.mine(OPENING_DELAY)
            bodies = [_played_out(chain.app(offered.id)) for offered in offers]
            stale = [SettleApp(body.app_id, body.receipts[:-2]) for body in bodies[::5]]
            for sender, filed in (JOINER, stale), (CREATOR, bodies):
                block = chain.block(*(chain.sign(sender, body) for body in filed))
                assert [entry.effect for entry in block.entries] == [Effect.APPLIED] * len(filed)
            receipts += sum(len(body.receipts) for body in bodies)
        store.append(chain.batch)
    return chain.batch, receipts + sum(2 + len(block.entries) for block in chain.batch.blocks)


def _played_out(app):
    if app.game.params == GOMOKU_32.params:
        return settlement(app, FULL_BOARD)
    return settlement(app, Sitting(app.game, opening_seat=app.opening_seat).finish().moves)

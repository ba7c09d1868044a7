"""What proofs cost a node and a new wallet, as real processes."""

import sqlite3
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median

import uvloop

from bench.measure import Row, interleave, seconds
from bench.node import ROUNDS, node_with
from mano.node.storage.folder import CHAIN_FILE, NodeKeys
from mano.node.storage.store import ChainStore
from mano.wallet import Settings, Wallet
from tests.node.kit import CREATOR, FULL_BOARD, GOMOKU_32, JOINER, TIC_TAC_TOE, MemoryChain
from tests.node.live import new_chain, node_process

OTHER_GAMES = 20_000
SHORT, LONG, PER_BATCH = 100, 1_000_000, 20_000


def rows():
    yield from _settlements()
    with _chain_of(LONG) as (long, its_bytes), _chain_of(SHORT) as (short, least_bytes):
        starts = interleave(lambda: _new_wallet(long), lambda: _new_wallet(short), rounds=40)
    yield Row("A new wallet's verified view: a million blocks, against 100", *starts, 1.1)
    yield Row("The tree on disk, likewise", [its_bytes], [least_bytes], 1, "bytes")


def _settlements():
    games = [GOMOKU_32] * 2 * (2 * ROUNDS + 1) + [TIC_TAC_TOE] * OTHER_GAMES

    def new(node):
        return lambda: node.settle(node.take(GOMOKU_32), FULL_BOARD)

    def override(node):
        def measure():
            node.settle(app := node.take(GOMOKU_32), FULL_BOARD[:1022], JOINER)
            return node.settle(app, FULL_BOARD)

        return measure

    with node_with(games) as proving, node_with(games, 2, ("python", "-m", "bench.notree")) as bare:
        measures = new(proving), new(bare), override(proving), override(bare)
        full, full_bare, short, short_bare = interleave(*measures, rounds=2 * ROUNDS)
    yield Row(
        "A full settlement among 20,000 games, against a node with no tree", full, full_bare, 1.1
    )
    two_more = round(1 + 0.002 / median(short_bare), 2)
    yield Row("An override, likewise (2 ms more at most)", short, short_bare, two_more)


@contextmanager
def _chain_of(blocks):
    """A node with one game and then empty blocks, and the bytes of its tree."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = new_chain(Path(scratch) / "node")
        with closing(ChainStore(folder / CHAIN_FILE)) as store:
            while left := blocks - store.tip().height:
                chain = MemoryChain(store.begin(), NodeKeys.read(folder).authority)
                chain.mine(min(left, PER_BATCH)) if chain.height else chain.start()
                store.append(chain.batch)
        with closing(sqlite3.connect(folder / CHAIN_FILE)) as stored:
            query = "SELECT sum(pgsize) FROM dbstat WHERE name IN ('tree', 'roots')"
            [(size,)] = stored.execute(query)
        with node_process(folder) as node:
            yield node.url, size


def _new_wallet(url):
    """From an empty folder to the proved balance and list of games."""

    async def look(home):
        wallet = Wallet(home, CREATOR.account, None, lambda: Settings(url, (), ()), None)
        async with wallet:
            await wallet.chain.connect()
            assert (await wallet.funds()).staked

    with tempfile.TemporaryDirectory() as home:
        return seconds(lambda: uvloop.run(look(Path(home))))

"""Settlements and blocks at a real node process, from the HTTP request to the stored block."""

import http.client
import json
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

from nacl.bindings import crypto_sign_open

from bench.barenode import bare_node
from bench.measure import Row, interleave, seconds
from mano.channel.apps import OPENING_DELAY, Status
from mano.channel.bodies import JoinApp
from mano.channel.versions import NEWEST_PROTOCOL
from mano.node.storage.folder import CHAIN_FILE, NodeKeys
from mano.node.storage.store import ChainStore
from tests.kit.programs import Server
from tests.node.kit import (
    CREATOR,
    FULL_BOARD,
    FUNDS,
    GOMOKU_32,
    JOINER,
    LONG_CASINO,
    OPENER_WINS,
    TIC_TAC_TOE,
    MemoryChain,
    Pen,
    long_match,
    offer,
    settlement,
)
from tests.node.live import new_chain
from tests.rules.kit import Sitting, casino

ROUNDS = 21
BLOCK_ROUNDS = 99
APPS_PER_BLOCK = 10_000

BLACKJACK = casino("blackjack", rounds=1000, chips=10**9)


def rows():
    yield from _settlements()
    yield from _blocks()


SIGNED = [CREATOR.sign(digest) + digest for digest in (n.to_bytes(32) for n in range(1024))]


def signature_loop(messages=SIGNED):
    public_key = CREATOR.account.key
    for message in messages:
        crypto_sign_open(message, public_key)


def _settlements():
    games = GOMOKU_32, GOMOKU_32, LONG_CASINO, BLACKJACK
    blackjack = [Sitting(BLACKJACK, opening_seat=seat).finish().moves for seat in (0, 1)]
    with (
        node_with([game for game in games for _ in range(ROUNDS + 2)]) as node,
        ThreadPoolExecutor(2) as threads,
        tempfile.TemporaryDirectory() as scratch,
        bare_node(Path(scratch)) as server,
        closing(_Client(server.url, node.genesis, {})) as least,
    ):
        sent = node.sign(CREATOR, settlement(node.take(GOMOKU_32), FULL_BOARD))

        def new(game, moves_from):
            app = node.take(game)
            moves = moves_from(app.opening_seat)
            # A shorter match is scaled up, since the baseline is always 1024 signatures.
            return node.settle(app, moves) * 1024 / len(moves)

        def override():
            app = node.take(GOMOKU_32)
            node.settle(app, FULL_BOARD[:1022], JOINER)
            return node.settle(app, FULL_BOARD)

        bare, both, gomoku, one_table, every_table, overrides, floor = interleave(
            lambda: seconds(signature_loop),
            lambda: seconds(
                lambda: list(threads.map(signature_loop, (SIGNED[:512], SIGNED[512:])))
            ),
            lambda: new(GOMOKU_32, lambda _: FULL_BOARD),
            lambda: new(BLACKJACK, blackjack.__getitem__),
            lambda: new(LONG_CASINO, long_match),
            override,
            lambda: least.send(sent),
            rounds=ROUNDS,
        )
    yield Row("PyNaCl alone on two threads, 1024 signatures", both, bare, None)
    yield Row("New settlement, 1024 receipts: gomoku 32", gomoku, bare, 0.85)
    yield Row("New settlement, 1024 receipts: blackjack match", one_table, bare, 0.85)
    yield Row("New settlement, 1024 receipts: match at every table", every_table, bare, 0.85)
    yield Row("Override of 1022 receipts by 1024", overrides, bare, 0.15)
    yield Row("The same, against a bare server's cryptography and commit", overrides, floor, None)


def _blocks():
    with node_with([TIC_TAC_TOE] * 100_000) as large, node_with([TIC_TAC_TOE] * 100) as small:
        empty = interleave(large.mine, small.mine, rounds=BLOCK_ROUNDS)
        settled = interleave(
            lambda: large.settle(large.take(TIC_TAC_TOE), OPENER_WINS),
            lambda: small.settle(small.take(TIC_TAC_TOE), OPENER_WINS),
            rounds=BLOCK_ROUNDS,
        )
    yield Row("Empty block: 100,000 active apps, against 100", *empty, 1.5)
    yield Row("Block with one settlement: 100,000 active apps, against 100", *settled, 1.5)


class _Client(Pen):
    """Blocking and on one connection, so that the times are the node's and little else."""

    def __init__(self, url, genesis, apps):
        super().__init__(genesis.hash, genesis.timestamp)
        self.connection = http.client.HTTPConnection(url.removeprefix("http://"))
        self.url, self.genesis, self._apps = url, genesis, apps

    def close(self):
        self.connection.close()

    def take(self, game):
        return self._apps[game].pop()

    def mine(self):
        return seconds(lambda: self._ask("POST", "/dev/mine", b'{"blocks": 1}'))

    def send(self, transaction):
        payload = json.dumps(transaction.to_payload()).encode()
        return seconds(lambda: self._ask("POST", "/transactions", payload)) + self.mine()

    def settle(self, app, moves, sender=CREATOR):
        taken = self.send(transaction := self.sign(sender, settlement(app, moves)))
        status = self._ask("GET", f"/transactions/{transaction.hash.hex()}/status")
        assert status["effect"] == "applied", status
        return taken

    def _ask(self, method, path, body=None):
        self.connection.request(method, f"/api/v1{path}", body)
        response = self.connection.getresponse()
        reply = json.load(response)
        assert response.status < 300, reply
        return reply


@contextmanager
def node_with(games, protocol=NEWEST_PROTOCOL, program=("mano-node",)):
    """A node with an active app for each of these games."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = new_chain(Path(scratch) / "node", funds=100 * FUNDS, protocol=protocol)
        with closing(ChainStore(folder / CHAIN_FILE)) as store:
            apps = {game: [] for game in games}
            for start in range(0, len(games), APPS_PER_BLOCK):
                some = games[start : start + APPS_PER_BLOCK]
                for game, app in zip(
                    some, start_apps(store, NodeKeys.read(folder), some), strict=True
                ):
                    apps[game].append(app)
        # Those that are played lie all over the table, not side by side at its end.
        for active in apps.values():
            active.sort(key=lambda app: app.id)
        with (
            Server(folder.with_suffix(".log"), *program, "run", "--data", folder) as node,
            closing(_Client(node.url, store.genesis, apps)) as client,
        ):
            yield client


def start_apps(store, keys, games):
    chain = MemoryChain(store.begin(), keys.authority)
    offers = [chain.sign(CREATOR, offer(game, 1000)) for game in games]
    chain.block(*offers)
    chain.block(*(chain.sign(JOINER, JoinApp(offered.id)) for offered in offers))
    chain.mine(OPENING_DELAY)
    store.append(chain.batch)
    apps = [chain.app(offered.id) for offered in offers]
    assert all(app.status is Status.ACTIVE for app in apps)
    return apps

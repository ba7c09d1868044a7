"""A real node on a development chain, and games on it."""

from contextlib import contextmanager
from itertools import count

from mano.channel.apps import OPENING_DELAY, WINDOW
from mano.channel.bodies import CreateApp, JoinApp, ResignApp, SettleApp
from mano.channel.signatures import Signer
from mano.channel.transactions import sign_transaction
from mano.service.chain.client import NodeClient
from tests.kit.programs import Server, run
from tests.relay.client import Game

SIGNERS = (Signer(b"creator".ljust(32)), Signer(b"joiner".ljust(32)))
STRANGER = Signer(b"stranger".ljust(32))


class DevelopmentChain:
    def __init__(self, node):
        self.node = node
        self.url = node.url
        self._funded = set()
        self._stakes = count(1000)

    async def confirm(self, signer, body, blocks=1):
        async with NodeClient(self.url) as node:
            if signer.account not in self._funded:
                self._funded.add(signer.account)
                await node.faucet(signer.account, 10**9)
                await node.mine()
            info = await node.info()
            transaction = sign_transaction(
                signer, info.genesis_hash, body, fee=info.min_fee, timestamp=info.timestamp
            )
            await node.submit(transaction)
            await node.mine(blocks)
            return info.genesis_hash, transaction.id

    async def offer(self, signers=SIGNERS, channel=True, pace=None):
        # Each stake differs, so that two offers in one second are two transactions.
        body = CreateApp(1, next(self._stakes), channel=channel, pace=pace)
        return Game(*await self.confirm(signers[0], body), signers)

    async def join(self, game, pace=None):
        await self.confirm(game.signers[1], JoinApp(game.app_id, pace))

    async def withdraw(self, game):
        await self.confirm(game.signers[0], ResignApp(game.app_id))

    async def start_game(self, signers=SIGNERS, channel=True):
        game = await self.offer(signers, channel)
        await self.join(game)
        return game

    async def finish(self, game):
        async with NodeClient(self.url) as node:
            await node.mine(OPENING_DELAY)
        await self.confirm(game.signers[0], SettleApp(game.app_id, ()), blocks=WINDOW + 2)


@contextmanager
def development_chain(folder):
    made = run("mano-node", "init", "--data", folder / "node", "--dev", "--block-time", 0)
    assert made.returncode == 0, made.stderr
    with Server(folder / "node.log", "mano-node", "run", "--data", folder / "node") as node:
        yield DevelopmentChain(node)

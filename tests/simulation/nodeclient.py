"""The simulated node, as a wallet or a tower reaches it."""

import asyncio
from contextlib import asynccontextmanager

from mano.channel.feed import Update
from mano.channel.replies import NodeInfo, Refused, Unreachable
from mano.rules.errors import ManoError
from tests.simulation.keys import verify
from tests.simulation.node import BLOCK_SECONDS, FEE, GENESIS


class NodeClient:
    """`send` takes what the program submits, and `announce` ends its wait for a block.

    In one game of four the node has no feed, and is polled.
    """

    url = "http://node"

    def __init__(self, node, send):
        self._node, self._send = node, send
        self._block = asyncio.Event()
        self._feeds = []

    def announce(self):
        self._block.set()
        self._block.clear()
        for feed in self._feeds:
            feed.due.set()

    async def info(self, after=None):
        ledger = self._node.ledger
        if after is not None and ledger.height <= after:
            await self._block.wait()
        head = ledger.height, GENESIS.hash, FEE, BLOCK_SECONDS, ledger.timestamp
        return NodeInfo(*head, dev=False, relay=None, protocol=ledger.protocol)

    @asynccontextmanager
    async def feed(self):
        if self._node.app.id % 4 == 0:
            raise Unreachable("the node has no feed", "node_unreachable")
        self._feeds.append(feed := _Feed(self._node))
        try:
            yield feed
        finally:
            self._feeds.remove(feed)

    async def genesis(self):
        return GENESIS

    async def last_block_timestamp(self):
        return self._node.now

    async def block(self, height):
        return self._node.block(height)

    async def status(self, transaction_hash):
        return self._node.status(transaction_hash)

    async def stake(self, app_id, player):
        return self._node.stake(player)

    async def balance(self, account):
        return self._node.ledger.balance(account)

    async def app(self, app_id):
        return self._node.ledger.app(app_id)

    async def apps(self, *, status=None, player=None, claimed=False):
        app = self._node.app
        listed = status in (None, app.status) and (player is None or player in app.players)
        if listed and (not claimed or (app.claim and not app.ended)):
            yield app

    async def receipts(self, app_id):
        return self._node.claimed.receipts if self._node.claimed else ()

    async def submit(self, sent):
        assert verify(sent.sender, sent.digest(GENESIS.hash), sent.signature)
        try:
            return self._send(sent)
        except ManoError as error:
            raise Refused(str(error), error.reason, 400) from None


class _Feed:
    """Like the node's own, it sends the game when it is named, and then only when it changes."""

    def __init__(self, node):
        self._node, self._watches, self._sent = node, [], node.app
        self.due = asyncio.Event()

    async def send(self, watch):
        app = self._node.app
        if app.id in watch.games or (set(watch.players) & set(app.players) and not app.ended):
            self._sent = None
        self._watches.append(watch)
        self.due.set()

    async def receive(self):
        await self.due.wait()
        self.due.clear()
        ledger, app, watches = self._node.ledger, self._node.app, self._watches
        watched = any(app.id in w.games or set(w.players) & set(app.players) for w in watches)
        apps, self._sent = (app,) if watched and app != self._sent else (), app
        balances = {one: ledger.balance(one) for watch in watches for one in watch.balances}
        head = ledger.height, ledger.timestamp, GENESIS.hash, ledger.protocol
        return Update(*head, None, apps, (), balances, len(watches), more=False)

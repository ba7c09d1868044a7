"""Making blocks on one machine: at the chain's pace, or on request."""

import asyncio
import secrets
import sqlite3
import time
from contextlib import suppress

from mano.channel.accounts import Account
from mano.channel.bodies import SendZBC
from mano.channel.transactions import Transaction, sign_transaction
from mano.node.node import Node
from mano.node.roles.forwarder import Forwarder
from mano.node.storage.folder import NodeKeys
from mano.rules.errors import ManoError
from mano.service.runtime.tasks import now


class Producer:
    forwarder: Forwarder | None = None
    """Only one of several producers has another to pass requests to."""

    def __init__(self, node: Node, keys: NodeKeys) -> None:
        self.node = node
        self.authority, self._faucet = keys.authority, keys.faucet
        if self.authority.account != node.genesis.authority:
            message = f"the producer's key is not that of this chain, {node.genesis.authority}"
            raise ManoError(message, "wrong_key")
        self._one_at_a_time = asyncio.Lock()

    async def produce(self, blocks: int = 1) -> int:
        """Make and store blocks, and give the new height."""
        async with self._one_at_a_time:
            try:
                await self._extend(blocks)
            except (ManoError, sqlite3.Error) as error:
                self.node.report(str(error))
                raise ManoError(str(error), getattr(error, "reason", "storage")) from None
            self.node.report(None)
            return self.node.tip.height

    async def _extend(self, blocks: int) -> None:
        await self.node.commit(await self.node.build(self.authority, blocks))

    async def run(self) -> None:
        """Produce for ever. A whole block time passes before each block, whatever time was lost:
        catching up would burn the windows of players who could not reach the node either."""
        self.node.metrics.producing.set(True)
        if not (block_time := self.node.genesis.block_time):
            await asyncio.Event().wait()
        spent = 0.0
        while True:
            # No wallet stakes under dates that are ahead, so let the clock catch up with them.
            lead = self.node.tip.milliseconds / 1000 - time.time()
            await asyncio.sleep(block_time - spent + min(max(lead, 0), block_time))
            spent = 0.0
            with suppress(ManoError):
                await self.produce()
                # Telling clients of a block is part of the time before the next.
                spent = now() - self.node.grew_at

    def faucet_payment(self, recipient: Account, amount: int) -> Transaction:
        genesis = self.node.genesis
        return sign_transaction(
            self._faucet,
            genesis.hash,
            SendZBC(amount),
            fee=genesis.min_fee,
            timestamp=self.node.timestamp(),
            recipient=recipient,
            # Two equal requests in one second are two payments.
            message=f"faucet {secrets.token_hex(8)}".encode(),
        )

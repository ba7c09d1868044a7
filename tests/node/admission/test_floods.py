"""An honest override at a node process with timed blocks, while seated cheats waste its time."""

import asyncio
import itertools
from collections import Counter
from contextlib import asynccontextmanager, closing

import pytest

from mano.channel.bodies import SettleApp
from mano.channel.replies import Effect, Progress
from mano.node.storage.folder import CHAIN_FILE, NodeKeys
from mano.node.storage.store import ChainStore
from mano.service.chain.client import Refused
from tests.node.kit import (
    CREATOR,
    FULL_BOARD,
    GOMOKU_32,
    JOINER,
    MemoryChain,
    damaged,
    key,
    settlement,
)
from tests.node.live import Visitor, new_chain, node_process

CHEATS = [JOINER, *(key(f"cheat {number}") for number in range(6))]
CONNECTIONS = CHEATS * 4


def prepare(folder):
    """The honest creator's opponent is a cheat, with a stale claim. The other cheats play each
    other, and their claims are older still, so that their filings look more urgent."""
    with closing(ChainStore(folder / CHAIN_FILE)) as store:
        chain, forgeries = MemoryChain(store.begin(), NodeKeys.read(folder).authority), {}
        for seats in *zip(CHEATS[1::2], CHEATS[2::2], strict=True), (CREATOR, JOINER):
            app = chain.start(GOMOKU_32, seats)
            sound = settlement(app, FULL_BOARD, seats)
            chain.apply(seats[1], SettleApp(app.id, ()))
            for seat in seats:
                forgeries[seat] = chain.sign(seat, damaged(sound, 1024))
        store.append(chain.batch)
    return chain.sign(CREATOR, sound), forgeries


class Flood:
    def __init__(self, visitor, forgeries):
        self.visitor, self.forgeries = visitor, forgeries
        self.answers, self.answered = Counter(), asyncio.Event()
        self.numbers = itertools.count()

    async def send(self, cheat):
        """Each is a new transaction, or the node would answer from memory."""
        message = b"%d" % next(self.numbers)
        with pytest.raises(Refused) as refused:
            await self.visitor.submit(
                self.visitor.altered(cheat, self.forgeries[cheat], message=message)
            )
        self.answers[refused.value.reason] += 1
        self.answered.set()

    async def keep_sending(self, cheat):
        while True:
            await self.send(cheat)

    @asynccontextmanager
    async def running(self):
        self.answered.clear()
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(self.keep_sending(cheat)) for cheat in CONNECTIONS]
            await self.answered.wait()
            yield
            for task in tasks:
                task.cancel()


async def test_an_honest_override_is_confirmed_within_two_blocks_of_a_flood(tmp_path):
    folder = new_chain(tmp_path / "node", [CREATOR, *CHEATS], block_milliseconds=2500)
    override, forgeries = prepare(folder)
    with node_process(folder) as process:
        async with Visitor(process.url) as honest, Visitor(process.url) as cheats:
            flood = Flood(cheats, forgeries)
            balances = [await honest.balance(cheat.account) for cheat in CHEATS]
            # An account's first forgery cannot be told from an honest filing, and may go first.
            for cheat in CHEATS:
                await flood.send(cheat)
            await honest.info(after=(await honest.info()).height)

            async with flood.running():
                sent_at = latest = (await honest.info()).height
                replayed = flood.answers["bad_signature"]
                await honest.submit(override)
                went_first = flood.answers["bad_signature"] - replayed
                while (status := await honest.status(override.hash)).status is Progress.MEMPOOL:
                    latest = (await honest.info(after=latest)).height
            assert [await honest.balance(cheat.account) for cheat in CHEATS] == balances

    assert status.effect is Effect.APPLIED and status.block_height <= sent_at + 2
    # Each connection had a forgery in the queue, and the override did not wait its turn.
    assert went_first < len(CONNECTIONS) / 2
    # Eight failures use up an allowance, and one more trickles back in half a minute.
    assert flood.answers["bad_signature"] <= 10 * len(CHEATS)

"""A tower in the test's own event loop, on a real store."""

import asyncio
from contextlib import asynccontextmanager

from mano.service.alerts.alarm import Alarm
from mano.service.chain.view import VerifiedView
from mano.service.runtime.tasks import stop
from mano.tower.store import TowerStore
from mano.tower.tower import Tower
from tests.node.kit import OPENER_WINS, SEATS, settlement


@asynccontextmanager
async def running_tower(folder, *clients, max_games=100):
    """The alerts that it raises are in `told`."""
    store, told = await TowerStore.open(folder), []
    chain = VerifiedView(clients, await store.pinned())
    tower = Tower(store, chain, Alarm(print, tell=told.append), max_games)
    tower.told = told
    await tower.load()
    running = asyncio.create_task(tower.run())
    try:
        yield tower
    finally:
        await stop(running)
        await chain.close()
        await store.close()


def filing(node, app, length, moves=OPENER_WINS, **fields):
    """The first moves of a game, signed by the seat that made the last of them."""
    sender = SEATS[app.terms().seat_at(length)]
    return node.sign(sender, settlement(app, moves[:length]), **fields)


async def cheated_game(node, tower):
    """The tower holds three moves, and a claim of two waits for the next block."""
    app = await node.start()
    await tower.deposit(filing(node, app, 3))
    await node.submit(filing(node, app, 2))
    return app


async def eventually(tower, condition):
    assert await tower.chain.changed.until(condition, 10)


async def mined(node, tower, blocks=1):
    height = await node.mine(blocks)
    await eventually(tower, lambda: has_tended(tower, height))


def has_tended(tower, height):
    return tower.height == height and tower.watcher.agenda.waiting_since is None


async def troubles(tower):
    return [alert.kind for alert in await tower.troubles()]

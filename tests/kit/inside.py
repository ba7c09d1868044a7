"""A player's core in the test's own process, where its events can be seen."""

from contextlib import asynccontextmanager

from mano.channel.apps import app_id_of
from mano.wallet.play.autonomy import Autonomy
from mano.wallet.play.watcher import sitting, watching


async def watch_once(player, **autonomy):
    """Do what is due, and give the kinds of the alerts that stand."""
    async with player.open() as wallet, watching(wallet, Autonomy(**autonomy)) as watcher:
        await watcher.look()
        await watcher.catch_up()
        await watcher.flush()
        return kinds(watcher)


def kinds(watcher):
    return sorted({alert.kind for alert in watcher.alerts()})


@asynccontextmanager
async def seated(player, game_id, **autonomy):
    """Gives the watcher, the seat, and the list that its events go to."""
    events, app_id = [], app_id_of(game_id)
    async with player.open() as wallet:
        wallet.report = events.append
        async with sitting(wallet, app_id, Autonomy(**autonomy)) as (watcher, seat):
            yield watcher, seat, events


async def eventually(seat, condition):
    assert await seat.core.changed.until(condition, 30)

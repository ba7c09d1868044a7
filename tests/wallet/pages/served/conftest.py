from contextlib import asynccontextmanager

import pytest

from mano.channel.apps import app_id_of
from mano.wallet.play.autonomy import Autonomy
from mano.wallet.play.watcher import sitting
from tests.kit.browsing import browsing
from tests.wallet.pages.served.match import LAPTOP, Match
from tests.wallet.pages.served.ui import Ui


@pytest.fixture
async def browser(world):
    """It closes before the world's processes are killed, so that no page sees them go."""
    async with browsing() as browser:
        yield browser


@pytest.fixture
def seated(world, browser):
    @asynccontextmanager
    async def sit(name, opens=True, touch=False, **options):
        game_id, *players = world.game(world.player(), world.player(), name, **options)
        me, other = players if opens else reversed(players)
        page = await browser.open(Ui(me).link(f"/games/{game_id}"), LAPTOP, touch=touch)
        async with other.open() as core:
            await core.check_node()
            async with sitting(core, app_id_of(game_id), Autonomy()) as (_, seat):
                yield Match(page, seat)

    return sit

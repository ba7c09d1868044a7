"""Rule 11: a receipt fits any chain, so the key signs only in games that are of this one."""

import sqlite3
from contextlib import suppress

from mano.channel.apps import App
from mano.channel.stakes import Stakes
from mano.rules.errors import ManoError
from mano.service.chain.lookups import signed_stakes
from mano.wallet.play.core import Core
from mano.wallet.store.archive import Archive


async def stakes_of(core: Core, app: App) -> Stakes:
    """What shows that these players staked on these terms here. It is kept, for game files."""
    genesis_hash = core.info.genesis_hash
    with suppress(sqlite3.Error, ManoError):
        if kept := Archive(core.store, genesis_hash).stakes(app.id):
            kept.require(genesis_hash, app)
            return kept
    stakes = await signed_stakes(core.chain, app)
    if stakes.join:
        with suppress(sqlite3.Error):
            Archive(core.store, genesis_hash).keep_stakes(stakes)
    return stakes


async def require_own_chain(core: Core, app: App) -> None:
    """Another folder may hold the same words, and a game with this id, on another chain."""
    if core.store.genesis_of(app.id) is None:
        core.seat_in(app)
        await stakes_of(core, app)

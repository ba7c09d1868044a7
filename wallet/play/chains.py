"""Moving a wallet from one chain to another, without leaving a game behind."""

from contextlib import suppress

from mano.channel.apps import short_id
from mano.channel.replies import NodeInfo, Unreachable
from mano.rules.errors import ManoError
from mano.wallet.play.core import Core


async def switch_chain(core: Core, to: NodeInfo, *, force: bool = False) -> None:
    """Pin the chain of `to`. The wallet still has its old settings, which are kept for a return."""
    store, pinned = core.store, core.store.pinned_chain()
    if pinned and pinned[0] != to.genesis_hash:
        if not force and (left := await _unfinished(core, pinned[0])):
            raise ManoError(
                f"game {short_id(left[0])} is unfinished on this wallet's present chain, where "
                "nothing would watch it: finish it first, or use another --home",
                "games_unfinished",
            )
        store.remember_settings(pinned[0], core.settings)
    elif pinned and not force:
        return
    store.pin_chain(to.genesis_hash, to.height)


async def _unfinished(core: Core, genesis_hash: bytes) -> list[int]:
    """The chain knows of games that a restored store does not. Failing that, the store must do."""
    with suppress(Unreachable):
        if (await core.node.info()).genesis_hash == genesis_hash:
            waiting = await core.waiting_outlays()
            found = [app.id for app in await core.unended_apps()]
            if found or not waiting:
                return found
    return core.store.app_ids(unended_under=genesis_hash)

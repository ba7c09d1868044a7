"""One game as a file: the most of it that the wallet or the chain holds."""

from contextlib import suppress
from dataclasses import replace

from mano.channel.gamefile import GameFile
from mano.channel.replies import Unreachable
from mano.rules.errors import ManoError
from mano.service.chain.lookups import moves_of
from mano.wallet.play.core import Core, match_id
from mano.wallet.play.provenance import stakes_of
from mano.wallet.store.archive import Archive


async def game_file(core: Core, id_text: str) -> GameFile:
    try:
        return await _with_node(core, id_text)
    except Unreachable as error:
        try:
            app_id = match_id(id_text, core.store.app_ids())
        except ManoError:
            raise error from None
        return await _alone(core, app_id)


async def _with_node(core: Core, id_text: str) -> GameFile:
    info, app = await core.check_node(), await core.find_app(id_text)
    terms, stakes = app.terms(), None
    file = GameFile(info.genesis_hash, app.id, await moves_of(core.chain, app))
    with suppress(ManoError):  # The moves are worth having, even from a node that proves nothing.
        stakes = await stakes_of(core, app)
    if core.store.genesis_of(app.id) == info.genesis_hash:
        mine = await core.store.game_file(app.id)
        file = replace(mine, receipts=max(mine.receipts, file.receipts, key=len))
    return replace(file, terms=terms, result=app.result, stakes=stakes)


async def _alone(core: Core, app_id: int) -> GameFile:
    file = await core.store.game_file(app_id)
    archive = Archive(core.store, file.genesis_hash)
    app = archive.app(app_id) or core.store.terms(app_id)
    if app is None or app.opening_seat is None:
        return file
    receipts = max(file.receipts, archive.receipts(app_id), key=len)
    known = replace(file, receipts=receipts, terms=app.terms(), result=app.result)
    return replace(known, stakes=archive.stakes(app_id))

"""One game as a file: the most of it that the wallet or the chain holds."""

from mano.channel.gamefile import GameFile
from mano.channel.replies import Unreachable
from mano.rules.errors import ManoError
from mano.wallet.play.archivist import whole_file
from mano.wallet.play.core import Core, match_id
from mano.wallet.store.archive import Archive, archived_games


async def game_file(core: Core, id_text: str) -> GameFile:
    try:
        await core.check_node()
        return await whole_file(core, (await core.find_app(id_text)).id)
    except Unreachable as error:
        chains = archived_games(core.store)
        try:
            app_id = match_id(id_text, [*core.store.app_ids(), *chains])
        except ManoError:
            raise error from None
        genesis_hash = core.store.genesis_of(app_id) or chains[app_id]
        return await Archive(core.store, genesis_hash).game_file(app_id)

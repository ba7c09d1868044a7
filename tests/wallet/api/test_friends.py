"""Learning the names that opponents have signed."""

from mano.channel.apps import app_id_of
from mano.channel.replies import Refused
from mano.wallet import Wallet
from tests.kit.bent import Bent


async def test_a_name_that_a_busy_node_held_back_is_asked_for_again(world):
    owl, me = world.player(), world.player()
    async with Wallet.open(owl.home, autonomy=None) as wallet:
        wallet.friends.rename(owl.account, "owl")
    game_id, _, _ = world.game(owl, me)
    async with Wallet.open(me.home, autonomy=None) as wallet:
        await wallet.chain.connect()
        app, [node] = await wallet._core.app(app_id_of(game_id)), wallet._core.chain.sources
        node.client = Bent(node.client, stake=Refused("try again", "busy", 429))
        await wallet.friends.meet([app])
        node.client.bends.clear()
        await wallet.friends.meet([app])
        assert wallet.friends.name(owl.account) == "owl"

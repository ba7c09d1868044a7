import pytest
from msgspec.structs import replace

from mano.channel.replies import Unreachable
from mano.service.chain.client import NodeClient
from mano.service.chain.reach import Reach, reach_of
from mano.service.chain.view import VerifiedView
from tests.kit.bent import Bent

HOSTS = {
    Reach.MACHINE: """127.0.0.1 127.9.9.9 [::1] [::ffff:127.0.0.1] 0.0.0.0 localhost LOCALHOST.
        a.localhost 2130706433 0x7f.1 127.1 0177.0.0.1 169.254.0.9 [fe80::1]""",
    Reach.NETWORK: "10.0.0.1 192.168.1.5 100.64.0.1 [fd00::1] [::ffff:10.0.0.1] printer nas.local",
    Reach.INTERNET: "node.example.org 1.example.org 8.0.0.1 [2600::1]",
}


@pytest.mark.parametrize("reach", Reach)
def test_an_address_is_placed_however_it_is_spelled(reach):
    hosts = HOSTS[reach].split()
    assert {host: reach_of(f"http://{host}:7700/a") for host in hosts} == dict.fromkeys(
        hosts, reach
    )


async def test_a_name_that_leads_closer_than_the_clients_reach_is_not_dialled(node):
    url = node.url.replace("127.0.0.1", "localhost")
    async with NodeClient(url) as near, NodeClient(url, Reach.NETWORK) as far:
        assert (await near.info()).height == 0
        with pytest.raises(Unreachable, match="leads into this machine"):
            await far.info()


@pytest.mark.parametrize(
    ("named", "host", "is_used"),
    [
        ("https://node.example", "tower.example", True),
        ("https://node.example", "127.0.0.1:1", False),
        ("https://node.example", "10.0.0.1:1", False),
        ("https://node.example", "\uff11\uff12\uff17.0.0.1:1", False),
        ("http://10.0.0.2:1", "10.0.0.1:1", True),
        ("http://10.0.0.2:1", "localhost:1", False),
        ("http://localhost:1", "localhost:2", True),
    ],
)
async def test_a_node_names_no_relay_or_tower_that_is_closer_than_itself(
    node, named, host, is_used
):
    """No URL here is dialled."""
    urls = {"relay": f"ws://{host}", "tower": f"http://{host}"}
    naming = Bent(node, read=lambda true: replace(true, info=replace(true.info, **urls)))
    naming.url = named
    info = await VerifiedView([naming], None).check()
    assert (info.relay, info.tower) == (tuple(urls.values()) if is_used else (None, None))

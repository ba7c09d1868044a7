"""`--catch-up` among producers that share etcd: no height is ever signed twice."""

import shutil
from contextlib import asynccontextmanager, suppress

import pytest

from mano.channel.bodies import SendZBC
from mano.node.node import open_node
from mano.node.roles.cluster.etcd import Etcd, EtcdUnavailable
from mano.node.roles.cluster.member import Member
from mano.node.roles.cluster.sharedlog import SharedLog
from mano.node.roles.recovery import Recovery
from mano.node.storage.folder import NodeKeys
from mano.rules.errors import ManoError
from tests.node.kit import CREATOR, JOINER
from tests.node.live import new_chain, running_node
from tests.node.roles.cluster.etcd import etcd_cluster


@asynccontextmanager
async def member(folder, etcd, witnesses, url):
    async with open_node(folder) as node, Etcd([etcd.url]) as client:
        shared, recovery = SharedLog(client, node.genesis.hash), Recovery(node, folder, witnesses)
        producer = Member(NodeKeys.read(folder), shared, url, recovery)
        yield producer
        await producer._lease.give_up()


async def test_witnesses_are_asked_even_when_etcd_has_a_log(tmp_path, no_node):
    folder = new_chain(tmp_path / "shared")
    with etcd_cluster(tmp_path, 1) as [etcd]:
        async with member(folder, etcd, None, no_node) as producer:
            await producer.produce(2)
        async with running_node(shutil.copytree(folder, tmp_path / "alone")) as alone:
            await alone.apply(CREATOR, SendZBC(1), recipient=JOINER.account)
            async with member(folder, etcd, [alone.url], no_node) as producer:
                with pytest.raises(ManoError, match="or the folder run without it"):
                    await producer.produce()
                assert producer.node.tip == alone.node.tip


async def test_a_catch_up_from_the_start_does_not_cover_a_later_loss_of_the_log(tmp_path, no_node):
    folder = new_chain(tmp_path / "shared")
    with etcd_cluster(tmp_path, 1) as [etcd]:
        async with member(folder, etcd, [], no_node) as producer:
            await producer.produce(2)
            etcd.kill()
            shutil.rmtree(etcd.data)
            etcd.start()
            etcd.ready()
            with suppress(EtcdUnavailable):
                await producer._shared.view()  # Its old connection may fail once.
            with pytest.raises(ManoError, match="other nodes may hold blocks"):
                await producer.produce()
            assert producer.node.tip.height == 2

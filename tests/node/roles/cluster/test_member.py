"""Producers that share one etcd member, on a chain that is mined on request."""

import asyncio
import shutil
import signal
from contextlib import asynccontextmanager

import pytest

from mano.channel.bodies import SendZBC
from mano.channel.replies import Progress
from mano.node.node import open_node
from mano.node.roles.cluster.etcd import Etcd, EtcdUnavailable
from mano.node.roles.cluster.member import Member
from mano.node.roles.cluster.sharedlog import SharedLog, Span
from mano.node.roles.recovery import Recovery
from mano.node.storage.folder import NodeKeys, upgrade_chain
from mano.node.storage.store import ChainStore
from mano.rules.errors import ManoError
from tests.node.kit import CREATOR, JOINER, Pen
from tests.node.live import new_chain, running_node
from tests.node.processes import command, eventually, watched
from tests.node.roles.cluster.etcd import certificates, etcd_cluster


@pytest.fixture
def etcd(tmp_path):
    with etcd_cluster(tmp_path, 1) as [member]:
        yield member


@pytest.fixture
def folders(tmp_path):
    first = new_chain(tmp_path / "first")
    return first, shutil.copytree(first, tmp_path / "second")


@asynccontextmanager
async def member_here(folder, etcd, **span):
    """A producer in this process, with no API, and its log."""
    async with open_node(folder) as node, Etcd([etcd.url]) as client:
        shared = SharedLog(client, node.genesis.hash, Span(**span))
        recovery = Recovery(node, folder, None)
        yield Member(NodeKeys.read(folder), shared, "http://one.invalid", recovery), shared


async def test_a_producer_behind_the_trimmed_log_signs_only_after_a_peer_has_filled_the_gap(
    etcd, folders
):
    async with member_here(folders[0], etcd, blocks=4) as (member, shared):
        height = await member.produce(12)
        await shared.etcd.revoke((await shared.view()).active.lease)
    async with watched(folders[1], "--etcd", etcd.url) as behind:
        await behind.troubled("block 1 is not in etcd")
        assert await behind.gauge("producing") == 0
        async with watched(folders[0], "--etcd", etcd.url) as ahead:
            await behind.reach(height)
            assert await behind.mine() == height + 1
            await ahead.reach(height + 1)
            assert await behind.hashes() == await ahead.hashes()


async def test_an_emptied_etcd_is_not_refilled_by_a_producer_that_may_be_behind(etcd, folders):
    flags = "--etcd", etcd.url
    async with watched(folders[0], *flags) as ahead, watched(folders[1], *flags) as behind:
        await behind.mine(2)
        assert behind.process.stop() == 0
        assert await ahead.mine(3) == 5
        etcd.kill()
        shutil.rmtree(etcd.data)
        etcd.start()
        await ahead.troubled("--catch-up")
        await behind.restart()
        await behind.troubled("--catch-up")

        behind.process.stop()
        alone = await command("run", "--data", folders[1], "--listen", "127.0.0.1:0")
        assert alone.returncode == 1
        assert "--catch-up" in alone.stderr

        behind.process.command[2:2] = "--catch-up", ahead.url
        await behind.restart()
        await behind.healthy()
        assert await behind.mine() == 6
        await ahead.reach(6)
        assert await behind.hashes() == await ahead.hashes()


async def test_a_folder_that_went_its_own_way_never_takes_a_turn(etcd, folders):
    async with running_node(folders[1]) as alone:
        await alone.mine(3)
    async with watched(folders[0], "--etcd", etcd.url) as first:
        await first.mine()
    async with watched(folders[1], "--etcd", etcd.url) as strayed:
        await strayed.troubled("this folder ends with block 3")
        assert await strayed.gauge("producing") == 0


@pytest.mark.parametrize("arrives", [True, False], ids=["answer lost", "request lost"])
async def test_a_block_of_unknown_fate_is_neither_shown_nor_signed_anew(
    arrives, etcd, folders, monkeypatch
):
    async with member_here(folders[0], etcd) as (member, shared):
        node, append, offered = member.node, shared.append, []

        async def lost(view, block):
            offered.append(block)
            if arrives:
                await append(view, block)
            raise EtcdUnavailable("lost")

        with monkeypatch.context() as patch, pytest.raises(ManoError, match="lost"):
            patch.setattr(shared, "append", lost)
            await member.produce()
        assert node.tip.height == 0

        # With this waiting, a block that was made afresh would differ.
        pen = Pen(node.genesis.hash, node.timestamp())
        await node.admission.submit(
            pen.sign(CREATOR, SendZBC(1), recipient=JOINER.account), "127.0.0.1"
        )
        await member.produce()
        assert node.store.block_hash(1) == offered[0].hash


async def test_a_producer_that_cannot_store_its_block_gives_up_its_turn(
    etcd, tmp_path, monkeypatch
):
    folder = new_chain(tmp_path / "node", block_milliseconds=10)
    async with member_here(folder, etcd) as (member, shared):

        def full(store, batch):
            raise ManoError("the disk is full", "storage")

        async def given_up():
            view = await shared.view()
            return member.node.trouble == "the disk is full" and not view.active and view

        monkeypatch.setattr(ChainStore, "append", full)
        async with asyncio.TaskGroup() as tasks:
            running = tasks.create_task(member.run())
            view = await eventually(given_up, "the turn to be given up")
            running.cancel()
        assert (view.head.height, member.node.tip.height) == (1, 0)


async def test_what_waited_at_a_producer_that_lost_its_turn_is_handed_over(etcd, folders):
    async with watched(folders[0], "--etcd", etcd.url) as first:
        payment = await first.send(CREATOR, SendZBC(1), recipient=JOINER.account)
        async with watched(folders[1], "--etcd", etcd.url) as second, Etcd([etcd.url]) as client:
            await second.healthy()
            first.process.popen.send_signal(signal.SIGSTOP)
            await client.revoke((await SharedLog(client, first.genesis_hash).view()).active.lease)
            await eventually(lambda: second.gauge("producing"), "the second's turn")
            assert (await second.status(payment.hash)).status is Progress.NOT_FOUND
            first.process.popen.send_signal(signal.SIGCONT)
            await eventually(lambda: second.gauge("mempool_transactions"), "the payment")
            await first.mine()
            assert (await first.status(payment.hash)).status is Progress.CONFIRMED


async def test_etcd_is_reached_over_tls_with_a_client_certificate(tmp_path, folders):
    tls, other = certificates(tmp_path / "tls", "etcd", "node"), certificates(tmp_path / "other")
    flags = {
        "cert-file": tls / "etcd.crt",
        "key-file": tls / "etcd.key",
        "trusted-ca-file": tls / "ca.crt",
        "client-cert-auth": "true",
    }
    identity = "--etcd-cert", tls / "node.crt", "--etcd-key", tls / "node.key"
    with etcd_cluster(tmp_path, 1, "https", flags) as [etcd]:
        trusting = "--etcd", etcd.url, "--etcd-ca"
        async with watched(folders[0], *trusting, tls / "ca.crt") as nameless:
            await nameless.troubled("etcd wants an --etcd-cert")
        async with watched(folders[0], *trusting, other / "ca.crt", *identity) as doubtful:
            await doubtful.troubled("certificate verify failed")
        async with watched(folders[0], *trusting, tls / "ca.crt", *identity) as producer:
            assert await producer.mine() == 1
            assert NodeKeys.read(folders[0]).seed.hex() not in producer.process.output


async def test_a_standby_is_unhealthy_while_etcd_would_refuse_it_the_turn(etcd, folders):
    alarm = {"alarm": "NOSPACE", "memberID": etcd.status()["header"]["member_id"]}
    async with member_here(folders[0], etcd) as (member, shared):
        await shared.take_turn("http://other.invalid", await shared.etcd.grant(60))
        await member._step()
        assert member.node.trouble is None
        etcd.maintain("alarm", action="ACTIVATE", **alarm)
        await member._step()
        assert "etcd is over its quota" in member.node.trouble
        etcd.maintain("alarm", action="DEACTIVATE", **alarm)
        await member._step()
        assert member.node.trouble is None


async def test_a_standby_is_unhealthy_while_the_turn_is_kept_and_not_used(
    etcd, tmp_path, monkeypatch
):
    monkeypatch.setattr("mano.node.node.LEAST_QUIET_SECONDS", 0)
    monkeypatch.setattr("mano.node.node.QUIET_BLOCKS", 0)
    folder = new_chain(tmp_path / "node", block_milliseconds=1000)
    async with member_here(folder, etcd) as (member, shared):
        await shared.take_turn("http://other.invalid", await shared.etcd.grant(60))
        await member._step()
        assert "http://other.invalid keeps the turn, but no block" in member.node.trouble


async def test_the_upgrade_of_a_standby_carries_the_active_producer_with_it(etcd, tmp_path):
    first = new_chain(tmp_path / "first", protocol=1)
    second = shutil.copytree(first, tmp_path / "second")
    async with member_here(first, etcd) as (active, _):
        await active.produce()
        assert active.node.tip.protocol == 1
        upgrade_chain(second)
        async with member_here(second, etcd) as (standby, _):
            await standby._step()
            await active.produce()
            await standby._step()
            assert standby.node.tip == active.node.tip
            assert active.node.tip.protocol == 3

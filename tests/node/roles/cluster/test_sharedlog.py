"""The block log, in one real etcd member."""

from base64 import b64encode
from dataclasses import replace

import pytest

from mano.channel.blocks import MAX_BLOCK_BYTES, Block, Entry
from mano.channel.bodies import SettleApp
from mano.channel.replies import Effect
from mano.node.chain.tip import Tip
from mano.node.roles.cluster.etcd import Etcd, EtcdUnavailable, put
from mano.node.roles.cluster.sharedlog import PART_BYTES, SharedLog, Span
from mano.rules.errors import ManoError
from tests.node.kit import CREATOR, Pen, genesis_of
from tests.node.roles.cluster.etcd import etcd_cluster, free_ports

GENESIS = genesis_of()
QUOTA = 8 * 1024 * 1024
_BULK = Pen(GENESIS.hash, 0).altered(
    CREATOR, Pen(GENESIS.hash, 0).sign(CREATOR, SettleApp(1, ())), body=bytes(256 * 1024)
)


def block_at(height, size=0):
    """The log does not judge what it holds."""
    entries = (Entry(_BULK, Effect.APPLIED),) * (size // len(_BULK.body))
    return Block(2, height, 0, bytes(32), bytes(64), bytes(32), entries, seal=bytes(65))


@pytest.fixture
def member(tmp_path, request):
    with etcd_cluster(tmp_path, 1, flags=getattr(request, "param", None)) as [member]:
        yield member


@pytest.fixture
async def etcd(member):
    async with Etcd([member.url]) as client:
        yield client


async def active_log(etcd, **span):
    shared = SharedLog(etcd, GENESIS.hash, Span(**span))
    await shared.begin(Tip.of_genesis(GENESIS))
    await shared.take_turn("http://one.invalid", await etcd.grant(600))
    return shared


async def test_the_largest_block_goes_in_though_etcd_takes_no_such_request(etcd):
    shared, block = await active_log(etcd), block_at(1, MAX_BLOCK_BYTES)
    with pytest.raises(EtcdUnavailable, match=r"too large|larger than max"):
        await etcd.transact([put("whole", block.encode())])
    assert await shared.append(await shared.view(), block)
    assert await shared.read(1) == block.encode()


async def test_only_the_first_append_after_a_head_succeeds(etcd):
    shared = await active_log(etcd)
    view, first = await shared.view(), block_at(1, PART_BYTES)
    assert await shared.append(view, first)
    for late in block_at(1), replace(block_at(1, 2 * PART_BYTES), timestamp=1):
        assert not await shared.append(view, late)
    assert (await shared.view()).head.hash == first.hash
    assert await shared.read(1) == first.encode()


async def test_a_producer_whose_turn_has_ended_cannot_append(etcd):
    shared = await active_log(etcd)
    stale, rival = await shared.view(), await etcd.grant(600)
    await shared.take_turn("http://two.invalid", rival)
    assert await shared.view() == stale

    await etcd.revoke(stale.active.lease)
    assert not await etcd.renew(stale.active.lease)
    assert not await shared.append(stale, block_at(1))
    await shared.take_turn("http://two.invalid", rival)
    assert not await shared.append(stale, block_at(1))
    assert await shared.append(await shared.view(), block_at(1))


async def test_an_append_that_is_cut_short_leaves_nothing_to_read(etcd, monkeypatch):
    shared, transact = await active_log(etcd), etcd.transact
    view, head = await shared.view(), b64encode(f"mano/{GENESIS.hash.hex()}/head".encode())

    async def all_but_the_last(operations, conditions):
        if head.decode() in str(operations):
            raise EtcdUnavailable("cut")
        return await transact(operations, conditions)

    with monkeypatch.context() as patch, pytest.raises(EtcdUnavailable):
        patch.setattr(etcd, "transact", all_but_the_last)
        await shared.append(view, block_at(1, 3 * PART_BYTES))
    assert await shared.read(1) is None
    assert await shared.append(view, block_at(1))
    assert await shared.read(1) == block_at(1).encode()


@pytest.mark.parametrize("member", [{"quota-backend-bytes": QUOTA}], indirect=True, ids=["8 MiB"])
async def test_twice_the_quota_passes_through_the_log(etcd, member):
    shared, last = await active_log(etcd, size=PART_BYTES), 2 * QUOTA // PART_BYTES
    for height in range(1, last + 1):
        assert await shared.append(await shared.view(), block_at(height, PART_BYTES))
    assert int(member.status()["dbSize"]) < QUOTA
    oldest = (await shared.view()).head.oldest
    assert await shared.read(oldest - 1) is None
    assert await shared.read(oldest) == block_at(oldest, PART_BYTES).encode()


async def test_a_log_of_a_newer_format_is_refused(etcd):
    await etcd.transact([put(f"mano/{GENESIS.hash.hex()}/head", b'{"format": "mano-log/2"}')])
    with pytest.raises(ManoError, match="upgrade mano"):
        await SharedLog(etcd, GENESIS.hash).view()


async def test_endpoints_that_are_down_or_not_etcd_are_named_and_passed_over(member, api):
    down = f"http://127.0.0.1:{free_ports(1)[0]}"
    async with Etcd([down, api.url]) as etcd:
        with pytest.raises(EtcdUnavailable, match=f"{down}: connection refused; .* is not from"):
            await etcd.grant(60)
    async with Etcd([down, api.url, member.url]) as etcd:
        assert await etcd.renew(await etcd.grant(60))

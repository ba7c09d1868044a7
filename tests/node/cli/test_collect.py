"""`mano-node collect`."""

from mano.channel.bodies import SendZBC
from mano.node.storage.folder import NodeKeys
from tests.node.kit import CREATOR, FEE, JOINER, key
from tests.node.live import new_chain
from tests.node.processes import command, eventually, report, watched

OPERATOR = key("operator").account


async def test_the_fees_are_sent_on_once_and_only_when_confirmed(api, tmp_path):
    collect = "collect", "--data", tmp_path / "node", "--node", api.url, "--to", OPERATOR
    await api.apply(CREATOR, SendZBC(1), recipient=JOINER.account, fee=7 * FEE)
    unconfirmed = await command(*collect)
    assert unconfirmed.returncode == 1 and "Send 0.06 ZBC" in unconfirmed.stderr
    assert "nothing was done (--yes answers for you)" in unconfirmed.stderr
    sent = await report(*collect, "--yes")
    assert (sent["amount"], sent["block_height"]) == (6 * FEE, None)
    assert (await report(*collect, "--yes", status=1))["reason"] == "insufficient_balance"
    await api.mine()
    assert await api.balance(OPERATOR) == 6 * FEE


async def test_an_unseen_address_with_no_checksum_is_paid_only_by_force(api, tmp_path):
    where = "--data", tmp_path / "node", "--node", api.url, "--to", OPERATOR.key.hex(), "--yes"
    await api.apply(CREATOR, SendZBC(1), recipient=JOINER.account, fee=7 * FEE)
    assert (await report("collect", *where, status=1))["reason"] == "unknown_address"
    assert (await report("collect", *where, "--force"))["amount"] == 6 * FEE


async def test_a_node_of_another_chain_is_refused(api, tmp_path):
    where = "--data", new_chain(tmp_path / "other"), "--node", api.url, "--to", OPERATOR
    assert (await report("collect", *where, "--yes", status=1))["reason"] == "wrong_chain"


async def test_where_blocks_come_by_themselves_it_waits_for_its_own(tmp_path):
    async with watched(new_chain(tmp_path / "node", block_milliseconds=200)) as node:
        await node.send(CREATOR, SendZBC(1), recipient=JOINER.account, fee=3 * FEE)
        await eventually(
            lambda: node.balance(NodeKeys.read(node.folder).authority.account), "a fee"
        )
        where = "--data", node.folder, "--node", node.url, "--to", OPERATOR
        assert (await report("collect", *where, "--yes"))["block_height"]
        assert await node.balance(OPERATOR) == 2 * FEE

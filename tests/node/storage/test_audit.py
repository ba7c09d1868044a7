"""`mano.node.storage.audit`, on sound folders and on altered ones."""

import asyncio
import sqlite3
from contextlib import closing

import pytest

from mano.channel.apps import WINDOW
from mano.node.storage.audit import audit_folder
from mano.node.storage.folder import CHAIN_FILE
from mano.rules.errors import ManoError
from tests.kit.programs import run
from tests.node.kit import CREATOR, JOINER, OPENER_WINS, settlement
from tests.node.live import new_chain, running_node
from tests.node.processes import report


@pytest.fixture
async def folder(tmp_path):
    """A game that was overridden and paid, and one that is under way."""
    async with running_node(new_chain(tmp_path / "node")) as api:
        app = await api.start()
        await api.apply(JOINER, settlement(app, OPENER_WINS[:2]))
        await api.apply(CREATOR, settlement(app, OPENER_WINS))
        await api.mine(WINDOW + 1)
        await api.start()
    return tmp_path / "node"


async def test_a_folder_is_audited_while_its_node_makes_blocks(folder):
    async with running_node(folder) as api:
        auditing = asyncio.create_task(report("audit", "--data", folder))
        while not auditing.done():
            await api.mine()
            await asyncio.wait([auditing], timeout=0.01)
        found = auditing.result()
        assert found["transactions"] == 6
        assert found["state_root"] == (await api.get(f"/blocks/{found['height']}"))["state_root"]


def test_a_terminal_is_shown_a_progress_bar(folder):
    done = run("mano-node", "audit", "--data", folder, env={"FORCE_COLOR": "1", "TERM": "xterm"})
    assert "251/251" in done.stderr
    assert done.stdout.startswith("All 251 blocks and 6 transactions replay.")


ALTERATIONS = {
    "UPDATE balances SET units = units + 1": ("wrong_state", r"balances has \(account \w+, units"),
    "DELETE FROM claims WHERE final_seq = 5": ("wrong_state", "claims has no row where"),
    "UPDATE pool SET units = 0": ("wrong_state", r"pool has \(units 0\) where .*units 10000000"),
    "UPDATE apps SET due = 7": ("wrong_state", r"apps has \(number 1, due 7\)"),
    "UPDATE tree SET data = CAST(data || x'00' AS BLOB) WHERE hex(data) LIKE '0176%'": (
        "wrong_state",
        "the state's tree",
    ),
    "UPDATE roots SET changes = hash": ("wrong_state", "the state's tree"),
    "DELETE FROM roots WHERE height = 251": ("wrong_state", "the state's tree"),
    "DELETE FROM roots": ("storage", "the state's tree"),
    "DELETE FROM tree WHERE row = (SELECT max(row) - 1 FROM tree)": ("storage", "has lost row"),
    "UPDATE tree SET data = x'00'": ("storage", "has lost row"),
    "DELETE FROM blocks WHERE height = 9": ("missing_block", "block 9 is missing"),
    "DELETE FROM transactions WHERE height = 5": ("malformed_block", "block 5 cannot be read"),
    "UPDATE blocks SET head = (SELECT head FROM blocks WHERE height = 8) WHERE height = 7": (
        "wrong_height",
        "block 8 cannot follow block 6",
    ),
}


@pytest.mark.parametrize("alteration", ALTERATIONS)
def test_whatever_was_altered_on_disk_is_named(alteration, folder):
    with closing(sqlite3.connect(folder / CHAIN_FILE)) as database, database:
        database.execute(alteration)
    reason, words = ALTERATIONS[alteration]
    with pytest.raises(ManoError, match=words) as failure:
        audit_folder(folder, lambda *_: None)
    assert failure.value.reason == reason


async def test_a_folder_with_no_chain_fails_its_audit(tmp_path):
    assert (await report("audit", "--data", tmp_path / "none", status=1))["reason"] == "no_chain"
    assert not (tmp_path / "none").exists()

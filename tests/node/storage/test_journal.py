"""The accounts' entries: as they are served, and as they are built for the release's chain."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from mano.channel.apps import OFFER_LIFETIME, WINDOW, Status
from mano.channel.bodies import ResignApp, SendZBC
from mano.channel.transactions import WITHDRAWAL
from mano.node.storage.audit import audit_folder
from mano.node.storage.folder import CHAIN_FILE
from mano.node.storage.store import ChainStore
from mano.rules.errors import ManoError
from tests.node.kit import FEE, FUNDS, OPENER_WINS, SEATS, STAKE, STRANGER, offer, settlement
from tests.release.store_samples import SAMPLES


async def entries(api, person):
    return [entry async for entry in api.entries(person.account)]


async def test_a_win_a_payment_and_every_fee_are_traced(api):
    app = await api.start()
    winner, loser = SEATS[app.opening_seat], SEATS[1 - app.opening_seat]
    await api.apply(winner, settlement(app, OPENER_WINS))
    paid_at = await api.mine(WINDOW + 1)
    sent = await api.apply(winner, SendZBC(300), recipient=STRANGER.account)
    await api.apply(STRANGER, SendZBC(50), recipient=winner.account)

    found, game = await entries(api, winner), (app.id, loser.account)
    assert [(one.kind, one.amount, one.app_id, one.counterparty) for one in found] == [
        ("genesis", FUNDS, None, None),
        ("stake", -STAKE, *game),
        ("fee", -FEE, *game),
        ("fee", -FEE, *game),
        ("payout", 990_000_000, *game),
        ("sent", -300, None, STRANGER.account),
        ("fee", -FEE, None, None),
        ("received", 50, None, STRANGER.account),
    ]
    assert found[-1].balance == await api.balance(winner.account)
    assert (found[4].transaction_hash, found[5].transaction_hash) == (None, sent.hash)
    assert (await api.get(f"/blocks/{paid_at}/entries"))["entries"] == [found[4].to_json()]
    earned = await entries(api, api.producer.authority)
    assert [(one.kind, one.amount) for one in earned] == [("fee_earned", FEE)] * 5


async def test_a_stake_comes_back_by_withdrawal_or_expiry_and_a_failed_offer_names_no_game(api):
    withdrawn, expired = [await api.apply(STRANGER, offer()) for _ in range(2)]
    await api.apply(STRANGER, ResignApp(withdrawn.id), message=WITHDRAWAL)
    await api.mine(OFFER_LIFETIME)
    assert (await api.app(expired.id)).status is Status.CANCELLED
    for _ in range(2):
        await api.send(STRANGER, offer(stake=FUNDS * 2 // 3))
    await api.mine()
    found = await entries(api, STRANGER)
    assert [one.app_id for one in found if one.kind == "refund"] == [withdrawn.id, expired.id]
    assert (found[-1].kind, found[-1].app_id) == ("fee", None)


@pytest.fixture(params=sorted(SAMPLES.iterdir()), ids=lambda folder: folder.name)
def released(request, tmp_path):
    return shutil.copytree(request.param / "node", tmp_path / "node")


def rows(folder, query):
    with closing(sqlite3.connect(folder / CHAIN_FILE)) as database, database:
        return database.execute(query).fetchall()


def test_a_released_chain_gets_the_entries_of_a_full_replay_and_keeps_its_blocks(released):
    blocks = rows(released, "SELECT * FROM blocks")
    ChainStore(released / CHAIN_FILE).close()
    assert rows(released, "SELECT * FROM blocks") == blocks
    sums = rows(released, "SELECT account, sum(amount) FROM entries GROUP BY account")
    assert sums == rows(released, "SELECT * FROM balances ORDER BY account")
    assert {("payout",), ("stake",)} < set(rows(released, "SELECT kind FROM entries"))
    audit_folder(released, lambda *_: None)


def test_a_chain_whose_balances_do_not_follow_is_not_migrated(tmp_path):
    released = shutil.copytree(SAMPLES / "0.1.0" / "node", tmp_path / "node")
    rows(released, "UPDATE balances SET units = units + 1")
    version = rows(released, "PRAGMA user_version")
    with pytest.raises(ManoError, match=r"do not lead to its balances.*audit"):
        ChainStore(released / CHAIN_FILE)
    assert rows(released, "PRAGMA user_version") == version

"""ZooBC's published payloads, posted as they are.

They are signed for ZooBC's genesis, dated 2023 and name app 5. So the node is given that hash and
that clock, and app 5 is put in its store.
"""

from contextlib import asynccontextmanager, closing
from dataclasses import replace
from types import SimpleNamespace

import pytest

from mano.channel.apps import App, Status
from mano.channel.bodies import SettleApp, decode_body
from mano.channel.genesis import Genesis
from mano.channel.replies import Effect
from mano.channel.signatures import Signer
from mano.node import node
from mano.node.storage.folder import CHAIN_FILE, NodeKeys
from mano.node.storage.store import ChainStore
from tests.node.kit import STAKE, TIMESTAMP, MemoryChain
from tests.node.live import new_chain, running_node

SENDER = Signer(bytes.fromhex("51bae95d58f32304a5c9d894819989a4fb04da6115d9a43612a026e7a5dd5d96"))
SEATS = Signer(b"\x11" * 32), Signer(b"\x22" * 32)
OFFERED = App(5, 1, b"", False, STAKE, (SEATS[0].account,), 0)
ACTIVE = replace(OFFERED, status=Status.ACTIVE, opening_seat=0, state=bytes(9), deadline_height=0)
APPS = {
    "app-join": OFFERED,
    "app-move": replace(ACTIVE, players=(SENDER.account, SEATS[0].account)),
    "app-resign": replace(ACTIVE, players=(SEATS[0].account, SENDER.account)),
    "app-claim": replace(ACTIVE, players=(SEATS[0].account, SENDER.account)),
    "app-settle": replace(ACTIVE, channel=True, players=tuple(seat.account for seat in SEATS)),
}


@pytest.fixture
def examples(vectors):
    published = vectors("zoobc-transactions")
    return published["vectors"] + published["vectors_old"]


@pytest.fixture
def node_for(tmp_path_factory, monkeypatch):
    @asynccontextmanager
    async def start(example):
        clock = SimpleNamespace(time=lambda: TIMESTAMP)
        monkeypatch.setattr(Genesis, "hash", bytes.fromhex(example["genesis"]))
        monkeypatch.setattr(node, "time", clock)
        folder = new_chain(tmp_path_factory.mktemp("node"), [SENDER, *SEATS], timestamp=TIMESTAMP)
        with closing(ChainStore(folder / CHAIN_FILE)) as store:
            chain = MemoryChain(store.begin(), NodeKeys.read(folder).authority)
            chain.batch.ledger.put(APPS.get(example["command"], OFFERED))
            chain.mine()
            store.append(chain.batch)
        async with running_node(folder) as api:
            yield api

    return start


async def post(api, example):
    return await api.request("POST", "/api/v1/transactions", json=example["expected"]["payload"])


async def test_every_payload_but_the_settlement_is_applied_under_its_published_hash(
    examples, node_for
):
    others = [example for example in examples if example["type"] != SettleApp.TYPE]
    assert len(others) == len(examples) - 1 > 0
    for example in others:
        async with node_for(example) as api:
            published = example["expected"]["transaction_hash"]
            status, body = await post(api, example)
            assert (status, body.get("transaction_hash")) == (202, published), body
            await api.mine()
            assert (await api.status(bytes.fromhex(published))).effect is Effect.APPLIED


async def test_the_settlements_sender_holds_no_seat_but_its_body_wins_for_seat_0(
    examples, node_for
):
    [example] = [example for example in examples if example["type"] == SettleApp.TYPE]
    async with node_for(example) as api:
        assert (await post(api, example))[1]["reason"] == "not_seated"
        await api.apply(
            SEATS[0], decode_body(SettleApp.TYPE, bytes.fromhex(example["expected"]["body"]))
        )
        await api.mine(241)
        assert (await api.app(5)).result.winner_seat == 0

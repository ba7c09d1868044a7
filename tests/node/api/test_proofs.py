import asyncio
from dataclasses import replace

import pytest

from mano.channel.apps import WINDOW
from mano.channel.bodies import AppMove, SendZBC
from mano.channel.headers import decode_header
from mano.channel.proofs import MOST_KEYS, KeyProof, ProofRequest
from mano.channel.state import (
    VALIDATORS,
    AccountState,
    account_key,
    app_in,
    app_key,
    changed_tags,
    tag_of,
)
from mano.channel.trust import Anchor, believe, proved_status
from mano.channel.validators import Validators
from mano.node import node as node_module
from mano.node.chain import ticks
from mano.service.chain.client import Refused
from tests.node.kit import CREATOR, FUNDS, JOINER, OPENER_WINS, SEATS, STRANGER, key, settlement
from tests.node.live import new_chain, running_node
from tests.node.processes import eventually


def is_believed(api, header):
    return believe(Anchor(api.genesis_hash), api.node.genesis, header)


async def proved(api, path):
    proof = await api.ask(KeyProof, f"{path}/proof")
    root = bytes.fromhex((await api.get(f"/blocks/{proof.height}"))["state_root"])
    assert is_believed(api, proof.header) and proof.header.state_root == root
    assert proof.leads_to(root)
    return proof


async def test_an_app_a_balance_and_the_lack_of_either_are_proved_from_block_0_on(api):
    assert (
        AccountState.decode((await proved(api, f"/accounts/{CREATOR.account}")).value).balance
        == FUNDS
    )
    app = await api.start()
    await api.apply(JOINER, body := settlement(app, OPENER_WINS))
    proof = await proved(api, f"/apps/{app.id}")
    claimed = app_in({proof.key: proof.value}, app.id)
    assert claimed == await api.app(app.id) and proof.height == api.node.tip.height
    assert claimed.has_moves(body.receipts) and not claimed.has_moves(body.receipts[:-1])
    for path in "/apps/7", f"/accounts/{key('nobody').account}":
        assert (await proved(api, path)).value is None


async def test_a_reading_proves_its_keys_and_says_what_has_changed_since(api):
    app, other = await api.start(), await api.start()
    before = (await api.read(ProofRequest())).header
    await api.apply(JOINER, settlement(app, OPENER_WINS))
    await api.mine(3)
    reading = await api.read(ProofRequest((VALIDATORS, b"", app_key(app.id)), before.height))
    assert is_believed(api, reading.header) and reading.info.height == reading.header.height
    assert all(proof.leads_to(reading.header.state_root) for proof in reading.proofs)
    assert Validators.decode(reading.proofs[0].value).hash == reading.header.next_validators
    changed = app_key(app.id), account_key(JOINER.account), account_key(api.node.genesis.authority)
    assert changed_tags(before, reading.header, reading.steps) == set(map(tag_of, changed))
    assert len(reading.steps) == 1 and tag_of(app_key(other.id)) not in reading.steps[0]


async def test_steps_past_the_limit_are_left_out_and_the_client_can_tell(api, monkeypatch):
    before = (await api.read(ProofRequest())).header
    await api.start()
    monkeypatch.setattr(node_module, "MOST_STEP_BYTES", 100)
    reading = await api.read(ProofRequest(since=0))
    assert len(reading.steps) == 1 and changed_tags(before, reading.header, reading.steps) is None


async def test_a_reading_can_wait_for_the_next_block(api):
    waiting = asyncio.create_task(api.read(ProofRequest(after=0)))
    await api.info()
    assert not waiting.done()
    await api.mine()
    assert (await waiting).header.height == 1


@pytest.mark.parametrize(
    "asked",
    [{"keys": ["00"] * (MOST_KEYS + 1)}, {"keys": ["x"]}, {"since": -1}, {"after": "1"}, []],
)
async def test_a_request_that_is_malformed_or_too_long_is_refused(api, asked):
    status, body = await api.request("POST", "/api/v1/proofs", json=asked)
    assert (status, body["reason"]) == (400, "malformed")


async def test_a_blocks_proof_gives_what_became_of_each_transaction(api):
    app = await api.start()
    filed = [await api.send(seat, settlement(app, OPENER_WINS)) for seat in SEATS]
    filed.append(await api.send(STRANGER, SendZBC(1), recipient=JOINER.account))
    proof = await api.block_proof(await api.mine())
    statuses = [proved_status(proof, one.hash) for one in filed]
    assert is_believed(api, proof.header)
    assert statuses == [await api.status(one.hash) for one in filed]
    assert [status.reason for status in statuses] == [None, "not_higher", None]


async def test_below_version_3_nothing_is_proved_and_a_reading_is_the_nodes_word(tmp_path):
    async with running_node(new_chain(tmp_path / "node", protocol=2)) as api:
        app = await api.start()
        for path in f"/apps/{app.id}", f"/accounts/{CREATOR.account}", "/blocks/1":
            with pytest.raises(Refused) as refused:
                await api.get(f"{path}/proof")
            assert (refused.value.status, refused.value.reason) == (409, "needs_upgrade")
        reading = await api.read(ProofRequest((app_key(app.id),)))
        [proof] = reading.proofs
        assert not is_believed(api, reading.header) and proof.leads_to(reading.header.state_root)
        assert app_in({proof.key: proof.value}, app.id) == app


async def test_handovers_are_listed_after_a_serial_each_with_the_block_that_named_it(api):
    assert await api.handovers(0) == ()
    sets = [replace(Validators.of_genesis(api.node.genesis), serial=serial) for serial in (1, 2)]
    batch = await api.node.build(api.producer.authority, 3)
    batch.handovers |= dict(zip((1, 3), sets, strict=True))
    await api.node.commit(batch)
    named = [(one.header.hash, one.validators) for one in await api.handovers(0)]
    assert named == [(batch.blocks[0].hash, sets[0]), (batch.blocks[2].hash, sets[1])]
    assert [one.validators for one in await api.handovers(1)] == sets[1:]


async def test_the_receipts_of_an_earlier_claim_or_position_can_still_be_had(api):
    app, moved = await api.start(), await api.start(channel=False)
    for seq, move in enumerate(OPENER_WINS[:3]):
        await api.send(JOINER, settlement(app, OPENER_WINS[: 2 * seq]))
        await api.apply(SEATS[(moved.turn + seq) % 2], AppMove(moved.id, move))
    for named, lengths in (app, [0, 0, 2, 0, 4]), (moved, [0, 1, 2, 3, 3]):
        found = [await api.receipts(named.id, seq) for seq in range(5)]
        assert [[one.move for one in each] for each in found] == [OPENER_WINS[:n] for n in lengths]
        assert api.node.store.app(named.id).has_moves(await api.receipts(named.id))


async def test_every_reply_gives_the_earliest_deadline_after_crowded_blocks(api, monkeypatch):
    app, moved, filler = await api.start(), await api.start(channel=False), await api.start()
    await api.send(JOINER, settlement(filler, []))
    await api.send(SEATS[moved.turn], AppMove(moved.id, b"\0"))
    await api.apply(JOINER, settlement(app, OPENER_WINS[:2]))
    deadline = api.node.tip.height + WINDOW + 3
    monkeypatch.setattr(ticks, "LARGEST_FILING", ticks.Load(0, ticks.MAX_BLOCK_WORK))
    for length in 1, 2, 3:
        await api.apply(CREATOR, settlement(filler, OPENER_WINS[:length]))
    await api.mine(5)

    async def shown_at(path):
        status, body = await api.request("GET", path)
        assert status == 200
        return body.get("apps", [body])

    lists = "/api/v1/apps", f"/api/v1/apps?player={JOINER.account}", "/explorer/apps"
    alone = (f"{at}/apps/{one.id}" for at in ("/api/v1", "/explorer") for one in (app, moved))
    paths = *lists, *alone, "/api/v1/apps?claimed=1", "/explorer/claims"
    shown = [one for path in paths for one in await shown_at(path)]
    async with api._session.ws_connect(f"{api.url}/api/v1/feed") as feed:
        await feed.send_json({"games": [str(app.id), str(moved.id)]})
        while not (update := await feed.receive_json())["apps"]:
            pass
    for named in app, moved:
        proof = await proved(api, f"/apps/{named.id}")
        shown.append(app_in({proof.key: proof.value}, named.id).as_of(proof.header.delay).to_json())
    deadlines = [
        one["deadline_height"] or one["claim"]["challenge_deadline_height"]
        for one in shown + update["apps"]
        if one["id"] != str(filler.id)
    ]
    assert deadlines == [deadline] * 16
    await api.mine(deadline - api.node.tip.height)
    assert not (await api.app(app.id)).ended
    await api.mine()
    assert (await api.app(app.id)).ended


async def test_the_feed_gives_each_header_with_the_steps_since_the_last_that_it_gave(api):
    seen = (await api.read(ProofRequest())).header
    app = await api.start()
    async with api.feed(since=0) as next_reading:
        for body, is_changed in (None, True), (None, False), (settlement(app, []), True):
            if seen.height:
                await (api.apply(JOINER, body) if body else api.mine())
            while (reading := await next_reading()).header.height < api.node.tip.height:
                pass
            assert is_believed(api, reading.header) and bool(reading.steps) == is_changed
            tags = changed_tags(seen, reading.header, reading.steps)
            assert (tag_of(app_key(app.id)) in tags) == is_changed
            seen = reading.header


async def test_a_feed_of_headers_takes_no_requests(api):
    async with api._session.ws_connect(f"{api.url}/api/v1/feed?since=0") as feed:
        assert decode_header(bytes.fromhex((await feed.receive_json())["header"])).height == 0
        await feed.send_json({"games": ["7"]})
        closing = await feed.receive()
        assert (closing.data, closing.extra) == (1008, "a feed of headers takes no requests")


async def test_readings_that_one_block_wakes_do_not_all_go_before_an_override(api, monkeypatch):
    app, served, waiting = await api.start(), [], []
    await api.apply(JOINER, settlement(app, OPENER_WINS[:2]))
    node, override = api.node, api.sign(CREATOR, settlement(app, OPENER_WINS))
    read, submit, woken = node.read, node.admission.submit, asyncio.Event()
    monkeypatch.setattr(node, "read", lambda *given: served.append(None) or read(*given))
    monkeypatch.setattr(node.admission, "submit", lambda *a: served.append(a[0]) or submit(*a))
    monkeypatch.setattr(node, "wait_above", lambda *_: waiting.append(None) or woken.wait())

    async def all_wait():
        return len(waiting) == 90

    asked = ProofRequest((VALIDATORS,) * 8, after=node.tip.height)
    flood = asyncio.gather(*(api.read(asked) for _ in range(90)))
    await eventually(all_wait, "the readings to wait")
    woken.set()
    assert await api.submit(override)
    await flood
    assert served.index(override) < 30

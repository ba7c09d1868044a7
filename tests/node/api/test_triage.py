"""Whose request is served next, and whose limits it counts against."""

import asyncio

import pytest

from mano.channel.amounts import UNITS_PER_ZBC
from mano.channel.bodies import AppMove, SendZBC
from mano.channel.proofs import MOST_KEYS, ProofRequest
from mano.channel.state import app_key
from mano.service.chain.client import Refused
from mano.service.runtime.turns import Turns
from tests.node.kit import CREATOR, JOINER, OPENER_WINS, SEATS, STRANGER, damaged, key, settlement
from tests.node.processes import eventually


class Line:
    """Holds the node's requests back, and notes the kind of each."""

    def __init__(self, monkeypatch):
        self.kinds, self.open, wait = [], asyncio.Event(), Turns.wait

        async def held_back(turns, kind, caller):
            self.kinds.append(kind)
            await self.open.wait()
            await wait(turns, kind, caller)

        monkeypatch.setattr(Turns, "wait", held_back)

    async def reaches(self, length):
        async def reached():
            return len(self.kinds) == length

        await eventually(reached, f"{length} requests")


async def test_neither_an_override_nor_a_block_waits_for_the_junk_before_it(api, monkeypatch):
    app = await api.start()
    await api.apply(JOINER, settlement(app, OPENER_WINS[:2]))
    junk = [api.sign(key(n), SendZBC(1), recipient=JOINER.account) for n in range(90)]
    override = api.sign(CREATOR, settlement(app, OPENER_WINS))
    line, judged, submit = Line(monkeypatch), [], api.node.admission.submit
    monkeypatch.setattr(api.node.admission, "submit", lambda *a: judged.append(a[0]) or submit(*a))

    flood = asyncio.gather(*map(api.submit, junk), return_exceptions=True)
    await line.reaches(90)
    sent = asyncio.create_task(api.submit(override))
    await line.reaches(91)
    line.open.set()
    # Making a block takes the event loop round about ten times.
    for _ in range(10):
        await asyncio.sleep(0)
    assert len(judged) <= 10
    assert await sent and judged.index(override) <= 2
    assert {refusal.reason for refusal in await flood} == {"unknown_account"}


async def test_a_claims_proof_waits_neither_for_junk_nor_for_long_readings(api, monkeypatch):
    junk = [api.sign(key(n), SendZBC(1), recipient=JOINER.account) for n in range(40)]
    long = ProofRequest(tuple(map(app_key, range(MOST_KEYS))))
    line, proved, read = Line(monkeypatch), [], api.node.read
    monkeypatch.setattr(api.node, "read", lambda *a: proved.append(len(a[0])) or read(*a))

    asked = *map(api.submit, junk), *(api.read(long) for _ in junk)
    flood = asyncio.gather(*asked, return_exceptions=True)
    await line.reaches(80)
    short = asyncio.create_task(api.read(ProofRequest((app_key(1),))))
    await line.reaches(81)
    line.open.set()
    await asyncio.gather(short, flood)
    assert proved.index(1) <= 2


async def test_only_what_could_beat_a_deadline_is_urgent(api, monkeypatch):
    claimed, quiet, on_chain = await api.start(), await api.start(), await api.start(channel=False)
    await api.apply(JOINER, settlement(claimed, OPENER_WINS[:2]))
    longer, line = settlement(claimed, OPENER_WINS), Line(monkeypatch)
    line.open.set()

    async def kind_of(sender, body):
        await api.request("POST", "/api/v1/transactions", json=api.sign(sender, body).to_payload())
        return line.kinds[-1]

    assert await kind_of(SEATS[on_chain.opening_seat], AppMove(on_chain.id, b"\0")) == "urgent"
    assert await kind_of(CREATOR, settlement(quiet, OPENER_WINS)) == "order"
    assert await kind_of(STRANGER, longer) == "order"
    assert await kind_of(JOINER, settlement(claimed, OPENER_WINS[:2])) == "order"
    # A seat has one go: after it, it has either failed or has a filing waiting.
    for sender, body in (JOINER, damaged(longer, 5)), (CREATOR, longer):
        assert [await kind_of(sender, body) for _ in range(2)] == ["urgent", "order"]


async def test_the_faucet_limits_each_client_of_a_proxy(api):
    async def take(client, zbc):
        body = {"address": str(CREATOR.account), "amount": int(zbc * UNITS_PER_ZBC)}
        await api.call("/dev/faucet", body, headers={"X-Forwarded-For": client})

    await take("192.0.2.1", 9_850)
    await take("192.0.2.1", 0.01)
    for client, zbc in ("192.0.2.1", 0.01), ("192.0.2.7, 192.0.2.1", 1), ("192.0.2.2", 10_001):
        with pytest.raises(Refused, match=r"at most 10,?000 ZBC a day") as refused:
            await take(client, zbc)
        assert (refused.value.reason, refused.value.status) == ("faucet_limit", 429)
    await take("192.0.2.2", 10_000)
    await api.faucet(CREATOR.account, 20_000 * UNITS_PER_ZBC)

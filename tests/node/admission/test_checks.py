"""Who is replayed first, and who pays for a replay that was wasted."""

import asyncio
import threading
from contextlib import closing
from types import SimpleNamespace

import pytest

from mano.channel.bodies import SendZBC, SettleApp
from mano.channel.pays import payouts
from mano.node.admission import checks
from mano.node.admission.checks import Admission
from mano.node.admission.mempool import Mempool
from mano.node.ledger import plain_replay
from mano.node.storage.store import ChainStore
from mano.rules.errors import ManoError
from mano.rules.registry import load_game
from mano.service.runtime import allowance
from tests.node.kit import (
    CREATOR,
    DRAWN,
    FEE,
    JOINER,
    OPENER_WINS,
    STAKE,
    STRANGER,
    TIMESTAMP,
    MemoryChain,
    close,
    damaged,
    genesis_of,
    settlement,
)
from tests.rules.kit import Sitting


class Porch:
    """Admission on a real store. Its clock stands still, and its replays can be held up."""

    def __init__(self, store):
        self.store, self.chain = store, MemoryChain(store.begin())
        self.apps = [self.chain.start() for _ in range(3)]
        self.store_blocks()
        self.now, self.replayed, self.may_replay = 0.0, [], threading.Event()
        self.may_replay.set()
        self.mempool = Mempool()
        self.admission = Admission(store, self.mempool, self.judge, lambda: TIMESTAMP, lambda: 2)

    def store_blocks(self):
        self.store.append(self.chain.batch)
        self.chain.batch = self.store.begin()

    def judge(self, terms, receipts):
        self.replayed.append(terms.app_id)
        assert self.may_replay.wait(60)
        return plain_replay(terms, receipts)

    def sound(self, sender, app=0, moves=DRAWN):
        return self.chain.sign(sender, settlement(self.apps[app], moves))

    def forged(self, sender, app=0):
        return self.chain.sign(sender, damaged(settlement(self.apps[app], DRAWN), 9))

    def closing(self, agreeing=JOINER, app=0, pays=None):
        body = close(self.chain.genesis_hash, self.apps[app], agreeing, pays or payouts(STAKE, 0))
        return self.chain.sign(CREATOR, body)

    async def knock(self, transaction, address="here"):
        try:
            return "new" if await self.admission.submit(transaction, address) else "known"
        except ManoError as error:
            return error.reason

    async def queue(self, *transactions):
        """Knock with each while the first is held in its replay."""
        self.may_replay.clear()
        self.replayed.clear()
        answers = []
        for transaction in transactions:
            answers.append(asyncio.create_task(self.knock(transaction)))
            while not self.replayed:
                await asyncio.sleep(0)
        await asyncio.sleep(0)
        return answers

    async def release(self, answers):
        self.may_replay.set()
        return await asyncio.gather(*answers)


@pytest.fixture
async def porch(tmp_path, monkeypatch):
    """A sender may fail twice and an address three times. Each regains one failure in 16 s."""
    monkeypatch.setattr(checks, "SENDER_ALLOWANCE", checks.Rate(32, 1))
    monkeypatch.setattr(checks, "ADDRESS_ALLOWANCE", checks.Rate(48, 1))
    ChainStore.create(tmp_path / "chain", genesis_of())
    with closing(ChainStore(tmp_path / "chain")) as store:
        porch = Porch(store)
        monkeypatch.setattr(allowance, "time", SimpleNamespace(monotonic=lambda: porch.now))
        yield porch
        porch.may_replay.set()
        porch.admission.close()


async def test_a_sender_who_keeps_failing_is_held_back_without_a_replay_for_a_while(porch):
    answers = [await porch.knock(porch.forged(CREATOR), address) for address in "abc"]
    assert answers == ["bad_signature", "bad_signature", "too_many_failures"]
    assert len(porch.replayed) == 2
    porch.now += 16
    assert await porch.knock(porch.sound(CREATOR)) == "new"


async def test_the_receipts_of_a_game_that_is_slow_to_judge_count_for_more(porch):
    app = porch.chain.start(load_game(2, b""))
    porch.store_blocks()
    moves = Sitting(app.game).finish().moves[:16]
    forged = (porch.chain.sign(CREATOR, damaged(settlement(app, moves), 16)) for _ in range(2))
    assert [await porch.knock(one) for one in forged] == ["bad_signature", "too_many_failures"]


async def test_an_address_holds_back_only_senders_who_have_failed_themselves(porch):
    for _ in range(2):
        await porch.knock(porch.forged(CREATOR))
    await porch.knock(porch.forged(JOINER))
    assert await porch.knock(porch.sound(JOINER)) == "too_many_failures"
    assert await porch.knock(porch.sound(JOINER), "elsewhere") == "new"

    porch.apps.append(porch.chain.start(seats=(STRANGER, JOINER)))
    porch.store_blocks()
    assert await porch.knock(porch.chain.sign(STRANGER, SettleApp(porch.apps[3].id, ()))) == "new"


async def test_nobody_can_spend_another_senders_allowance(porch):
    once = porch.forged(JOINER)
    for address in "abcde":
        impostor = porch.chain.altered(CREATOR, porch.forged(JOINER))
        assert await porch.knock(impostor, address) == "bad_signature"
        assert await porch.knock(once, address) == "bad_signature"
    assert len(porch.replayed) == 1
    assert await porch.knock(porch.sound(JOINER)) == "new"


async def test_cheap_refusals_cost_no_replay_and_no_allowance(porch):
    porch.chain.apply(JOINER, settlement(porch.apps[0], DRAWN))
    porch.store_blocks()
    for _ in range(3):
        assert await porch.knock(porch.forged(STRANGER)) == "not_seated"
        assert await porch.knock(porch.forged(CREATOR)) == "not_higher"
    assert porch.replayed == []
    assert await porch.knock(porch.sound(CREATOR, 1)) == "new"


async def test_a_sender_who_never_failed_is_replayed_before_one_who_did_long_ago(porch):
    await porch.knock(porch.forged(CREATOR))
    porch.now += 10_000
    answers = await porch.queue(
        porch.sound(CREATOR), porch.sound(CREATOR, 1), porch.sound(JOINER, 2)
    )
    assert await porch.release(answers) == ["new"] * 3
    assert porch.replayed == [porch.apps[number].id for number in (0, 2, 1)]


async def test_an_override_is_replayed_first_and_takes_a_first_claims_place(porch, monkeypatch):
    monkeypatch.setattr(checks, "MAX_QUEUED_REPLAYS", 3)
    porch.chain.apply(CREATOR, SettleApp(porch.apps[2].id, ()))
    porch.store_blocks()
    first_claims = porch.sound(CREATOR), porch.sound(CREATOR, 1), porch.sound(JOINER, 1)
    answers = await porch.queue(*first_claims, porch.sound(JOINER, 2))
    assert await porch.release(answers) == ["new", "new", "busy", "new"]
    assert porch.replayed == [porch.apps[number].id for number in (0, 2, 1)]


async def test_one_settlement_sent_twice_at_once_is_replayed_once_though_one_caller_leaves(porch):
    transaction = porch.sound(CREATOR)
    leaves, stays = await porch.queue(transaction, transaction)
    leaves.cancel()
    assert await porch.release([stays]) == ["known"]
    assert (len(porch.replayed), len(porch.mempool)) == (1, 1)


async def test_a_claim_stored_during_the_replay_is_seen(porch):
    answers = await porch.queue(porch.sound(CREATOR))
    porch.chain.apply(JOINER, settlement(porch.apps[0], DRAWN))
    porch.store_blocks()
    assert await porch.release(answers) == ["not_higher"]


async def test_extending_ones_waiting_settlement_is_free_but_swapping_it_is_charged(porch):
    for seq in range(1, 10):
        assert await porch.knock(porch.sound(CREATOR, 0, DRAWN[:seq])) == "new"
    swaps = DRAWN[:2], OPENER_WINS[:3], DRAWN[:4], OPENER_WINS
    answers = [await porch.knock(porch.sound(CREATOR, 1, moves)) for moves in swaps]
    assert answers == ["new", "new", "new", "too_many_failures"]


async def test_a_fault_in_one_replay_reaches_its_caller_and_no_other(porch, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(porch.admission, "_judge", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            await porch.knock(porch.sound(CREATOR))
    assert await porch.knock(porch.sound(JOINER)) == "new"


async def test_settlements_that_one_fee_cannot_pay_for_are_charged(monkeypatch, api):
    monkeypatch.setattr(api.node.admission, "_senders", checks.Allowances(checks.Rate(16, 1e-6)))
    apps = [await api.start() for _ in range(3)]
    spare = await api.balance(CREATOR.account) - 2 * FEE
    await api.apply(CREATOR, SendZBC(spare), recipient=JOINER.account)
    filed = [await api.send(CREATOR, settlement(app, DRAWN)) for app in apps]
    await api.mine()
    assert (await api.status(filed[2].hash)).reason == "insufficient_balance"
    await api.apply(JOINER, SendZBC(spare), recipient=CREATOR.account)
    with pytest.raises(ManoError, match="too many") as refused:
        await api.submit(filed[2])
    assert refused.value.status == 429


async def test_a_seat_that_keeps_adding_to_its_waiting_filing_lets_others_go_first(porch):
    steps = [porch.sound(JOINER, 0, DRAWN[:length]) for length in (1, 2, 3)]
    assert await porch.release(await porch.queue(*steps, porch.sound(CREATOR, 1))) == ["new"] * 4
    assert porch.replayed[:2] == [porch.apps[0].id, porch.apps[1].id]


async def test_one_close_waits_for_each_game_behind_its_overrides(porch):
    first, override = porch.closing(), porch.sound(JOINER)
    answers = [await porch.knock(sent) for sent in (first, first, porch.closing(), override)]
    assert answers == ["new", "known", "superseded", "new"]
    assert porch.mempool.ordered(1) == [override, first]
    assert porch.mempool.spends(CREATOR.account) == 0
    assert await porch.knock(porch.closing(app=1)) == "new"
    porch.mempool.remove(first.hash)
    assert await porch.knock(porch.closing()) == "new"


async def test_only_a_bad_agreement_is_charged_and_only_once(porch):
    forged = porch.closing(STRANGER, app=1)
    assert await porch.knock(porch.closing()) == "new"
    for _ in range(4):
        assert await porch.knock(porch.closing()) == "superseded"
        assert await porch.knock(porch.closing(app=1, pays=(STAKE, STAKE))) == "wrong_pay"
        assert await porch.knock(forged) == "bad_signature"
    assert await porch.knock(porch.closing(STRANGER, app=1)) == "bad_signature"
    assert await porch.knock(porch.closing(STRANGER, app=1)) == "too_many_failures"

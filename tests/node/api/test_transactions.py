import itertools
from dataclasses import replace

import pytest

from mano.channel.accounts import AccountKind
from mano.channel.apps import ResultKind
from mano.channel.bodies import AppMove, JoinApp, SendZBC
from mano.channel.replies import Effect, Progress, TransactionStatus
from mano.channel.transactions import Transaction
from tests.channel.foreign import signer_of
from tests.node.kit import (
    CREATOR,
    FEE,
    FUNDS,
    JOINER,
    OPENER_WINS,
    STAKE,
    STRANGER,
    Pen,
    damaged,
    key,
    offer,
    settlement,
)


def payment(pen, sender=CREATOR, amount=5, **fields):
    return pen.sign(sender, SendZBC(amount), recipient=JOINER.account, **fields)


async def post(api, payload):
    return await api.request("POST", "/api/v1/transactions", json=payload)


async def test_a_transaction_goes_from_unknown_to_the_mempool_to_a_block(api):
    sent = payment(api, message=b"\xff<b>")
    path = f"/api/v1/transactions/{sent.hash.hex()}"
    for suffix in "", "/status":
        status, body = await api.request("GET", path + suffix)
        assert (status, body["status"]) == (404, "not_found") and "not found" in body["error"]

    accepted = {"status": "success", "duplicate": False, "transaction_hash": sent.hash.hex()}
    assert await post(api, sent.to_payload()) == (202, accepted)
    for expected in (
        TransactionStatus(Progress.MEMPOOL),
        TransactionStatus(Progress.CONFIRMED, 1, Effect.APPLIED),
    ):
        assert await post(api, sent.to_payload()) == (202, accepted | {"duplicate": True})
        assert await api.status(sent.hash) == expected
        detail = (await api.request("GET", path))[1]
        assert Transaction.from_payload(detail) == sent
        assert TransactionStatus.from_json(detail, "the reply") == expected
        await api.mine()
    assert await api.balance(JOINER.account) == FUNDS + 5


async def test_accounts_may_be_sent_as_bare_keys(api):
    keys = {
        "sender_account_address": CREATOR.account.key.hex(),
        "recipient_account_address": JOINER.account.key.hex().upper(),
    }
    sent = payment(api)
    assert (await post(api, sent.to_payload() | keys))[1]["transaction_hash"] == sent.hash.hex()


async def test_two_equal_payments_in_one_second_are_two_payments(api, monkeypatch):
    monkeypatch.setattr(api.node, "timestamp", lambda: api.timestamp)
    newcomer = key("newcomer").account
    assert await api.faucet(newcomer, 7) != await api.faucet(newcomer, 7)
    for message in b"one", b"another":
        assert await api.submit(payment(api, message=message))
    await api.mine()
    assert await api.balance(newcomer) == 14
    assert await api.balance(JOINER.account) == FUNDS + 10


async def test_a_refusal_is_free_names_its_cause_and_can_be_looked_up(api):
    for refused, reason, words in [
        (payment(api, fee=FEE - 1), "fee_too_low", "fee too low"),
        (payment(api, amount=FUNDS), "insufficient_balance", "insufficient balance"),
        (payment(api, key("nobody")), "unknown_account", "account does not exist"),
        (api.sign(CREATOR, JoinApp(5)), "unknown_app", "unknown app"),
        (payment(api, timestamp=0), "bad_timestamp", "timestamp"),
        (payment(Pen(bytes(32), api.timestamp)), "bad_signature", "for this chain"),
        (replace(payment(api), fee=2 * FEE), "bad_signature", "did not sign"),
    ]:
        status, body = await post(api, refused.to_payload())
        assert (status, body["code"], body["success"], body["reason"]) == (400, 400, False, reason)
        assert words in body["error"]
        assert await api.status(refused.hash) == TransactionStatus(
            Progress.NOT_FOUND, reason=reason
        )
    await api.mine()
    assert await api.balance(CREATOR.account) == FUNDS


async def test_what_mano_does_not_have_is_refused_by_name(api):
    for fields, reason in [
        ({"version": 2}, "unsupported_version"),
        ({"transaction_type": 2}, "unsupported_type"),
        ({"escrow": {"commission": 1}}, "unsupported_escrow"),
        ({"sender_account_address": "03" + "00" * 35}, "unsupported_account"),
        ({"message_hex": "00" * 257}, "too_large"),
        ({"transaction_body_bytes": "00" * (256 * 1024 + 1)}, "too_large"),
    ]:
        status, body = await post(api, payment(api).to_payload() | fields)
        assert (status, body["reason"]) == (400, reason)


async def test_a_refused_settlement_gives_the_receipt_that_failed_each_time(api):
    forged = api.sign(CREATOR, damaged(settlement(await api.start(), OPENER_WINS), 4))
    for _ in range(2):
        status, body = await post(api, forged.to_payload())
        assert (status, body["reason"], body["seq"]) == (400, "bad_signature", 4)
    assert (await api.request("GET", f"/api/v1/transactions/{forged.hash.hex()}"))[1]["seq"] == 4


async def test_what_was_refused_or_dropped_may_be_sent_again(api):
    everything, late = payment(api, amount=FUNDS - FEE), payment(api)
    for transaction in everything, late:
        await api.submit(transaction)
    await api.mine()
    dropped = TransactionStatus(Progress.NOT_FOUND, reason="insufficient_balance")
    assert await api.status(late.hash) == dropped
    assert (await post(api, late.to_payload()))[0] == 400

    await api.apply(JOINER, SendZBC(FUNDS), recipient=CREATOR.account)
    assert await api.submit(late)
    await api.mine()
    assert (await api.status(late.hash)).effect is Effect.APPLIED


async def test_what_loses_a_race_is_confirmed_with_its_effect_and_reason(api):
    app, join = await api.start(), JoinApp((await api.apply(CREATOR, offer())).id)
    for sender in JOINER, STRANGER:
        paid = await api.send(sender, join)
    for sender in CREATOR, JOINER:
        free = await api.send(sender, settlement(app, OPENER_WINS))
    height, confirmed = await api.mine(), Progress.CONFIRMED
    assert await api.status(paid.hash) == TransactionStatus(
        confirmed, height, Effect.PAID_NOOP, "not_open"
    )
    assert await api.status(free.hash) == TransactionStatus(
        confirmed, height, Effect.FREE_NOOP, "not_higher"
    )


async def test_an_override_gets_its_fee_before_a_payment_can_spend_it(api):
    app = await api.start()
    await api.apply(JOINER, settlement(app, []))
    await api.submit(payment(api, amount=await api.balance(CREATOR.account) - FEE))
    await api.apply(CREATOR, settlement(app, OPENER_WINS))


@pytest.mark.parametrize("kinds", list(itertools.pairwise([*AccountKind, AccountKind.ZOOBC])))
async def test_every_kind_of_account_holds_funds_plays_and_is_paid(api, kinds):
    seats = [signer_of(kind, bytes([seat + 1]) * 32) for seat, kind in enumerate(kinds)]
    for seat in seats:
        await api.faucet(seat.account, FUNDS)
    await api.mine()

    channel = await api.start(seats=seats, opponent=seats[1].account)
    sound = settlement(channel, OPENER_WINS, seats)
    for seq in 1, 2:
        status, body = await post(api, api.sign(seats[0], damaged(sound, seq)).to_payload())
        assert (status, body["reason"], body["seq"]) == (400, "bad_signature", seq)
    forged = api.altered(seats[1], api.sign(seats[0], sound))
    assert (await post(api, forged.to_payload()))[1]["reason"] == "bad_signature"
    await api.apply(seats[0], sound)
    before = await api.balance(seats[channel.opening_seat].account)
    await api.mine(241)
    winner = await api.get(f"/accounts/{seats[channel.opening_seat].account}")
    assert winner["balance"] == before + 2 * STAKE * 99 // 100

    on_chain = await api.start(seats=seats, channel=False)
    for seq, move in enumerate(OPENER_WINS):
        await api.apply(seats[(on_chain.opening_seat + seq) % 2], AppMove(on_chain.id, move))
    ended = await api.app(on_chain.id)
    assert ended.result.kind is ResultKind.WIN
    assert ended.players == tuple(seat.account for seat in seats)


async def test_the_same_key_under_another_kind_is_another_account(api):
    solana = replace(CREATOR.account, kind=AccountKind.SOLANA)
    borrowed = api.altered(CREATOR, replace(payment(api), sender=solana))
    assert (await post(api, borrowed.to_payload()))[1]["reason"] == "unknown_account"

import pytest

from mano.channel.bodies import SendZBC
from mano.channel.replies import Effect
from tests.node.kit import AUTHORITY, CREATOR, FEE, FUNDS, JOINER, STRANGER, key
from tests.node.ledger.verdicts import holdings, refusal


def payment(chain, amount=1, sender=CREATOR, **fields):
    return chain.sign(sender, SendZBC(amount), recipient=JOINER.account, **fields)


def test_a_payment_moves_its_amount_and_gives_its_whole_fee_to_the_producer(chain):
    chain.apply(CREATOR, SendZBC(7), recipient=JOINER.account, fee=3 * FEE)
    assert holdings(chain) == {
        CREATOR: FUNDS - 7 - 3 * FEE,
        JOINER: FUNDS + 7,
        STRANGER: FUNDS,
        AUTHORITY: 3 * FEE,
    }


def test_a_payment_to_oneself_costs_the_fee(chain):
    chain.apply(CREATOR, SendZBC(FUNDS - FEE), recipient=CREATOR.account)
    assert chain.balance(CREATOR) == FUNDS - FEE


def test_an_emptied_account_still_exists(chain):
    chain.apply(CREATOR, SendZBC(FUNDS - FEE), recipient=JOINER.account)
    assert chain.batch.ledger.holding(CREATOR.account) == 0
    assert refusal(chain, payment(chain)).reason == "insufficient_balance"


@pytest.mark.parametrize(
    ("amount", "fields", "reason"),
    [
        (FUNDS - FEE + 1, {}, "insufficient_balance"),
        (2**64 - 1, {}, "insufficient_balance"),
        (0, {}, "bad_amount"),
        (1, {"recipient": None}, "no_recipient"),
        (1, {"body": bytes(9)}, "malformed"),
    ],
)
def test_a_payment_that_cannot_be_made_is_refused_or_else_paid_for(chain, amount, fields, reason):
    fields = {"recipient": JOINER.account} | fields
    transaction = chain.altered(CREATOR, payment(chain, amount), **fields)
    assert refusal(chain, transaction).reason == reason
    [entry] = chain.block(transaction).entries
    assert (entry.effect, entry.reason) == (Effect.PAID_NOOP, reason)
    assert (chain.balance(CREATOR), chain.balance(JOINER)) == (FUNDS - FEE, FUNDS)


def test_of_two_payments_of_the_same_money_the_second_is_a_paid_noop(chain):
    both = payment(chain, FUNDS // 2), payment(chain, FUNDS // 2)
    for transaction in both:
        chain.admit(transaction)
    effects = [(entry.effect, entry.reason) for entry in chain.block(*both).entries]
    assert effects == [(Effect.APPLIED, None), (Effect.PAID_NOOP, "insufficient_balance")]
    assert chain.balance(CREATOR) == FUNDS // 2 - 2 * FEE


def test_what_cannot_pay_its_fee_is_dropped_and_may_be_sent_again(chain):
    everything, late = payment(chain, FUNDS - FEE), payment(chain)
    assert [entry.transaction for entry in chain.block(everything, late).entries] == [everything]
    assert chain.batch.dropped[late.hash].reason == "insufficient_balance"
    chain.apply(JOINER, SendZBC(FEE + 1), recipient=CREATOR.account)
    assert chain.block(late).entries[0].effect is Effect.APPLIED


@pytest.mark.parametrize(
    ("fields", "reason", "words"),
    [
        ({"fee": FEE - 1}, "fee_too_low", "fee too low"),
        ({"fee": -FEE}, "fee_too_low", "fee too low"),
        ({"fee": 2**63 - 1}, "insufficient_balance", "insufficient balance"),
        ({"sender": key("nobody")}, "unknown_account", "account does not exist"),
        ({"timestamp": -(2**63)}, "bad_timestamp", "seconds from the node's"),
    ],
)
def test_a_bad_envelope_gets_into_no_block(chain, fields, reason, words):
    transaction, before = payment(chain, **fields), holdings(chain)
    refused = refusal(chain, transaction)
    assert refused.reason == reason and words in str(refused)
    assert chain.block(transaction).entries == ()
    assert holdings(chain) == before


@pytest.mark.parametrize(("skew", "taken"), [(3600, 1), (-3600, 1), (3601, 0), (-3601, 0)])
def test_a_timestamp_lies_within_an_hour_of_its_blocks(chain, skew, taken):
    chain.timestamp += 60
    assert len(chain.block(payment(chain, timestamp=chain.timestamp + skew)).entries) == taken


@pytest.mark.parametrize("amount", [1, 0])
def test_a_transaction_is_in_the_chain_at_most_once_whatever_its_effect(chain, amount):
    transaction = payment(chain, amount)
    assert len(chain.block(transaction, transaction).entries) == 1
    assert refusal(chain, transaction).reason == "duplicate_transaction"
    assert chain.block(transaction).entries == ()
    assert chain.balance(CREATOR) == FUNDS - FEE - amount

"""What the ledger's tests ask of a transaction that must fail."""

import pytest

from mano.channel.bodies import SettleApp
from mano.channel.replies import Effect
from mano.rules.errors import ManoError
from tests.node.kit import AUTHORITY, FEE, PEOPLE


def holdings(chain):
    return {person: chain.balance(person) for person in (*PEOPLE, AUTHORITY)}


def refusal(chain, transaction):
    with pytest.raises(ManoError) as refused:
        chain.admit(transaction)
    return refused.value


def assert_noop(chain, sender, transaction, reason):
    """In a block it changes nothing but the fee, which a settlement does not pay."""
    expected, apps = holdings(chain), dict(chain.batch.ledger.apps)
    [entry] = chain.block(transaction).entries
    is_free = transaction.type == SettleApp.TYPE
    assert (entry.effect, entry.reason) == (
        Effect.FREE_NOOP if is_free else Effect.PAID_NOOP,
        reason,
    )
    if not is_free:
        expected[sender] -= FEE
        expected[AUTHORITY] += FEE
    assert (holdings(chain), chain.batch.ledger.apps) == (expected, apps)


def assert_fails(chain, sender, body, reason, /, **fields):
    """Admission refuses it, and in a block it is a no-op. Give the refusal."""
    transaction = chain.altered(sender, chain.sign(sender, body), **fields)
    refused = refusal(chain, transaction)
    assert refused.reason == reason
    assert_noop(chain, sender, transaction, reason)
    return refused

import json
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mano.channel.accounts import AccountKind
from mano.channel.binary import Malformed, i64, u32
from mano.channel.bodies import CreateApp, SendZBC, SettleApp, decode_body
from mano.channel.receipts import Receipt
from mano.channel.shapes import parse_json
from mano.channel.signatures import Signer
from mano.channel.transactions import MAX_BODY_BYTES, Transaction, sign_transaction
from tests.channel.foreign import signer_of
from tests.channel.strategies import any_body, damaged, json_values, transactions

GENESIS = b"g" * 32
SIGNER = Signer(b"s" * 32)
PAYMENT = sign_transaction(SIGNER, GENESIS, SendZBC(1), fee=1, timestamp=1, message=b"hi")
RECEIPT = Receipt(0, b"m" * 160, bytes(64))


def from_payload(payload):
    return Transaction.from_payload(parse_json(json.dumps(payload), "the payload"))


@settings(max_examples=300)
@given(any_body, st.data())
def test_a_body_decodes_to_itself_and_whatever_decodes_encodes_the_same(body, data):
    assert decode_body(body.TYPE, body.encode()) == body
    other = data.draw(damaged(body.encode()))
    with suppress(Malformed):
        assert decode_body(body.TYPE, other).encode() == other


@given(transactions, st.data())
def test_a_transaction_decodes_to_itself_and_whatever_decodes_encodes_the_same(transaction, data):
    assert Transaction.decode(transaction.encode()) == transaction
    assert from_payload(transaction.to_payload()) == transaction
    other = data.draw(damaged(transaction.encode()))
    with suppress(Malformed):
        assert Transaction.decode(other).encode() == other


@settings(max_examples=300)
@given(st.sampled_from(sorted(PAYMENT.to_payload())), json_values)
def test_any_value_in_a_payload_is_malformed_or_gives_a_transaction_with_bytes(name, value):
    with suppress(Malformed):
        read = from_payload({**PAYMENT.to_payload(), name: value})
        assert Transaction.decode(read.encode()) == read


@pytest.mark.parametrize("kind", AccountKind, ids=lambda kind: kind.name)
def test_each_kind_of_account_signs_transactions_for_one_chain(kind):
    signed = sign_transaction(signer_of(kind, b"k" * 32), GENESIS, SendZBC(1), fee=1, timestamp=1)
    assert signed.is_signed(GENESIS)
    assert not signed.is_signed(bytes(32))
    assert not replace(signed, fee=2).is_signed(GENESIS)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"version": 2}, "unsupported_version"),
        ({"transaction_type": 2}, "unsupported_type"),
        ({"escrow_timeout": 5}, "unsupported_escrow"),
        ({"sender_account_address": "05000000" + "00" * 32}, "unsupported_account"),
        ({"message_hex": "00" * 257}, "too_large"),
        ({"transaction_body_bytes": "00" * (MAX_BODY_BYTES + 1)}, "too_large"),
        ({"fee": True}, "malformed"),
        ({"fee": 2**63}, "malformed"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(change, reason):
    with pytest.raises(Malformed) as refusal:
        from_payload({**PAYMENT.to_payload(), **change})
    assert refusal.value.reason == reason


@pytest.mark.parametrize(("protocol", "paced"), [(1, []), (2, [3, 39, 43])])
def test_only_six_lengths_may_follow_a_create_apps_params(protocol, paced):
    head = CreateApp(1, 5, channel=None).encode()
    tails = {
        length: (u32(36) if length >= 40 else b"").ljust(length, b"\0") for length in range(50)
    }
    readable = []
    for length, tail in tails.items():
        with suppress(Malformed):
            decode_body(CreateApp.TYPE, head + tail, protocol)
            readable.append(length)
    assert readable == sorted([0, 1, 36, 37, 40, 41, *paced])
    with pytest.raises(Malformed, match="flag of 2"):
        decode_body(CreateApp.TYPE, head + b"\x02")


def test_the_longest_settlement_fits_a_body_and_one_more_receipt_is_malformed():
    longest = SettleApp(1, (RECEIPT,) * 1024)
    signed = sign_transaction(SIGNER, GENESIS, longest, fee=1, timestamp=1)
    assert decode_body(signed.type, signed.body) == longest
    with pytest.raises(Malformed, match="1025 receipts"):
        decode_body(SettleApp.TYPE, SettleApp(1, (RECEIPT,) * 1025).encode())


def test_a_settlement_whose_final_seq_is_not_its_count_is_malformed():
    with pytest.raises(Malformed, match="final_seq 1 but 0"):
        decode_body(SettleApp.TYPE, i64(1) + u32(1) + u32(0))


def test_an_id_is_the_start_of_the_hash_with_its_sign():
    drafts = [replace(PAYMENT, timestamp=second) for second in range(16)]
    assert all(i64(draft.id) == draft.hash[:8] for draft in drafts)
    assert {draft.id < 0 for draft in drafts} == {True, False}

import hashlib
from contextlib import suppress

import base58
import pytest
from embit import bech32
from hypothesis import given
from hypothesis import strategies as st
from solders.pubkey import Pubkey

from mano.channel.accounts import Account, AccountKind, BadAddress, parse_address
from tests.channel.strategies import accounts, keys

KEY = bytes(range(32))
ZOOBC, TAPROOT, SOLANA, POLKADOT = (str(Account(kind, KEY)) for kind in AccountKind)


@given(accounts)
def test_any_account_survives_its_address_its_hex_and_its_bytes(account):
    assert parse_address(str(account)) == account
    assert parse_address(f" {account}\r\n") == account
    assert parse_address(account.encode().hex().upper()) == account
    assert Account.decode(account.encode()) == account


@given(keys)
def test_a_solana_address_is_what_solana_prints(key):
    assert str(Account(AccountKind.SOLANA, key)) == str(Pubkey(key))


@pytest.mark.parametrize("start", ["ZBC", "ZNK", "bc1p"])
def test_a_solana_address_may_start_like_another_kind(start):
    address = start.ljust(43, "2")
    assert parse_address(address) == Account(AccountKind.SOLANA, base58.b58decode(address))


def test_addresses_are_read_as_mail_and_qr_codes_reshape_them():
    assert parse_address(ZOOBC.lower().replace("_", "\n ")).key == KEY
    assert parse_address(ZOOBC.replace("_", "\u00a0")).key == KEY
    assert parse_address(TAPROOT.upper()).key == KEY


@pytest.mark.parametrize("address", [ZOOBC, TAPROOT, SOLANA, POLKADOT, KEY.hex()])
def test_unseen_characters_are_no_part_of_an_address_unless_they_turn_it_round(address):
    for unseen in "\u200b\u200c\u200d\u200e\u202a\u202c\u2060\u2069\ufeff\xad\ufe0f\u3164":
        for text in f"{unseen} {address} {unseen}", unseen.join(address):
            assert parse_address(text) == parse_address(address)
    with pytest.raises(BadAddress):
        parse_address(f"\u202e{address}")


def test_solana_and_hex_are_the_forms_with_no_checksum():
    checked = [parse_address(address) for address in (ZOOBC, TAPROOT, POLKADOT)]
    assert all(account.has_checksum for account in checked)
    for text in SOLANA, KEY.hex(), *(account.encode().hex() for account in checked):
        assert not parse_address(text).has_checksum
    assert {parse_address(KEY.hex())} == {checked[0]}


@pytest.mark.parametrize("address", [ZOOBC, TAPROOT, POLKADOT])
def test_no_single_slip_in_a_checksummed_address_names_an_account(address):
    for place, character in enumerate(address):
        if character != "_":
            for slip in ("", "3" if character == "2" else "2"):
                with pytest.raises(BadAddress):
                    parse_address(address[:place] + slip + address[place + 1 :])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ZOOBC[:-1], "56 characters after ZBC, not 55"),
        (ZOOBC[:-1] + "0", "not '0'"),
        (ZOOBC.replace("ZBC", "ZNK"), "checksum"),
        (bech32.encode("bc", 0, KEY), "only Taproot"),
        (bech32.encode("tb", 1, KEY), "not a ZooBC, Taproot"),
        ("05000000" + KEY.hex(), "account type 5"),
        ("Z" * 100_000, "at most 200"),
    ],
    ids=lambda value: value[:20],
)
def test_a_refusal_names_the_slip(text, cause):
    with pytest.raises(BadAddress, match=cause):
        parse_address(text)


@given(st.sampled_from(["", "ZBC_", "bc1", "bc1p", "1"]), st.text(max_size=70))
def test_any_text_is_an_account_or_a_bad_address(start, rest):
    with suppress(BadAddress):
        assert len(parse_address(start + rest).key) == 32


@pytest.mark.parametrize("data", [[], [1], [1, 0], [17] + [0] * 52, [1] + [31] * 52])
@pytest.mark.parametrize("encoding", [bech32.Encoding.BECH32, bech32.Encoding.BECH32M])
def test_a_right_checksum_around_a_wrong_program_is_a_bad_address(data, encoding):
    with pytest.raises(BadAddress):
        parse_address(bech32.bech32_encode(encoding, "bc", data))


def test_a_taproot_key_under_the_older_checksum_is_refused():
    data = [1, *bech32.convertbits(KEY, 8, 5)]
    with pytest.raises(BadAddress):
        parse_address(bech32.bech32_encode(bech32.Encoding.BECH32, "bc", data))


@given(keys)
def test_a_taproot_address_is_written_as_another_library_writes_it(key):
    assert str(Account(AccountKind.TAPROOT, key)) == bech32.encode("bc", 1, key)


@pytest.mark.parametrize("tail", ["\0more", "é", "\ud800"])
def test_a_taproot_address_is_read_to_its_end(tail):
    with pytest.raises(BadAddress):
        parse_address(TAPROOT + tail)


@pytest.mark.parametrize("prefix", ["2a", "5000", "7fff", "80", "8000", "2a00", "50"])
def test_a_polkadot_prefix_has_one_byte_below_64_or_two_that_start_below_128(prefix):
    payload = bytes.fromhex(prefix) + KEY
    text = base58.b58encode(payload + hashlib.blake2b(b"SS58PRE" + payload).digest()[:2]).decode()
    if prefix in ("2a", "5000", "7fff"):
        assert parse_address(text) == Account(AccountKind.POLKADOT, KEY)
    else:
        with pytest.raises(BadAddress):
            parse_address(text)

"""Accounts of the four kinds, as bytes and as the addresses that people copy."""

import base64
import hashlib
import re
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Self

import base58
import wallycore

from mano.channel.binary import Malformed, Reader, sha3, u32
from mano.rules.errors import ManoError
from mano.rules.text import quoted
from mano.rules.unseen import as_seen

ACCOUNT_BYTES = 36
MAX_ADDRESS_LENGTH = 200
_TAPROOT = b"\x51\x20"
"""How an output script starts whose program is of version 1 and has 32 bytes."""


class BadAddress(ManoError):
    reason = "bad_address"


class AccountKind(IntEnum):
    ZOOBC = 0
    TAPROOT = 9
    SOLANA = 11
    POLKADOT = 12


@dataclass(frozen=True, slots=True, order=True)
class Account:
    kind: AccountKind
    key: bytes
    from_hex: bool = field(default=False, compare=False, repr=False)
    """Whether it was read from an address in hex digits. It is the same account either way."""

    @property
    def has_checksum(self) -> bool:
        """Without one, a slip in its address names another account, whose key nobody has."""
        return self.kind is not AccountKind.SOLANA and not self.from_hex

    def encode(self) -> bytes:
        return u32(self.kind) + self.key

    @classmethod
    def read(cls, reader: Reader, kind: int | None = None) -> Self:
        """Read an account, or only its key if the caller has already read its `kind`."""
        if kind is None:
            kind = reader.u32()
        try:
            known = AccountKind(kind)
        except ValueError:
            message = f"account type {kind} is not supported"
            raise Malformed(message, "unsupported_account") from None
        return cls(known, reader.take(32))

    @classmethod
    def decode(cls, data: bytes) -> Self:
        """A typed account, or a bare key, which is taken for a ZooBC one."""
        if len(data) == 32:
            return cls(AccountKind.ZOOBC, data)
        if len(data) != ACCOUNT_BYTES:
            raise Malformed(f"an account is 64 or 72 hex digits, not {2 * len(data)}")
        return cls.read(Reader(data, "the account"))

    def __str__(self) -> str:
        match self.kind:
            case AccountKind.ZOOBC:
                return zoobc_address(self.key)
            case AccountKind.TAPROOT:
                return str(wallycore.addr_segwit_from_bytes(_TAPROOT + self.key, "bc", 0))
            case AccountKind.SOLANA:
                return base58.b58encode(self.key).decode()
            case AccountKind.POLKADOT:
                payload = b"\x00" + self.key
                return base58.b58encode(payload + _ss58_checksum(payload)).decode()


def zoobc_address(key: bytes, prefix: str = "ZBC") -> str:
    """The prefix is `ZBC` for an account and `ZNK` for a node's key."""
    digits = base64.b32encode(key + sha3(key, prefix.encode())[:3]).decode()
    return "_".join([prefix, *(digits[start : start + 8] for start in range(0, 56, 8))])


def parse_address(text: str) -> Account:
    """Read an account in any of its forms, or raise `BadAddress` naming the slip."""
    text = text.strip()
    if len(text) > MAX_ADDRESS_LENGTH:
        raise BadAddress(f"an address is at most {MAX_ADDRESS_LENGTH} characters")
    text = as_seen(text).strip()
    if re.fullmatch(r"[0-9a-fA-F]{64}|[0-9a-fA-F]{72}", text):
        return _parse_hex(text)
    # A Solana address may start with any letters, so it is tried before the prefixes are.
    if account := _parse_base58(text):
        return account
    compact = re.sub(r"[\s_-]", "", text).upper()
    if compact.startswith(("ZBC", "ZNK")):
        return _parse_zoobc(compact[:3], compact[3:])
    if compact.startswith("BC1"):
        return _parse_taproot(text)
    raise BadAddress(f"{quoted(text)} is not a ZooBC, Taproot, Solana or Polkadot address")


def _parse_hex(digits: str) -> Account:
    try:
        return replace(Account.decode(bytes.fromhex(digits)), from_hex=True)
    except Malformed as error:
        raise BadAddress(str(error), error.reason) from None


def _parse_zoobc(prefix: str, digits: str) -> Account:
    if stray := re.search(r"[^A-Z2-7]", digits):
        raise BadAddress(f"a ZooBC address has only A to Z and 2 to 7, not {stray[0]!r}")
    if len(digits) != 56:
        raise BadAddress(f"a ZooBC address has 56 characters after {prefix}, not {len(digits)}")
    data = base64.b32decode(digits)
    if data[32:] != sha3(data[:32], prefix.encode())[:3]:
        raise BadAddress("the address is mistyped: its checksum does not match")
    return Account(AccountKind.ZOOBC, data[:32])


def _parse_taproot(text: str) -> Account:
    try:
        # C would stop reading at a zero byte, so anything odd is made plainly wrong.
        script = wallycore.addr_segwit_to_bytes(re.sub(r"[^0-9A-Za-z]", "?", text), "bc", 0)
    except ValueError:
        raise BadAddress("the Bitcoin address is mistyped: its checksum does not match") from None
    if not script.startswith(_TAPROOT):
        raise BadAddress("only Taproot Bitcoin addresses, which start with bc1p, are supported")
    return Account(AccountKind.TAPROOT, bytes(script[2:]))


def _parse_base58(text: str) -> Account | None:
    try:
        data = base58.b58decode(text)
    except ValueError:
        return None
    if len(data) == 32:
        return Account(AccountKind.SOLANA, data)
    if len(data) in (35, 36) and data[0] // 64 == len(data) - 35:
        # A network's prefix is one byte below 64, or two that start with one of 64 to 127.
        if data[-2:] != _ss58_checksum(data[:-2]):
            raise BadAddress("the Polkadot address is mistyped: its checksum does not match")
        return Account(AccountKind.POLKADOT, data[-34:-2])
    return None


def _ss58_checksum(payload: bytes) -> bytes:
    return hashlib.blake2b(b"SS58PRE" + payload).digest()[:2]

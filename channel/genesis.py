"""The genesis: who signs a chain's blocks, what it charges, and who holds its supply."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from mano.channel.accounts import Account
from mano.channel.amounts import MAX_UNITS, format_amount
from mano.channel.binary import Malformed, Reader, i64, sha3, u32, u64
from mano.channel.versions import NEWEST_PROTOCOL, read_protocol

DEFAULT_MIN_FEE = 1_000_000
DEFAULT_BLOCK_MILLISECONDS = 15_000
MAX_BLOCK_MILLISECONDS = 3_600_000
MAX_FUNDED_ACCOUNTS = 100_000


@dataclass(frozen=True)
class Genesis:
    timestamp: int
    authority: Account
    funds: tuple[tuple[Account, int], ...]
    block_milliseconds: int = DEFAULT_BLOCK_MILLISECONDS
    min_fee: int = DEFAULT_MIN_FEE
    faucet: Account | None = None
    """Only a development chain has one."""
    protocol: int = NEWEST_PROTOCOL
    """The version that the chain began under. Its blocks may be of a later one."""

    def __post_init__(self) -> None:
        if len(self.funds) > MAX_FUNDED_ACCOUNTS:
            raise Malformed(f"a genesis funds at most {MAX_FUNDED_ACCOUNTS:,} accounts")
        if len(dict(self.funds)) < len(self.funds) or any(units <= 0 for _, units in self.funds):
            raise Malformed("a genesis funds each of its accounts once, with more than 0")
        if max(self.supply, self.min_fee) > MAX_UNITS:
            raise Malformed(f"a chain's whole supply is at most {format_amount(MAX_UNITS)}")
        if not 0 <= self.block_milliseconds <= MAX_BLOCK_MILLISECONDS:
            raise Malformed(f"the block time is at most {MAX_BLOCK_MILLISECONDS // 1000} seconds")
        if self.block_milliseconds == 0 and not self.dev:
            raise Malformed("only a development chain may have a block time of 0")

    @property
    def dev(self) -> bool:
        return self.faucet is not None

    @property
    def block_time(self) -> float:
        return self.block_milliseconds / 1000

    @cached_property
    def supply(self) -> int:
        return sum(units for _, units in self.funds)

    @cached_property
    def hash(self) -> bytes:
        return sha3(b"mano/1 genesis", self.encode())

    def encode(self) -> bytes:
        return b"".join(
            [
                u32(self.protocol) + i64(self.timestamp) + self.authority.encode(),
                u32(self.block_milliseconds) + u64(self.min_fee),
                b"\1" + self.faucet.encode() if self.faucet else b"\0",
                u32(len(self.funds)),
                *(account.encode() + u64(units) for account, units in self.funds),
            ]
        )

    @classmethod
    def decode(cls, data: bytes) -> Self:
        reader = Reader(data, "the genesis")
        protocol, timestamp, authority = read_protocol(reader), reader.i64(), Account.read(reader)
        block_milliseconds, min_fee = reader.u32(), reader.u64()
        faucet = Account.read(reader) if reader.flag() else None
        funds = tuple((Account.read(reader), reader.u64()) for _ in range(reader.u32()))
        reader.finish()
        return cls(timestamp, authority, funds, block_milliseconds, min_fee, faucet, protocol)

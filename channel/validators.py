"""Who seals a chain's blocks, and what counts as a seal."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from mano.channel.accounts import Account
from mano.channel.binary import Reader, sha3, u16, u32
from mano.channel.genesis import Genesis
from mano.channel.signatures import SIGNATURE_BYTES, verify

SEALER_BYTES = 1 + SIGNATURE_BYTES
MARK_BYTES = 16


@dataclass(frozen=True, slots=True)
class Validator:
    account: Account
    name: str = ""
    url: str = ""


@dataclass(frozen=True)
class Validators:
    genesis_hash: bytes
    """So that a key which seals two chains cannot pass one's blocks off as the other's."""
    serial: int
    """How many sets came before this one."""
    members: tuple[Validator, ...]

    @classmethod
    def of_genesis(cls, genesis: Genesis) -> Self:
        return cls(genesis.hash, 0, (Validator(genesis.authority),))

    @cached_property
    def hash(self) -> bytes:
        return sha3(b"mano/3 validators", self.encode())

    @property
    def mark(self) -> bytes:
        """How a link names this set."""
        return (u32(self.serial) + self.hash)[:MARK_BYTES]

    def have_sealed(self, digest: bytes, seal: bytes) -> bool:
        """Whether more than two thirds have signed, each once and in order, and nobody else."""
        starts = range(0, len(seal), SEALER_BYTES)
        places = [seal[start] for start in starts]
        return (
            3 * len(places) > 2 * len(self.members)
            and places == sorted(set(places))
            and places[-1] < len(self.members)
            and all(
                verify(self.members[seal[at]].account, digest, seal[at + 1 : at + SEALER_BYTES])
                for at in starts
            )
        )

    def encode(self) -> bytes:
        members = (one.account.encode() + _text(one.name) + _text(one.url) for one in self.members)
        return b"".join([self.genesis_hash, u32(self.serial), bytes([len(self.members)]), *members])

    @classmethod
    def decode(cls, data: bytes) -> Self:
        reader = Reader(data, "the validators")
        genesis_hash, serial, count = reader.take(32), reader.u32(), reader.u8()
        members = [
            Validator(Account.read(reader), reader.text(), reader.text()) for _ in range(count)
        ]
        reader.finish()
        return cls(genesis_hash, serial, tuple(members))


def seal_of(signatures: Mapping[int, bytes]) -> bytes:
    """From each signer's place among the validators, and its signature."""
    return b"".join(bytes([place]) + signature for place, signature in sorted(signatures.items()))


def _text(text: str) -> bytes:
    return u16(len(data := text.encode())) + data

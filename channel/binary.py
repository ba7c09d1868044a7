"""What all formats share, and the reader behind every binary one. Integers are little-endian."""

import hashlib
from typing import Any

from mano.rules.errors import ManoError

I64_MIN, I64_MAX = -(2**63), 2**63 - 1
Json = dict[str, Any]


class Malformed(ManoError):
    """Bytes or JSON that are not in the format they claim."""

    reason = "malformed"


def sha3(*parts: bytes) -> bytes:
    return hashlib.sha3_256(b"".join(parts)).digest()


def u16(value: int) -> bytes:
    return value.to_bytes(2, "little")


def u32(value: int) -> bytes:
    return value.to_bytes(4, "little")


def u64(value: int) -> bytes:
    return value.to_bytes(8, "little")


def i64(value: int) -> bytes:
    return value.to_bytes(8, "little", signed=True)


class Reader:
    """Takes fields off the front of `data`, and names `what` was being read when it cannot."""

    def __init__(self, data: bytes, what: str) -> None:
        self._data = data
        self._offset = 0
        self.what = what

    @property
    def remaining(self) -> int:
        return len(self._data) - self._offset

    def take(self, length: int) -> bytes:
        start, end = self._offset, self._offset + length
        if end > len(self._data):
            raise Malformed(f"{self.what} ends too soon, after {len(self._data)} bytes")
        self._offset = end
        return self._data[start:end]

    def peek(self) -> bytes:
        """All that remains, which is not taken."""
        return self._data[self._offset :]

    def rest(self) -> bytes:
        return self.take(self.remaining)

    def u8(self) -> int:
        return self.take(1)[0]

    def u16(self) -> int:
        return int.from_bytes(self.take(2), "little")

    def u32(self) -> int:
        return int.from_bytes(self.take(4), "little")

    def u64(self) -> int:
        return int.from_bytes(self.take(8), "little")

    def i64(self) -> int:
        return int.from_bytes(self.take(8), "little", signed=True)

    def flag(self) -> bool:
        value = self.u8()
        if value > 1:
            raise Malformed(f"{self.what} has a flag of {value}, which is neither 0 nor 1")
        return value == 1

    def text(self) -> str:
        """UTF-8 after a 16-bit length."""
        try:
            return self.take(self.u16()).decode()
        except UnicodeDecodeError:
            raise Malformed(f"{self.what} holds text that is not UTF-8") from None

    def finish(self) -> None:
        if self.remaining:
            raise Malformed(f"{self.what} has {self.remaining} bytes left over")

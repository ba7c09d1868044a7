"""A wallet's recovery words in the browser's storage: bare, or sealed under a passphrase."""

import os
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

from mano.channel.accounts import Account
from mano.channel.binary import Reader
from mano.rules.errors import ManoError
from mano.wallet.platform.browser import bridge
from mano.wallet.platform.browser.disk import Keep
from mano.wallet.store.keys import Keys

SEALED = b"\xff"
"""No text starts so. A page that knows only bare words stops there, and overwrites nothing."""
FORMAT = 1
COST = 17
"""scrypt's N is two to this power in this format, as in the terminal's key file."""
LEAST_CHARACTERS = 8
_SALT_BYTES, _NONCE_BYTES = 16, 24


@dataclass(frozen=True)
class Lock:
    """A passphrase, stretched."""

    salt: bytes
    key: bytes = field(repr=False)

    @classmethod
    def of(cls, passphrase: str, salt: bytes) -> Self:
        # Keyboards differ in how they compose an accented letter.
        secret = unicodedata.normalize("NFKC", passphrase).encode()
        return cls(salt, bridge.call("scryptKey", secret, salt, 2**COST))

    @classmethod
    def new(cls, passphrase: str) -> Self:
        if len(passphrase) < LEAST_CHARACTERS:
            message = f"a passphrase has at least {LEAST_CHARACTERS} characters"
            raise ManoError(message, "bad_passphrase")
        return cls.of(passphrase, os.urandom(_SALT_BYTES))


@dataclass(frozen=True)
class Sealed:
    """The address is in the clear, so that words can be matched to it without the passphrase."""

    account: Account
    salt: bytes
    nonce: bytes
    box: bytes

    @classmethod
    def seal(cls, words: str, lock: Lock) -> Self:
        account, nonce = Keys(words).signer.account, os.urandom(_NONCE_BYTES)
        box = bridge.call("encrypt", words.encode(), account.encode(), nonce, lock.key)
        return cls(account, lock.salt, nonce, box)

    def words(self, lock: Lock) -> str:
        try:
            plain: bytes = bridge.call(
                "decrypt", self.box, self.account.encode(), self.nonce, lock.key
            )
        except bridge.Failed:
            raise ManoError("wrong passphrase", "wrong_passphrase") from None
        return plain.decode()

    def encode(self) -> bytes:
        return SEALED + bytes([FORMAT]) + self.account.encode() + self.salt + self.nonce + self.box

    @classmethod
    def decode(cls, data: bytes) -> Self:
        reader = Reader(data.removeprefix(SEALED), "the stored key")
        if reader.u8() != FORMAT:
            raise ManoError("a newer page stored this wallet: upgrade this copy", "newer_format")
        account = Account.read(reader)
        return cls(account, reader.take(_SALT_BYTES), reader.take(_NONCE_BYTES), reader.rest())


class Vault:
    """Both kinds are one entry, so that sealing the words and erasing them is one write."""

    def __init__(self, entries: Mapping[str, bytes], keep: Keep) -> None:
        stored, self._keep = entries.get("words", b""), keep
        self._lock: Lock | None = None
        self.sealed = Sealed.decode(stored) if stored.startswith(SEALED) else None
        self.words = "" if self.sealed else stored.decode()
        """Empty while there are none, or they are locked."""
        self.unwritten = bool(entries.get("unwritten"))
        """Whether the words are new ones, which the player has yet to write down."""

    def unlock(self, passphrase: str) -> None:
        assert self.sealed
        lock = Lock.of(passphrase, self.sealed.salt)
        self.words, self._lock = self.sealed.words(lock), lock

    async def keep(self, words: str, *, unwritten: bool, passphrase: str | None = None) -> None:
        """Under the `passphrase`, or else as the words before them were kept."""
        lock = self._lock if passphrase is None else Lock.new(passphrase)
        assert lock or not self.sealed
        sealed = Sealed.seal(words, lock) if lock else None
        stored = sealed.encode() if sealed else words.encode()
        await self._keep({"words": stored, "unwritten": b"\1" * unwritten})
        self.words, self.unwritten, self.sealed, self._lock = words, unwritten, sealed, lock

"""Crash at other sites: each has its formula, and a chain of hashes with a published salt."""

from hashlib import sha256
from typing import Any, ClassVar

from mano.rules.errors import BadParams
from mano.rules.rng import Draws, leading_bits
from mano.rules.scene import Figure
from mano.rules.tables.layout import Layout, Pieces, Provenance
from mano.rules.tables.salt import salt_of
from mano.rules.text import decimal
from mano.verifier.typed import read_sha256

_SPAN = 2**52


class SiteCrash(Layout[int]):
    name = "crash"
    provenance = Provenance.VECTOR
    salted = in_hundredths = is_multiplier = True
    salt: ClassVar[str] = ""
    terminating_hash: ClassVar[str] = ""
    first_game: ClassVar[int] = 1
    """The number of the game whose hash is one link from the terminating hash."""
    first_readable: ClassVar[int] = 0
    """Games before it need more than a hash and a salt."""

    def picture(self, drawn: int) -> Pieces:
        return (Figure("Crashed at", f"{decimal(drawn)}x"),)

    def hash_bytes(self, link: str) -> bytes:
        return bytes.fromhex(read_sha256("hash", link))


class BustabitV1(SiteCrash):
    scheme = "bustabit-v1"
    salt = "000000000000000007a9a31ff7f07463d91af6b5454241d5faf282e5e0fe1b3a"
    terminating_hash = "c1cfa8e28fc38999eaa888487e443bad50a65e0b710f649affa6718cfbfada4d"
    first_game = 1_000_000
    cursors = (
        "The digest is HMAC-SHA256(key = hash, message = salt). If it is divisible by 101, the "
        "result is 0. Else h is its first 52 bits, and e is 2^52: (100e − h) // (e − h), uncapped."
    )

    def draw(self, draws: Draws) -> int:
        digest = draws.link(0, draws.server_seed, salt_of(draws))
        bits = leading_bits(digest)
        return (100 * _SPAN - bits) // (_SPAN - bits) if int.from_bytes(digest) % 101 else 0


class BustabitV2(SiteCrash):
    scheme = "bustabit-v2"
    salt = "0000000000000000004d6ec16dafe9d8370958664c1dc422f452892264c59526"
    terminating_hash = "86728f5fc3bd99db94d3cdaf105d67788194e9701bf95d049ad0e1ee3d004277"
    cursors = (
        "h is the first 52 bits of HMAC-SHA256(key = salt, message = the hash's bytes, not its "
        "text): floor(99 / (1 − h / 2^52)), at least 100, uncapped."
    )

    def draw(self, draws: Draws) -> int:
        return max(100, int(99 / (1 - self.fraction(draws))))

    def fraction(self, draws: Draws) -> float:
        link = self.hash_bytes(draws.server_seed.decode())
        return leading_bits(draws.link(0, salt_of(draws), link)) / _SPAN


class BustabitV3(BustabitV2):
    scheme = "bustabit-v3"
    salt = "00000000000000000001e08b7fd44f95e3e950ac65650a8031a6d5e1750e34be"
    terminating_hash = "567a98370fb7545137ddb53687723cf0b8a1f5e93b1f76f4a1da29416930fa59"
    first_game, first_readable = 10_000_001, 12_279_451
    cursors = f"{BustabitV2.cursors} The hash before it is the SHA-256 of those bytes."

    def commitment_to(self, server_seed: str) -> str:
        return sha256(self.hash_bytes(server_seed)).hexdigest()


class BcGame(BustabitV2):
    scheme = "bc-game"
    salt = "0000000000000000000301e2801a9a9598bfb114e574a91a887f2132f33047e6"
    terminating_hash = ""
    cursors = f"{BustabitV2.cursors} h / 2^52 is first rounded to nine significant digits."

    def fraction(self, draws: Draws) -> float:
        # Rounding up to 1 would leave nothing to divide by.
        return min(float(f"{super().fraction(draws):.9g}"), 0.999_999_999)


class StakeCrash(SiteCrash):
    scheme = "stake"
    salt = "0000000000000000001b34dc6a1e86083f95500b096231436e9b25cbdd0075c4"
    returned = 0.99
    cursors = (
        "n is the first 4 bytes of HMAC-SHA256(key = hash, message = salt): "
        "2^32 / (n + 1) × 0.99, at least 1, rounded down."
    )

    def draw(self, draws: Draws) -> int:
        number = int.from_bytes(draws.link(0, draws.server_seed, salt_of(draws))[:4])
        return max(100, int(2**32 / (number + 1) * self.returned * 100))


class StakeSlide(StakeCrash):
    name = "slide"
    salt = ""
    returned = 0.98
    cursors = StakeCrash.cursors.replace("0.99", "0.98")

    def picture(self, drawn: int) -> Pieces:
        return (Figure("Multiplier", f"{decimal(drawn)}x"),)


LAYOUTS = BustabitV1, BustabitV2, BustabitV3, BcGame, StakeCrash, StakeSlide


def own_salt(layout: Layout[Any]) -> str:
    return layout.salt if isinstance(layout, SiteCrash) else ""


def site_of(salt: str, scheme: str) -> str:
    """A site's salt tells a scheme that is not named, and bustabit's third from its second."""
    sites = {"": LAYOUTS, BustabitV2.scheme: [BustabitV3]}.get(scheme, ())
    return next((site.scheme for site in sites if site.salt == salt), scheme)


def tidy_hash(layout: Layout[Any], text: str) -> str:
    """A site's hash is always lower-case hex, so a stray space or capital is no part of it."""
    return read_sha256("hash", text) if isinstance(layout, SiteCrash) else text


def check_game_number(layout: Layout[Any], number: int | None) -> None:
    """Refuse a game that would come out wrong, and so look like a mismatch."""
    if isinstance(layout, SiteCrash) and number is not None and number < layout.first_readable:
        early = number < layout.first_game
        cause = "is in an earlier chain" if early else "also needs a third party's signature"
        reach = f"{layout.scheme} verifies games from {layout.first_readable:,}"
        raise BadParams(f"game {number:,} {cause}: {reach}", "unsupported_game")

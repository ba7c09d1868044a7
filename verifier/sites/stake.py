"""Stake's games, which all read one stream of floats."""

import struct
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, product
from typing import ClassVar

from mano.rules.options import Option
from mano.rules.rng import Draws
from mano.rules.scene import Dice, Fact, Figure
from mano.rules.tables.cards import card_row
from mano.rules.tables.layout import Drawn, Layout, Pieces, Provenance
from mano.rules.tables.registry import table_named
from mano.verifier.notation import write_result

STREAM = (
    'The bytes are HMAC-SHA256(key = server seed, message = "client seed:nonce:r") for r = 0, 1 '
    "and on. Each four of them, over 2^32, are one float u. A draw from a pool takes the item at "
    "floor(u × its length), and the rest close up."
)
FLOATS_IN_A_DIGEST = 8

_WORDS = struct.Struct(">8I")
# ♦2 ♥2 ♠2 ♣2 ♦3 and so on, as mano numbers them.
_DECK = tuple(13 * suit + rank for rank in range(13) for suit in (1, 2, 3, 0))

_SEGMENTS = Option("segments", (10, 20, 30, 40, 50), 10, "segments of the wheel")
_ROWS = Option("rows", range(8, 17), 16, "rows of pegs")
_MINES = Option("mines", range(1, 25), 3, "mines in the field")
_MOLES = Option("moles", range(1, 7), 3, "moles in each round")
# The eggs on a floor, and its tiles.
_TOWERS = {"easy": (3, 4), "medium": (2, 3), "hard": (1, 2), "expert": (1, 3), "master": (1, 4)}
_DIFFICULTY = Option("difficulty", tuple(_TOWERS), "medium", "how few eggs a floor has")


def _from_pool(things: Iterable[int], floats: Sequence[float]) -> list[int]:
    pool = list(things)
    return [pool.pop(int(u * len(pool))) for u in floats]


def _from_pools(size: int, each: int, floats: Sequence[float]) -> list[list[int]]:
    return [_from_pool(range(size), floats[at : at + each]) for at in range(0, len(floats), each)]


class StakeGame(Layout[Drawn]):
    scheme = "stake"
    provenance = Provenance.VECTOR
    label: ClassVar[str]
    count = 1
    """How many floats a round reads."""
    can_stop: ClassVar[bool] = False
    """Whether a player may see only the start of the result."""

    @abstractmethod
    def read(self, floats: Sequence[float]) -> Drawn: ...

    def floats(self, draws: Draws) -> list[float]:
        words: tuple[int, ...] = ()
        while len(words) < self.count:
            step = len(words) // FLOATS_IN_A_DIGEST
            message = b"%b:%d:%d" % (draws.client_seed, draws.nonce, step)
            words += _WORDS.unpack(draws.link(step, draws.server_seed, message))
        return [word / 2**32 for word in words[: self.count]]

    def draw(self, draws: Draws) -> Drawn:
        return self.read(self.floats(draws))

    def picture(self, drawn: Drawn) -> Pieces:
        piece = Figure if isinstance(drawn, int) else Fact
        return (piece(self.label, write_result(self, drawn)),)


class _OneFloat(StakeGame[int]):
    def result(self, draws: Draws) -> int:
        """Long histories are of these games, so they go without the loop."""
        digest = draws.link(0, draws.server_seed, b"%b:%d:0" % (draws.client_seed, draws.nonce))
        return self.read((int.from_bytes(digest[:4]) / 2**32,))


class StakeDice(_OneFloat):
    name, label, in_hundredths = "dice", "Roll", True
    cursors = "floor(u × 10,001), in hundredths."

    def read(self, floats: Sequence[float]) -> int:
        return int(floats[0] * 10_001)


class Primedice(StakeDice):
    name = "primedice"


class Limbo(_OneFloat):
    name, label = "limbo", "Multiplier"
    in_hundredths = is_multiplier = True
    source = "documentation"
    cursors = "floor(1e8 / (u × 1e8) × 0.99 × 100), in hundredths, and at least 100."

    def read(self, floats: Sequence[float]) -> int:
        result = int(1e8 / ((floats[0] or 2**-32) * 1e8) * 0.99 * 100)
        return result if result > 100 else 100


class CalculatorLimbo(Limbo):
    """The site's calculator reads only 24 bits, and so differs in about one round of 300."""

    source = "calculator"
    cursors = "floor(2^24 / (floor(u × 2^24) + 1) × 0.99 × 100), in hundredths, and at least 100."

    def read(self, floats: Sequence[float]) -> int:
        return max(100, int(2**24 / (int(floats[0] * 2**24) + 1) * 0.99 * 100))


CALCULATOR = CalculatorLimbo()


class Roulette(_OneFloat):
    name = "roulette"
    cursors = "floor(u × 37)."

    def read(self, floats: Sequence[float]) -> int:
        return int(floats[0] * 37)

    def picture(self, drawn: int) -> Pieces:
        return table_named(self.name)().picture(drawn)


class Wheel(_OneFloat):
    name, label, options = "wheel", "Segment", (_SEGMENTS,)
    cursors = "floor(u × segments)."

    def read(self, floats: Sequence[float]) -> int:
        return int(floats[0] * self.setting(_SEGMENTS))


class _Picks(StakeGame[list[int]]):
    """Each float picks one of the things, which is put back."""

    things: ClassVar[Sequence[int]]

    def read(self, floats: Sequence[float]) -> list[int]:
        return [self.things[int(u * len(self.things))] for u in floats]


class Plinko(_Picks):
    name, label, options, things = "plinko", "Path", (_ROWS,), range(2)
    cursors = "One float a row: left below a half, else right. The bucket is the number of rights."

    def __init__(self, **settings: int | str) -> None:
        super().__init__(**settings)
        self.count = self.setting(_ROWS)

    def picture(self, drawn: list[int]) -> Pieces:
        return (*super().picture(drawn), Figure("Bucket", str(sum(drawn))))


class Flip(_Picks):
    name, label, count, things = "flip", "Flips", 20, (1, 0)
    can_stop = True
    cursors = "One float a flip: tails below a half, else heads."


class RockPaperScissors(_Picks):
    name, label, count, things = "rock-paper-scissors", "Throws", 20, range(3)
    can_stop = True
    cursors = "One float a throw: floor(u × 3), of rock, paper and scissors."


class Diamonds(_Picks):
    name, label, count, things = "diamonds", "Gems", 5, range(7)
    cursors = "Five gems: floor(u × 7), of green, purple, yellow, red, cyan, pink and blue."


class Shoe(_Picks):
    count, things = 52, _DECK
    can_stop = True
    cursors = "Each card is floor(u × 52), of ♦2 ♥2 ♠2 ♣2 ♦3 and on to ♣A, and is put back."

    def picture(self, drawn: list[int]) -> Pieces:
        return (card_row("Cards", drawn),)


class Blackjack(Shoe):
    name = "blackjack"


class Hilo(Shoe):
    name = "hilo"


class Baccarat(Shoe):
    name = "baccarat"


class VideoPoker(StakeGame[list[int]]):
    name, count = "video-poker", 10
    can_stop = True
    cursors = "Ten draws from the pool of ♦2 ♥2 ♠2 ♣2 ♦3 and on to ♣A. The first five are dealt."

    def read(self, floats: Sequence[float]) -> list[int]:
        return _from_pool(_DECK, floats)

    def picture(self, drawn: list[int]) -> Pieces:
        return card_row("Dealt", drawn[:5]), card_row("Next", drawn[5:])

    def endings(self, draws: Draws) -> Iterator[tuple[str, Pieces]]:
        """The final hand after each hold. New cards fill the gaps from the left."""
        cards = self.draw(draws)
        for held in product((True, False), repeat=5):
            new = iter(cards[5:])
            final = [card if kept else next(new) for card, kept in zip(cards, held, strict=False)]
            places = " ".join(compress("12345", held)) or "none"
            yield f"hold {places}", (card_row("Dealt", cards[:5]), card_row("Final", final))


class Keno(StakeGame[list[int]]):
    name, label, count = "keno", "Balls", 10
    cursors = "Ten draws from the pool of 1 to 40."

    def read(self, floats: Sequence[float]) -> list[int]:
        return _from_pool(range(1, 41), floats)


class Mines(StakeGame[list[int]]):
    name, label, options = "mines", "Mines", (_MINES,)
    cursors = "One draw for each mine from the pool of 25 cells, row by row from the top left."

    def __init__(self, **settings: int | str) -> None:
        super().__init__(**settings)
        self.count = self.setting(_MINES)

    def read(self, floats: Sequence[float]) -> list[int]:
        return _from_pool(range(25), floats)


class DragonTower(StakeGame[list[list[int]]]):
    name, label, options = "dragon-tower", "Eggs", (_DIFFICULTY,)
    can_stop = True
    cursors = "Nine floors from the bottom: one draw for each egg from the pool of its tiles."

    def __init__(self, **settings: int | str) -> None:
        super().__init__(**settings)
        self._eggs, self._tiles = _TOWERS[self.setting(_DIFFICULTY)]
        self.count = 9 * self._eggs

    def read(self, floats: Sequence[float]) -> list[list[int]]:
        return _from_pools(self._tiles, self._eggs, floats)


class Moles(StakeGame[list[list[int]]]):
    name, label, options = "moles", "Holes", (_MOLES,)
    can_stop = True
    cursors = "Nine rounds, or eight for one mole: a draw for each mole from the pool of 7 holes."

    def __init__(self, **settings: int | str) -> None:
        super().__init__(**settings)
        self.count = 8 if self.setting(_MOLES) == 1 else 9 * self.setting(_MOLES)

    def read(self, floats: Sequence[float]) -> list[list[int]]:
        return _from_pools(7, self.setting(_MOLES), floats)


class Snakes(_Picks):
    name, count, things = "snakes", 10, range(1, 7)
    can_stop = True
    cursors = "Five throws of two dice: floor(u × 6) + 1."

    def picture(self, drawn: list[int]) -> Pieces:
        throws = zip(drawn[::2], drawn[1::2], strict=True)
        return tuple(Dice("Throw", throw, f"total {sum(throw)}") for throw in throws)


LAYOUTS = (
    *(StakeDice, Limbo, Roulette, Wheel, Plinko, Keno, Mines, Blackjack, VideoPoker, Hilo),
    *(Baccarat, Primedice, Diamonds, Flip, RockPaperScissors, DragonTower, Moles, Snakes),
)

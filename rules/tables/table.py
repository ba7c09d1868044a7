"""A table is a layout that takes bets. Multipliers are in hundredths, and include the stake."""

from abc import abstractmethod
from collections.abc import Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from mano.rules.errors import IllegalMove
from mano.rules.options import Option
from mano.rules.rng import Draws
from mano.rules.scene import Cell, Field, Form, Selection
from mano.rules.tables.layout import Drawn, Layout, Pieces
from mano.rules.text import listed, quoted, times

CHIP = 100
"""Every stake is a multiple of this, so that no pay is rounded."""

PaySheet = Sequence[tuple[str, ...]]
"""Rows of text, of which the first holds the headings."""


@dataclass(frozen=True, slots=True)
class Bet:
    table: "Table[Any]"
    stakes: Mapping[int, int]
    """Chips by spot. A spot is what a stake is on, as a number: a pocket, a target, a tile."""
    total: int

    @property
    def spot(self) -> int:
        """The first spot, which at most tables is the only one."""
        return next(iter(self.stakes))


@dataclass(frozen=True, slots=True)
class Hand:
    """All that both seats know of a round. Decision `i` answers show `i`."""

    bet: Bet
    spare: int
    """The player's chips beyond the bet."""
    cap: int
    """The house's chips, which are the most that can be won."""
    shown: Sequence[bytes] = ()
    decisions: bytes = b""


@dataclass(frozen=True, slots=True)
class Payout:
    staked: int
    """The bet, with any double, split or call."""
    pay: int
    """What comes back, before the cap."""


class Table(Layout[Drawn]):
    rules: ClassVar[str]
    returns: ClassVar[str]
    betting: ClassVar[str] = "Type a stake."
    examples: ClassVar[tuple[str, ...]] = ("",)
    """Sensible bets, as typed after the stake. Bots make these."""
    spot_bytes: ClassVar[int] = 0
    most_spots: ClassVar[int] = 1
    most_decisions: ClassVar[int] = 0
    cover: ClassVar[int] = 1
    """How many times the bet the player must hold."""

    @classmethod
    def bet_options(cls) -> tuple[Option[Any], ...]:
        """The options that a player sets with each bet."""
        return cls.options

    @abstractmethod
    def pays(self) -> Mapping[str, int]:
        """The pay table: multipliers by what earns them."""

    @abstractmethod
    def advance(self, hand: Hand, draws: Draws) -> bytes | Payout:
        """The house's next show, or the payout if the round is over.

        Raises `IllegalMove` if the draws contradict anything that was shown.
        """

    def is_spot(self, spot: int) -> bool:
        return spot == 0

    def read_spot(self, text: str) -> int | None:
        """The spot that these lower-case words name, if any."""
        return None if text else 0

    def name_spot(self, spot: int) -> str:
        """The spot as it is typed after a stake."""
        return ""

    def spot_fields(self) -> tuple[Field, ...]:
        """Controls whose values, in this order, name a spot."""
        return ()

    def narrowed(self, field: Field, chosen: Mapping[str, str]) -> Field:
        """One of the spot's fields, without the values that those before it rule out."""
        return field

    def pay_sheet(self, spot: int | None) -> PaySheet:
        """The pays for a player to read, who may have chosen a spot."""
        return [("Result", "Pays"), *((name, times(pay)) for name, pay in self.pays().items())]

    def least_win(self, spot: int) -> int:
        """The least that a winning stake on this spot is multiplied by."""
        return self.best(spot) if self.spot_bytes else min(self.pays().values())

    def best(self, spot: int) -> int:
        """The most that a stake on this spot can be multiplied by."""
        return max(self.pays().values())

    def picture_end(self, hand: Hand, draws: Draws) -> Pieces:
        return self.picture(self.draw(draws))


class InstantTable(Table[Drawn]):
    """A table where the bet is the player's only decision."""

    @abstractmethod
    def multiplier(self, spot: int, drawn: Drawn) -> int: ...

    def advance(self, hand: Hand, draws: Draws) -> Payout:
        drawn = self.draw(draws)
        pay = 0
        for spot, chips in hand.bet.stakes.items():
            pay += chips // CHIP * self.multiplier(spot, drawn)
        return Payout(hand.bet.total, pay)


Dealing = Generator[bytes, int, Payout]


class DecidedTable(Table[Drawn]):
    """A table where the house shows and the player decides. A decision is one byte."""

    deciding: ClassVar[str]
    """Help for the player who has to decide."""

    @abstractmethod
    def deal(self, hand: Hand, draws: Draws) -> Dealing:
        """Play the round from its start: yield each show, and be sent the decision on it."""

    @abstractmethod
    def choices(self, hand: Hand) -> Sequence[int]:
        """The legal answers to the last show, which is not trusted and may be any bytes.

        None, if no round could have come to that show with something still to decide.
        """

    @abstractmethod
    def name_decision(self, decision: int) -> str: ...

    @abstractmethod
    def advise(self, hand: Hand, random_number: int) -> int:
        """A sensible decision. `random_number` picks among choices that are equally good."""

    @abstractmethod
    def picture_hand(self, hand: Hand, choices: Sequence[int]) -> Pieces:
        """The round so far, for a viewer who may make these choices."""

    def read_decision(self, hand: Hand, text: str) -> int | None:
        """The decision that these lower-case words name: its name, or any start of it."""
        named = (one for one in self.choices(hand) if self.name_decision(one).startswith(text))
        return next(named, None) if text else None

    def parse_decision(self, hand: Hand, text: str) -> int:
        choices = self.choices(hand)
        decision = self.read_decision(hand, " ".join(text.lower().split()))
        if decision is None or decision not in choices:
            names = listed(map(self.name_decision, choices))
            hint = f"Type {names}." if len(choices) <= 6 else self.deciding
            raise IllegalMove(f"{quoted(text)} is not a choice now. {hint}")
        return decision

    def decision_forms(self, hand: Hand) -> tuple[Form, ...]:
        return ()

    def advance(self, hand: Hand, draws: Draws) -> bytes | Payout:
        dealing = self.deal(hand, draws)
        answered = 0
        try:
            truth = next(dealing)
            for shown, decision in zip(hand.shown, hand.decisions, strict=True):
                # Checked first, since a decision is only known to be legal for what was shown.
                if shown != truth:
                    raise IllegalMove("the seed contradicts what the house showed")
                answered += 1
                truth = dealing.send(decision)
        except StopIteration as end:
            if answered < len(hand.shown):
                raise IllegalMove("the house played on after the round was over") from None
            payout: Payout = end.value
            return payout
        return truth


def selection(name: str, label: str, *rows: Iterable[str], default: str = "") -> Selection:
    """A choice of one among words that are typed as they are shown."""
    cells = (tuple(Cell(w, w, marked=w == default, move=w) for w in row) for row in rows)
    return Selection(name, label, tuple(cells))


def chance(ways: int, out_of: int) -> str:
    """As a percentage, with no more digits than it needs."""
    return f"{100 * ways / out_of:.4f}".rstrip("0").rstrip(".") + " %"

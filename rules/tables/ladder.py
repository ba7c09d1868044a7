"""Ladders: each safe pick raises the pay, and the player climbs on or cashes out."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence

from mano.rules.rng import Draws
from mano.rules.scene import Fact
from mano.rules.tables.layout import Drawn, Pieces
from mano.rules.tables.table import CHIP, Dealing, DecidedTable, Hand, Payout, PaySheet
from mano.rules.text import bare, times

SAFE = b"\x01"
CASH_OUT = 255
_BOT_AIM = 190


class Ladder(DecidedTable[Drawn]):
    """The bet's spot is the first pick, and each decision is another or `CASH_OUT`."""

    spot_bytes = 1
    steps: int
    width: int
    """How many things there are to pick from."""

    @abstractmethod
    def multiplier(self, safe_picks: int) -> int: ...

    @abstractmethod
    def is_safe(self, drawn: Drawn, step: int, pick: int) -> bool: ...

    @abstractmethod
    def name_pick(self, pick: int) -> str: ...

    @abstractmethod
    def picture_climb(
        self, picks: Sequence[int], safe: int, drawn: Drawn | None, choices: Sequence[int]
    ) -> Pieces:
        """The picks, of which `safe` are known to be safe, and after the reveal all the draws."""

    def open_picks(self, picks: Sequence[int]) -> Sequence[int]:
        return range(self.width)

    def deal(self, hand: Hand, draws: Draws) -> Dealing:
        drawn, pick, safe = self.draw(draws), hand.bet.spot, 0
        while pick != CASH_OUT:
            if not self.is_safe(drawn, safe, pick):
                return Payout(hand.bet.total, 0)
            safe += 1
            pick = CASH_OUT if self._is_top(hand, safe) else (yield SAFE)
        return Payout(hand.bet.total, self._pay(hand, safe))

    def choices(self, hand: Hand) -> Sequence[int]:
        picks = _picks(hand)
        if hand.shown[-1] != SAFE or CASH_OUT in hand.decisions or self._is_top(hand, len(picks)):
            return ()
        return (*self.open_picks(picks), CASH_OUT)

    def _pay(self, hand: Hand, safe: int) -> int:
        return hand.bet.total // CHIP * self.multiplier(safe)

    def _is_top(self, hand: Hand, safe: int) -> bool:
        """Whether there is nothing more to win: no further step, or no more in the house."""
        return safe == self.steps or self._pay(hand, safe) - hand.bet.total >= hand.cap

    def pays(self) -> Mapping[str, int]:
        return {f"step {safe}": self.multiplier(safe) for safe in range(1, self.steps + 1)}

    def pay_sheet(self, spot: int | None) -> PaySheet:
        steps = range(1, self.steps + 1)
        return [("Safe picks", "Pays"), *((str(at), times(self.multiplier(at))) for at in steps)]

    def best(self, spot: int) -> int:
        # Later steps are the player's to decline, and each is shown with its capped pay.
        return self.multiplier(1)

    def is_spot(self, spot: int) -> bool:
        return spot < self.width

    def read_spot(self, text: str) -> int | None:
        for word in "pick", "open", "call", "tile":
            text = text.removeprefix(word).strip()
        picks = (pick for pick in range(self.width) if self.name_pick(pick) == bare(text))
        return next(picks, None)

    def name_spot(self, spot: int) -> str:
        return f"on {self.name_pick(spot)}"

    def read_decision(self, hand: Hand, text: str) -> int | None:
        return CASH_OUT if bare(text) in ("cashout", "cash", "stop") else self.read_spot(text)

    def name_decision(self, decision: int) -> str:
        return "cash out" if decision == CASH_OUT else self.name_pick(decision)

    def advise(self, hand: Hand, random_number: int) -> int:
        picks = self.open_picks(_picks(hand))
        content = self.multiplier(len(hand.shown)) >= _BOT_AIM
        return CASH_OUT if content else picks[random_number % len(picks)]

    def picture(self, drawn: Drawn) -> Pieces:
        return self.picture_climb((), 0, drawn, ())

    def picture_hand(self, hand: Hand, choices: Sequence[int]) -> Pieces:
        safe = len(hand.shown)
        climb = self.picture_climb(_picks(hand), safe, None, choices)
        offers = [Fact("Cash out now", self._offer(hand, safe))] if safe else []
        if CASH_OUT not in hand.decisions:
            offers.append(Fact("One more pays" if safe else "Pays", self._offer(hand, safe + 1)))
        return (*climb, *offers)

    def picture_end(self, hand: Hand, draws: Draws) -> Pieces:
        drawn, picks = self.draw(draws), _picks(hand)
        safe = sum(self.is_safe(drawn, step, pick) for step, pick in enumerate(picks))
        return self.picture_climb(picks, safe, drawn, ())

    def _offer(self, hand: Hand, safe: int) -> str:
        pay, most = self._pay(hand, safe), hand.bet.total + hand.cap
        capped = ", capped by the house's chips" if pay > most else ""
        return f"{min(pay, most):,} ({times(self.multiplier(safe))}{capped})"


def _picks(hand: Hand) -> list[int]:
    return [pick for pick in (hand.bet.spot, *hand.decisions) if pick != CASH_OUT]

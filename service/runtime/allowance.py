"""How much a client may make a server do: so much at once, and more as time passes."""

import math
import time
from collections.abc import Hashable
from dataclasses import dataclass

from mano.service.runtime.recent import Recent

REMEMBERED_DEBTORS = 65_536


@dataclass(frozen=True, slots=True)
class Rate:
    burst: int
    per_second: float


class Allowance:
    """A leaky bucket, which starts with no debt."""

    __slots__ = ("_charged_at", "_debt", "_rate")

    def __init__(self, rate: Rate) -> None:
        self._rate, self._debt, self._charged_at = rate, 0.0, -math.inf

    @property
    def debt(self) -> float:
        waited = time.monotonic() - self._charged_at
        return self._debt and max(0.0, self._debt - waited * self._rate.per_second)

    @property
    def is_spent(self) -> bool:
        return self.debt >= self._rate.burst

    @property
    def clear_at(self) -> float:
        """When the debt ends or ended. If there never was one, before any other's did."""
        return self._charged_at + self._debt / self._rate.per_second

    def charge(self, amount: int) -> None:
        """For work whose cost is known only once it is done. The debt may pass the burst."""
        self._debt, self._charged_at = self.debt + amount, time.monotonic()

    def spend(self, amount: int = 1) -> bool:
        """For work that can be refused: charge for it only if it fits."""
        if fits := self.debt + amount <= self._rate.burst:
            self.charge(amount)
        return fits


class Allowances:
    """One for each debtor. Only a charge takes up room, so asking makes it forget nobody."""

    def __init__(self, rate: Rate) -> None:
        self._rate = rate
        self._charged = Recent[Hashable, Allowance](REMEMBERED_DEBTORS)

    def __getitem__(self, debtor: Hashable) -> Allowance:
        return self._charged.get(debtor) or Allowance(self._rate)

    def charge(self, debtor: Hashable, amount: int) -> None:
        self._charged.put(debtor, allowance := self[debtor])
        allowance.charge(amount)

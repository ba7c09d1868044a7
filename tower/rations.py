"""Sharing out the messages that an ntfy server takes from one sender.

An account may have only a fraction of what is still left. So a lone busy one gets much, each of
many gets less, and there is a message for one that has had none for as long as there are any.
"""

from collections import Counter, deque
from collections.abc import Hashable
from enum import Enum

DAILY = 250
"""What ntfy.sh takes from a sender who does not pay."""
DAY_SECONDS = 86_400
BURST, BURST_SECONDS = 60, 300
"""Within the usual limit on requests, which is 60 at once and then one every 5 seconds."""


class Rank(Enum):
    """Each has the part of the limit that it leaves alone, and an account's share of the rest."""

    REMINDER = 1 / 2, 1 / 16
    NEWS = 0, 1 / 16
    LATE_NEWS = 0, 1 / 8
    """Of a claim with half its window gone. An opponent can spend a player's share of news, with
    claims that are answered at once, but not this."""


class _Period:
    def __init__(self, most: int, seconds: float) -> None:
        self._most, self._seconds = most, seconds
        self._sent = deque[tuple[float, Hashable]]()
        self._had = Counter[Hashable]()

    def allows(self, account: Hashable, rank: Rank, now: float) -> bool:
        while self._sent and self._sent[0][0] <= now - self._seconds:
            self._uncount(self._sent.popleft()[1])
        spared, share = rank.value
        left = self._most * (1 - spared) - len(self._sent)
        return bool(self._had[account] < left * share)

    def add(self, account: Hashable, now: float) -> None:
        self._sent.append((now, account))
        self._had[account] += 1

    def remove(self, account: Hashable, at: float) -> None:
        self._sent.remove((at, account))
        self._uncount(account)

    def _uncount(self, account: Hashable) -> None:
        self._had[account] -= 1
        if not self._had[account]:
            del self._had[account]


class Rations:
    """By account. By topic, whoever learnt a player's could use its share up."""

    def __init__(self, daily: int = DAILY) -> None:
        burst = max(BURST, daily * BURST_SECONDS // DAY_SECONDS)
        self._periods = _Period(daily, DAY_SECONDS), _Period(burst, BURST_SECONDS)

    def take(self, account: Hashable, rank: Rank, now: float) -> bool:
        if allowed := all(period.allows(account, rank, now) for period in self._periods):
            for period in self._periods:
                period.add(account, now)
        return allowed

    def give_back(self, account: Hashable, taken_at: float) -> None:
        """For a message that was not sent, or each retry through an outage would cost one."""
        for period in self._periods:
            period.remove(account, taken_at)

"""Measuring work beside its baseline."""

import time
from dataclasses import dataclass
from statistics import median, quantiles


@dataclass(frozen=True)
class Row:
    """Samples of some work and of its baseline. With no target, the row is only reported."""

    name: str
    work: list[float]
    baseline: list[float]
    target: float | None
    unit: str = "s"

    @property
    def ratio(self):
        return median(self.work) / median(self.baseline)

    def __str__(self):
        verdict = ""
        if self.target is not None:
            verdict = f"{self.target:g}, {'met' if self.ratio <= self.target else 'MISSED'}"
        cells = [self.name, self._show(self.work), self._show(self.baseline)]
        return f"| {' | '.join(cells)} | {self.ratio:.2f} | {verdict} |"

    def _show(self, samples):
        middle, unit = median(samples), self.unit
        low, _, high = quantiles(samples, method="inclusive") if len(samples) > 1 else samples * 3
        spread = (high - low) / 2 / middle
        if unit == "s" and middle < 1:
            middle, unit = (middle * 1e3, "ms") if middle >= 1e-3 else (middle * 1e6, "µs")
        return f"{middle:.3g} {unit} ±{spread:.0%}"


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def interleave(*measures, rounds=15):
    """Take samples in turn, after one to warm up, so that other load falls on all alike."""
    samples = [[measure() for measure in measures] for _ in range(rounds + 1)]
    return [list(column) for column in zip(*samples[1:], strict=True)]

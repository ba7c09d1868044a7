"""What a run cost, and what became of its stakes. It reads Linux's /proc."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from bench.load.plan import MOVES, Plan
from bench.load.players import Tally

MOST_BLOCKS = 2


def usage(pids):
    """The processor seconds and resident megabytes of these processes and their children."""
    ticks = pages = 0
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            fields = stat.read_text().rpartition(")")[2].split()
            if {int(stat.parent.name), int(fields[1])} & set(pids):
                ticks, pages = ticks + int(fields[11]) + int(fields[12]), pages + int(fields[21])
    return ticks / os.sysconf("SC_CLK_TCK"), pages * os.sysconf("SC_PAGE_SIZE") / 1e6


async def audit(node, plan, tally):
    """For each judged game, whether its honest seat lost. For each stale claim, the blocks taken.

    The window outlasts the run, so a claim is taken to pay what it would if it stood.
    """
    lost, overrides = [], []
    for number, app_id in sorted(tally.judged.items()):
        app = await node.app(app_id)
        is_cheated, verdict = plan.is_cheated(number), app.result or app.claim
        honest = app.opening_seat if is_cheated else 1 - app.opening_seat
        lost.append(verdict is None or verdict.pays[honest] <= app.stake)
        if is_cheated and app.claim:
            stale, *later = (await node.call(f"/apps/{app.id}/claims"))["claims"]
            overrides.append(later[0]["height"] - stale["height"] if later else None)
    return lost, overrides


def _spread(seconds):
    slow = sorted(seconds)[len(seconds) * 99 // 100]
    return f"median {median(seconds) * 1e3:,.0f} ms, 99th percentile {slow * 1e3:,.0f} ms"


@dataclass(frozen=True)
class Report:
    plan: Plan
    seats: int
    tally: Tally
    costs: dict
    """By part: the share of a core, and megabytes."""
    gaps: list
    lost: list
    overrides: list
    real_games: list
    """For each game between real wallets, whether its winner was paid."""

    @property
    def rate(self):
        moves = (len(self.tally.delays) + len(self.overrides)) / len(MOVES)
        return min(self.tally.offers, moves, self.tally.endings) / self.plan.seconds

    @property
    def misses(self):
        in_time = [blocks is not None and blocks <= MOST_BLOCKS for blocks in self.overrides]
        targets = {
            "the rate": self.rate >= 0.97 * self.plan.rate,
            "no honest loss": not any(self.lost),
            f"overrides within {MOST_BLOCKS} blocks": in_time and all(in_time),
            "real wallets paid": all(self.real_games),
            "no failure": not self.tally.failures,
        }
        return [target for target, is_met in targets.items() if not is_met]

    def __str__(self):
        plan, tally, delays = self.plan, self.tally, self.tally.delays
        steps = "A move begins late by", "It reaches the opponent in", "Its deposit takes"
        taken = ", ".join("never" if blocks is None else str(blocks) for blocks in self.overrides)
        rows = {
            "Games a second": f"{self.rate:.2f} of {plan.rate:g}, for {plan.seconds:g} s",
            "At the start": f"{self.seats:,} seats, {plan.standing:,} standing claims",
            "Offers, moves and endings": f"{tally.offers:,}, {len(delays):,} and {tally.endings:,}",
            **dict(zip(steps, map(_spread, zip(*delays, strict=True)), strict=False)),
            "Longest time between blocks": f"{max(self.gaps, default=plan.seconds):.2f} s, "
            f"for {plan.block_time:g}",
            "Honest seats that lost or went unpaid": f"{sum(self.lost)} of {len(self.lost):,}",
            "Blocks that each override took": taken,
            "Real wallets' games paid": f"{sum(self.real_games)} of {len(self.real_games)}",
            **{
                part: f"{share:.0%} of a core, {megabytes:,.0f} MB"
                for part, (share, megabytes) in self.costs.items()
            },
            **{f"Failed: {what}": f"{count:,}" for what, count in tally.failures.most_common(5)},
            "Targets": f"MISSED: {'; '.join(self.misses)}" if self.misses else "met",
        }
        lines = (f"| {name} | {value} |" for name, value in rows.items())
        return "\n".join(["| Load run | Result |", "|---|---|", *lines])

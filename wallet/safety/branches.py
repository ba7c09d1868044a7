"""Rule 4, where a game has several versions and nobody can tell which will be paid."""

from collections.abc import Sequence
from dataclasses import replace

from mano.wallet.safety.decide import decide
from mano.wallet.safety.situation import Decision, Situation


def decide_among(versions: Sequence[Situation]) -> tuple[int, Decision]:
    """Act on the one that it would cost most to ignore, and file what would answer them all.

    They come in the order of trust. Answering a claim that is not there costs a fee at most.
    """
    decisions = list(map(decide, versions))
    if len(decisions) == 1:
        return 0, decisions[0]

    def urgency(place: int) -> tuple[bool, int, bool, bool]:
        one = decisions[place]
        needs_move = one.deadline is not None and one.my_turn and not one.filing
        left = one.deadline if one.deadline is not None and (needs_move or one.filing) else 2**63
        # What one node alone shows as filed or paid may still have to be filed.
        return not needs_move, left, not one.sends, versions[place].app.ended

    chosen = min(range(len(versions)), key=urgency)
    filings = [one.filing for one in decisions if one.filing]
    longest = max(filings, key=lambda filing: filing.seq, default=None)
    may_leave = all(one.may_leave for one in decisions)
    return chosen, replace(decisions[chosen], filing=longest, may_leave=may_leave)

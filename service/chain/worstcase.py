"""Which version of a game to act on, when nodes show different ones. Pure.

Nobody knows which node is honest, so a seat acts on whatever would cost it most to ignore.
Answering a claim that is not there costs a fee at most.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from mano.channel.accounts import Account
from mano.channel.apps import App, Claim
from mano.channel.receipts import Receipt
from mano.channel.replay import Transcript
from mano.rules.game import Outcome


@dataclass(frozen=True, slots=True)
class Shown:
    app: App
    claimed: Transcript | None = None
    """The standing or applied claim, replayed, or the moves of a game played on chain."""

    @property
    def length(self) -> int:
        return self.app.claim.final_seq if self.app.claim else -1


@dataclass(frozen=True, slots=True)
class Version:
    shown: Shown
    lead: int = 0
    """By how many blocks its node's heights exceed the leader's, if that is more than a lag."""
    behind: bool = False


def worst_case(versions: Sequence[Version], account: Account, held: Sequence[Receipt]) -> Shown:
    """`versions` have the same terms, and are in the order of trust. `held` are in the store."""
    versions = [one for one in versions if one.shown.app.opening_seat is not None] or versions
    first = versions[0].shown
    seat = first.app.seat_of(account)
    if first.app.opening_seat is None:
        # An offer that one node alone shows as cancelled may still be joined.
        return min(versions, key=lambda one: (one.behind, one.shown.app.ended)).shown
    if seat is None or not first.app.channel:
        # Nothing in it is signed, so a second node could only add another's word to take.
        return first
    threats = [
        (version.shown, claim, claim.challenge_deadline_height - version.lead)
        for version in versions
        if (claim := version.shown.app.claim) and not version.shown.app.ended
        if _threatens(version.shown, claim, seat, held)
    ]
    if not threats:
        # What one node alone shows as filed or paid may still have to be filed.
        return min(versions, key=lambda v: (v.behind, v.shown.app.ended, v.shown.length)).shown
    # The answer to the longest of those that pay least overrides all, by the first deadline.
    shown, claim, _ = min(
        threats, key=lambda one: (not _is_abandon(one[1]), one[1].pays[seat], -one[1].final_seq)
    )
    claim = replace(claim, challenge_deadline_height=min(deadline for *_, deadline in threats))
    return replace(shown, app=replace(shown.app, claim=claim))


def _is_abandon(claim: Claim) -> bool:
    return claim.outcome is Outcome.ONGOING


def _threatens(shown: Shown, claim: Claim, seat: int, held: Sequence[Receipt]) -> bool:
    if _is_abandon(claim):
        return claim.turn == seat
    if claim.final_seq == len(held) and held and shown.claimed:
        return shown.claimed.receipts[-1].move != held[-1].move
    return claim.final_seq < len(held)

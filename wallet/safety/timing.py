"""Rule 13: whose time is out. Each seat's wallet keeps its own, and checks the other's word."""

from mano.channel.replay import Transcript
from mano.rules.wrapper.game import Clocks, clocks_in
from mano.wallet.safety.doubt import may_be_behind
from mano.wallet.safety.situation import AutoMove, Doubt, Situation
from mano.wallet.safety.worth import pot_to, worth

LAG = 2000
"""The milliseconds of each of the opponent's moves that are put down to the network."""
LAST_MILLISECONDS = 5000
"""Of my clock. They are enough for a hurried bot to play on for long."""
AWAY_MILLISECONDS = 10_000
"""A player in a scramble, whom another process may be serving, takes less over a move."""


def clocks_of(transcript: Transcript) -> Clocks | None:
    return clocks_in(transcript.terms.game, transcript.position)


def spent_on(transcript: Transcript, seat: int, waited: int) -> int:
    """What my count charges the opponent for a turn that I `waited` out in this position."""
    clocks = clocks_of(transcript)
    is_theirs = clocks and clocks.running and transcript.position.turn != seat
    return max(waited - LAG, 0) if is_theirs else 0


def admitted(left: int, elapsed: int, why: AutoMove | None) -> int:
    """What my move says that it took. Only `decide` runs a seat out, so any other is in time."""
    return left if why is AutoMove.OUT_OF_TIME else max(min(elapsed, left - 1), 0)


def _theirs(now: Situation, clocks: Clocks) -> int:
    """As the chain counts it: their word, but no more than is left of all that they were given."""
    return min(clocks.left[1 - now.seat], clocks.given[1 - now.seat] - now.spent)


def time_left(now: Situation, transcript: Transcript) -> int | None:
    """Until the seat on the clock is out by my measure, in milliseconds. None if it cannot be."""
    clocks, position = clocks_of(transcript), transcript.position
    if not (clocks and clocks.running):
        return None
    if position.turn != now.seat:
        return _theirs(now, clocks) + LAG - now.elapsed
    is_charged = clocks.fallen != 1 - now.seat and transcript.terms.game.is_choice(position)
    return clocks.left[now.seat] - now.elapsed if is_charged else None


def is_out(now: Situation, transcript: Transcript) -> bool:
    left = time_left(now, transcript)
    return left is not None and left <= 0


def stands_in_after(now: Situation, transcript: Transcript) -> int | None:
    """The milliseconds until the bot may save my clock with a move. None if it may not at all."""
    is_mine = transcript.position.turn == now.seat
    if not (now.saves_clock and is_mine) or (left := time_left(now, transcript)) is None:
        return None
    until_away = 0 if now.standing_in else AWAY_MILLISECONDS - now.elapsed
    return max(left - LAST_MILLISECONDS, until_away, 0)


def review_in(now: Situation, transcript: Transcript) -> int | None:
    waits = time_left(now, transcript), stands_in_after(now, transcript)
    return min((wait for wait in waits if wait and wait > 0), default=None)


def delays_the_start(now: Situation, transcript: Transcript) -> bool:
    """An opponent who has been at the table picks when my clock starts, until claimed."""
    clocks, has_signed = clocks_of(transcript), transcript.seq > 1
    if not (clocks and has_signed) or clocks.running:
        return False
    return now.elapsed >= clocks.given[1 - now.seat] + LAG


def is_flagged(now: Situation, transcript: Transcript) -> bool:
    """Whether the chain's flag has fallen, under a claim that I cannot prove stale."""
    claim = now.app.claim
    has_fallen = claim is not None and claim.is_flagged(now.height - now.app_age + 1)
    return claim is not None and has_fallen and transcript.seq <= claim.final_seq + 1


def may_run_out(now: Situation) -> bool:
    """Rule 10, and no deadline hurries it: an old copy would throw away a game that has gone on."""
    is_heard = now.signed_here is not None or not may_be_behind(now)
    return now.caught_up and now.doubt is Doubt.NONE and is_heard


def may_sign_the_loss(now: Situation, transcript: Transcript) -> bool:
    """A store that was put back is out of time as it starts, and only a tower can tell it so.

    A seat that has signed it in mid-round plays on, or the house would never have to reveal.
    """
    clocks = clocks_of(transcript)
    is_seen = clocks and (clocks.fallen == now.seat or now.unseen < clocks.left[now.seat])
    is_vouched = bool(now.towers_asked) and all(now.replies) and not now.short_replies
    return may_run_out(now) and bool(is_seen or is_vouched)


def awaits_filing(now: Situation, transcript: Transcript) -> bool:
    """Whether the opponent's last move counts only once they have filed it.

    My answer would prove my own claim stale. That would lift their flag, and keep the chain from
    counting the time that they took.
    """
    claim, clocks = now.app.claim, clocks_of(transcript)
    if not (claim and clocks) or claim.flag_height is None or claim.turn == now.seat:
        return False
    if transcript.seq != claim.final_seq + 1 or now.signed_seq > claim.final_seq:
        return False
    if is_flagged(now, transcript):
        return True
    position, pot = transcript.position, pot_to(now.app, now.seat)[now.seat]
    is_won = position.finished and worth(now.app, now.seat, position) == pot
    # They may have filed it, and started my own flag, where I cannot see.
    is_blind = now.node_behind or now.app_age > now.ticks.grace // 4
    return _theirs(now, clocks) <= 0 and not (is_won or is_blind)

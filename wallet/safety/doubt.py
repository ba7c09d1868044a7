"""Rule 10: whether this store may lack moves that its key has signed."""

from mano.channel.replay import Chain
from mano.wallet.safety.forks import lacks_a_move
from mano.wallet.safety.situation import Doubt, Situation


def doubt_after(doubt: Doubt, mine: Chain, offered: Chain, seat: int) -> Doubt:
    """A receipt of mine that I do not know is news, except while I am collecting them."""
    if doubt is Doubt.NONE and lacks_a_move(mine, offered, seat):
        return Doubt.SECOND_COPY
    return doubt


def present_doubt(now: Situation) -> Doubt:
    """A restored wallet is whole again once every source has given what it holds."""
    collected = now.doubt is Doubt.RESTORED and now.caught_up and all(now.replies)
    return Doubt.NONE if collected else now.doubt


def may_be_behind(now: Situation) -> bool:
    """Any store may have been put back, so it needs one source. One that doubts needs all."""
    if not now.caught_up:
        return True
    if now.doubt is not Doubt.NONE:
        return not all(now.replies)
    return bool(now.replies) and not (now.staked_here or any(now.replies))

"""Rule 10: whether this store may lack moves that its key has signed."""

from mano.channel.replay import Transcript
from mano.wallet.safety.forks import lacks_a_move
from mano.wallet.safety.situation import Doubt, Situation

_UNTIL_ALL_REPLY = Doubt.RESTORED, Doubt.COPIED


def doubt_after(doubt: Doubt, mine: Transcript, offered: Transcript, seat: int) -> Doubt:
    """A receipt of mine that I do not know is news, except to a wallet that was restored."""
    if doubt is not Doubt.RESTORED and lacks_a_move(mine, offered, seat):
        return Doubt.SECOND_COPY
    return doubt


def present_doubt(now: Situation) -> Doubt:
    """A store is whole again once every source has given what it holds."""
    collected = now.doubt in _UNTIL_ALL_REPLY and now.caught_up and all(now.replies)
    return Doubt.NONE if collected else now.doubt


def is_collecting(now: Situation) -> bool:
    """A store with a reason to doubt itself needs every source, since some may be the rival's."""
    return now.doubt in _UNTIL_ALL_REPLY or (now.doubt is not Doubt.NONE and not all(now.replies))


def may_be_behind(now: Situation) -> bool:
    """Any other may still have been put back, so it needs one that was keeping up with it."""
    if not now.caught_up or is_collecting(now):
        return True
    return not (now.staked_here or all(now.replies) or sum(now.replies) > now.short_replies)

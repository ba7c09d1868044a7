"""Rule 8: the fees that an opponent can force."""

from mano.channel.apps import App
from mano.rules.game import Game
from mano.wallet.safety.drafts import LIVE_COPIES


def worst_case_fees(game: Game, fee: int, seq: int = 0, *, channel: bool = True) -> int:
    """The most that a seat pays to see a game through, once the chain shows `seq` moves of it.

    In a channel each filing is longer than the last. One may be of the moves so far, one may end in
    each of the seat's later moves, and one may end in the opponent's last. On chain each move costs
    a fee, and so does each timeout claim that the opponent beats with a late move.
    """
    turns_each = (game.max_receipts - seq + 1) // 2
    return fee * (turns_each + 2 if channel else turns_each * (1 + LIVE_COPIES))


def longest_stall(game: Game, window: int, *, channel: bool = True) -> int:
    """The blocks for which an opponent can hold the stake, by using up a window for each move.

    In a channel my patience comes before the first claim, and the last claim has its window too.
    """
    return window * ((game.max_receipts + 1) // 2 + 2 * channel)


def fees_to_keep(app: App, fee: int) -> int:
    """Count from what the chain shows, not from my receipts: a tower can file all the old ones."""
    seq = app.claim.final_seq if app.claim else app.seq
    return worst_case_fees(app.game, fee, seq, channel=app.channel)

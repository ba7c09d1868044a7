"""What to do next in one game. Play, watcher, tower and browser all ask `decide`."""

from dataclasses import replace

from mano.channel.apps import App, Status
from mano.channel.replay import Chain
from mano.wallet.safety.closing import can_close, gives_me_the_pot, with_closing
from mano.wallet.safety.doubt import doubt_after, is_collecting, may_be_behind, present_doubt
from mano.wallet.safety.forks import ending_in_own_move, take_in_claim
from mano.wallet.safety.leaving import may_leave
from mano.wallet.safety.situation import (
    Decision,
    Doubt,
    Hold,
    Need,
    Resignation,
    Situation,
    Unasked,
)
from mano.wallet.safety.worth import is_against, pot_to, worth

# These are for a window of 240 blocks, and grow with an app's pace.
DOUBT_ENDS = 120
"""With this many blocks left, a forfeit is a greater risk than signing a `seq` again."""
HURRY = 120
LAST_RESORT = 60
ASK_AFTER_BLOCKS = 20
"""Rule 7: how long an opponent is silent before a person at the table is offered a claim."""


def decide(now: Situation) -> Decision:
    """Rule 4: the answer follows from the present state alone, whatever came before."""
    if now.app.status is Status.OPEN:
        return _for_an_offer(now)
    chain, doubt = _take_in(now, present_doubt(now))
    if doubt is not now.doubt:
        now = replace(now, doubt=doubt)
    decision = _for_a_seat(now, chain)
    return replace(decision, may_leave=True) if may_leave(now, decision) else decision


def _for_a_seat(now: Situation, chain: Chain | None) -> Decision:
    if now.app.ended:
        return Decision(chain, Doubt.NONE if chain else now.doubt, Hold.OVER, claim_hold=Hold.OVER)
    if now.resigned:
        # Rule 7: a seat that has resigned defends nothing and claims nothing.
        concede = not now.app.channel and may_concede(now.app, now.seat)
        needs = (Need.FEE,) if concede and now.balance < now.fee else ()
        hold = Hold.RESIGNED
        return Decision(chain, now.doubt, hold, concede=concede, needs=needs, claim_hold=hold)
    if chain is None:
        return Decision(None, now.doubt, Hold.NOT_STARTED)
    if not now.caught_up:
        # The last moves may be missing yet, and a win would go down as a resignation.
        now = replace(now, their_agreement=None)
    return with_closing(now, chain, _for_a_game(now, chain))


def without_unsynced(decision: Decision, app: App, seq: int) -> Decision:
    """Rule 1: what may be sent while the disk lacks my move `seq`, or with 0 another promise."""
    filing = decision.filing
    if filing and 0 < seq <= filing.seq:
        # Up to my move before, it is still an answer to a claim that is older than that.
        answers = decision.deadline and app.claim and app.claim.final_seq < seq - 2
        filing = filing.prefix(seq - 2) if answers else None
    harmless = Decision(decision.chain, decision.doubt, None, withdraw=decision.withdraw)
    return replace(harmless, filing=filing, close=decision.close)


def may_concede(app: App, seat: int) -> bool:
    """On chain a creator who has not moved cannot: the ledger fears a withdrawal that came late."""
    return app.channel or seat == 1 or app.seq > (0 if app.opening_seat == 0 else 1)


def _for_a_game(now: Situation, chain: Chain) -> Decision:
    doubt, deadline = now.doubt, _deadline(now, chain)
    closing = can_close(now.app, now.protocol) and gives_me_the_pot(now.app, now.their_agreement)
    filing = _answer_claim(now, chain, deadline) or (_record if closing else _finish)(now, chain)
    claim_timeout = _may_claim_timeout(now, chain)
    # With a deadline running and nothing longer to file, only a move will do.
    left = deadline - now.height if deadline is not None and filing is None else None
    hold = _hold(now, chain, left)
    if closing and deadline is None and hold is not Hold.OVER:
        hold = Hold.CLOSING
    unasked, move = (None, None) if hold else _unasked_move(now, chain, left)
    if (unasked or (now.scripted and not hold)) and _awaits_a_source(now, left):
        hold, unasked, move = Hold.UNHEARD, None, None
    claim_hold = None if filing or claim_timeout or closing else _claim_hold(now, chain)

    pays = deadline is not None or filing is not None or claim_timeout
    # On chain every turn has a deadline, and that is no news until it draws near.
    urgent = left is not None if now.app.channel else _pressed(now, left, HURRY)
    needs = {
        Need.MOVE: urgent and now.caught_up and not unasked and hold in (None, Hold.RESTORED),
        Need.FEE: pays and now.balance < now.fee,
        Need.SOURCES: hold is Hold.RESTORED or (is_collecting(now) and bool(now.secrets)),
        Need.A_SOURCE: hold is Hold.UNHEARD,
        Need.ONE_COPY: doubt is Doubt.SECOND_COPY and not chain.position.finished,
    }
    waiting = hold is Hold.NOT_MY_TURN and not (pays or claim_hold or now.app.claim)
    return Decision(
        chain,
        doubt,
        hold,
        unasked,
        move,
        filing,
        claim_timeout,
        needs=tuple(need for need, holds in needs.items() if holds),
        deadline=deadline,
        claim_hold=claim_hold,
        suggests_claim=waiting and now.silent_blocks >= ASK_AFTER_BLOCKS * now.app.pace,
        resignation=None if chain.position.finished else _resignation(now, closing),
        unconfirmed=chain.position.finished and now.caught_up and may_be_behind(now),
    )


def _resignation(now: Situation, signed: bool) -> Resignation | None:
    if signed:
        return Resignation.SIGNED
    return Resignation.SAID if now.opponent_says_resigned and now.caught_up else None


def _for_an_offer(now: Situation) -> Decision:
    """Rule 9: an offer is withdrawn only when the chain shows it, so ask until then."""
    needs = (Need.FEE,) if now.withdrawing and now.balance < now.fee else ()
    return Decision(None, now.doubt, Hold.NOT_STARTED, withdraw=now.withdrawing, needs=needs)


def _take_in(now: Situation, doubt: Doubt) -> tuple[Chain | None, Doubt]:
    """Rules 3 and 10, for what the chain shows."""
    mine, claimed = now.chain, now.claimed
    if mine is None or claimed is None:
        return mine, doubt
    if not now.app.channel:
        return claimed, Doubt.NONE
    return take_in_claim(mine, claimed), doubt_after(doubt, mine, claimed, now.seat)


def _deadline(now: Situation, chain: Chain) -> int | None:
    """The deadline of whatever stands against me."""
    position, claim = chain.position, now.app.claim
    if not now.app.channel:
        return now.app.deadline_height if position.turn == now.seat else None
    against_me = claim is not None and is_against(now.app, now.seat, claim, position)
    return claim.challenge_deadline_height if claim and against_me else None


def _answer_claim(now: Situation, chain: Chain, deadline: int | None) -> Chain | None:
    """Rule 5: override at once, with the longest chain that rule 6 lets me file."""
    if deadline is None or now.app.claim is None:
        return None
    answer = ending_in_own_move(chain, now.seat)
    return answer if answer.seq > now.app.claim.final_seq else None


def _finish(now: Situation, chain: Chain) -> Chain | None:
    """Rule 7: nothing is paid without a claim. Rule 6: only for what is mine."""
    position, claim = chain.position, now.app.claim
    if not now.app.channel:
        return None
    if position.finished:
        # Even over a shorter claim that pays the same: the opponent could override that with
        # another version of their last move, which puts me on the clock where no tower can help.
        is_news = claim is None or chain.seq > claim.final_seq
        return chain if is_news and worth(now.app, now.seat, position) > 0 else None
    if claim is not None or position.turn == now.seat or now.patience is None:
        return None
    # Rule 10: what looks like their silence may be a move of theirs that I have not found yet.
    if not now.caught_up or now.node_behind or is_collecting(now):
        return None
    return chain if now.silent_blocks >= now.patience * now.app.pace else None


def _record(now: Situation, chain: Chain) -> Chain | None:
    """Rule 12: my moves go on record before I close. The close itself needs no claim and no fee."""
    record, claim = _for_the_pot(now, chain), now.app.claim
    is_news = record.seq > (claim.final_seq if claim else 0)
    return record if is_news and now.balance >= now.fee else None


def _for_the_pot(now: Situation, chain: Chain) -> Chain:
    """They have signed the pot away, so a game that then ended their way is still mine."""
    if not chain.position.finished or now.app.price(chain.position) == pot_to(now.app, now.seat):
        return ending_in_own_move(chain, now.seat)
    seq = chain.seq - (1 if chain.position.turn == now.seat else 2)
    return chain.prefix(max(seq, 0))


def _claim_hold(now: Situation, chain: Chain) -> Hold | None:
    claim = now.app.claim
    if not chain.position.finished and chain.position.turn == now.seat:
        return Hold.MY_TURN
    if is_collecting(now):
        return Hold.RESTORED
    if not now.app.channel:
        return Hold.TOO_EARLY
    return Hold.CLAIMED if claim and claim.final_seq >= chain.seq else None


def _may_claim_timeout(now: Situation, chain: Chain) -> bool:
    deadline = now.app.deadline_height
    waiting = not now.app.channel and chain.position.turn != now.seat
    return waiting and deadline is not None and now.height >= deadline


def _hold(now: Situation, chain: Chain, left: int | None) -> Hold | None:
    if chain.position.finished:
        return Hold.OVER
    if chain.position.turn != now.seat:
        return Hold.NOT_MY_TURN
    if now.signed_seq > chain.seq:
        return Hold.ALREADY_SIGNED  # Rule 2. The store refuses as well.
    if is_collecting(now) and not _pressed(now, left, DOUBT_ENDS):
        return Hold.RESTORED  # Rule 10.
    return None


def _unasked_move(
    now: Situation, chain: Chain, left: int | None
) -> tuple[Unasked | None, bytes | None]:
    """A duty at any time; under a deadline the obvious move, and in the end the bot's (rule 5)."""
    pressed = _pressed(now, left, DOUBT_ENDS)
    if now.secrets is None or not now.caught_up:
        return None, None
    if now.doubt is Doubt.SECOND_COPY and not pressed:
        return None, None
    game, position = chain.terms.game, chain.position
    if (move := game.routine_move(position, now.secrets)) is not None:
        return Unasked.DUTY, move
    if left is not None and (move := game.obvious_move(position, now.secrets)) is not None:
        wins = game.play(position, move).winner_seat == now.seat
        if pressed or not (wins and now.attended):
            return Unasked.OBVIOUS, move
    if now.bot:
        return Unasked.BOT, None
    if now.last_resort and _pressed(now, left, LAST_RESORT):
        return Unasked.LAST_RESORT, None
    return None, None


def _awaits_a_source(now: Situation, left: int | None) -> bool:
    """Rule 10. Once this process has signed a move, to wait with the next would save nothing."""
    unheard = now.caught_up and now.signed_here is None and may_be_behind(now)
    return unheard and not _pressed(now, left, DOUBT_ENDS)


def _pressed(now: Situation, left: int | None, blocks: int) -> bool:
    return left is not None and left <= blocks * now.app.pace

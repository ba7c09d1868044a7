"""Rule 12: when to give up the window, by agreeing to pays or by closing the game for them.

After a close, no tower and no better copy of the receipts can put a mistake right.
"""

from dataclasses import replace

from mano.channel.agreements import Agreement
from mano.channel.apps import App
from mano.channel.replay import Transcript
from mano.rules.game import Outcome
from mano.wallet.safety.situation import Decision, Doubt, Situation, WhyNotAgreed
from mano.wallet.safety.worth import pot_to, worth


def can_close(app: App, protocol: int) -> bool:
    return app.channel and protocol >= 2


def gives_me_the_pot(app: App, agreement: Agreement | None) -> bool:
    """Whether the opponent's agreement is one that needs no claim, and that nothing can better."""
    return agreement is not None and agreement.pays == pot_to(app, 1 - agreement.seat)


def kept_agreement(app: App, held: Agreement | None, offered: Agreement) -> Agreement:
    """The opponent's latest, except that they cannot take back the pot."""
    return held if held and gives_me_the_pot(app, held) else offered


def with_closing(now: Situation, transcript: Transcript, decision: Decision) -> Decision:
    """Add to a seat's defences, none of which an agreement that it has given changes."""
    app, position = now.app, transcript.position
    if not can_close(app, now.protocol):
        return decision
    if gives_me_the_pot(app, now.their_agreement):
        return replace(decision, close=now.their_agreement)
    if not position.finished:
        return decision
    pays = app.price(position)
    if now.agreed == pays:
        return replace(decision, close=_close_for_the_result(now, transcript))
    why_not = why_not_agreed(now, transcript)
    acts = now.caught_up and now.secrets is not None
    agrees = why_not is None and acts and _is_final(now, transcript)
    return replace(decision, agree=pays if agrees else None, may_agree=True, why_not_agreed=why_not)


def why_not_agreed(now: Situation, transcript: Transcript) -> WhyNotAgreed | None:
    """Why this may be a stale copy of the wallet, shown a fork that only looks finished."""
    moves = transcript.moves
    whole = all(moves[seq - 1 : seq] == [move] for seq, move in now.signed.items())
    if now.doubted or now.doubt is not Doubt.NONE or not whole:
        return WhyNotAgreed.DOUBTED
    if not all(asked and asked.receipts == transcript.receipts for asked in now.towers_asked):
        return WhyNotAgreed.TOWER_SILENT
    if not (now.staked_here or all(now.replies)):
        return WhyNotAgreed.RELAY_SILENT
    my_last = transcript.seq - (transcript.position.turn == now.seat)
    signed_here = now.signed_here and now.signed_here.receipts == transcript.receipts[:my_last]
    return None if now.towers_asked or signed_here else WhyNotAgreed.SIGNED_ELSEWHERE


def _is_final(now: Situation, transcript: Transcript) -> bool:
    """Until it is the claim, the opponent can swap their last move for another and play on.

    They would then keep my agreement, to fall back on if the game went worse for them. They need
    the claim in any case, unless they take the whole pot, and then they have nothing to play for.
    """
    position, claim = transcript.position, now.app.claim
    filed = claim is not None and claim.final_seq == transcript.seq
    return filed or position.turn != now.seat or worth(now.app, now.seat, position) == 0


def _close_for_the_result(now: Situation, transcript: Transcript) -> Agreement | None:
    """Closing gives up my window too, so it is only for pays to which I have agreed myself."""
    theirs, claim = now.their_agreement, now.app.claim
    if theirs is None or claim is None or claim.outcome is Outcome.ONGOING:
        return None
    return theirs if theirs.pays == claim.pays == now.app.price(transcript.position) else None

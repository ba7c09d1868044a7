"""The one place where a seat and its `Decision` become a `SeatView`."""

import sqlite3
from contextlib import suppress

from mano.channel.apps import App, Status
from mano.wallet.api.views.seat import Backup, Delivery, Phase, SeatView, StaleClaim
from mano.wallet.play.actions import why_not_resign
from mano.wallet.play.core import Core
from mano.wallet.play.seat import Seat
from mano.wallet.safety.closing import gives_me_the_pot
from mano.wallet.safety.forks import ending_in_own_move
from mano.wallet.safety.situation import AutoMove, Resignation
from mano.wallet.safety.worth import pot_to, worth


def view_of(seat: Seat) -> SeatView:
    core, app, record, decision = seat.core, seat.app, seat.record, seat.decision
    phase = _phase(seat)
    unseen = phase is Phase.THEIR_TURN and app.channel and not core.unlocked
    chosen, backups = dict[int, AutoMove](), tuple[Backup, ...]()
    # A store that fails is the seat's to report, and must not end the program that is looking.
    with suppress(sqlite3.Error):
        chosen, backups = (_chosen(seat), _backups(seat)) if seat.started else (chosen, backups)
    agreement = seat.agreements.mine if seat.started else None
    return SeatView(
        app,
        seat.number,
        core.info,
        phase,
        transcript=seat.transcript if seat.started else None,
        chosen=chosen,
        informed=seat.links.caught_up or not seat.started,
        awaits_choice=seat.awaits_choice,
        may_claim=seat.links.caught_up and decision.may_claim,
        suggests_claim=seat.links.caught_up and decision.suggests_claim,
        may_resign=phase is not Phase.WITHDRAWING and not (record.resigned or why_not_resign(seat)),
        may_agree=_awaits_agreement(seat),
        why_not_agreed=decision.why_not_agreed,
        agreed=agreement.pays if agreement else None,
        agreement_sent=record.agreement_sent,
        closing=decision.close is not None,
        filing_due=bool(decision.filing or decision.claim_timeout),
        acts=seat.autonomy.acts,
        done=seat.decision.done,
        unconfirmed=decision.unconfirmed and core.unlocked,
        deadline=decision.deadline,
        needs=decision.needs,
        silent_blocks=seat.silent_blocks,
        resignation_said=decision.resignation is Resignation.SAID,
        join_overtook=seat.withdrawing and len(app.players) == 2,
        stale_claims=_stale_claims(core, app),
        delivery=_delivery(seat),
        backups=backups,
        backing_up=not seat.links.towers_idle,
        relay_skipped=unseen and bool(core.relays),
        troubles=tuple(seat.troubles.values()),
        secrets=seat.secrets if core.unlocked else None,
    )


def view_of_ended(core: Core, app: App) -> SeatView:
    """For a list, where replaying the receipts would cost too much."""
    chosen = {seq: why for seq, (_, why) in core.store.automatic_moves(app.id).items()}
    seat, stale = core.seat_in(app), _stale_claims(core, app)
    return SeatView(app, seat, core.info, Phase.ENDED, chosen=chosen, done=True, stale_claims=stale)


def _chosen(seat: Seat) -> dict[int, AutoMove]:
    """The moves that the wallet chose, and that are in the transcript."""
    moves, chosen = seat.transcript.moves, seat.core.store.automatic_moves(seat.app.id)
    return {seq: why for seq, (move, why) in chosen.items() if moves[seq - 1 : seq] == [move]}


def _stale_claims(core: Core, app: App) -> tuple[StaleClaim, ...]:
    with suppress(sqlite3.Error):
        return tuple(StaleClaim(*row) for row in core.store.stale_claims(app.id))
    return ()


def _phase(seat: Seat) -> Phase:
    app, record = seat.app, seat.record
    if app.ended:
        return Phase.ENDED
    if app.status is Status.OPEN:
        return Phase.WITHDRAWING if seat.withdrawing else Phase.OFFERED
    finished = seat.started and seat.transcript.position.finished
    if gives_me_the_pot(app, seat.decision.close) and not (finished and _has_won_all(seat)):
        return Phase.CLOSING
    if finished:
        return Phase.DECIDED
    if record.resigned:
        has_arrived = (record.resignation_sent or app.claim) and not seat.decision.concede
        return Phase.RESIGNED if has_arrived else Phase.RESIGNING
    if not seat.started:
        return Phase.STARTING
    if seat.decision.move_pending:
        return Phase.SENDING
    return Phase.MY_TURN if seat.decision.my_turn else Phase.THEIR_TURN


def _has_won_all(seat: Seat) -> bool:
    app, number = seat.app, seat.number
    return worth(app, number, seat.transcript.position) == pot_to(app, number)[number]


def _awaits_agreement(seat: Seat) -> bool:
    """Who has won it all needs only the other's. A seat that is sure is about to give its own."""
    decision = seat.decision
    about_to = seat.autonomy.acts and (
        decision.why_not_agreed is None or not seat.links.towers_idle
    )
    return decision.may_agree and seat.links.caught_up and not (about_to or _has_won_all(seat))


def _delivery(seat: Seat) -> Delivery:
    if not seat.app.channel:
        return Delivery.ON_ITS_WAY if seat.decision.move_pending else Delivery.DELIVERED
    if not seat.started or seat.journal.delivered:
        return Delivery.DELIVERED
    if seat.links.opponent_present:
        return Delivery.ON_ITS_WAY
    connected = any(link.connected for link in seat.links.relays)
    return Delivery.OPPONENT_AWAY if connected else Delivery.NO_RELAY


def _backups(seat: Seat) -> tuple[Backup, ...]:
    if not seat.app.channel or seat.app.ended:
        return ()
    wanted = ending_in_own_move(seat.transcript, seat.number).seq
    stored = (seat.core.store.backup(seat.app.id, url) for url in seat.core.towers)
    return tuple(Backup(at.tower, at.seq, at.seq >= wanted, at.problem) for at in stored)

"""What happens at the start of a block, before its transactions."""

from mano.channel.apps import Status
from mano.node.ledger.offers import cancel, draw_opening_seat
from mano.node.ledger.settlement import pay_claim
from mano.node.ledger.state import Ledger, due_height


def advance(ledger: Ledger, seed: bytes, timestamp: int) -> None:
    """Begin the next block: offers expire, opening seats are drawn and claims are paid."""
    ledger.height += 1
    ledger.timestamp, ledger.cause = timestamp, None
    tick = ledger.height - ledger.delay
    due = {app_id for entry in {tick, ledger.height} for app_id in ledger.due(entry)}
    ledger.agenda.pop(tick, None)
    for app_id in sorted(due):
        app = ledger.known_app(app_id)
        if due_height(app) != ledger.height:
            continue
        if app.status is Status.OPEN:
            cancel(ledger, app)
        elif app.claim is None:
            draw_opening_seat(ledger, app, seed)
        else:
            pay_claim(ledger, app, app.claim)

"""What a close pays, and to whom. `tests/consensus` has each reason for refusing one."""

import pytest

from mano.channel.apps import WINDOW, Result, ResultKind
from mano.node.chain.batch import Batch
from tests.node.kit import (
    DRAWN,
    OPENER_WINS,
    SEATS,
    STAKE,
    MemoryChain,
    close,
    genesis_of,
    settlement,
)
from tests.node.ledger.verdicts import holdings, refusal
from tests.rules.kit import Sitting, casino

RAKE = 2 * STAKE // 100
PRIZE = 2 * STAKE - RAKE


def closed(chain, app, seat, pays):
    """Close from this seat, check that just the pays moved, and give the result."""
    expected = holdings(chain)
    chain.apply(SEATS[seat], close(chain.genesis_hash, app, SEATS[1 - seat], pays))
    for person, pay in zip(SEATS, pays, strict=True):
        expected[person] += pay
    assert holdings(chain) == expected
    chain.mine(WINDOW + 1)
    assert holdings(chain) == expected
    assert chain.batch.ledger.pool == 2 * STAKE - sum(pays)
    return chain.app(app.id).result


@pytest.mark.parametrize(
    ("moves", "to_opener", "kind"),
    [
        (None, True, ResultKind.RESIGN),
        (DRAWN[:1], True, ResultKind.RESIGN),
        (DRAWN[:1], False, ResultKind.RESIGN),
        (DRAWN, True, ResultKind.RESIGN),
        (OPENER_WINS, True, ResultKind.WIN),
        (OPENER_WINS, False, ResultKind.RESIGN),
    ],
)
def test_the_pot_to_the_sender_is_a_win_only_if_the_claim_says_so(chain, moves, to_opener, kind):
    app = chain.start()
    if moves:
        chain.apply(SEATS[0], settlement(app, moves))
    seat = app.opening_seat if to_opener else 1 - app.opening_seat
    pays = (0, PRIZE) if seat else (PRIZE, 0)
    assert closed(chain, app, seat, pays) == Result(kind, seat, RAKE, pays, agreed=True)


@pytest.mark.parametrize("seat", [0, 1])
def test_either_seat_closes_a_draw(chain, seat):
    chain.apply(SEATS[0], settlement(app := chain.start(), DRAWN))
    even = STAKE, STAKE
    assert closed(chain, app, seat, even) == Result(ResultKind.DRAW, None, 0, even, agreed=True)


def test_the_loser_of_a_match_by_chips_closes_it_for_what_it_kept(chain):
    app = chain.start(game := casino("dice", rounds=3, ending="chips"))
    match = Sitting(game, 2, app.opening_seat).finish()
    chain.apply(SEATS[0], settlement(app, match.moves))
    pays, winner = chain.app(app.id).claim.pays, match.position.winner_seat
    assert 0 < pays[1 - winner] < STAKE < pays[winner] < PRIZE
    result = closed(chain, app, 1 - winner, pays)
    assert (result.kind, result.winner_seat) == (ResultKind.WIN, winner)


def test_a_close_that_an_override_overtook_is_free_and_pays_nothing():
    """From version 3 these pays would be the sender's own concession."""
    chain = MemoryChain(Batch.from_genesis(genesis_of(protocol=2)))
    app = chain.start()
    chain.apply(SEATS[0], settlement(app, OPENER_WINS))
    loser, pays = 1 - app.opening_seat, chain.app(app.id).claim.pays
    late = chain.sign(SEATS[loser], close(chain.genesis_hash, app, SEATS[1 - loser], pays))
    chain.admit(late)
    chain.apply(SEATS[loser], settlement(app, DRAWN))
    before = holdings(chain)
    [entry] = chain.block(late).entries
    assert (entry.effect, entry.reason, holdings(chain)) == ("free_noop", "wrong_pay", before)


def test_admission_refuses_a_close_of_a_claim_that_the_next_block_pays(chain):
    chain.apply(SEATS[0], settlement(app := chain.start(), DRAWN))
    chain.mine(WINDOW)
    late = chain.sign(SEATS[0], close(chain.genesis_hash, app, SEATS[1], (STAKE, STAKE)))
    assert refusal(chain, late).reason == "not_active"

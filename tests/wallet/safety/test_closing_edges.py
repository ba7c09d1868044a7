"""The edges of closing and conceding."""

from mano.channel.bodies import CloseApp
from mano.wallet.safety import drafts
from mano.wallet.safety.decide import decide
from mano.wallet.safety.situation import Situation
from tests.wallet.safety.situations import (
    DEADLINE,
    DRAWN,
    FEE,
    ME,
    THEM,
    app_of,
    decided,
    played,
)
from tests.wallet.safety.test_closing import EVEN, LOST, MINE, THEIRS, narrowly_lost, sure, their


def test_every_process_drafts_the_same_close():
    draft = drafts.close(app_of(played()), their(MINE))
    assert draft == drafts.Draft(CloseApp(7, MINE, their(MINE).signature), 0)


def test_version_2_alone_does_not_stop_the_moves_or_the_claims():
    assert sure(played("a1 a2")).obstacle is None
    assert sure(played("a1")).filing is None


def test_an_agreement_that_version_1_cannot_use_stops_no_move():
    assert decided(played("a1 a2"), their_agreement=their(MINE)).obstacle is None


def test_a_draw_is_not_closed_for_other_pays_than_the_claims():
    drawn = played(DRAWN)
    assert sure(drawn, drawn, agreed=EVEN, their_agreement=their(EVEN)).close
    assert sure(drawn, drawn, agreed=EVEN, their_agreement=their(THEIRS)).close is None


def test_a_close_is_not_sent_for_a_claim_that_pays_less_than_my_own_copy():
    lost = played("a1 b1 c1 b2 a2 b3")
    decision = sure(played(DRAWN), lost, agreed=EVEN, their_agreement=their(THEIRS))
    assert decision.close is None


def test_the_last_fee_puts_my_moves_on_record_before_a_close():
    transcript = played("a1")
    assert sure(transcript, their_agreement=their(MINE), balance=FEE).filing == transcript


def test_a_game_that_was_given_to_me_goes_on_record_without_the_ending_that_it_then_had():
    for transcript in LOST, played(DRAWN):
        decision = sure(transcript, their_agreement=their(MINE))
        assert decision.close == their(MINE)
        assert decision.filing == transcript.prefix(decision.filing.seq)
        assert (decision.filing.position.finished, decision.filing.position.turn) == (False, THEM)


def test_a_share_of_one_unit_is_filed_for():
    transcript = narrowly_lost(THEM)
    apps = (app_of(transcript, stake=stake) for stake in range(1, 1_000))
    app = next(app for app in apps if app.price(transcript.position)[ME] == 1)
    assert decided(transcript, app=app).filing == transcript


def test_a_joiner_on_chain_concedes_before_any_move():
    transcript = played()
    app = app_of(transcript, channel=False, deadline_height=DEADLINE)
    now = Situation(app, 1, 0, FEE, FEE, transcript, transcript, resigned=True)
    assert decide(now).concede

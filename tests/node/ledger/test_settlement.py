from dataclasses import replace

import pytest

from mano.channel.apps import Claim, Result, ResultKind, Status
from mano.channel.binary import u32
from mano.channel.bodies import (
    AppMove,
    ClaimAppTimeout,
    JoinApp,
    ResignApp,
    SendZBC,
    SettleApp,
)
from mano.channel.pays import payouts
from mano.channel.replies import Effect
from mano.rules.game import Outcome
from tests.node.kit import (
    AUTHORITY,
    CREATOR,
    DRAWN,
    FEE,
    FULL_BOARD,
    FUNDS,
    GOMOKU_32,
    JOINER,
    OPENER_WINS,
    SEATS,
    STAKE,
    STRANGER,
    damaged,
    offer,
    settlement,
)
from tests.node.ledger.verdicts import assert_fails, assert_noop, holdings, refusal

RAKE, PRIZE = 10_000_000, 990_000_000


@pytest.fixture
def app(chain):
    return chain.start()


def gains_at_the_payout(chain, app):
    """What the opener and the other seat get, in the 241st block after the claim and no sooner."""
    before = holdings(chain)
    chain.mine(240)
    assert holdings(chain) == before and chain.app(app.id).status is Status.ACTIVE
    chain.mine()
    assert chain.app(app.id).status is Status.FINISHED
    opener, other = SEATS[app.opening_seat], SEATS[1 - app.opening_seat]
    return chain.balance(opener) - before[opener], chain.balance(other) - before[other]


@pytest.mark.parametrize("claimant", SEATS, ids=["creator", "joiner"])
@pytest.mark.parametrize(
    ("moves", "kind", "gains"),
    [
        (OPENER_WINS, ResultKind.WIN, (PRIZE, 0)),
        ([b"\x08", *OPENER_WINS], ResultKind.WIN, (0, PRIZE)),
        (DRAWN, ResultKind.DRAW, (STAKE, STAKE)),
        ([], ResultKind.ABANDON, (0, PRIZE)),
        (DRAWN[:1], ResultKind.ABANDON, (PRIZE, 0)),
        (DRAWN[:2], ResultKind.ABANDON, (0, PRIZE)),
    ],
)
def test_a_claim_is_paid_by_its_outcome_whoever_filed_it(chain, app, claimant, moves, kind, gains):
    chain.apply(claimant, settlement(app, moves))
    assert gains_at_the_payout(chain, app) == gains
    winner = None if kind is ResultKind.DRAW else app.opening_seat ^ gains.index(PRIZE)
    rake = 0 if kind is ResultKind.DRAW else RAKE
    assert chain.app(app.id).result == Result(kind, winner, rake, payouts(STAKE, winner))
    assert (chain.app(app.id).pot, chain.batch.ledger.pool) == (0, rake)


@pytest.mark.parametrize(("stake", "rake"), [(1, 0), (49, 0), (50, 1), (99, 1), (100, 2)])
def test_the_rake_is_rounded_down(chain, stake, rake):
    app = chain.start(stake=stake)
    chain.apply(CREATOR, settlement(app, OPENER_WINS))
    assert gains_at_the_payout(chain, app) == (2 * stake - rake, 0)
    assert chain.batch.ledger.pool == rake


def test_a_settlement_pays_its_fee_and_becomes_the_claim(chain, app):
    chain.apply(JOINER, settlement(app, DRAWN[:3]))
    turn, deadline = 1 - app.opening_seat, chain.height + 240
    claim = Claim(
        JOINER.account, 3, Outcome.ONGOING, None, turn, deadline, payouts(STAKE, 1 - turn)
    )
    assert chain.app(app.id) == replace(app, claim=claim)
    assert (chain.balance(JOINER), chain.balance(AUTHORITY)) == (FUNDS - STAKE - 2 * FEE, 3 * FEE)


def test_nothing_is_paid_without_a_claim(chain, app):
    chain.mine(500)
    assert chain.app(app.id) == app


@pytest.mark.parametrize("blocks_later", [1, 239, 240])
def test_an_override_within_the_window_starts_a_new_one(chain, app, blocks_later):
    chain.apply(CREATOR, settlement(app, OPENER_WINS[:4]))
    chain.mine(blocks_later - 1)
    chain.apply(JOINER, settlement(app, OPENER_WINS))
    assert gains_at_the_payout(chain, app) == (PRIZE, 0)


def test_an_override_one_block_late_is_free_and_the_claim_is_paid(chain, app):
    chain.apply(CREATOR, settlement(app, OPENER_WINS[:4]))
    chain.mine(240)
    late = chain.sign(JOINER, settlement(app, OPENER_WINS))
    assert refusal(chain, late).reason == "not_active"
    fees = chain.balance(AUTHORITY)
    [entry] = chain.block(late).entries
    assert (entry.effect, entry.reason) == (Effect.FREE_NOOP, "not_active")
    paid = 1 - app.opening_seat
    assert chain.app(app.id).result == Result(ResultKind.ABANDON, paid, RAKE, payouts(STAKE, paid))
    assert chain.balance(AUTHORITY) == fees


def test_a_finished_game_is_overridden_by_a_longer_transcript_that_does_not_extend_it(chain, app):
    chain.apply(CREATOR, settlement(app, OPENER_WINS))
    chain.apply(JOINER, settlement(app, DRAWN))
    assert gains_at_the_payout(chain, app) == (STAKE, STAKE)


def test_two_claims_in_one_block_are_paid_once(chain, app):
    chain.block(*(chain.sign(CREATOR, settlement(app, DRAWN[:seq])) for seq in (2, 3)))
    assert gains_at_the_payout(chain, app) == (PRIZE, 0)


def test_after_a_draw_the_second_filing_is_free(chain, app):
    both = (chain.sign(seat, settlement(app, DRAWN)) for seat in SEATS)
    _, second = chain.block(*both).entries
    assert (second.effect, second.reason) == (Effect.FREE_NOOP, "not_higher")
    assert chain.balance(JOINER) == FUNDS - STAKE - FEE


@pytest.mark.parametrize("timestamp", [-(2**63), 0, 2**63 - 1])
def test_a_settlement_may_have_any_date(chain, app, timestamp):
    chain.apply(CREATOR, settlement(app, DRAWN), timestamp=timestamp)


def test_a_settlement_that_cannot_pay_its_fee_is_dropped(chain, app):
    chain.apply(CREATOR, SendZBC(chain.balance(CREATOR) - FEE), recipient=JOINER.account)
    assert chain.block(chain.sign(CREATOR, settlement(app, DRAWN))).entries == ()


def test_1024_receipts_are_a_claim_and_1025_are_malformed(chain):
    app = chain.start(GOMOKU_32)
    full = settlement(app, FULL_BOARD)
    assert_fails(chain, CREATOR, SettleApp(app.id, full.receipts + full.receipts[:1]), "malformed")
    chain.block(chain.sign(CREATOR, full))
    claim = chain.app(app.id).claim
    assert (claim.final_seq, claim.outcome) == (1024, Outcome.DRAW)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: b"",
        lambda data: data[:-1],
        lambda data: data + b"\0",
        lambda data: data[:8] + u32(4) + data[12:],
        lambda data: data[:8] + u32(2**32 - 1) * 2 + data[16:],
    ],
    ids=["empty", "cut", "left over", "final_seq", "count"],
)
def test_malformed_comes_before_every_other_reason(chain, app, spoil):
    body = replace(settlement(app, OPENER_WINS), app_id=5)
    assert_fails(chain, STRANGER, body, "malformed", body=spoil(body.encode()))


def test_the_app_is_judged_before_the_sender_and_the_receipts(chain, app):
    receipts = damaged(settlement(app, DRAWN[:2]), 1).receipts

    def fails(app_id, reason, sender=STRANGER):
        assert_fails(chain, sender, SettleApp(app_id, receipts), reason)

    fails(5, "unknown_app")
    fails(chain.apply(CREATOR, offer(channel=False)).id, "not_channel")
    fails(chain.apply(CREATOR, offer()).id, "not_active")
    chain.apply(CREATOR, settlement(app, DRAWN[:2]))
    fails(app.id, "not_seated")
    fails(app.id, "not_higher", JOINER)
    assert_fails(chain, JOINER, settlement(app, DRAWN[:1]), "not_higher")
    chain.mine(240)
    fails(app.id, "not_active")


def test_no_settlement_counts_before_the_block_of_the_opening_draw(chain):
    app_id = chain.apply(CREATOR, offer()).id
    chain.apply(JOINER, JoinApp(app_id))
    assert_fails(chain, JOINER, SettleApp(app_id, ()), "not_active")
    [entry] = chain.block(chain.sign(JOINER, SettleApp(app_id, ()))).entries
    assert entry.effect is Effect.APPLIED
    assert_fails(chain, CREATOR, SettleApp(app_id, ()), "not_higher")


def test_the_lowest_receipt_that_fails_gives_the_reason_turn_then_move_then_signature(chain, app):
    sound, other = settlement(app, OPENER_WINS), 1 - app.opening_seat
    taken, last = OPENER_WINS[0], sound.receipts[-1]
    for body, reason, seq in [
        (damaged(sound, 3, seat=other, move=taken), "wrong_turn", 3),
        (damaged(sound, 1, seat=2), "wrong_turn", 1),
        (damaged(sound, 3, move=taken), "illegal_move", 3),
        (damaged(sound, 2, move=bytes(161)), "illegal_move", 2),
        (damaged(sound, 5), "bad_signature", 5),
        (damaged(sound, 5, move=b"\x08"), "bad_signature", 5),
        (damaged(damaged(sound, 3, seat=other), 2), "bad_signature", 2),
        (
            SettleApp(app.id, (*sound.receipts, replace(last, seat=other, move=b"\x08"))),
            "illegal_move",
            6,
        ),
    ]:
        assert assert_fails(chain, CREATOR, body, reason).seq == seq


def test_receipts_fit_no_other_app(chain, app):
    while (twin := chain.start()).opening_seat != app.opening_seat:
        pass
    assert_fails(chain, CREATOR, replace(settlement(app, DRAWN), app_id=twin.id), "bad_signature")


@pytest.mark.parametrize(
    "kind", [lambda app_id: AppMove(app_id, b"\0"), ResignApp, ClaimAppTimeout]
)
def test_play_on_chain_in_a_channel_is_admitted_and_is_a_paid_noop(chain, app, kind):
    for sender in *SEATS, STRANGER:
        transaction = chain.sign(sender, kind(app.id))
        chain.admit(transaction)
        assert_noop(chain, sender, transaction, "channel_app")

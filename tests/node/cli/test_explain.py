"""`mano-node explain`, against a running node."""

import pytest

from mano.channel.apps import WINDOW, short_id
from mano.channel.bodies import JoinApp, ResignApp
from mano.node.explorer.explanation import app_lines
from mano.service.chain.client import Refused
from tests.node.kit import (
    CREATOR,
    JOINER,
    OPENER_WINS,
    STAKE,
    STRANGER,
    close,
    damaged,
    offer,
    settlement,
)
from tests.node.processes import command, report


async def explained(api, subject, status=0):
    return await report("explain", subject, "--node", api.url, status=status)


async def test_a_refused_settlement_is_explained_by_its_receipt(api):
    bad = api.sign(CREATOR, damaged(settlement(await api.start(), OPENER_WINS), 4))
    with pytest.raises(Refused):
        await api.submit(bad)
    done = await command("explain", bad.hash.hex().upper(), "--node", api.url)
    assert done.stdout.startswith("It was refused (bad_signature): receipt 4: seat ")


async def test_a_lost_race_is_explained_with_its_cost(api):
    app_id = (await api.apply(CREATOR, offer())).id
    await api.send(JOINER, JoinApp(app_id))
    late = await api.send(STRANGER, JoinApp(app_id))
    assert (await explained(api, late.hash.hex()))["status"] == "mempool"
    await api.mine()
    found = await explained(api, late.hash.hex())
    assert (found["effect"], found["reason"]) == ("paid_noop", "not_open")
    assert found["explanation"][1:] == [
        "It is in block 2, with no effect (not_open): the offer had been joined, withdrawn or had "
        "expired.",
        "Its fee of 0.01 ZBC was charged.",
    ]


async def test_a_game_is_explained_by_its_claims_and_its_payout(api):
    app = await api.start()
    winner = app.opening_seat
    await api.apply(JOINER, settlement(app, OPENER_WINS[:2]))
    await api.apply(CREATOR, settlement(app, OPENER_WINS))
    assert (await explained(api, short_id(app.id)[:5]))["explanation"][-3:] == [
        f"Block 5: seat 1 filed 2 receipts: seat {winner} is on the clock. Overridden.",
        f"Block 6: seat 0 filed 5 receipts: seat {winner} won.",
        "Unless a longer transcript is filed by block 246 (240 from now), block 247 pays 9.9 ZBC "
        f"to seat {winner}.",
    ]
    await api.mine(WINDOW + 1)
    found = await explained(api, short_id(app.id))
    assert found["payouts"][winner] == sum(found["payouts"]) == 2 * STAKE * 99 // 100
    assert found["explanation"][-1].startswith(f"Finished (win): it paid 9.9 ZBC to seat {winner}")


async def test_a_negative_app_id_is_not_taken_for_an_option(api):
    while (app_id := (await api.apply(CREATOR, offer())).id) > 0:
        pass
    assert (await explained(api, app_id))["app"]["id"] == str(app_id)


async def test_what_names_nothing_or_several_games_is_refused(api):
    # Of seventeen ids, two start alike.
    starts = [(await api.apply(CREATOR, offer())).hash.hex()[0] for _ in range(17)]
    shared = max(starts, key=starts.count)
    cases = {
        shared: "ambiguous_id",
        "0" * 64: "not_found",
        "0" * 16: "unknown_app",
        "b2!": "bad_id",
    }
    for subject, reason in cases.items():
        assert (await explained(api, subject, status=1))["reason"] == reason


def test_a_game_with_no_claim_says_what_comes_next(chain):
    def standing(app_id):
        return list(app_lines(chain.app(app_id), [], chain.height))[-1]

    withdrawn, joined = (chain.apply(CREATOR, offer()).id for _ in range(2))
    assert standing(withdrawn) == "It is open, until block 5761."
    chain.apply(CREATOR, ResignApp(withdrawn))
    assert "the stake went back" in standing(withdrawn)
    chain.apply(JOINER, JoinApp(joined))
    assert standing(joined) == "The opening seat is drawn in block 6."
    on_chain = chain.start(channel=False)
    assert "nothing is paid without one" in standing(joined)
    assert standing(on_chain.id).endswith("has until block 248 to move.")


async def test_a_close_is_explained_as_agreed_and_free(api):
    app = await api.start(pace=3)
    closed = await api.apply(CREATOR, close(api.genesis_hash, app, JOINER, (990_000_000, 0)))
    assert (await explained(api, closed.hash.hex()))["explanation"][1].endswith("for no fee.")
    lines = (await explained(api, short_id(app.id)))["explanation"]
    assert "Block 1: offered, with a window of 720 blocks." in lines
    assert lines[-1].startswith("Finished (resign, by agreement): it paid 9.9 ZBC to seat 0")

"""One honest node is enough, whether it is named first or second."""

from dataclasses import replace

import pytest

from mano.channel.apps import OPENING_DELAY, WINDOW, Claim, Status, drawn_seat
from mano.channel.binary import sha3
from mano.channel.bodies import JoinApp
from mano.channel.replies import Unreachable
from mano.node.storage.folder import NodeKeys
from mano.service.chain import nodes as nodes_module
from mano.service.chain.nodes import Nodes
from mano.service.chain.tracker import Tracker
from mano.service.chain.worstcase import Shown, Version, worst_case
from tests.kit.bent import Bent
from tests.kit.liars import DOWN, LIES, altered
from tests.node.kit import (
    DRAWN,
    OPENER_WINS,
    SEATS,
    STRANGER,
    TIC_TAC_TOE,
    MemoryChain,
    offer,
    played,
    settlement,
)
from tests.node.live import new_chain, running_node


@pytest.fixture
async def node(tmp_path, monkeypatch):
    monkeypatch.setattr(nodes_module, "LINGER_SECONDS", 1)
    async with running_node(new_chain(tmp_path / "chain")) as visitor:
        yield visitor


@pytest.mark.parametrize("order", [1, -1], ids=["liar first", "liar second"])
@pytest.mark.parametrize("lie", LIES)
async def test_a_claim_is_shown_with_its_true_time_left_and_its_answer_is_filed(node, lie, order):
    app = await node.start()
    me, mine = SEATS[app.opening_seat], played(app, OPENER_WINS[:3])
    await node.apply(SEATS[1 - app.opening_seat], settlement(app, OPENER_WINS[:2]))
    nodes = Nodes([Bent(node, **LIES[lie]), node][::order], node.genesis_hash)
    snapshot = await Tracker(nodes, me.account, None, lambda _: mine.receipts).look()
    shown = snapshot.games[app.id]
    assert shown.claimed.receipts == mine.receipts[:2] and not snapshot.failures
    assert shown.app.claim.challenge_deadline_height - snapshot.info.height == WINDOW
    assert replace(shown.app, claim=None) == app
    await nodes.submit(node.sign(me, settlement(app, OPENER_WINS[:3])))
    await node.mine()
    await nodes.close()
    assert (await node.app(app.id)).claim.final_seq == 3


@pytest.mark.parametrize("forgery", ["none", "seed", "another chain's", "failed join"])
async def test_no_block_but_the_chains_own_proves_a_false_start(node, tmp_path, forgery):
    app_id = (await node.apply(SEATS[0], offer(TIC_TAC_TOE))).id
    for joiner in SEATS[1], STRANGER:
        await node.send(joiner, JoinApp(app_id))
    await node.mine(1 + OPENING_DELAY)
    app, producer = await node.app(app_id), NodeKeys.read(tmp_path / "chain").authority
    seeds = (bytes([number]) * 64 for number in range(256))
    proof = next(one for one in seeds if drawn_seat(app_id, sha3(one)) != app.opening_seat)

    def forged(block):
        if block.height != app.joined_height + OPENING_DELAY:
            return block
        if forgery == "another chain's":
            block = replace(block, seed_proof=proof, parent=bytes(32))
            return replace(block, signature=producer.sign(block.hash))
        return replace(block, seed_proof=proof) if forgery == "seed" else block

    lie = {"opening_seat": 1 - app.opening_seat}
    if forgery == "failed join":
        lie = {"players": (SEATS[0].account, STRANGER.account)}
    liar = Bent(node, block=forged, **altered(**lie))
    nodes = Nodes([liar, Bent(node, info=DOWN)], node.genesis_hash)
    snapshot = await Tracker(nodes, SEATS[0].account).look()
    assert not snapshot.games and snapshot.failures[app_id].reason == "node_inconsistent"


async def test_an_offer_that_one_node_alone_shows_as_cancelled_is_still_watched(node):
    app_id = (await node.apply(SEATS[0], offer(TIC_TAC_TOE))).id
    nodes = Nodes([Bent(node, **altered(status=Status.CANCELLED)), node], node.genesis_hash)
    snapshot = await Tracker(nodes, SEATS[0].account, [app_id]).look()
    assert snapshot.games[app_id].app.status is Status.OPEN


async def test_a_node_that_was_away_does_not_show_an_end_again(node):
    app, away = await node.start(), Bent(node)
    tracker = Tracker(nodes := Nodes([away, node], None), SEATS[0].account)
    await tracker.look()
    away.bends["info"] = DOWN
    await node.apply(SEATS[0], settlement(app, OPENER_WINS))
    await node.mine(WINDOW + 1)
    assert (await tracker.look()).games[app.id].app.ended and nodes.lead is node
    away.bends.clear()
    await tracker.look()
    await nodes.changed.until(lambda: nodes.lead is away)
    assert (await tracker.look()).games == {}


async def test_each_failing_node_is_an_alert_and_only_all_of_them_an_error(node):
    first, second = Bent(node, info=DOWN), Bent(node)
    first.url, second.url = "http://first", "http://second"
    nodes = Nodes([first, second], node.genesis_hash)
    await nodes.check()
    assert [alert.topic for alert in nodes.alerts(patient=False)] == [first.url]
    second.bends["info"] = DOWN
    with pytest.raises(Unreachable):
        await nodes.check()
    assert len({alert.subject for alert in nodes.alerts(patient=False)}) == 2


@pytest.mark.parametrize(
    ("shown", "held", "chosen"),
    [
        ((2, 3), 3, 2),  # My override, shown by one alone, has not landed.
        ((2, 4), 3, 4),  # The answer to the longer claim overrides both.
        ((2, 9), 9, 2),  # A draw that is shown as filed hides no stale claim.
        ((None, 9), 9, None),  # Nor does it keep the draw from being filed.
        ((None, 3), 3, None),
    ],
)
def test_of_two_claims_the_one_that_costs_most_to_ignore_is_acted_on(shown, held, chosen):
    app = MemoryChain().start()
    game = played(app, DRAWN)

    def version(length):
        if length is None:
            return Version(Shown(app))
        end = game.positions[length]
        said = length, end.outcome, end.winner_seat, end.turn, 100 + length, app.price(end)
        claim = Claim(app.players[0], *said)
        return Version(Shown(replace(app, claim=claim), game.prefix(length)))

    for lengths in shown, shown[::-1]:
        versions = [version(length) for length in lengths]
        claim = worst_case(versions, app.players[app.opening_seat], game.receipts[:held]).app.claim
        assert (claim and claim.final_seq) == chosen
        assert claim is None or claim.challenge_deadline_height == 102

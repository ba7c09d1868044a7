from dataclasses import replace

import pytest

from mano.channel.apps import WINDOW
from mano.channel.bodies import AppMove
from mano.channel.gamefile import GameFile
from mano.channel.proofs import Handover
from mano.channel.trust import BadProof
from mano.service.chain.gamefiles import completed
from mano.service.chain.view import VerifiedView
from mano.verifier import verify_game
from tests.kit.bent import Bent
from tests.kit.liars import DOWN
from tests.node.kit import CREATOR, OPENER_WINS, SEATS, played, settlement
from tests.service.chain.test_validators import Succession


async def paid(node, seq=None):
    app = await node.start()
    await node.apply(CREATOR, settlement(app, OPENER_WINS[:seq]))
    await node.mine(WINDOW + 1)
    return app


async def file_from(clients, app, receipts=(), **known):
    info = await (view := VerifiedView(clients, None)).check()
    try:
        return await completed(view, GameFile(info.genesis_hash, app.id, receipts), **known)
    finally:
        await view.close()


async def test_what_is_held_is_not_asked_for_and_what_follows_the_claim_is_kept(node):
    app, client = await paid(node, 2), Bent(node)
    file = await file_from([client], app, mine := played(app, OPENER_WINS).receipts)
    assert (file.receipts, verify_game(file).verdict) == (mine, "verified")
    assert client.asked["receipts"] == client.asked["handovers"] == 0
    again = await completed(VerifiedView([Bent(node, read=DOWN, stake=DOWN)], None), file)
    assert again.to_json() == file.to_json()


async def test_the_filed_signatures_take_the_place_of_others(node):
    app = await paid(node, 2)
    true = played(app, OPENER_WINS).receipts
    held = (replace(true[0], signature=bytes(64)), *true[1:])
    assert (await file_from([node], app, held)).receipts == true


async def test_the_handovers_come_from_any_node_that_has_them_unless_they_are_known(node, tmp_path):
    app, after = await paid(node), Succession(node, tmp_path / "chain")
    await (view := VerifiedView([one := after.client(), other := after.client()], None)).check()
    held = GameFile(node.genesis_hash, app.id, ())
    one.bends["handovers"] = lambda _: (
        Handover(after.handover.header.sealed_by(CREATOR), after.set),
    )
    file = await completed(view, held)
    assert (file.proof.handovers, verify_game(file).verdict) == ((after.handover,), "verified")
    other.bends["handovers"] = lambda _: ()
    assert (await completed(view, held, [after.handover])).proof == file.proof
    unproved = await completed(view, held)
    assert (unproved.proof, unproved.receipts) == (None, file.receipts)
    await view.close()


@pytest.mark.parametrize("node", [2], indirect=True)
async def test_before_version_3_a_result_is_only_the_word_of_a_node(node):
    file = await file_from([node], await paid(node))
    assert (file.proof, file.result.kind, "proof" in file.to_json()) == (None, "win", False)


@pytest.mark.parametrize("edit", [{"seat": 2}, {"signature": bytes(64)}], ids=["seat", "signature"])
async def test_a_node_cannot_bend_what_the_hash_of_moves_on_chain_leaves_out(node, edit):
    app = await node.start(channel=False)
    await node.apply(SEATS[app.opening_seat], AppMove(app.id, OPENER_WINS[0]))
    liar = Bent(node, receipts=lambda receipts: tuple(replace(one, **edit) for one in receipts))
    with pytest.raises(BadProof, match="gives others for the moves"):
        await file_from([liar], app)
    assert (await file_from([liar, node], app)).receipts == await node.receipts(app.id)

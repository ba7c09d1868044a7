"""A real seat with two nodes, of which one is in league with the opponent."""

from contextlib import ExitStack, closing
from dataclasses import replace

import pytest
from msgspec import structs

from mano.channel.apps import Claim, Status
from mano.channel.replay import Transcript
from mano.channel.replies import Effect, Progress, TransactionStatus
from mano.rules.casino.match import Casino
from mano.rules.casino.terms import SHOWDOWN
from mano.service.chain.proofs import STAKES_SECONDS
from mano.wallet.play.autonomy import Autonomy
from mano.wallet.play.core import SETTINGS_SECONDS
from mano.wallet.play.stakes import quote_join
from mano.wallet.safety import drafts
from mano.wallet.safety.leaving import LOSER_WAITS
from mano.wallet.store.database import WalletStore
from mano.wallet.store.settings import Settings
from tests.kit.bent import HANGS, Bent
from tests.kit.liars import DOWN
from tests.simulation.keys import CHEAT, HONEST
from tests.simulation.loop import logged_faults
from tests.simulation.node import STAKE
from tests.simulation.scene import Scene


def match(**options):
    return Casino.from_options({"table": "dice", "rounds": "2", "ending": "chips"} | options)


@pytest.fixture
def stage():
    with logged_faults(), ExitStack() as stack:

        def start(*game, **options):
            return stack.enter_context(closing(Scene(*game, protocol=2, **options)))

        yield start


def restart(scene, first, second):
    """Start the wallet again, with two nodes that are bent in these ways."""
    wallet = scene.wallet
    bends = {"http://first": first, "http://second": second}

    def node(url):
        client = Bent(wallet._client, **bends[url])
        client.url = url
        return client

    wallet.stop()
    wallet.node = node
    wallet.run = lambda: wallet._loop.settle()  # A game that cannot be watched is no fault here.
    wallet.settings = lambda: Settings("http://first", tuple(wallet.relays), (), ("http://second",))
    scene.look()


def stored(scene):
    return WalletStore(scene.wallet.disk).receipts(scene.node.app.id)


def showing(transcript=None, **terms):
    """A node that gives the game these terms, and this claim or none."""

    def bend(app):
        app = replace(app, claim=None, **terms)
        if transcript is None:
            return app
        end = transcript.position
        said = transcript.seq, end.outcome, end.winner_seat, end.turn, 240, app.price(end)
        return replace(app, claim=Claim(CHEAT.account, *said))

    return {"app": bend, "receipts": lambda _: transcript.receipts if transcript else ()}


def narrow_loss(stage, second=lambda game: {}, dropped_until=0):
    """A finished match by chips, of which the seat keeps a part."""
    for seed in range(20):
        scene = stage(game := match(), bot=True)
        scene.clock.random.seed(seed)
        scene.node.drop_until(dropped_until)
        restart(scene, {}, second(game))
        while not scene.seat.transcript.position.finished:
            scene.send(scene.answered())
        if 0 < scene.node.app.price(scene.seat.transcript.position)[1] < STAKE:
            return scene
    raise AssertionError("no such match")


def test_a_match_by_chips_is_not_priced_as_one_for_the_whole_pot(stage):
    scene = narrow_loss(stage, lambda game: showing(params=bytes([SHOWDOWN]) + game.params[1:]))
    scene.mine()
    pays, given = scene.node.app.claim.pays, scene.seat.agreements.mine
    assert given is None or given.pays == pays
    assert scene.seat.app.price(scene.seat.transcript.position) == pays


@pytest.mark.parametrize("first", [{}, {"info": DOWN}], ids=["both answer", "only the liar"])
def test_no_seed_is_given_for_a_bet_that_only_other_terms_allow(stage, first):
    scene, loose = stage(match(rounds="4"), bot=True), match(rounds="4", table="any")
    while scene.heard.seq < 7:
        scene.send(scene.answered())
    honest = scene.heard
    scene.heard = Transcript.start(replace(honest.terms, game=loose)).extend(honest.receipts)
    bet = scene.answered("roulette red 500")
    restart(scene, first, showing(bet, params=loose.params))
    assert stored(scene) == honest.receipts


def test_a_node_that_shows_other_terms_costs_no_stored_receipt(stage):
    scene = stage()
    scene.play("a1 a2 b1")
    held = scene.seat.transcript.receipts
    scene.wallet.relays.clear()
    restart(scene, {"info": DOWN}, showing(opening_seat=0))
    assert stored(scene) == held


def test_a_finished_claim_as_long_as_my_chain_is_answered_though_one_node_hides_it(stage):
    scene = stage()
    scene.play("a1 a2 b1 b2 a3")
    won, played_on = scene.answered("c2"), scene.answered("c3")
    scene.send(played_on)
    restart(scene, {}, showing())
    scene.claim(won)
    assert scene.seat.decision.deadline == scene.node.app.claim.challenge_deadline_height


def test_a_second_version_that_comes_as_a_claim_is_not_agreed_to_unasked(stage):
    scene = stage()
    scene.play("a1 a2 b1 b2 a3")
    won, played_on = scene.answered("c2"), scene.answered("c3")
    scene.send(played_on)
    scene.claim(won)
    assert scene.seat.transcript.position.finished and scene.seat.agreements.mine is None


def test_a_start_that_the_first_node_hides_is_played(stage):
    scene = stage()
    restart(scene, showing(opening_seat=None), {})
    assert scene.seat.started
    scene.claim(scene.heard)
    assert scene.seat.decision.deadline == scene.node.app.claim.challenge_deadline_height


def false_start(scene):
    """The other seat opens, has moved, and has claimed that this one is silent."""
    terms = replace(scene.heard.terms, opening_seat=0)
    return showing(Transcript.start(terms).sign(b"\4", CHEAT), opening_seat=0)


def forget_the_game(scene):
    """As the store was when the seat had only staked."""
    scene.wallet.stop()
    scene.wallet.disk.db.execute("DELETE FROM terms")


@pytest.mark.parametrize("order", [1, -1], ids=["liar first", "liar second"])
def test_a_false_start_with_a_false_claim_draws_no_move(stage, order):
    scene = stage()
    forget_the_game(scene)
    scene.wallet._autonomy = Autonomy(bot=True)
    restart(scene, *[false_start(scene), showing(opening_seat=None)][::order])
    assert not scene.seat.started and stored(scene) == ()


def test_a_first_nodes_terms_are_not_played_by_or_stored(stage):
    scene = stage()
    forget_the_game(scene)
    restart(scene, showing(stake=1), {})
    scene.play("a1 a2 b1")
    assert (
        scene.seat.app.stake
        == WalletStore(scene.wallet.disk).terms(scene.node.app.id).stake
        == STAKE
    )


def test_terms_that_a_sole_node_gave_yield_to_those_that_the_blocks_prove(stage):
    scene, down = stage(), {"info": DOWN}
    forget_the_game(scene)
    WalletStore(scene.wallet.disk).keep_terms(replace(scene.node.app, opening_seat=0))
    restart(scene, showing(opening_seat=0), down)
    assert scene.seat.transcript.terms.opening_seat == 0
    scene.seat.core.nodes.all[1].client.bends.clear()
    scene.wait(5)
    scene.claim(scene.heard)
    assert scene.seat.decision.deadline == scene.node.app.claim.challenge_deadline_height
    assert WalletStore(scene.wallet.disk).terms(scene.node.app.id).opening_seat == 1


def test_an_offer_is_not_joined_on_the_first_nodes_word_for_its_stake(stage):
    scene = stage()
    forget_the_game(scene)
    cheap = {"status": Status.OPEN, "players": (CHEAT.account,), "opening_seat": None}
    cheap |= {"stake": 1, "joined_height": None}
    restart(scene, showing(**cheap), {})
    join = scene.wallet._loop.create_task(
        quote_join(scene.seat.core, replace(scene.node.app, **cheap))
    )
    scene.wallet.run()
    assert join.exception().reason == "node_inconsistent"


def test_a_join_is_not_taken_for_failed_on_the_first_nodes_word(stage):
    """Its player would leave, and the game would go unwatched."""
    scene = stage()
    [joined] = scene.node.block(1).entries
    lie = {"status": lambda true: structs.replace(true, effect=Effect.PAID_NOOP, reason="not_open")}
    restart(scene, lie, {})
    confirmed = scene.wallet._loop.create_task(scene.seat.core.confirm(joined.transaction.hash))
    scene.wallet.run()
    assert confirmed.result() == 1


def test_a_transaction_is_not_placed_in_another_block_on_the_first_nodes_word(stage):
    scene = stage()
    [joined] = (block := scene.node.block(1)).entries
    lie = {"status": lambda true: structs.replace(true, block_height=2), "block": lambda _: block}
    restart(scene, lie, {})
    confirmed = scene.wallet._loop.create_task(scene.seat.core.confirm(joined.transaction.hash))
    scene.wallet.run()
    assert confirmed.result() == 1


def test_a_transaction_that_one_node_only_says_it_holds_is_sent_again(stage):
    scene = stage()
    waits = TransactionStatus(Progress.MEMPOOL)
    restart(scene, {"status": lambda _: waits}, {})
    core = scene.seat.core

    async def confirm():
        lost = core.sign(drafts.settlement(scene.seat.transcript))
        await core.confirm(lost.hash, lost)

    confirming = scene.wallet._loop.create_task(confirm())
    scene.wallet.run()
    assert scene.node.awaits(HONEST)
    confirming.cancel()


def test_an_offer_that_a_node_has_shown_as_my_game_is_not_joined(stage):
    """Else the opponent could play it out first, and really offer only what they have won."""
    scene = stage()
    scene.move("a1")
    offer = showing(status=Status.OPEN, players=(CHEAT.account,), opening_seat=None)
    restart(scene, offer, {})
    join = scene.wallet._loop.create_task(quote_join(scene.seat.core, scene.node.app))
    scene.wallet.run()
    assert join.exception().reason == "played_already"


def test_a_narrow_loser_stays_at_the_table_until_the_result_is_filed(stage):
    scene = narrow_loss(stage, dropped_until=1_000)
    scene.mine(LOSER_WAITS)
    done = []
    scene.do(lambda seat: done.append(seat.decision.done))
    assert scene.seat.decision.filing and done == [False]


def test_a_node_that_never_shows_the_stakes_holds_the_watch_up_for_a_while_only(stage):
    scene = stage()
    scene.wallet.replace_store(None)
    restart(scene, {"stake": DOWN}, {"stake": HANGS})
    watcher = scene.wallet._watcher
    watcher.core.nodes.all[0].client.bends.clear()
    scene.wait(STAKES_SECONDS)
    scene.mine()
    assert (scene.seat.started, watcher.failures) == (True, {})


def test_no_node_hides_the_relay_or_the_tower_that_another_names(stage):
    scene = stage(tower=True)

    def naming(**urls):
        return {"info": lambda info: structs.replace(info, **urls), "feed": None}

    restart(scene, naming(relay="no url at all"), naming(relay="ws://relay", tower="http://tower"))
    core = scene.seat.core
    core.settings = Settings("http://first", other_nodes=("http://second",))
    assert (core.relays, core.towers) == (("ws://relay",), ("http://tower",))


def test_nodes_that_are_replaced_while_one_hangs_do_not_take_the_watch_with_them(stage):
    scene = stage()
    scene.play("a1 b2 c3")
    restart(scene, {"info": HANGS}, {"info": DOWN})
    scene.wallet.node = lambda url: scene.wallet._client
    scene.wait(SETTINGS_SECONDS)
    scene.wait(5)
    scene.claim(scene.heard.prefix(2))
    scene.mine()
    assert scene.node.app.claim.final_seq == 3

"""A node that fails at the worst moment. The player must never be left thinking all is well."""

import asyncio
import json
import signal
from contextlib import ExitStack, contextmanager
from itertools import count

import pytest

from mano.channel.apps import app_id_of
from mano.wallet.play.autonomy import Autonomy
from mano.wallet.play.watcher import sitting
from mano.wallet.store.settings import Settings
from tests.kit.inside import watch_once
from tests.kit.liars import altered, false_state, false_values, hidden, over_http
from tests.kit.middlemen import Censor, on_a_thread
from tests.kit.programs import until
from tests.kit.versions import on_version_1
from tests.kit.world import FEE, ZBC, World, alternate, call

OFFER = ("offer", "tic-tac-toe", "--stake", "1", "--yes")


@contextmanager
def between(world, fate="pass", **edit):
    with on_a_thread(Censor(world.node.url, **edit).serving()) as node:
        node.fate = fate
        yield "--node", node.url


def test_a_move_whose_filing_does_not_land_fails_and_says_to_watch(tmp_path):
    with World(tmp_path, block_time=0.5) as world:
        game_id, me, cheat = world.game(world.player(), world.player())
        alternate(game_id, me, cheat, "a1 a2")
        cheat.file(cheat.transcript(game_id))
        for fate in "refuse", "lose":
            with between(world, fate) as node:
                failed = me.json("move", game_id, "b1", "--seq", 3, *node, status=1)
            assert failed["reason"] == "not_filed" and "mano watch" in failed["error"]
        me.json("watch", "--once")
        world.claim(game_id, 3)


@pytest.mark.parametrize("fate", ["refuse", "lose"])
def test_an_override_that_does_not_land_is_an_alert(world, table, alerts, fate):
    game_id, me, cheat = table
    alternate(game_id, me, cheat, "a1 a2 b1")
    cheat.file(cheat.transcript(game_id))
    with between(world, fate) as node:
        watch = me.start("watch", *node, *alerts.option)
        watch.wait_for("overriding" if fate == "lose" else "could not file")
        world.mine(8)
        assert alerts.wait_for(1)[0]["kind"] == "not_filed"
        watch.kill()
        world.mine(150)
        assert me.json("watch", "--once", *node)["alerts"][0]["kind"] == "not_filed"


def test_a_node_that_shows_an_offer_of_500_as_1_gets_no_stake(world):
    creator, joiner = world.player(funds=600 * ZBC), world.player(funds=600 * ZBC)
    with world.mining():
        game_id = creator.json("offer", "tic-tac-toe", "--stake", 500, "--yes", "--detach")["id"]
    for lie in false_values, false_state:
        with between(world, edit=over_http(lie(altered(stake=ZBC)))) as node:
            refusal = joiner.json("join", game_id, "--yes", "--detach", *node, status=1)
        assert refusal["reason"] == "bad_proof" and "lies" in refusal["error"]
    world.mine()
    assert joiner.balance == 600 * ZBC


def test_a_node_that_hides_a_claim_is_an_alert(world, table, alerts):
    game_id, me, cheat = table
    alternate(game_id, me, cheat, "a1 a2 b1")
    cheat.file(cheat.transcript(game_id).prefix(2))
    with between(world, edit=over_http(false_values(hidden))) as node:
        me.start("watch", *node, *alerts.option)
        assert alerts.wait_for(1)[0]["kind"] == "bad_proof"


def test_every_command_says_that_a_halted_follower_is_behind_and_nothing_is_staked(world, table):
    game_id, me, _ = table
    halted = False
    with between(world, edit=lambda request, body: not halted and body) as (_, upstream):
        follow = "--follow", upstream, "--genesis-hash", world.made["genesis_hash"]
        follower = world.serve("mano-node", "run", "--data", world.path("follower"), *follow)
        height = world.mine()
        until(lambda: call(f"{follower.url}/api/v1/node/info")["height"] == height)
        halted = True
        world.mine(5)
        assert me.json("balance").items() >= {"stale": False, "stale_reason": None}.items()
        node = "--node", follower.url
        looks = (
            ["games"],
            ["balance"],
            ["lobby"],
            ["history"],
            ["show", game_id],
            ["watch", "--once"],
        )
        for command in looks:
            said = me.json(*command, *node)
            assert said["stale"] and "is behind" in said["stale_reason"], command
            done = me.run(*command, *node)
            assert "This may be out of date" in done.stdout + done.stderr, command
        assert me.json(*OFFER, *node, status=1)["reason"] == "node_behind"


def test_once_sees_that_the_last_block_is_old(tmp_path):
    with World(tmp_path, block_time=15, age=600) as world:
        looked = world.player(funds=0).json("watch", "--once")
    assert looked["stale"] and [alert["kind"] for alert in looked["alerts"]] == ["node_stuck"]


def saying(**facts):
    def edit(request, body):
        return body | {"info": body["info"] | facts} if body.get("info") else body

    return edit


async def test_an_override_pays_the_fee_of_the_genesis_whatever_the_node_says(world, table):
    game_id, me, cheat = table
    alternate(game_id, me, cheat, "a1 a2 b1")
    cheat.file(cheat.transcript(game_id).prefix(2))
    before = me.balance
    async with Censor(world.node.url, saying(min_fee=98 * ZBC)).serving() as node:
        Settings.load(me.home).overridden(node.url).save(me.home)
        await watch_once(me)
    world.claim(game_id, 3)
    assert me.balance == before - FEE


@on_version_1
async def test_a_height_far_ahead_stops_no_answer_and_is_forgotten(world, table):
    game_id, me, cheat = table
    honest = Settings.load(me.home)
    far_ahead = over_http(false_state(lambda app: app, height=10**9, ticks=10**9))
    async with Censor(world.node.url, far_ahead).serving() as node:
        honest.overridden(node.url).save(me.home)
        await asyncio.to_thread(alternate, game_id, me, cheat, "a1 a2 b1")
    honest.save(me.home)
    cheat.file(cheat.transcript(game_id).prefix(2))
    async with me.open() as wallet, sitting(wallet, app_id_of(game_id), Autonomy()) as sat:
        watcher, seat = sat
        assert seat.record.moved_height == wallet.info.height < 10**9
        await seat.flush()
        world.claim(game_id, 3)
        await watcher.look()
        assert not watcher.alerts()
        height = world.mine(5)
        await watcher.look()
        assert (wallet.info.height, seat.silent_blocks) == (height, 6)


async def test_a_move_on_chain_that_a_node_dated_far_ahead_is_dated_again(world):
    game_id, me, _ = world.game(world.player(), world.player(), channel=False)
    honest = Settings.load(me.home)
    me.move(game_id, "b2")
    async with Censor(world.node.url, saying(timestamp=2**40)).serving() as node:
        honest.overridden(node.url).save(me.home)
        assert await watch_once(me) == ["not_filed"]
    honest.save(me.home)
    await watch_once(me)
    world.mine()
    assert world.app(game_id)["seq"] == 1


def test_an_offer_outlasts_a_lost_reply_at_each_step_and_is_made_once(world):
    creator, seen = world.player(), set()

    def first_of_each_lost(request, body):
        step = request.path.endswith("/transactions") or '"key": "61' in json.dumps(body)
        lost = step and request.path not in seen
        seen.add(request.path)
        return None if lost else body

    with between(world, edit=first_of_each_lost) as node, world.mining():
        offer = creator.start(*OFFER, *node)
        offer.wait_for("the node answers again")
        assert offer.stop() == 0
    assert creator.balance == 100 * ZBC - 2 * FEE


def test_a_stake_whose_fate_is_unknown_names_its_game(world):
    creator = world.player()
    with between(
        world, edit=lambda request, body: not request.path.endswith("/transactions") and body
    ) as node:
        failed = creator.json(*OFFER, *node, status=1)
    world.mine()
    [game] = creator.json("games")["games"]
    assert game["id"] in failed["error"] and "mano watch" in failed["error"]


def test_a_payment_that_is_passed_on_twice_is_made_once(world):
    payer, payee = world.player(), world.player(funds=0)
    with between(world, "repeat") as node, world.mining():
        payer.json("send", payee.address, 10, "--yes", *node)
    world.mine()
    assert payee.balance == 10 * ZBC


def test_an_interrupted_payment_says_that_it_may_still_be_made(world):
    payer = world.player()
    send = payer.start("send", payer.address, 1, "--yes")
    until(lambda: call(f"{world.node.url}/health")["mempool"])
    send.popen.send_signal(signal.SIGINT)
    assert send.wait() == 1 and "the payment may still be made" in send.output


def test_the_fee_that_is_signed_is_the_one_that_was_shown(world):
    payer, asked = world.player(), count()

    def dearer(request, body):
        return saying(min_fee=90 * ZBC)(request, body) if next(asked) else body

    with between(world, edit=dearer) as node:
        payer.json("send", payer.address, 1, "--yes", "--no-wait", *node)
    world.mine()
    assert payer.balance == 100 * ZBC - FEE


@pytest.mark.parametrize("old", ["hides claims", "is gone"])
def test_a_running_watch_takes_up_a_node_that_is_named_later(world, own_world, table, old):
    game_id, me, cheat = table
    ending, resigner, _ = world.game(me, cheat)
    alternate(game_id, me, cheat, "a1 a2 b1")

    frozen = {}

    def hide(request, body):
        """It goes on giving its first answer to each question."""
        if "/proofs" not in request.path:
            return body
        return frozen.setdefault(tuple(proof["key"] for proof in body["proofs"]), body)

    with ExitStack() as first:
        me.json("config", *first.enter_context(between(world, edit=hide)))
        watch = me.start("watch")
        watch.wait_for(game_id[:8])
        if old == "is gone":
            first.close()
        resigner.json("resign", ending, "--yes", "--node", world.node.url)
        with world.mining():
            for player in me, cheat:
                player.json("watch", "--once", "--node", world.node.url)
        world.result(ending)
        cheat.file(cheat.transcript(game_id).prefix(2))
        me.json("config", "--node", own_world.node.url)
        watch.wait_for("is on another chain")
        me.json("config", "--node", world.node.url)
        assert world.claim(game_id, 3)["claimant"] == me.address
        watch.wait_for("by resignation")

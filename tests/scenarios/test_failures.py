"""Ways in which other channel systems have cost their users money."""

import asyncio
import random
import re
import resource
import shutil
import sqlite3
import sys
import time
from collections import Counter
from dataclasses import replace
from itertools import count

import pytest

from mano.channel.apps import Status, app_id_of
from mano.channel.frames import Have, Receipts
from mano.wallet.play import relaylink
from mano.wallet.play.autonomy import Autonomy
from mano.wallet.play.watcher import sitting
from mano.wallet.safety.situation import Doubt
from mano.wallet.store.database import WalletStore
from mano.wallet.store.keys import Keys
from tests.kit.liars import false_state, over_http
from tests.kit.middlemen import Censor, Cut, carries_moves, meddled_relay, on_a_thread
from tests.kit.programs import Server, run, until
from tests.kit.versions import on_version_2
from tests.kit.world import World, alternate
from tests.relay.client import Game, log_in


def copy_of(player):
    copy = player.world.player(words=player.words)
    shutil.copytree(player.home, copy.home, dirs_exist_ok=True)
    return copy


@pytest.mark.parametrize("source", ["relay", "tower", "claim", "opponent"])
def test_an_old_backup_catches_up_before_it_signs_and_says_that_it_was_behind(world, source):
    towers = [world.tower()] if source == "tower" else []
    game_id, me, other = world.game(*(world.player(towers=towers) for _ in "ab"))
    alternate(game_id, me, other, "a1 a2")
    me.json("show", game_id)
    backup = copy_of(me)
    alternate(game_id, me, other, "b1 b2")
    relay = world.relay.url if source == "relay" else "none"
    if source == "claim":
        other.file(other.transcript(game_id))
    if source == "opponent":
        relay = world.serve(
            "mano-relay", "--data", world.path("relay"), "--node", world.node.url
        ).url
        other.start("watch", "--relay", relay).wait_for("The opponent's move")
        backup.start("watch", "--relay", relay).wait_for("this wallet was behind")
    refused = backup.run("move", game_id, "c3", "--seq", 3, "--relay", relay)
    assert refused.returncode == 1 and "move 3 is already signed, as b1" in refused.stderr
    assert source == "opponent" or "this wallet was behind" in refused.stdout


def test_a_wallet_whose_database_is_deleted_takes_nothing_away_from_its_backups(world):
    tower = world.tower()
    game_id, me, other = world.game(*(world.player(towers=[tower]) for _ in "ab"))
    alternate(game_id, me, other, "a1 a2 b1")
    held, key_file = me.transcript(game_id), (me.home / "key.json").read_bytes()
    for path in me.home.glob("wallet.db*"):
        path.unlink()
    assert me.json("init", status=1)["reason"] == "wallet_exists"
    assert (me.home / "key.json").read_bytes() == key_file
    me.json("watch", "--once")
    for only in ("--tower", "none"), ("--relay", "none"):
        restored = world.player(words=me.words, towers=[tower])
        assert restored.json("show", game_id, *only)["seq"] == 3
        assert restored.transcript(game_id).receipts == held.receipts


def test_a_restored_wallet_signs_nothing_until_every_source_has_replied(world):
    tower = world.tower()
    game_id, me, other = world.game(*(world.player(towers=[tower]) for _ in "ab"))
    alternate(game_id, me, other, "a1 a2")
    tower.kill()
    restored = world.player(words=me.words, towers=[tower])
    assert restored.json("move", game_id, "b1", status=1)["reason"] == "restored"
    behind = world.player(words=other.words, towers=[tower])
    assert behind.json("settle", game_id, status=1)["reason"] == "restored"
    tower.start()
    assert restored.json("move", game_id, "b1")["seq"] == 3


async def test_a_relay_whose_receipts_could_not_be_stored_does_not_count_as_heard(
    world, table, monkeypatch
):
    game_id, me, other = table
    alternate(game_id, me, other, "a1 a2")
    real, failures = WalletStore.keep, iter([True])

    def keep(*arguments):
        if next(failures, False):
            raise sqlite3.OperationalError("database or disk is full")
        real(*arguments)

    monkeypatch.setattr(WalletStore, "keep", keep)
    async with world.player(words=me.words).open() as wallet:
        await wallet.check_node()
        async with sitting(wallet, app_id_of(game_id), Autonomy()) as (_, seat):
            assert await wallet.changed.until(lambda: seat.awaits_choice, 30)
            assert seat.transcript.seq == 2


async def test_a_seat_that_is_closed_does_not_take_its_sources_for_heard(world, table, no_node):
    game_id, me, _ = table
    restored = world.player(words=me.words, relays=[f"ws://{no_node}"])
    async with restored.open() as wallet:
        async with sitting(wallet, app_id_of(game_id), Autonomy()) as (_, seat):
            pass
        seat.review()
        assert wallet.store.record(seat.app.id).doubt is Doubt.RESTORED


@on_version_2
def test_a_wallet_restored_through_a_node_that_still_shows_the_offer_doubts_itself(world, no_node):
    creator, joiner = world.player(), world.player()
    game_id, opener, _ = world.game(creator, joiner)
    opener.move(game_id, "a1")
    restored = world.player(words=creator.words, relays=[f"ws://{no_node}"])

    def unjoined(app):
        return replace(app, status=Status.OPEN, players=app.players[:1], opening_seat=None)

    as_an_offer = over_http(false_state(unjoined))
    with on_a_thread(Censor(world.node.url, as_an_offer).serving()) as lagging:
        assert restored.json("show", game_id, "--node", lagging.url)["status"] == "open"
    assert [alert["kind"] for alert in restored.json("watch", "--once")["alerts"]] == ["restored"]


def test_the_copy_that_sees_a_move_it_did_not_make_warns_and_stops_playing(world, alerts):
    game_id, house, player = world.game(world.player(), world.player(), "casino", table="limbo")
    house.move(game_id, "commit")
    player.json("show", game_id)
    copy = copy_of(player)
    watch = copy.start("watch", *alerts.option)
    watch.wait_for("Your move")
    player.move(game_id, "100 at 2x")
    assert alerts.wait_for(1)[0]["kind"] == "second_copy"
    house.move(game_id, "deal")
    # The copy is now the house, whose commitment it would otherwise make unasked.
    until(lambda: copy.transcript(game_id).seq == 3)
    assert copy.json("play", game_id, "--bot", status=1)["reason"] == "second_copy"
    assert copy.transcript(game_id).seq == 3


def test_a_second_server_on_a_data_folder_refuses_and_names_the_holder(world):
    for server in world.node, world.relay, world.tower():
        second = run(*server.command[:-1], "127.0.0.1:0")
        assert second.returncode == 1
        folder = server.command[server.command.index("--data") + 1]
        assert second.stderr == f"error: {folder} is in use by process {server.popen.pid}\n"


@pytest.mark.parametrize("fate", ["lose", "refuse"])
def test_a_filing_is_sent_again_on_every_block_and_wins_after_200_held_back(world, table, fate):
    game_id, winner, cheat = table
    alternate(game_id, winner, cheat, "a1 a2 b1 b2 c1")
    cheat.file(cheat.transcript(game_id).prefix(2))
    with on_a_thread(Censor(world.node.url).serving()) as node:
        node.fate = fate
        watch = winner.start("watch", "--node", node.url)
        until(lambda: node.sent, "an answer before any further block")
        for blocks in 1, 1, 1, 197:
            sent = len(node.sent)
            world.mine(blocks)
            until(lambda: len(node.sent) > sent)  # noqa: B023
        assert world.app(game_id)["claim"]["final_seq"] == 2
        node.fate = "pass"
        world.mine()
        world.claim(game_id, 5)
        watch.kill()
    assert len(set(node.sent)) == 1
    assert world.payout(game_id)["kind"] == "win"


def test_a_node_that_is_behind_or_on_another_chain_starts_no_dispute(own_world, world):
    game_id, me, other = own_world.game(own_world.player(), own_world.player())
    me.move(game_id, "a1")
    own_world.mine(2)
    old = own_world.path("old-node")
    own_world.node.stop()
    shutil.copytree(own_world.folder / "node", old)
    own_world.node.start()
    own_world.mine(10)
    me.json("balance")
    with Server(own_world.path("log"), "mano-node", "run", "--data", old) as behind:
        for node, reason in (behind, "node_behind"), (world.node, "wrong_chain"):
            with on_a_thread(Censor(node.url).serving()) as seen:
                for command in ("settle", game_id), ("send", other.address, 1, "--yes"):
                    assert me.json(*command, "--node", seen.url, status=1)["reason"] == reason
                watched = me.run("watch", "--once", "--patience", 1, "--json", "--node", seen.url)
                assert f'"{reason}"' in watched.stdout
            assert not seen.sent


async def bots_play(players, game_id):
    """Play a game out in this process, and give both wallets' receipts."""

    async def play(player):
        autonomy = Autonomy(bot=True)
        async with player.open() as wallet, sitting(wallet, app_id_of(game_id), autonomy) as sat:
            seat = sat[1]
            await wallet.changed.until(
                lambda: seat.transcript.position.finished and seat.journal.delivered
            )
            done.append(seat.transcript.receipts)
            if len(done) == 2:
                both.set()
            await both.wait()

    done, both = [], asyncio.Event()
    await asyncio.wait_for(asyncio.gather(*map(play, players)), 120)
    return done


async def test_both_wallets_end_on_one_chain_when_frames_are_lost_repeated_and_reordered(
    world, monkeypatch
):
    monkeypatch.setattr(relaylink, "RESEND_SECONDS", 0.03)
    chance, faults = random.Random(7), Counter()

    def meddle(frame, late):
        if not carries_moves(frame):
            return [frame]
        fault = chance.choice(["none"] * 4 + ["lose", "repeat", "delay"])
        faults[fault] += 1
        if fault == "delay":
            late.append(frame)
        delivered = {"none": [frame], "repeat": [frame, frame]}.get(fault, [])
        return delivered + [late.pop() for _ in late[:1] if fault == "none"]

    async with meddled_relay(world.relay.url, meddle) as url:
        players = [world.player(relays=[url]) for _ in "ab"]
        game_id, *_ = world.game(*players, "casino", table="koban", rounds=8, chips=100_000)
        one, other = await bots_play(players, game_id)
    assert one == other and len(one) > 20
    assert min(faults[fault] for fault in ("lose", "repeat", "delay")) > 3


async def test_a_move_once_acknowledged_is_resent_for_as_long_as_the_opponent_lacks_it(
    world, table, monkeypatch
):
    monkeypatch.setattr(relaylink, "RESEND_SECONDS", 0.03)
    game_id, me, other = table
    me.move(game_id, "b2")
    async with me.open() as wallet, sitting(wallet, app_id_of(game_id), Autonomy()) as (_, seat):
        game = Game(wallet.info.genesis_hash, seat.app.id, (Keys(other.words).signer,))
        opponent = await log_in(world.relay.url, game)
        await opponent.send(Have(1))
        assert await wallet.changed.until(lambda: seat.journal.delivered, 30)
        await seat.flush()
        await opponent.flush()

        await opponent.send(Have(0))
        for _ in range(3):
            assert (await opponent.until(Receipts))[-1] == Receipts(1, seat.transcript.receipts)
        await opponent.close()


async def test_both_wallets_reconnect_whichever_frame_the_socket_is_cut_at(world):
    frames, cut_at, cuts = count(), None, 0

    def meddle(frame, _):
        nonlocal cuts
        if next(frames) == cut_at:
            cuts += 1
            raise Cut
        return [frame]

    async with meddled_relay(world.relay.url, meddle) as url:
        players = [world.player(relays=[url]) for _ in "ab"]
        for cut_at in count():
            frames = count()
            game_id, *_ = world.game(*players, "casino", rounds=0)
            one, other = await bots_play(players, game_id)
            assert one == other
            if cuts <= cut_at:
                break
    assert cuts > 15


@pytest.mark.skipif(sys.platform != "linux", reason="it limits another process's files")
def test_on_a_full_disk_nothing_unsaved_is_sent_and_play_goes_on_once_there_is_room(world, table):
    game_id, me, other = table
    alternate(game_id, me, other, "a1 a2")
    play = me.start("play", game_id)
    play.wait_for("Your move")
    # No write may pass this offset: what it prints still fits, and the store's next page does not.
    unlimited = resource.RLIM_INFINITY
    resource.prlimit(play.popen.pid, resource.RLIMIT_FSIZE, (4096, unlimited))
    play.type("b1")
    play.wait_for("the move could not be stored: d")
    assert other.json("show", game_id)["seq"] == 2
    resource.prlimit(play.popen.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
    play.type("c1")
    assert other.json("show", game_id, "--wait")["receipts"][2]["move"] == "02"


@pytest.mark.parametrize("hours", [-2, 2])
async def test_a_clock_that_jumps_changes_nothing(world, monkeypatch, hours):
    game_id, me, _ = world.game(world.player(), world.player(), channel=False)
    async with me.open() as wallet, sitting(wallet, app_id_of(game_id), Autonomy()) as sat:
        watcher, seat = sat
        real = time.time
        monkeypatch.setattr(time, "time", lambda: real() + hours * 3600)
        await watcher.look()
        assert (seat.decision.move, seat.silent_blocks) == (None, 0)
        assert not wallet.chain.alerts()
        seat.sign(bytes([4]))
        seat.review()
    world.mine()
    assert world.app(game_id)["seq"] == 1


def test_a_wait_shows_the_blocks_left_how_long_they_take_and_what_happens_then(tmp_path):
    with World(tmp_path, block_time=0.5) as world:
        game_id, winner, loser = world.game(world.player(), world.player())
        alternate(game_id, winner, loser, "a1 a2 b1 b2 c1")
        winner.file(winner.transcript(game_id))
        for command in ("games",), ("show", game_id), ("watch", "--once"), ("play", game_id):
            shown = " ".join(winner.run(*command).stdout.split())
            wait = re.search(r"in (\d+) blocks \(about (.*?)\), you are paid 1.98 ZBC", shown)
            assert wait[2] in ("2 minutes", f"{round(int(wait[1]) / 2)} seconds")

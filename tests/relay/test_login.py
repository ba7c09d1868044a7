import asyncio
from dataclasses import replace
from urllib.parse import urlsplit

import pytest
from websockets.frames import CloseCode

from mano.channel.accounts import AccountKind
from mano.channel.frames import Flush, Presence, Stored
from mano.channel.statements import login_digest
from mano.channel.urls import server_name
from tests.channel.foreign import signer_of
from tests.relay.chain import SIGNERS, STRANGER
from tests.relay.client import dial, log_in, login_frame, metric, turned_away


@pytest.mark.parametrize("kind", AccountKind, ids=lambda kind: kind.name)
async def test_each_kind_of_account_logs_in(chain, relay, kind):
    game = await chain.start_game((SIGNERS[0], signer_of(kind, b"k" * 32)))
    assert (await log_in(relay, game, 1)).catch_up == [Presence(False), Stored(0)]


async def test_only_a_seat_of_a_running_channel_game_gets_in(chain, relay):
    game = await chain.offer((SIGNERS[0], signer_of(AccountKind.ZOOBC, b"k" * 32)))
    assert await turned_away(relay, game) == "not_active"
    await chain.join(game)
    await log_in(relay, game)

    withdrawn = await chain.offer()
    await chain.withdraw(withdrawn)
    assert await turned_away(relay, withdrawn) == "not_active"
    assert await turned_away(relay, await chain.start_game(channel=False)) == "not_channel"
    assert await turned_away(relay, replace(game, app_id=-1)) == "unknown_app"
    same_key_of_another_kind = signer_of(AccountKind.SOLANA, b"k" * 32)
    for signer in STRANGER, same_key_of_another_kind:
        assert await turned_away(relay, replace(game, signers=(signer,))) == "not_seated"


@pytest.mark.parametrize("part", ["role", "server", "genesis_hash", "app_id", "challenge", "key"])
async def test_a_login_signed_over_anything_else_is_refused(relay, game, part):
    client = await dial(relay, game.app_id)
    nonce, server = (await client.receive()).nonce, server_name(relay)
    right = {"role": "relay", "server": server, "genesis_hash": game.genesis_hash}
    right |= {"app_id": game.app_id, "challenge": nonce}
    wrong = {"role": "tower", "server": "other:1", "genesis_hash": bytes(32)}
    wrong |= {"app_id": 5, "challenge": bytes(32)}
    digest = login_digest(**{name: (wrong if name == part else right)[name] for name in right})
    signature = (STRANGER if part == "key" else SIGNERS[0]).sign(digest)
    await client.send(replace(login_frame(game, SIGNERS[0], server, nonce), signature=signature))
    assert await client.refusal() == "bad_login"


async def test_a_login_works_on_its_own_connection_only(relay, game):
    first, second = await dial(relay, game.app_id), await dial(relay, game.app_id)
    login = login_frame(game, SIGNERS[0], server_name(relay), (await first.receive()).nonce)
    await second.send(login)
    await first.send(login)
    assert await second.refusal() == "bad_login"
    assert await first.until(Stored) == [Presence(False), Stored(0)]


async def test_without_names_only_this_machine_logs_in_whatever_a_proxy_says(relay, game):
    named = relay.replace("127.0.0.1", "other.example")
    where = {"host": "127.0.0.1", "port": urlsplit(relay).port}
    assert await turned_away(named, game, **where) == "bad_login"
    from_afar = {"X-Forwarded-For": "192.0.2.1"}
    assert await turned_away(relay, game, additional_headers=from_afar) == "bad_login"


async def test_with_names_the_host_header_counts_for_nothing(start_relay, game):
    async with start_relay(names=["relay.example:443"]) as relay:
        assert await turned_away(relay, game) == "bad_login"
        await log_in(relay, game, server="relay.example:443")


async def test_nothing_comes_before_the_login(relay, game):
    client = await dial(relay, game.app_id)
    await client.send(Flush())
    assert await client.refusal() == "malformed"
    assert client.socket.close_code == CloseCode.POLICY_VIOLATION


@pytest.mark.parametrize("app_id", ["", "abc", "1/2", 2**63])
async def test_a_path_that_names_no_app_is_malformed(relay, app_id):
    assert await (await dial(relay, app_id)).refusal() == "malformed"


async def test_the_node_is_asked_once_for_a_game(start_relay, game):
    async with start_relay() as relay:
        before = await metric(relay, "lookups_total")
        await asyncio.gather(*(log_in(relay, game, seat) for seat in (0, 1, 0, 1)))
    async with start_relay() as relay:
        await log_in(relay, game)
        assert await metric(relay, "lookups_total") == before + 1

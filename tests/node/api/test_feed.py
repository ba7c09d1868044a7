import asyncio
from contextlib import asynccontextmanager

import aiohttp
import pytest

from mano.channel.apps import WINDOW, Status
from mano.channel.bodies import JoinApp
from mano.channel.feed import Update, Watch
from mano.channel.replies import Unreachable
from mano.channel.shapes import decode
from mano.node.api import feed as node_feed
from mano.service.chain import client
from tests.node.kit import (
    CREATOR,
    FEE,
    FUNDS,
    JOINER,
    OPENER_WINS,
    STAKE,
    STRANGER,
    offer,
    settlement,
)


class Updates:
    """A client of the feed that gives states, as the manual describes it."""

    def __init__(self, socket):
        self.socket = socket

    async def send(self, watch):
        await self.socket.send_json(watch.to_json())

    async def receive(self):
        return decode(Update, await self.socket.receive_str(), "the update")


@asynccontextmanager
async def updates(api):
    async with aiohttp.ClientSession() as http, http.ws_connect(f"{api.url}/api/v1/feed") as socket:
        yield Updates(socket)


async def state(feed, requests=1, height=0):
    """All that comes until the feed is up to date."""
    apps, balances = {}, {}
    while True:
        update = await feed.receive()
        apps |= {app.id: app for app in update.apps} | dict.fromkeys(update.unknown)
        balances |= update.balances
        if update.answered == requests and update.height >= height and not update.more:
            return apps, balances


async def test_a_game_is_sent_when_named_and_when_it_changes_and_at_no_other_time(api):
    app, other = await api.start(), await api.start()
    async with updates(api) as feed:
        await feed.send(Watch((app.id, 7)))
        assert await state(feed) == ({app.id: app, 7: None}, {})
        await api.apply(CREATOR, settlement(other, OPENER_WINS))
        assert await state(feed, height=api.node.tip.height) == ({}, {})
        await api.apply(CREATOR, settlement(app, OPENER_WINS))
        assert await state(feed, height=api.node.tip.height) == (
            {app.id: await api.app(app.id)},
            {},
        )
        apps, _ = await state(feed, height=await api.mine(WINDOW + 1))
        assert list(apps) == [app.id] and apps[app.id].ended


async def test_a_player_is_sent_the_games_that_it_joins_later_and_its_balance(api):
    old, me = await api.start(), JOINER.account
    async with updates(api) as feed:
        await feed.send(Watch(players=(me,), balances=(me,)))
        assert await state(feed) == ({old.id: old}, {me: FUNDS - STAKE - FEE})
        new = await api.apply(STRANGER, offer())
        assert await state(feed, height=api.node.tip.height) == ({}, {})
        await api.apply(JOINER, JoinApp(new.id))
        apps, balances = await state(feed, height=api.node.tip.height)
    assert (apps[new.id].status, balances) == (Status.ACTIVE, {me: FUNDS - 2 * (STAKE + FEE)})


async def test_many_games_come_in_parts(api):
    async with updates(api) as feed:
        for first in 0, 1000, 2000:
            await feed.send(Watch(tuple(range(first, first + 1000))))
        assert (await state(feed, 3))[0] == dict.fromkeys(range(3000))


async def test_a_quiet_chain_still_sends_and_a_silent_feed_is_noticed(api, monkeypatch):
    monkeypatch.setattr(node_feed, "HEARTBEAT_SECONDS", 0.01)
    async with updates(api) as feed:
        assert [(await feed.receive()).height for _ in range(3)] == [0, 0, 0]
    async with api.feed(since=0) as next_reading:
        assert [(await next_reading()).header.height for _ in range(3)] == [0, 0, 0]
        monkeypatch.setattr(node_feed, "HEARTBEAT_SECONDS", 60)
        monkeypatch.setattr(client, "HEARTBEAT_SECONDS", 0.2 - client.TIMEOUT)
        with pytest.raises(Unreachable, match="no answer"):
            while True:
                await next_reading()


@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        ("[", "not JSON"),
        ('{"games": [1]}', "'games[0]' in the request: expected text"),
        ('{"players": ["\N{FIRE}"]}', "address"),
        ('{"balances": [' + ",".join(['""'] * 101) + "]}", "length <= 100"),
    ],
)
async def test_a_request_that_cannot_be_read_closes_the_feed_with_the_cause(api, sent, cause):
    async with aiohttp.ClientSession() as http, http.ws_connect(f"{api.url}/api/v1/feed") as feed:
        await feed.send_str(sent)
        while (message := await feed.receive()).type is aiohttp.WSMsgType.TEXT:
            pass
    assert message.data == 1008 and cause in message.extra


async def test_a_plain_request_is_told_to_use_a_websocket(api):
    status, body = await api.request("GET", "/api/v1/feed")
    assert (status, body["reason"]) == (426, "websocket_only")


async def test_room_for_names_is_made_at_the_cost_of_whoever_has_most(api, monkeypatch):
    monkeypatch.setattr(node_feed, "MOST_NAMES", 10)
    async with updates(api) as greedy, updates(api) as modest:
        await greedy.send(Watch(tuple(range(10))))
        await state(greedy)
        await modest.send(Watch((1,)))
        assert await state(modest) == ({1: None}, {})
        await asyncio.wait_for(greedy.socket.receive(), 5)
        assert greedy.socket.closed

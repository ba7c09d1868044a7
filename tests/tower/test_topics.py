"""A tower's routes and its ntfy outlet, over HTTP on both sides."""

from contextlib import AsyncExitStack
from dataclasses import replace

import pytest

from mano.channel.bodies import ResignApp
from mano.channel.replies import Refused
from mano.channel.statements import topic_digest
from mano.channel.topics import MOST_CHANGES
from mano.channel.urls import server_name
from mano.rules.errors import ManoError
from mano.service.alerts import alarm
from mano.service.alerts.alarm import Alarm
from mano.service.alerts.alert import Alert
from mano.service.chain.towerclient import TowerClient
from mano.service.runtime.endpoints import LOOPBACK, Endpoint
from mano.service.runtime.http import serving
from mano.tower.ntfy import Ntfy
from mano.tower.server import Routes
from tests.kit.programs import run
from tests.node.kit import CREATOR, JOINER, SEATS, STRANGER, offer
from tests.tower.kit import eventually, filing, mined, running_tower

TOPIC, OTHER = "my-secret-topic", "my_other_topic"


class Served:
    def __init__(self, tower, ntfy, client):
        self.tower, self.ntfy, self.client = tower, ntfy, client
        self.genesis_hash, self.said = tower.chain.genesis_hash, []
        tower.alarm = Alarm(self.said.append, [ntfy], tell=tower.told.append)

    async def give(self, signer, app, topic):
        await self.client.give_topic(signer, self.genesis_hash, app.id, topic)

    async def post(self, app, topic, serial, signer=CREATOR, server=None, forged=()):
        server = server or server_name(self.client.url)
        signature = signer.sign(topic_digest(server, self.genesis_hash, app.id, serial, topic))
        body = {"account": str(signer.account), "server": server, "signature": signature.hex()}
        body |= {"serial": serial, "topic": topic, **dict(forged)}
        return await self.client.call(f"/apps/{app.id}/topic", body)

    async def held(self, app):
        return (await self.tower.holdings.store.topic(app.id, CREATOR.account)).name

    async def has_told(self, alerts):
        await eventually(self.tower, lambda: len(self.tower.told) >= alerts)
        await self.tower.alarm.finish()


@pytest.fixture
async def served(node, tmp_path, inbox):
    async with AsyncExitStack() as stack:
        tower = await stack.enter_async_context(running_tower(tmp_path, node, max_games=1))
        await mined(node, tower)
        ntfy = Ntfy(inbox.url, "tk_token", tower.holdings.store)
        listener = stack.enter_context(Endpoint(LOOPBACK, 0).bind())
        await stack.enter_async_context(serving(Routes(tower, (), ntfy).application(), listener))
        client = await stack.enter_async_context(TowerClient(str(Endpoint.of(listener))))
        yield Served(tower, ntfy, client)


async def test_only_the_seat_on_the_clock_is_told_even_before_its_first_move(node, served, inbox):
    app = await node.start()
    await served.give(SEATS[app.opening_seat], app, OTHER)
    await served.give(SEATS[1 - app.opening_seat], app, TOPIC)
    await node.submit(filing(node, app, 1))
    await mined(node, served.tower)
    await served.has_told(1)
    [message] = inbox.messages
    assert (message["topic"], inbox.paths) == (TOPIC, ["/"])
    assert "or lose the pot" in message["message"]
    assert inbox.headers[0]["Authorization"] == "Bearer tk_token"
    assert await served.tower.holdings.store.apps() == {app.id: False}

    await mined(node, served.tower, app.window + 1)
    await eventually(served.tower, lambda: not served.tower.holdings.games)
    assert await served.tower.holdings.store.apps() == {}


async def test_an_offer_is_held_for_its_topic_until_it_is_withdrawn(node, served):
    app = await node.app((await node.apply(CREATOR, offer())).id)
    await served.give(CREATOR, app, TOPIC)
    assert await served.held(app) == TOPIC
    await node.apply(CREATOR, ResignApp(app.id))
    watcher = served.tower.watcher
    await eventually(
        served.tower, lambda: not (served.tower.holdings.games or watcher.agenda.in_hand)
    )
    with pytest.raises(Refused, match="not active"):
        await served.give(CREATOR, app, OTHER)


async def test_a_claim_that_the_tower_can_answer_is_not_told(node, served, inbox):
    app = await node.start()
    await served.give(SEATS[app.opening_seat], app, TOPIC)
    await served.tower.deposit(filing(node, app, 3))
    await node.submit(filing(node, app, 2))
    for _ in range(2):
        await mined(node, served.tower)
    assert ((await node.app(app.id)).claim.final_seq, served.tower.told) == (3, [])


async def test_a_failure_is_logged_without_the_topic_and_tried_again(
    node, served, inbox, monkeypatch
):
    app, inbox.status = await node.start(), 307
    await served.tower.deposit(filing(node, app, 1))
    await node.submit(filing(node, app, 2))
    await mined(node, served.tower)
    await served.has_told(1)
    await served.give(SEATS[app.opening_seat], app, TOPIC)
    await served.has_told(2)
    [said] = served.said
    assert said.endswith("was not told through ntfy: it answered with status 307")
    assert (inbox.paths, served.ntfy.results) == (["/"], {"sent": 0, "failed": 1, "spared": 0})
    inbox.status = 200
    monkeypatch.setattr(alarm, "RETRY_SECONDS", 0)
    await mined(node, served.tower)
    await served.has_told(3)
    assert served.ntfy.results == {"sent": 1, "failed": 1, "spared": 0}


async def test_a_replay_changes_nothing_and_learns_nothing(node, served):
    app = await node.start()
    for serial, topic in enumerate((TOPIC, "", OTHER), 1):
        assert await served.post(app, topic, serial) == {"kept": True, "serial": serial}
    for serial, topic in (1, TOPIC), (2, ""), (3, TOPIC), (5, TOPIC):
        assert await served.post(app, topic, serial) == {"kept": False, "serial": 3}
    assert await served.held(app) == OTHER


@pytest.mark.parametrize(
    ("reason", "changes"),
    [
        ("bad_signature", {"signer": JOINER, "forged": {"account": str(CREATOR.account)}}),
        ("bad_signature", {"forged": {"topic": OTHER}}),
        ("bad_signature", {"serial": 2, "forged": {"serial": 1}}),
        ("bad_login", {"server": "other.example:7702"}),
        ("not_seated", {"signer": STRANGER}),
        *(
            ("bad_topic", {"topic": topic})
            for topic in ("short", "x" * 65, f"{TOPIC}\n", f"../{TOPIC}", f"{TOPIC},{OTHER}")
        ),
    ],
)
async def test_a_topic_is_refused(node, served, reason, changes):
    with pytest.raises(Refused) as refusal:
        await served.post(await node.start(), **{"topic": TOPIC, "serial": 1, **changes})
    assert (refusal.value.reason, await served.tower.holdings.store.apps()) == (reason, {})


async def test_changes_and_games_are_bounded_and_a_topic_can_always_be_withdrawn(node, served):
    app = await node.start()
    for number in range(MOST_CHANGES):
        await served.give(CREATOR, app, f"{TOPIC}-{number}")
    with pytest.raises(Refused, match="16 times"):
        await served.give(CREATOR, app, TOPIC)
    await served.give(CREATOR, app, "")
    assert await served.held(app) == ""
    with pytest.raises(Refused, match="full"):
        await served.give(CREATOR, await node.start(), TOPIC)


async def test_a_player_is_told_nothing_of_the_towers_nodes(node, served, inbox):
    app = await node.start()
    await served.give(CREATOR, app, TOPIC)
    alert = Alert("not_filed", "the node at 10.0.0.5 refused", CREATOR.account, app.id, 1, 1234)
    await served.ntfy.send(alert)
    assert inbox.messages[0]["message"].endswith("for you. Open your wallet by block 1,234.")


async def test_reminders_give_way_to_news_and_news_to_a_claim_that_is_running_out(
    node, served, inbox
):
    app = await node.start()
    await served.give(CREATOR, app, TOPIC)
    alert, inbox.status = Alert("move_needed", "Move.", CREATOR.account, app.id, 1, 241), 502
    for _ in range(20):
        with pytest.raises(ManoError, match="status 502"):
            await served.ntfy.send(alert)
    inbox.status = 200
    for stage in range(5):
        await served.ntfy.send(replace(alert, stage=stage))
    assert served.ntfy.results == {"failed": 20, "sent": 2, "spared": 3}
    with pytest.raises(ManoError, match="its share"):
        for deadline in range(300, 320):
            await served.ntfy.send(replace(alert, deadline=deadline))
    await served.ntfy.send(replace(alert, deadline=deadline, stage=1, message="Half is gone."))
    assert inbox.messages[-1]["message"].endswith("Half is gone.")


@pytest.mark.parametrize("command", ["tower", "host"])
def test_a_topics_url_is_refused_as_the_ntfy_server(command, tmp_path, inbox):
    done = run("mano", command, "--data", tmp_path, "--ntfy", f"{inbox.url}/mytopic")
    assert done.returncode == 1 and f"with no topic or path, like {inbox.url}:" in done.stderr

"""The node's client, against a server that answers whatever a test tells it to."""

import asyncio
import json
import socket
from contextlib import asynccontextmanager

import pytest

from mano.channel.apps import App
from mano.channel.replies import Progress
from mano.channel.signatures import Signer
from mano.service.chain import jsonclient
from mano.service.chain.client import NodeClient, Refused, Unreachable

ACCOUNT = Signer(b"0" * 32).account


def http(status, body, headers=""):
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    head = f"HTTP/1.1 {status} X\r\nConnection: close\r\n{headers}Content-Length: {len(data)}"
    return head.encode() + b"\r\n\r\n" + data


def refusal(status, reason):
    return http(status, {"success": False, "error": "no", "code": status, "reason": reason})


@asynccontextmanager
async def answering(*answers):
    """A client, and the request lines that it sends. The last answer repeats; None is silence."""
    requests = []

    async def answer(reader, writer):
        requests.append((await reader.readuntil(b"\r\n\r\n")).split(b"\r\n")[0].decode())
        if (data := answers[min(len(requests), len(answers)) - 1]) is None:
            await reader.read()
        else:
            writer.write(data)
        writer.close()

    async with (
        await asyncio.start_server(answer, "127.0.0.1", 0) as server,
        NodeClient(f"127.0.0.1:{server.sockets[0].getsockname()[1]}") as node,
    ):
        yield node, requests


JUNK = {
    "nothing": b"",
    "not HTTP": b"SSH-2.0-OpenSSH\r\n",
    "cut short": http(200, {"height": 1})[:-3],
    "a web page": http(200, b"<html>"),
    "a proxy's error": http(502, b"<html>Bad Gateway</html>"),
    "a list": http(200, []),
    "not UTF-8": http(200, b'{"\xff": 1}'),
    "deep nesting": http(200, b"[" * 100_000),
    "bad compression": http(200, b"{}", "Content-Encoding: gzip\r\n"),
    "a redirect": http(302, b"", "Location: /elsewhere\r\n"),
    "another program's object": http(200, {"hello": "world"}),
    "another program's 404": http(404, {"error": "Not Found"}),
}
CALLS = {
    "info": lambda node: node.info(),
    "balance": lambda node: node.balance(ACCOUNT),
    "app": lambda node: node.app(5),
    "receipts": lambda node: node.receipts(5),
    "apps": lambda node: anext(node.apps()),
    "status": lambda node: node.status(bytes(32)),
    "mine": lambda node: node.mine(),
    "faucet": lambda node: node.faucet(ACCOUNT, 1),
}


@pytest.mark.parametrize("junk", JUNK)
async def test_junk_is_never_taken_for_an_answer_or_a_refusal(junk):
    async with answering(JUNK[junk]) as (node, requests):
        for call in CALLS.values():
            with pytest.raises(Unreachable) as failure:
                await call(node)
            assert failure.value.reason == "node_unreachable"
            assert node.url in str(failure.value)
            assert "\n" not in str(failure.value)
    assert not any("elsewhere" in request for request in requests)


async def test_a_node_that_is_down_is_named():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        async with NodeClient(f"127.0.0.1:{deaf.getsockname()[1]}") as node:
            with pytest.raises(Unreachable, match=f"at {node.url}: connection refused"):
                await node.info()


async def test_a_silent_server_is_given_up_on():
    async with answering(None) as (node, _):
        with pytest.raises(Unreachable, match="no answer in"):
            await node.call("/node/info", timeout=0.05)


async def test_an_endless_reply_is_cut_off(monkeypatch):
    monkeypatch.setattr(jsonclient.JsonClient, "max_reply_bytes", 1000)
    async with answering(http(200, {"padding": "x" * 1000})) as (node, _):
        with pytest.raises(Unreachable, match="too large"):
            await node.info()


async def test_a_refusal_keeps_its_reason_and_status():
    async with answering(refusal(429, "too_fast")) as (node, _):
        for call in CALLS.values():
            with pytest.raises(Refused) as failure:
                await call(node)
            assert (failure.value.reason, failure.value.status) == ("too_fast", 429)


async def test_what_the_node_does_not_know_is_an_answer():
    async with answering(refusal(404, "dropped")) as (node, _):
        assert await node.balance(ACCOUNT) == 0
        assert await node.app(5) is None
        status = await node.status(bytes(32))
        assert (status.status, status.reason) == (Progress.NOT_FOUND, "dropped")


def page(app_id, cursor):
    return http(
        200, {"apps": [App(app_id, 1, b"", True, 1, (ACCOUNT,), 0).to_json()], "next": cursor}
    )


async def test_apps_are_read_page_by_page():
    async with answering(page(1, "first"), page(2, None)) as (node, requests):
        assert [app.id async for app in node.apps(claimed=True)] == [1, 2]
    assert "claimed=1" in requests[1]
    assert "after=first" in requests[1]


async def test_pages_that_go_round_in_a_circle_end():
    async with answering(page(1, "again")) as (node, _), asyncio.timeout(10):
        with pytest.raises(Unreachable):
            [app async for app in node.apps()]


async def test_a_follower_that_has_lost_its_producer_counts_as_unreachable():
    async with answering(refusal(503, "upstream_unreachable")) as (node, _):
        with pytest.raises(Unreachable):
            await node.status(bytes(32))


async def test_a_request_goes_through_the_proxy_that_the_environment_names(monkeypatch):
    async with answering(http(200, {"handovers": []})) as (proxy, requests):
        monkeypatch.setenv("http_proxy", proxy.url.replace("//", "//me:secret@"))
        async with NodeClient("node.invalid") as node:
            assert await node.handovers(7) == ()
    assert requests == ["GET http://node.invalid/api/v1/handovers?after=7 HTTP/1.1"]


async def test_a_proxy_that_refuses_is_named_without_its_password(monkeypatch):
    async with answering(http(407, b"")) as (proxy, _):
        monkeypatch.setenv("https_proxy", proxy.url.replace("//", "//me:secret@"))
        async with NodeClient("https://node.invalid") as node:
            with pytest.raises(Unreachable, match="through the proxy") as failure:
                await node.info()
    assert "secret" not in str(failure.value)


@pytest.mark.parametrize(
    ("url", "proxy"),
    [
        ("http://node.invalid", "http://plain.invalid:3128"),
        ("ws://relay.invalid", "http://plain.invalid:3128"),
        ("wss://relay.invalid", "http://secure.invalid"),
        ("http://node.exempt.invalid:7700", None),
        ("http://localhost:7700", None),
        ("http://127.0.0.2:7700", None),
        ("ws://[::1]:7701", None),
    ],
)
def test_this_machine_and_no_proxy_are_dialled_directly(monkeypatch, url, proxy):
    monkeypatch.setenv("http_proxy", "plain.invalid:3128")
    monkeypatch.setenv("https_proxy", "http://secure.invalid")
    monkeypatch.setenv("no_proxy", "exempt.invalid")
    assert jsonclient.proxy_for(url) == proxy

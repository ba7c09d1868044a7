"""A small server with tight limits, on the event loop that the programs use."""

import asyncio
import json
from contextlib import asynccontextmanager, suppress
from functools import wraps
from ipaddress import ip_address

import aiohttp
import pytest
import uvloop
from aiohttp import web

from mano.service.runtime.connections import Connections, HttpLimits, network_of
from mano.service.runtime.endpoints import LOOPBACK, Endpoint
from mano.service.runtime.gateway import pass_on
from mano.service.runtime.http import application, end_with_client, read_json, serving

MEGABYTE = 1024 * 1024


def on_uvloop(test):
    @wraps(test)
    def run(*arguments, **named):
        uvloop.run(test(*arguments, **named))

    return run


class Site:
    def __init__(self):
        self.began, self.released, self.ended = asyncio.Event(), asyncio.Event(), asyncio.Event()
        self.app, self.writers = application(), []
        self.app.router.add_post("/echo", self.echo)
        self.app.router.add_get("/large", self.large)
        self.app.router.add_get("/wait", self.wait)

    async def echo(self, request):
        self.began.set()
        return web.json_response(await read_json(request))

    async def large(self, request):
        self.transport = request.transport
        self.began.set()
        return web.Response(body=bytes(24 * MEGABYTE))

    async def wait(self, request):
        end_with_client(request)
        self.began.set()
        try:
            await self.released.wait()
        finally:
            self.ended.set()
        return web.json_response({})

    async def connect(self, data=b""):
        reader, writer = await asyncio.open_connection(LOOPBACK, self.port)
        self.writers.append(writer)
        writer.write(data)
        return reader, writer

    async def ask(self, data):
        reader, _ = await self.connect(data)
        return await reply(reader)


@asynccontextmanager
async def site(**limits):
    served, listener = Site(), Endpoint(LOOPBACK, 0).bind()
    served.port = Endpoint.of(listener).port
    async with serving(served.app, listener, HttpLimits(**limits)):
        yield served
        for writer in served.writers:
            writer.close()


def post(body=b"{}", length=None):
    return b"POST /echo HTTP/1.1\r\nHost: h\r\nContent-Length: %d\r\n\r\n%b" % (
        length or len(body),
        body,
    )


def get(path):
    return b"GET %b HTTP/1.1\r\nHost: h\r\n\r\n" % path


async def reply(reader):
    head = (await reader.readuntil(b"\r\n\r\n")).lower()
    length = int(head.split(b"content-length: ")[1].split(b"\r")[0])
    body = await reader.readexactly(length)
    return int(head.split()[1]), json.loads(body) if b"application/json" in head else body


async def bytes_until_cut(reader):
    count = 0
    with suppress(ConnectionError):
        while data := await reader.read(MEGABYTE):
            count += len(data)
    return count


@pytest.mark.parametrize("sent", [b"", b"GET /wa", get(b"/wait")[:-2]])
@on_uvloop
async def test_a_client_that_never_finishes_its_head_is_cut(sent):
    async with site(patience_seconds=0.05) as served:
        reader, _ = await served.connect(sent)
        assert await bytes_until_cut(reader) == 0


@on_uvloop
async def test_dripping_a_head_buys_no_time():
    async with site(patience_seconds=0.1) as served:
        reader, writer = await served.connect(b"GET /wait HTTP/1.1\r\nA: ")
        cut = asyncio.create_task(bytes_until_cut(reader))
        while not cut.done():
            writer.write(b"a")
            await asyncio.wait([cut], timeout=0.02)
        assert cut.result() == 0


@on_uvloop
async def test_a_body_that_stops_coming_is_refused():
    async with site(patience_seconds=1) as served:
        status, body = await served.ask(post(b"{", length=100))
        assert (status, body["reason"]) == (408, "too_slow")


@on_uvloop
async def test_a_reply_that_is_not_read_is_given_up():
    async with site(patience_seconds=1) as served:
        await served.connect(get(b"/large"))
        await served.began.wait()
        while not served.transport.is_closing():
            await asyncio.sleep(0.02)
        assert (await served.ask(post()))[0] == 200


@on_uvloop
async def test_the_servers_own_wait_does_not_count_against_the_client():
    async with site(patience_seconds=1) as served:
        patient, _ = await served.connect(get(b"/wait"))
        await served.began.wait()
        silent, _ = await served.connect()
        await bytes_until_cut(silent)
        served.released.set()
        assert await reply(patient) == (200, {})


@on_uvloop
async def test_hanging_up_ends_a_waiting_handler():
    async with site() as served:
        _, writer = await served.connect(get(b"/wait"))
        await served.began.wait()
        writer.close()
        await served.ended.wait()
        assert not served.released.is_set()


@on_uvloop
async def test_a_full_server_cuts_its_longest_unserved_connection_for_a_newcomer():
    async with site(connections=2) as served:
        (first, first_writer), (second, second_writer) = [await served.connect() for _ in range(2)]
        for reader, writer in (second, second_writer), (first, first_writer):
            writer.write(post())
            await reply(reader)
        assert await served.ask(post()) == (200, {})
        assert await bytes_until_cut(second) == 0
        first_writer.write(post())
        assert await reply(first) == (200, {})


@on_uvloop
async def test_unread_replies_cannot_fill_the_memory():
    async with site(buffered_bytes=MEGABYTE) as served:
        reader, _ = await served.connect(get(b"/large"))
        assert await bytes_until_cut(reader) < 24 * MEGABYTE
        assert await served.ask(post()) == (200, {})


@on_uvloop
async def test_unfinished_requests_cannot_fill_the_memory():
    async with site(buffered_bytes=500_000) as served:
        larger, _ = await served.connect(post(b" " * 400_000, length=600_000))
        smaller, writer = await served.connect(post(b" " * 200_000, length=200_002))
        assert await bytes_until_cut(larger) == 0
        writer.write(b"{}")
        assert await reply(smaller) == (200, {})


@pytest.mark.parametrize(
    ("sent", "status", "reason"),
    [
        (post(b"", length=10**12), 413, "too_large"),
        (
            b"POST /echo HTTP/1.1\r\nHost: h\r\nTransfer-Encoding: chunked\r\n\r\n100000\r\n"
            + bytes(MEGABYTE),
            413,
            "too_large",
        ),
        (post(b"[" * 500_000), 400, "malformed"),
        (post(b"\xff\xfe\xfd"), 400, "malformed"),
        (get(b"/echo"), 405, "method_not_allowed"),
        (get(b"/nothing"), 404, "not_found"),
    ],
    ids=["announced", "chunked", "nested", "not text", "method", "path"],
)
@on_uvloop
async def test_every_refusal_has_the_one_form(sent, status, reason):
    async with site() as served:
        found, body = await served.ask(sent)
        assert found == status
        assert body == {"success": False, "error": body["error"], "code": status, "reason": reason}


@on_uvloop
async def test_bytes_that_are_not_http_get_a_400_and_no_log(caplog):
    async with site() as served:
        assert (await served.ask(b"\x16\x03\x01 junk\r\n\r\n"))[0] == 400
    assert not caplog.records


@on_uvloop
async def test_what_a_gateway_has_passed_on_no_longer_counts_as_buffered():
    async def echo(request):
        await (socket := web.WebSocketResponse()).prepare(request)
        async for message in socket:
            await socket.send_bytes(message.data)
        return socket

    inner, outer = application(), application()
    behind, before = (Endpoint(LOOPBACK, 0).bind() for _ in range(2))
    inner.router.add_get("/v1/echo", echo)
    pass_on(outer, "relay", f"http://{Endpoint.of(behind)}")
    async with (
        serving(inner, behind),
        serving(outer, before, HttpLimits(buffered_bytes=5000)),
        aiohttp.ClientSession() as session,
        session.ws_connect(f"http://{Endpoint.of(before)}/relay/v1/echo") as socket,
    ):
        for _ in range(10):
            await socket.send_bytes(bytes(1000))
            assert (await socket.receive()).data == bytes(1000)


class Caller:
    """Stands for a connection, since a test can only really call from loopback."""

    def __init__(self, connections, host):
        self.connections, self.network, self.is_cut = connections, network_of(host), False
        connections.enter(self)

    def cut(self):
        self.is_cut = True
        self.connections.leave(self)


def test_a_network_that_opens_too_many_connections_loses_only_its_own():
    connections = Connections(HttpLimits(network_connections=3))
    bystander = Caller(connections, "2001:db8:0:1::1")
    greedy = [Caller(connections, f"2001:db8::{number}") for number in range(1, 6)]
    assert [caller.is_cut for caller in greedy] == [True, True, False, False, False]
    assert not bystander.is_cut


def test_a_full_server_takes_room_from_the_network_that_holds_most():
    connections = Connections(HttpLimits(connections=4, buffered_bytes=100))
    bystander = Caller(connections, "192.0.2.1")
    greedy = [Caller(connections, host) for host in ("192.0.2.2", "::ffff:192.0.2.2") * 2]
    assert [caller.is_cut for caller in greedy] == [True, False, False, False]
    for caller, size in zip([*greedy[1:], bystander], (20, 30, 20, 40), strict=True):
        connections.hold(caller, size)
    assert [caller.is_cut for caller in greedy] == [True, False, True, False]
    assert not bystander.is_cut


def test_with_spare_connections_it_is_the_newcomer_that_is_cut():
    connections = Connections(HttpLimits(connections=3, network_connections=1, spare_connections=1))
    greedy = [Caller(connections, f"2001:db8::{number}") for number in range(1, 4)]
    assert [caller.is_cut for caller in greedy] == [False, False, True]
    assert connections.crowding("2001:db8::") == "an address has at most 1 connections"
    assert connections.crowding("2001:db8:0:1::") is None
    local = [Caller(connections, LOOPBACK) for _ in range(3)]
    assert [caller.is_cut for caller in local] == [False, False, True]
    assert "all the connections" in connections.crowding(LOOPBACK)


def test_a_proxy_has_no_limit_but_the_rest_of_its_network_has():
    connections = Connections(HttpLimits(), map(ip_address, ["192.0.2.9", "2001:db8::9"]))

    def is_limited(host):
        return connections.is_limited(connections.network_behind(host, ""))

    assert not any(
        map(is_limited, ["192.0.2.9", "::ffff:192.0.2.9", "2001:db8::9", "::1", LOOPBACK])
    )
    assert all(map(is_limited, ["192.0.2.8", "2001:db8::8"]))


def test_only_a_named_proxy_is_believed_and_only_in_its_last_entry():
    behind = Connections(HttpLimits(), [ip_address("192.0.2.9")]).network_behind
    for proxy in "192.0.2.9", "::ffff:192.0.2.9", "::1":
        assert behind(proxy, "198.51.100.1, 2001:db8::5") == "2001:db8::"
    assert behind("192.0.2.8", "198.51.100.1") == "192.0.2.8"
    assert behind("192.0.2.9", "198.51.100.1, unknown") == "192.0.2.9"


def test_behind_a_proxy_each_client_has_its_own_limit():
    connections = Connections(HttpLimits(network_connections=2), [ip_address("192.0.2.9")])
    callers = [Caller(connections, "192.0.2.9") for _ in range(4)]
    for caller, client in zip(callers, ["198.51.100.1", *["198.51.100.2"] * 3], strict=True):
        connections.serve(caller, client)
    assert [caller.is_cut for caller in callers] == [False, True, False, False]

"""The relay's processor time and memory, beside a bare forwarder's. It reads Linux's /proc."""

import asyncio
import re
import shutil
import socket
import tempfile
from contextlib import ExitStack, contextmanager
from itertools import count, islice
from pathlib import Path

import uvloop

from bench.forwarder import allow_open_files, forwarder
from bench.measure import Row, interleave
from mano.channel.frames import Stored, encode_frame
from mano.channel.signatures import Signer
from mano.channel.trust import Anchor
from mano.relay.store import RelayStore
from tests.kit.programs import Process, Server
from tests.relay.client import Game, dial, log_both_in, run_of

GAMES = 100
MOVES = 200
ROUNDS = 7
IDLE_CONNECTIONS = 10_000

GENESIS_HASH = bytes(32)
SIGNERS = (Signer(b"\x01" * 32), Signer(b"\x02" * 32))
# A wallet sends the receipt that it answers along with its own.
FRAMES = [encode_frame(run_of(max(seq - 1, 1), seq)) for seq in range(1, MOVES + 1)]


class ForwarderSeat:
    def __init__(self, client):
        self.client = client
        self.send, self.receive = client.socket.send, client.socket.recv

    @classmethod
    async def pair(cls, url, app_id):
        return [cls(await dial(url, app_id)) for _ in SIGNERS]

    async def finish(self):
        pass


class RelaySeat(ForwarderSeat):
    @classmethod
    async def pair(cls, url, app_id):
        return [
            cls(client) for client in await log_both_in(url, Game(GENESIS_HASH, app_id, SIGNERS))
        ]

    async def finish(self):
        """The clock stops only once the game is on disk."""
        assert await self.client.flush() in ([Stored(MOVES - 1)], [Stored(MOVES)])


class NatsSeat:
    """Plain publish and subscribe, with nothing stored."""

    def __init__(self, client, subject):
        self.client, self.subject = client, subject

    @classmethod
    async def pair(cls, url, app_id):
        seats = [cls(await dial(url, app_id), f"{app_id}.{1 - seat}") for seat in (0, 1)]
        for number, seat in enumerate(seats):
            hello = f'CONNECT {{"verbose":false}}\r\nSUB {app_id}.{number} 1\r\nPING\r\n'
            await seat.client.socket.send(hello.encode())
            await seat.receive(b"PONG")
        return seats

    async def send(self, frame):
        await self.client.socket.send(
            b"PUB %s %d\r\n%s\r\n" % (self.subject.encode(), len(frame), frame)
        )

    async def receive(self, wanted=b"MSG"):
        while wanted not in await self.client.socket.recv():
            pass

    async def finish(self):
        pass


@contextmanager
def relay(folder, games):
    """A relay that has already learnt the seats of its games. Its node is down."""

    async def learn():
        store = await RelayStore.open(folder)
        await store.keep_anchor(Anchor(GENESIS_HASH))
        for app_id in range(games):
            await store.add_seats(app_id, [signer.account for signer in SIGNERS])
        await store.close()

    if not folder.exists():
        folder.mkdir()
        asyncio.run(learn())
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        node = f"127.0.0.1:{deaf.getsockname()[1]}"
        with Server(folder / "log", "mano-relay", "--data", folder, "--node", node) as server:
            yield server


@contextmanager
def nats(program, folder):
    settings = folder / "nats.conf"
    settings.write_text(
        'listen: "127.0.0.1:-1"\nwebsocket {listen: "127.0.0.1:-1", no_tls: true}\n'
    )
    with Process(folder / "nats.log", program, "-c", settings) as server:
        server.url = server.wait_for("Listening for websocket clients").split()[-1]
        yield server


def processor_seconds(server):
    threads = Path(f"/proc/{server.popen.pid}/task").iterdir()
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9


def resident_mebibytes(server):
    status = Path(f"/proc/{server.popen.pid}/status").read_text()
    return int(re.search(r"VmRSS:\s*(\d+)", status)[1]) / 1024


async def connect_pairs(server, kind, app_ids):
    pairs, app_ids = [], iter(app_ids)
    while batch := list(islice(app_ids, GAMES)):
        pairs += await asyncio.gather(*(kind.pair(server.url, app_id) for app_id in batch))
    return pairs


async def hang_up(pairs):
    await asyncio.gather(*(seat.client.close() for pair in pairs for seat in pair))


def cost_of_a_move(server, kind):
    """A measure, which plays fresh games each time that it is called."""
    app_ids = count()

    async def play(pair):
        for number, frame in enumerate(FRAMES):
            await pair[number % 2].send(frame)
            await pair[1 - number % 2].receive()
        for seat in pair:
            await seat.finish()

    async def measure():
        pairs = await connect_pairs(server, kind, islice(app_ids, GAMES))
        before = processor_seconds(server)
        await asyncio.gather(*map(play, pairs))
        spent = processor_seconds(server) - before
        await hang_up(pairs)
        return spent / (GAMES * MOVES)

    return lambda: uvloop.run(measure())


def idle_memory(start, kind):
    """A measure, which starts a fresh server each time that it is called."""

    async def measure(server):
        pairs = await connect_pairs(server, kind, range(IDLE_CONNECTIONS // 2))
        resident = resident_mebibytes(server)
        server.popen.kill()
        await hang_up(pairs)
        return resident

    def once():
        with start() as server:
            return uvloop.run(measure(server))

    return once


def processor_rows(folder):
    with ExitStack() as stack:
        measures = [
            cost_of_a_move(
                stack.enter_context(relay(folder / "busy", GAMES * (ROUNDS + 1))), RelaySeat
            ),
            cost_of_a_move(stack.enter_context(forwarder(folder / "forwarder.log")), ForwarderSeat),
        ]
        if program := shutil.which("nats-server"):
            measures.append(cost_of_a_move(stack.enter_context(nats(program, folder)), NatsSeat))
        ours, bare, *others = interleave(*measures, rounds=ROUNDS)
    yield Row(f"Relay CPU for each move, {GAMES} games at once, on disk", ours, bare, 2)
    for theirs in others:
        yield Row("The same, beside nats-server storing nothing", ours, theirs, None)


def memory_rows(folder):
    ours, bare = interleave(
        idle_memory(lambda: relay(folder / "idle", IDLE_CONNECTIONS // 2), RelaySeat),
        idle_memory(lambda: forwarder(folder / "forwarder.log"), ForwarderSeat),
        rounds=2,
    )
    yield Row(f"Relay memory with {IDLE_CONNECTIONS:,} idle connections", ours, bare, 1.5, "MiB")


def rows():
    allow_open_files()
    with tempfile.TemporaryDirectory() as folder:
        yield from processor_rows(Path(folder))
        yield from memory_rows(Path(folder))

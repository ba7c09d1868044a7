"""A relay as the wallet meets it. It may be down, hang up, or lose what it should pass on."""

import asyncio
from collections import deque
from contextlib import asynccontextmanager
from functools import partial

from mano.channel import frames
from mano.channel.replies import Unreachable
from tests.simulation.network import Wire


class Relay:
    def __init__(self, clock, wallet, trouble=0):
        self._clock, self._wallet, self._trouble = clock, wallet, trouble
        self._out, self._back = Wire(clock, trouble), Wire(clock, trouble)
        self.opponent = None
        self.down_until = 0
        self.mailbox = ()
        """The honest seat's receipts."""
        self._waiting = {}
        """The opponent's last frame of each kind, which each login is given."""
        self._socket = None

    @property
    def connected(self):
        return self._socket is not None

    def carry(self, frame, surely=False):
        """Take a frame from the opponent, and say whether it will arrive."""
        arrive = partial(self._arrive, frame)
        if surely:
            self._clock.after(0, arrive)
        return surely or self._back.send(arrive)

    def _arrive(self, frame):
        self._waiting[type(frame)] = frame
        if isinstance(frame, frames.Agree):
            self._wallet.witness.offered(frame)
        if self._socket:
            self._socket.put(frame)
            self._wallet.run()

    @asynccontextmanager
    async def connect(self):
        if self._clock.height < self.down_until:
            raise Unreachable("the relay is down", "relay_unreachable")
        self._socket = _Socket(self._take, self._wallet.witness.received)
        self._socket.put(frames.Challenge(bytes(32)))
        try:
            yield self._socket
        finally:
            self._socket = None

    def _take(self, frame):
        put = self._socket.put
        match frame:
            case frames.Login(since=since):
                put(frames.Presence(self.opponent is not None))
                if len(self.mailbox) > since:
                    put(frames.Receipts(since + 1, self.mailbox[since:]))
                put(*self._waiting.values(), frames.Stored(len(self.mailbox)))
            case frames.Flush():
                put(frames.Stored(len(self.mailbox)))
            case frames.Receipts() if self.opponent:
                self._pass_on(frame)
            case frames.Agree():
                self._wallet.witness.agreed(frame)
                self._wallet.done("agreeing")
            case frames.Resign() if self.opponent:
                self._wallet.witness.told_resignation = True
                self._out.send(self.opponent.hear_resignation)

    def _pass_on(self, run):
        clock = self._clock
        transcript = self._wallet.witness.released(run.first_seq, run.receipts)
        if clock.chance(self._trouble / 4):
            clock.note("relay hung up")
            clock.wake(1)
            raise Unreachable("the connection was lost", "relay_unreachable")
        if not self._out.send(partial(self._hand_over, transcript)):
            clock.wake(3)
        held = len(self.mailbox)
        if run.first_seq <= held + 1 <= transcript.seq:
            # As in the real one, only the last receipt may be replaced.
            kept = max(held - 1, run.first_seq - 1)
            self.mailbox = self.mailbox[:kept] + transcript.receipts[kept:]
            self._wallet.done("sending")

    def _hand_over(self, transcript):
        self.opponent.hear(transcript)
        self.carry(frames.Have(transcript.seq))


class _Socket:
    def __init__(self, take, received):
        self._take, self._received = take, received
        self._frames = deque()
        self._arrived = asyncio.Event()

    def put(self, *sent):
        self._frames += sent
        self._arrived.set()

    async def send(self, frame):
        self._take(frame)

    async def recv(self):
        if not self._frames:
            self._arrived.clear()
            await self._arrived.wait()
        frame = self._frames.popleft()
        if isinstance(frame, frames.Receipts):
            self._received(frame.first_seq, frame.receipts)
        return frame

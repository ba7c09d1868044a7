"""Waiting in a line in which nobody gains by sending more."""

import asyncio
from collections import OrderedDict, deque
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager

_Callers = OrderedDict[Hashable, deque[asyncio.Future[None]]]


class Turns:
    """Lets so many go at once. Kinds of work take turns, and within a kind so do callers."""

    def __init__(self, at_once: int) -> None:
        self._free = at_once
        self._waiting = OrderedDict[Hashable, _Callers]()

    @asynccontextmanager
    async def held(self, kind: Hashable, caller: Hashable) -> AsyncIterator[None]:
        await self._take(kind, caller)
        try:
            yield
        finally:
            self._pass_on()

    async def wait(self, kind: Hashable, caller: Hashable) -> None:
        """Take a turn that ends when the event loop has gone round.

        So timers, sockets and threads are seen to between any two turns, however many wait.
        """
        await self._take(kind, caller)
        asyncio.get_running_loop().call_soon(self._pass_on)

    async def _take(self, kind: Hashable, caller: Hashable) -> None:
        if self._free:
            self._free -= 1
            return
        turn = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(kind, OrderedDict()).setdefault(caller, deque()).append(turn)
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():
                self._pass_on()
            raise

    def _pass_on(self) -> None:
        while self._waiting:
            kind, callers = self._waiting.popitem(last=False)
            caller, line = callers.popitem(last=False)
            turn = line.popleft()
            if line:
                callers[caller] = line
            if callers:
                self._waiting[kind] = callers
            if not turn.cancelled():
                turn.set_result(None)
                return
        self._free += 1

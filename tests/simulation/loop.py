"""Event loops with no sockets, threads or real time. Each stands for one process."""

import asyncio
import heapq
import itertools
import logging
from collections import deque
from contextlib import contextmanager

_MOST_CALLS = 100_000


class Loop(asyncio.AbstractEventLoop):
    """It runs only within `settle`, and its time passes only through `skip`."""

    def __init__(self):
        self._now = 0.0
        self._ready = deque()
        self._timers = []
        self._order = itertools.count()
        self._tasks = {}
        self._errors = []

    def settle(self):
        """Run until every task waits. Timers come last, and then only those that are due."""
        self._drain()
        while self._timers and self._timers[0][0] <= self._now:
            self._ready.append(heapq.heappop(self._timers)[-1])
            self._drain()

    def _drain(self):
        ready = self._ready
        asyncio._set_running_loop(self)
        try:
            for _ in range(_MOST_CALLS):
                if not ready:
                    break
                call = ready.popleft()
                if call.callback:
                    call.run()
            else:
                raise RuntimeError("a process never came to rest")
        finally:
            asyncio._set_running_loop(None)
        if self._errors:
            raise self._errors.pop()

    def call(self, function):
        """For what reads the process's clock, and waits for nothing."""
        asyncio._set_running_loop(self)
        try:
            return function()
        finally:
            asyncio._set_running_loop(None)

    def skip(self, seconds):
        """Let time pass at a stroke, as on a machine that stalls. Timers fire late, never early."""
        self._now += seconds

    def stop(self):
        """End every task, so that none is left for the garbage collector to end."""
        while self._tasks:
            self.cancel_tasks()
            self._drain()

    def cancel_tasks(self):
        for task in self._tasks:
            task.cancel()

    def time(self):
        return self._now

    def call_soon(self, callback, *arguments, context=None):
        call = _Call(callback, arguments)
        self._ready.append(call)
        return call

    def call_at(self, when, callback, *arguments, context=None):
        call = _Call(callback, arguments)
        heapq.heappush(self._timers, (when, next(self._order), call))
        return call

    def call_later(self, delay, callback, *arguments, context=None):
        return self.call_at(self._now + delay, callback, *arguments)

    def create_future(self):
        return asyncio.Future(loop=self)

    def create_task(self, coroutine, *, name=None, **_):
        task = asyncio.Task(coroutine, loop=self, name=name)
        self._tasks[task] = None
        task.add_done_callback(self._tasks.pop)
        return task

    def call_exception_handler(self, context):
        self._errors.append(context.get("exception") or RuntimeError(context["message"]))

    def get_debug(self):
        return False

    def is_running(self):
        return True


@contextmanager
def logged_faults():
    """The programs outlive a fault of their own, and only log it. Here it fails the run."""
    logger, faults = logging.getLogger("mano"), []
    handler = logging.Handler()
    handler.emit = lambda record: record.exc_info and faults.append(record.exc_info[1])
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        if faults:
            raise faults[0]


class _Call:
    __slots__ = "arguments", "callback"

    def __init__(self, callback, arguments):
        self.callback, self.arguments = callback, arguments

    def run(self):
        self.callback(*self.arguments)

    def cancel(self):
        self.callback = None

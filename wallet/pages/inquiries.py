"""Questions for the node that a page does not wait long for, since a node can hang."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from functools import partial
from typing import Any, TypeVar

from mano.channel.replies import Unreachable
from mano.service.runtime.tasks import Notifier, stop

PATIENCE_SECONDS = 2.0

T = TypeVar("T")


class Inquiries:
    def __init__(self, changed: Notifier) -> None:
        self._changed = changed
        self._open: dict[Hashable, asyncio.Task[Any]] = {}
        self._late: set[asyncio.Task[Any]] = set()

    async def answer(self, topic: Hashable, ask: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """A late one raises `Unreachable` and goes on, and pages are told when to ask again."""
        if topic not in self._open:
            self._open[topic] = asyncio.create_task(ask())
            self._open[topic].add_done_callback(partial(self._came, topic))
        task: asyncio.Task[T] = self._open[topic]
        if task not in self._late:
            await asyncio.wait([task], timeout=PATIENCE_SECONDS)
        if task.done():
            self._forget(topic, task)
            return task.result()
        self._late.add(task)
        raise Unreachable("the node has not answered yet", "node_unreachable")

    def _came(self, topic: Hashable, task: asyncio.Task[Any]) -> None:
        if not task.cancelled():
            task.exception()  # Or asyncio would log it as lost, if its page has closed.
        if task in self._late:
            self._late.remove(task)
            self._changed.notify()
        # An answer that no page comes for must not be shown later as new.
        task.get_loop().call_later(PATIENCE_SECONDS, self._forget, topic, task)

    def _forget(self, topic: Hashable, task: asyncio.Task[Any]) -> None:
        if self._open.get(topic) is task:
            del self._open[topic]

    async def close(self) -> None:
        await stop(*(task for task in self._open.values() if not task.done()))

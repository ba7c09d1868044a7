"""A node that fails or lies, made from an honest one's client."""

import asyncio
from collections import Counter
from contextlib import asynccontextmanager

from mano.channel.replies import Unreachable

HANGS = object()


class Bent:
    """Each keyword names a request. It gives a function of the true answer, an error, or `HANGS`.

    The function for `apps` applies to each listed app. A bent `submit` never reaches the node.
    """

    def __init__(self, client, **bends):
        self.client, self.url, self.bends = client, getattr(client, "url", None), bends
        self.asked = Counter()

    def __getattr__(self, name):
        async def request(*arguments):
            self.asked[name] += 1
            bend = self.bends.get(name)
            if bend is HANGS:
                await asyncio.Future()
            if isinstance(bend, Exception):
                raise bend
            if bend and name == "submit":
                return bend(*arguments)
            answer = await getattr(self.client, name)(*arguments)
            return bend(answer) if bend else answer

        return request

    @asynccontextmanager
    async def feed(self, since):
        """With `feed=None` it has none. Else what is bent in `read` is bent here too."""

        async def bent_reading():
            reading, bend = await next_reading(), self.bends.get("read", lambda reading: reading)
            if bend is HANGS:
                await asyncio.Future()
            if isinstance(bend, Exception):
                raise bend
            return bend(reading)

        self.asked["feed"] += 1
        if "feed" in self.bends:
            raise Unreachable("it has no feed", "node_unreachable")
        async with self.client.feed(since) as next_reading:
            yield bent_reading

    async def apps(self, **query):
        self.asked["apps"] += 1
        async for app in self.client.apps(**query):
            if app := self.bends.get("apps", lambda app: app)(app):
                yield app

"""A node that fails or lies, made from an honest one's client."""

import asyncio
from collections import Counter
from contextlib import asynccontextmanager
from types import SimpleNamespace

from msgspec.structs import replace

from mano.channel.replies import Unreachable

HANGS = object()


class Bent:
    """Each keyword names a request. It gives a function of the true answer, an error, or `HANGS`.

    The function for `app` applies to the listed apps too. A bent `submit` never reaches the node.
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
    async def feed(self):
        """With `feed=None` it has none. Else what is bent in `info` and `app` is bent here too."""
        self.asked["feed"] += 1
        if "feed" in self.bends:
            raise Unreachable("it has no feed", "node_unreachable")
        async with self.client.feed() as feed:
            yield SimpleNamespace(send=feed.send, receive=lambda: self._bent_update(feed))

    async def _bent_update(self, feed):
        update, bend = await feed.receive(), self.bends.get("info", lambda info: info)
        if bend is HANGS:
            await asyncio.Future()
        if isinstance(bend, Exception):
            raise bend
        bend_app = self.bends.get("app", lambda app: app)
        shown = {app.id: bend_app(app) for app in update.apps}
        hidden = tuple(app_id for app_id, app in shown.items() if app is None)
        apps = tuple(filter(None, shown.values()))
        return replace(bend(update), apps=apps, unknown=update.unknown + hidden)

    async def apps(self, **query):
        self.asked["apps"] += 1
        async for app in self.client.apps(**query):
            if app := self.bends.get("app", lambda app: app)(app):
                yield app

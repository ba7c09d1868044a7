"""Following the chain for one account, in snapshots."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from mano.channel.accounts import Account
from mano.channel.apps import App
from mano.channel.receipts import Receipt
from mano.channel.replies import NodeInfo
from mano.rules.errors import ManoError
from mano.service.chain.accountview import AccountView
from mano.service.chain.nodes import USUAL_LAG, CheckedNode, NodeApi, Nodes
from mano.service.chain.nodeview import RETRY_SECONDS
from mano.service.chain.proofs import KnownTerms
from mano.service.chain.worstcase import Shown, Version, worst_case
from mano.service.runtime.recent import Recent
from mano.service.runtime.tasks import stop

_ENDS_REMEMBERED = 1024


@dataclass(frozen=True, slots=True)
class Snapshot:
    info: NodeInfo
    balance: int
    games: Mapping[int, Shown]
    failures: Mapping[int, ManoError]
    """Games that could not be read. One game's trouble hides no other."""


class Tracker:
    """Tracks the named games, or else each of the account's until a snapshot has shown its end.

    `held` gives the receipts that are stored for a game, by which nodes that differ are judged.
    `known` gives a game with the terms under which it is being played. Only blocks outrank it.
    """

    def __init__(
        self,
        nodes: Nodes[NodeApi],
        account: Account,
        games: Sequence[int] | None = None,
        held: Callable[[int], Sequence[Receipt]] = lambda app_id: (),
        known: Callable[[int], App | None] = lambda app_id: None,
    ) -> None:
        self._nodes, self._account, self._named, self._held = nodes, account, games, held
        self._terms = KnownTerms(known)
        self._views: dict[CheckedNode[NodeApi], AccountView] = {}
        self._following: dict[AccountView, asyncio.Task[None]] = {}
        self._readings: dict[AccountView, int] = {}
        self._ended = Recent[int, bool](_ENDS_REMEMBERED)

    def _view(self, node: CheckedNode[NodeApi]) -> AccountView:
        if node not in self._views:
            view = AccountView(node, self._account, self._named, self._terms)
            # A node that is named later does not list a game that has ended meanwhile.
            for other in self._views.values():
                view.games |= other.games
            self._views[node] = view
        return self._views[node]

    def _present(self) -> list[AccountView]:
        return [self._view(node) for node in self._nodes.all]

    async def look(self, wait: bool = False) -> Snapshot:
        """The chain as it is now. With `wait`, as it is once a node has next been heard from."""
        while True:
            if wait:
                await self._await_news()
            else:
                await self._nodes.ask_all(lambda node: self._view(node).refresh())
            # The nodes may have been changed meanwhile.
            if any(view.info for view in self._present()):
                return self._snapshot()

    async def _await_news(self) -> None:
        nodes, views = self._nodes, self._present()
        await stop(*(self._following.pop(view) for view in self._following.keys() - views))
        for view in views:
            if view not in self._following:
                name = f"the reading of {view.node.client.url}"
                self._following[view] = nodes.tasks.start(name, view.follow)

        def has_news() -> bool:
            return any(view.readings != self._readings.get(view, 0) for view in views)

        await nodes.changed.until(lambda: has_news() or self._error() or views != self._present())
        if error := self._error():
            raise error

    def _error(self) -> ManoError | None:
        return self._nodes.leader.error if all(node.error for node in self._nodes.all) else None

    def _snapshot(self) -> Snapshot:
        self._views = {view.node: view for view in self._present()}
        self._readings = {view: view.readings for view in self._views.values()}
        read = [view for node in self._nodes.by_trust if (view := self._views[node]).info]
        views = [view for view in read if view.node.answering] or read
        ids = dict.fromkeys(app_id for view in views for app_id in view.games)
        failures = {
            app_id: error
            for view in reversed(views)
            for app_id, error in view.failures.items()
            if app_id not in ids and not self._ended.get(app_id)
        }
        games = {}
        for app_id in ids:
            try:
                games[app_id] = self._choose(app_id, views)
            except ManoError as error:
                failures[app_id] = error
        if self._named is None:
            self._retire(games)
        return Snapshot(self._nodes.info, min(view.balance for view in views), games, failures)

    def _choose(self, app_id: int, views: Sequence[AccountView]) -> Shown:
        known, versions = self._terms.of(app_id), []
        for view in views:
            shown = view.games.get(app_id)
            if view.info and shown and (known is None or shown.app.fits(known)):
                lead = view.info.height - self._nodes.info.height
                lead = lead if self._nodes.several and abs(lead) > USUAL_LAG else 0
                versions.append(Version(shown, lead, not view.node.sound))
        if not versions:
            message = "the node gives this game other terms than it has had"
            raise ManoError(message, "node_inconsistent")
        first = versions[0].shown
        if all(one.shown.app == first.app and not one.lead for one in versions):
            return first
        return worst_case(versions, self._account, self._held(app_id))

    def _retire(self, games: dict[int, Shown]) -> None:
        """A node that was away shows an end later than the others, and it is not told again."""
        for app_id, shown in list(games.items()):
            if shown.app.ended:
                for view in self._views.values():
                    view.forget_if_ended(app_id)
                if self._ended.get(app_id):
                    del games[app_id]
            if shown.app.ended or self._ended.get(app_id):
                self._ended.put(app_id, shown.app.ended)

    async def look_patiently(self, wait: bool = False) -> Snapshot:
        """Look, however long the node takes to allow it."""
        while True:
            try:
                return await self.look(wait)
            except ManoError:
                await asyncio.sleep(RETRY_SECONDS)

    async def close(self) -> None:
        await stop(*self._following.values())
        self._following = {}

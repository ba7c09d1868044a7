"""What one node shows of an account's games."""

from collections.abc import Sequence

from mano.channel.accounts import Account
from mano.channel.apps import App, short_id
from mano.channel.feed import Watch
from mano.channel.replay import Transcript
from mano.channel.replies import Unreachable
from mano.rules.errors import ManoError
from mano.service.chain.nodes import CheckedNode, NodeApi, unended_apps
from mano.service.chain.nodeview import NodeView, Reading
from mano.service.chain.proofs import KnownTerms
from mano.service.chain.worstcase import Shown

_TRIES = 5


class AccountView(NodeView):
    def __init__(
        self,
        node: CheckedNode[NodeApi],
        account: Account,
        named: Sequence[int] | None,
        terms: KnownTerms,
    ) -> None:
        super().__init__(node)
        self._account = account
        self._named = named
        self._terms = terms
        self.balance = 0
        self.games: dict[int, Shown] = {}
        self.failures: dict[int, ManoError] = {}

    def forget_if_ended(self, app_id: int) -> None:
        if app_id in self.games and self.games[app_id].app.ended:
            del self.games[app_id]

    def watched(self) -> Watch:
        mine = (self._account,)
        if self._named is None:
            # A player's ended games are not sent, and one may have ended while the feed was down.
            return Watch((*self.games, *self.failures), players=mine, balances=mine)
        return Watch(tuple(self._named), balances=mine)

    async def ask(self) -> Reading:
        client = self.node.client
        apps: dict[int, App | None] = {}
        if self._named is None:
            apps |= await unended_apps(client, self._account)
        for app_id in self._named or [*self.games, *self.failures]:
            if app_id not in apps:
                apps[app_id] = await client.app(app_id)
        return Reading(apps, await client.balance(self._account))

    async def take(self, reading: Reading) -> None:
        if reading.balance is not None:
            self.balance = reading.balance
        # A feed does not repeat a game, so one that could not be read is asked for again.
        again = [app_id for app_id in self.failures if app_id not in reading.apps]
        apps = {**reading.apps, **{app_id: await self.node.client.app(app_id) for app_id in again}}
        for app_id, app in apps.items():
            if self._named is not None and app_id not in self._named:
                continue
            try:
                self.games[app_id] = await self._with_receipts(app_id, app)
                self.failures.pop(app_id, None)
            except Unreachable:
                raise
            except ManoError as error:
                self.games.pop(app_id, None)
                self.failures[app_id] = error

    async def _with_receipts(self, app_id: int, app: App | None) -> Shown:
        """The app and its receipts are two requests, and a block may come between them."""
        client, before = self.node.client, self.games.get(app_id)
        for _ in range(_TRIES):
            if app is None or app.id != app_id:
                raise ManoError(f"there is no game {short_id(app_id)} on this chain", "unknown_app")
            if before and before.app == app:
                return before
            await self._terms.check(self.node, app)
            if app.opening_seat is None or (app.channel and not app.claim and not app.ended):
                return Shown(app)
            known = Transcript.start(app.terms())
            if before and before.claimed and before.app.fits(app):
                known = before.claimed
            claimed = known.branch(1, await client.receipts(app_id), trusted=not app.channel)
            if app.ended or _agree(app, claimed):
                return Shown(app, claimed)
            app = await client.app(app_id)
        raise ManoError("the node's app and its receipts disagree", "node_inconsistent")


def _agree(app: App, claimed: Transcript) -> bool:
    if app.claim is None:
        return claimed.seq == app.seq
    claim, end = app.claim, claimed.position
    said = claim.final_seq, claim.outcome, claim.winner_seat, claim.turn, claim.pays
    return said == (claimed.seq, end.outcome, end.winner_seat, end.turn, app.price(end))

"""Answering for the seats of one game, on what one node shows of it."""

import logging
from dataclasses import dataclass

from mano.channel.accounts import Account
from mano.channel.apps import App, short_id
from mano.channel.replies import NodeInfo
from mano.channel.transactions import Transaction
from mano.rules.errors import ManoError
from mano.service.alerts.alert import REMINDERS, Alert
from mano.service.chain.nodehealth import GRACE_BLOCKS
from mano.service.chain.nodes import LOST_RACE, CheckedNode, NodeApi
from mano.tower import deposits
from mano.tower.holdings import Holdings
from mano.wallet.safety.situation import Need

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Standing:
    """Where a game stands after it was tended."""

    alerts: tuple[Alert, ...] = ()
    filing_since: int | None = None
    """The height from which a filing has been sent, that the chain does not show yet."""
    pace: int = 1

    @property
    def is_quiet(self) -> bool:
        return not self.alerts and self.filing_since is None

    def next_height(self, height: int) -> int | None:
        """When the game has to be tended again, even if nothing changes on the chain."""
        if self.filing_since is not None or any(a.kind == "not_watched" for a in self.alerts):
            return height + 1
        reminders = (
            a.deadline - left * self.pace for a in self.alerts if a.deadline for left in REMINDERS
        )
        return min((at for at in reminders if at > height), default=None)


class ClaimAnswerer:
    def __init__(self, holdings: Holdings, node: CheckedNode[NodeApi]) -> None:
        self._holdings = holdings
        self._node = node
        self.filings = 0

    async def tend(self, app: App, info: NodeInfo, before: Standing) -> Standing:
        since = info.height if before.filing_since is None else before.filing_since
        since, filing = min(since, info.height), False
        alerts: list[Alert] = []
        for account, length in (await self._holdings.store.lengths(app.id)).items():
            seat = app.seat_of(account)
            if seat is None:
                continue
            if deposits.is_unanswerable(app, length):
                if app.claim and deposits.awaits_move(app, seat):
                    deadline = app.claim.challenge_deadline_height
                    alerts.append(Alert.of_need(Need.MOVE, app, account, deadline, info))
                    alerts += await self._lacks_fee(app, account, info.min_fee, deadline, info)
            elif kept := await self._holdings.store.settlement(app.id, account):
                decision = deposits.verdict(app, seat, self._holdings.transcript(app, kept), info)
                if decision.filing:
                    filing = True
                    alerts += await self._file(app, kept, decision.deadline, info, since)
        return Standing(tuple(alerts), since if filing else None, app.pace)

    async def _file(
        self, app: App, kept: Transaction, deadline: int | None, info: NodeInfo, since: int
    ) -> list[Alert]:
        why = None
        if info.height - since >= GRACE_BLOCKS:
            why = "the node took it, and has put it in no block"
        for other in self._node.nodes.all:
            if other is not self._node:
                other.start(lambda node: self._submit(node, app, kept))
        try:
            await self._submit(self._node, app, kept)
        except ManoError as error:
            if why or error.reason not in LOST_RACE:
                why = str(error)
        if why is None:
            return []
        # An empty account is its owner's to mend, and no fault of the tower's.
        poor = await self._lacks_fee(app, kept.sender, kept.fee, deadline, info)
        return poor or [Alert.of_stall(why, app, kept.sender, deadline, info)]

    async def _submit(self, node: CheckedNode[NodeApi], app: App, kept: Transaction) -> None:
        if await node.client.submit(kept):
            self.filings += 1
            log.info("game %s: filing for %s", short_id(app.id), kept.sender)

    async def _lacks_fee(
        self, app: App, account: Account, fee: int, deadline: int | None, info: NodeInfo
    ) -> list[Alert]:
        poor = await self._node.client.balance(account) < fee
        return [Alert.of_need(Need.FEE, app, account, deadline, info)] if poor else []

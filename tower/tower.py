"""The tower: it takes deposits, and watches each of its nodes for claims."""

import asyncio
import logging
import sqlite3
from contextlib import suppress
from dataclasses import replace

from mano.channel.accounts import Account
from mano.channel.apps import App, short_id
from mano.channel.bodies import SettleApp
from mano.channel.receipts import Receipt
from mano.channel.replay import BadReceipt, Transcript
from mano.channel.replies import Refused
from mano.channel.topics import MOST_CHANGES
from mano.channel.transactions import Transaction
from mano.service.alerts.alarm import Alarm
from mano.service.alerts.alert import Alert
from mano.service.chain.nodes import CheckedNode, NodeApi, Nodes
from mano.service.runtime.tasks import stop
from mano.tower import deposits
from mano.tower.claimwatcher import ClaimWatcher
from mano.tower.holdings import DepositStore, Holdings, Topic
from mano.tower.intake import Intake, Offload

_OWN_FAULTS = ("not_filed", "not_watched")
"""The alerts about a game that are the tower's or its nodes' to mend, and not a player's."""

log = logging.getLogger(__name__)


class Tower:
    def __init__(
        self,
        store: DepositStore,
        nodes: Nodes[NodeApi],
        alarm: Alarm,
        max_games: int,
        offload: Offload = asyncio.to_thread,
    ) -> None:
        self.holdings = Holdings(store)
        self.nodes = nodes
        self.alarm = alarm
        self.watchers = {
            node: ClaimWatcher(node, self.holdings, self._tended) for node in nodes.all
        }
        self._max_games = max_games
        self._intake = Intake(offload, max_games)
        self._faults: dict[int, Alert] = {}

    @property
    def filings(self) -> int:
        return sum(watcher.answerer.filings for watcher in self.watchers.values())

    @property
    def height(self) -> int | None:
        info = self.watchers[self.nodes.leader].info
        return info.height if info else None

    async def load(self) -> None:
        self.holdings.games.update(await self.holdings.store.apps())

    async def deposit(self, settlement: Transaction) -> int:
        """Check and keep a seat's settlement, and give the length now on disk for that seat."""
        body, holdings = deposits.body_of(settlement), self.holdings
        info = self.nodes.info if self.nodes.answering else await self.nodes.check()
        deposits.check_envelope(settlement, info)
        self._require_room(body.app_id)
        kept = await holdings.store.settlement(body.app_id, settlement.sender)
        before = deposits.body_of(kept) if kept else None
        if before and body.final_seq <= before.final_seq:
            return before.final_seq
        # These very bytes will go on chain, so a signature that differs has to be checked too.
        checked = kept if before and body.extends(before) else None
        app, seat, transcript = await self._check(settlement, body, checked)
        if not transcript.seq:
            return 0
        due = deposits.verdict(replace(app, claim=None), seat, transcript, info).filing is not None
        await holdings.pin(info.genesis_hash)
        self._tell_watchers(app.id, await holdings.keep(app, settlement, transcript, due), due)
        return transcript.seq

    async def set_topic(self, app_id: int, account: Account, topic: Topic) -> Topic:
        """Keep a topic that the seat has signed, if it is the next change. Give the one held."""
        held = await self.holdings.store.topic(app_id, account)
        if topic.name == held.name or topic.serial != held.serial + 1:
            return held
        if topic.name and topic.serial > MOST_CHANGES:
            message = f"a seat can change its topic {MOST_CHANGES} times in a game"
            raise Refused(message, "too_many", 429)
        self._require_room(app_id)

        async def seated(node: CheckedNode[NodeApi]) -> tuple[App, int]:
            return deposits.seat_in(await node.client.app(app_id), account, from_offer=True)

        await self.nodes.ask_all(seated, linger=False)
        self._tell_watchers(
            app_id, await self.holdings.keep_topic(app_id, account, topic), due=False
        )
        held = await self.holdings.store.topic(app_id, account)
        # A claim that stands already was told to the old topic, or to none.
        self.alarm.end(alert.subject for alert in self._alerts(app_id) if alert.account == account)
        self.alarm.update(self._alerts(app_id), complete=False)
        return held

    def _require_room(self, app_id: int) -> None:
        if app_id not in self.holdings.games and len(self.holdings.games) >= self._max_games:
            message = f"the tower is full: it keeps {self._max_games:,} games"
            raise Refused(message, "tower_full", 429)

    def _tell_watchers(self, app_id: int, is_new: bool, due: bool) -> None:
        for watcher in self.watchers.values():
            if is_new:
                watcher.add(app_id)
            if due or app_id in watcher.claimed:
                watcher.schedule(app_id)

    async def _check(
        self, settlement: Transaction, body: SettleApp, checked: Transaction | None
    ) -> tuple[App, int, Transcript]:
        """Replay a settlement under the terms of its last deposit, or else of any node."""

        async def under(shown: App | None) -> tuple[App, int, Transcript]:
            app, seat = deposits.seat_in(shown, settlement.sender)
            held = (
                self.holdings.transcript(app, checked) if checked else Transcript.start(app.terms())
            )
            if not body.final_seq:
                return app, seat, held
            return app, seat, await self._intake.check(app, held, body, seat)

        async def as_shown_by(node: CheckedNode[NodeApi]) -> tuple[App, int, Transcript]:
            return await under(await node.client.app(body.app_id))

        if known := self.holdings.app_of(body.app_id, settlement.sender):
            try:
                return await under(known)
            except BadReceipt:
                if not self.nodes.several:
                    raise
        return (await self.nodes.ask_all(as_shown_by, linger=False))[0]

    async def receipts(self, app_id: int, account: Account) -> tuple[Receipt, ...]:
        kept = await self.holdings.store.settlement(app_id, account)
        return tuple(deposits.body_of(kept).receipts) if kept else ()

    async def resign(self, app_id: int, account: Account) -> None:
        await self.holdings.resign(app_id, account)

    async def troubles(self) -> list[Alert]:
        """Why the tower cannot be relied on now. One sound node is enough."""
        await self.holdings.probe()
        served = any(node.sound for node in self.nodes.all)
        nodes = self.nodes.tasks.alerts() if served else self.nodes.alerts(patient=False)
        return [*nodes, *self._own_alerts(), *self._faults.values()]

    def _own_alerts(self) -> list[Alert]:
        behind = [alert for watcher in self.watchers.values() for alert in watcher.alerts()]
        return [*filter(None, [self.holdings.trouble]), *behind]

    async def run(self) -> None:
        await self.load()
        tasks, running = self.nodes.tasks, []
        for node, watcher in self.watchers.items():
            for app_id in (app_id for app_id, due in self.holdings.games.items() if due):
                watcher.schedule(app_id)
            running.append(tasks.start(f"the reading of {node.client.url}", watcher.follow))
            running.append(tasks.start(f"the tending of games on {node.client.url}", watcher.work))
        try:
            await tasks.run_to_end("the raising of alerts", self._raise_own_alerts)
        finally:
            await stop(*running)

    async def _raise_own_alerts(self) -> None:
        alerts: list[Alert] = []
        while True:
            count = self.nodes.changed.count
            if self.nodes.genesis_hash:
                with suppress(sqlite3.Error):
                    await self.holdings.pin(self.nodes.genesis_hash)
            if self.holdings.trouble:
                await self.holdings.probe()
            before, alerts = alerts, [*self.nodes.alerts(), *self._own_alerts()]
            self._raise(alerts, before)
            await self.nodes.changed.after(count)

    def _alerts(self, app_id: int) -> list[Alert]:
        standings = (watcher.standings.get(app_id) for watcher in self.watchers.values())
        return [alert for standing in standings if standing for alert in standing.alerts]

    async def _tended(self, app_id: int, before: tuple[Alert, ...]) -> None:
        watchers, alerts = self.watchers.values(), self._alerts(app_id)
        self._raise(alerts, list(before))
        self._faults.pop(app_id, None)
        if fault := next((alert for alert in alerts if alert.kind in _OWN_FAULTS), None):
            self._faults[app_id] = fault
        # On one node's word, a liar could have the tower throw its receipts away.
        if all(app_id in watcher.ended for watcher in watchers):
            for watcher in watchers:
                watcher.ended.remove(app_id)
            await self.holdings.forget(app_id)
            log.info("game %s has ended, and is forgotten", short_id(app_id))

    def _raise(self, alerts: list[Alert], before: list[Alert]) -> None:
        self.alarm.end({alert.subject for alert in before} - {alert.subject for alert in alerts})
        self.alarm.update(alerts, complete=False)

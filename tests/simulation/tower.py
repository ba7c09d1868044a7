"""Towers as a wallet reaches them: the shipped one, and one that only wastes fees."""

import asyncio
import sqlite3

from mano.channel.replies import Unreachable
from mano.node.ledger.execution import body_of
from mano.service.alerts.alarm import Alarm
from mano.service.chain.nodes import Nodes
from mano.tower import tower
from mano.tower.store import SCHEMA, TowerStore
from mano.wallet.safety.situation import Need
from tests.simulation.keys import HONEST
from tests.simulation.loop import Loop
from tests.simulation.nodeclient import NodeClient
from tests.simulation.referee import Fault


class _Reached:
    """The way to a tower, which may be down, or slow to take a deposit, or lose one."""

    def __init__(self, clock, node, wallet, player, trouble):
        self._clock, self._node, self._wallet, self._player = clock, node, wallet, player
        self._trouble = trouble
        self.down_until = 0
        self.held = ()
        self._length = 0

    def _reach(self):
        if self._clock.height < self.down_until:
            raise Unreachable("the tower is down", "tower_unreachable")

    async def hand_over(self, settlement):
        self._reach()
        clock, receipts = self._clock, body_of(settlement).receipts
        if len(receipts) <= self._length:
            return await self._deposit(settlement)
        self._wallet.witness.released(1, receipts)
        if clock.chance(self._trouble):
            clock.note("slow tower")
            await asyncio.sleep(clock.random.choice((1, 3)))
        if clock.chance(self._trouble):
            clock.note("lost deposit")
            clock.wake(1)
            raise Unreachable("the connection was lost", "tower_unreachable")
        length, self._length = await self._deposit(settlement), len(receipts)
        self._wallet.done("backing up")
        return length

    async def receipts(self, signer, genesis_hash, app_id):
        self._reach()
        receipts = await self._receipts(app_id)
        self._wallet.witness.received(1, receipts)
        return receipts


class Tower(_Reached):
    def __init__(self, clock, node, wallet, player, trouble):
        super().__init__(clock, node, wallet, player, trouble)
        self._resigned = False
        self._loop, self._client = Loop(), NodeClient(node, self._submit)
        self._database = _Database()
        alarm = Alarm(print, tell=self._alert)
        nodes = Nodes([self._client], None)
        self._tower = tower.Tower(TowerStore(self._database), nodes, alarm, 1, _at_once)
        self._loop.create_task(self._tower.run())

    def look(self, seconds=0):
        self._loop.skip(seconds)
        self._client.announce()
        self._loop.settle()

    def close(self):
        self._loop.stop()
        self._database.close()

    async def resign(self, signer, genesis_hash, app_id):
        self._reach()
        await self._tower.resign(app_id, HONEST.account)
        self._resigned = True

    async def _deposit(self, settlement):
        length = await self._tower.deposit(settlement)
        if length > len(self.held):
            self.held = body_of(settlement).receipts
            self._clock.wake(1)
        return length

    async def _receipts(self, app_id):
        return await self._tower.receipts(app_id, HONEST.account)

    def _submit(self, sent):
        if self._resigned:
            self._wallet.witness.faults.add(Fault.CLAIMED_AFTER_RESIGNING)
        return self._node.take(sent, "tower alone" if self._player.away else "tower")

    def _alert(self, alert):
        assert alert.kind != "not_watched", alert
        if alert.kind == Need.MOVE:
            self._player.recall()


class WastefulTower(_Reached):
    """It guards nothing, and files whatever it was given, long after, at the seat's expense."""

    def look(self, seconds=0):
        pass

    def close(self):
        pass

    async def resign(self, signer, genesis_hash, app_id):
        pass

    async def _deposit(self, settlement):
        clock, length = self._clock, body_of(settlement).final_seq
        if length > self._length:
            clock.after(clock.delay(100), lambda: self._node.offer(settlement, "wasteful tower"))
        return length

    async def _receipts(self, app_id):
        return ()


async def _at_once(work, *arguments):
    return work(*arguments)


class _Database:
    """What `TowerStore` uses of its database, in memory and with no thread."""

    def __init__(self):
        self._db = sqlite3.connect(":memory:", isolation_level=None)
        self._db.executescript(";".join(SCHEMA.steps))
        self.close, self.reader = self._db.close, self

    async def writer(self):
        return self

    async def execute(self, query, values=()):
        self._db.execute(query, values)

    async def execute_fetchall(self, query, values=()):
        return self._db.execute(query, values).fetchall()

"""The tower's database: for each seat, the longest settlement that it has signed, and its topic."""

import asyncio
from collections.abc import Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Self

from mano.channel.accounts import Account
from mano.channel.transactions import Transaction
from mano.channel.trust import Anchor
from mano.service.runtime.database import Database, Schema
from mano.tower.holdings import Topic

MOST_IN_A_COMMIT = 128

SCHEMA = Schema(
    "tower store",
    b"mntw",
    (
        """
        CREATE TABLE chain (only INTEGER PRIMARY KEY CHECK (only = 1), genesis_hash BLOB NOT NULL);
        CREATE TABLE settlements (app_id INTEGER NOT NULL, account BLOB NOT NULL,
                                  final_seq INTEGER NOT NULL, due INTEGER NOT NULL,
                                  settlement BLOB NOT NULL, PRIMARY KEY (app_id, account))
        """,
        """
        CREATE TABLE resignations (app_id INTEGER NOT NULL, account BLOB NOT NULL,
                                   PRIMARY KEY (app_id, account));
        CREATE TABLE probe (only INTEGER PRIMARY KEY CHECK (only = 1), filler BLOB NOT NULL)
        """,
        """
        CREATE TABLE topics (app_id INTEGER NOT NULL, account BLOB NOT NULL, name TEXT NOT NULL,
                             serial INTEGER NOT NULL, PRIMARY KEY (app_id, account))
        """,
        "ALTER TABLE chain ADD COLUMN anchor TEXT",
    ),
)


class TowerStore:
    """The `DepositStore` of `holdings.py`, in SQLite."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._unwritten: dict[object, tuple[object, ...]] = {}
        self._one_commit = asyncio.Lock()

    @classmethod
    async def open(cls, folder: Path) -> Self:
        return cls(await Database.open(folder / "tower.db", SCHEMA))

    async def close(self) -> None:
        await self._db.close()

    async def pinned(self) -> Anchor | None:
        rows = await self._db.reader.execute_fetchall("SELECT genesis_hash, anchor FROM chain")
        return next((Anchor.stored(*row) for row in rows), None)

    async def pin(self, anchor: Anchor) -> None:
        await self._write(
            "REPLACE INTO chain VALUES (1, ?, ?)", (anchor.genesis_hash, anchor.to_text())
        )

    async def apps(self) -> dict[int, bool]:
        query = """SELECT app_id, max(due) FROM (
                       SELECT app_id, due FROM settlements UNION ALL SELECT app_id, 0 FROM topics
                   ) GROUP BY app_id"""
        return {app_id: bool(due) for app_id, due in await self._db.reader.execute_fetchall(query)}

    async def lengths(self, app_id: int) -> dict[Account, int]:
        query = """SELECT account, max(final_seq) FROM (
                       SELECT account, final_seq FROM settlements WHERE app_id = ?1
                       UNION ALL SELECT account, 0 FROM topics WHERE app_id = ?1
                   ) WHERE account NOT IN (SELECT account FROM resignations WHERE app_id = ?1)
                   GROUP BY account"""
        rows = await self._db.reader.execute_fetchall(query, (app_id,))
        return {Account.decode(account): length for account, length in rows}

    async def settlement(self, app_id: int, account: Account) -> Transaction | None:
        query = "SELECT settlement FROM settlements WHERE app_id = ? AND account = ?"
        rows = await self._db.reader.execute_fetchall(query, (app_id, account.encode()))
        return next((Transaction.decode(data) for (data,) in rows), None)

    async def keep(self, app_id: int, settlement: Transaction, final_seq: int, due: bool) -> None:
        """Those that arrive during one wait for the disk share the next."""
        row = app_id, settlement.sender.encode(), final_seq, due, settlement.encode()
        self._unwritten[ticket := object()] = row
        try:
            async with self._one_commit:
                if ticket in self._unwritten:
                    await self._write_oldest()
        finally:
            self._unwritten.pop(ticket, None)

    async def _write_oldest(self) -> None:
        """The lock is taken in order of arrival, so the oldest row is the caller's."""
        rows = dict(islice(self._unwritten.items(), MOST_IN_A_COMMIT))
        await self._write(
            f"""INSERT INTO settlements VALUES {", ".join(["(?, ?, ?, ?, ?)"] * len(rows))}
                ON CONFLICT DO UPDATE SET (final_seq, due, settlement) =
                    (excluded.final_seq, excluded.due, excluded.settlement)
                WHERE excluded.final_seq > final_seq""",
            [*chain.from_iterable(rows.values())],
        )
        for ticket in rows:
            self._unwritten.pop(ticket, None)

    async def resign(self, app_id: int, account: Account) -> None:
        await self._write(
            """INSERT OR IGNORE INTO resignations
               SELECT app_id, account FROM settlements WHERE app_id = ?1 AND account = ?2
               UNION SELECT app_id, account FROM topics WHERE app_id = ?1 AND account = ?2""",
            (app_id, account.encode()),
        )

    async def topic(self, app_id: int, account: Account) -> Topic:
        query = "SELECT name, serial FROM topics WHERE app_id = ? AND account = ?"
        rows = await self._db.reader.execute_fetchall(query, (app_id, account.encode()))
        return next((Topic(*row) for row in rows), Topic())

    async def keep_topic(self, app_id: int, account: Account, topic: Topic) -> None:
        await self._write(
            """INSERT INTO topics VALUES (?, ?, ?, ?)
               ON CONFLICT DO UPDATE SET (name, serial) = (excluded.name, excluded.serial)
               WHERE excluded.serial > serial""",
            (app_id, account.encode(), topic.name, topic.serial),
        )

    async def forget(self, app_id: int) -> None:
        for table in "settlements", "resignations", "topics":
            await self._write(f"DELETE FROM {table} WHERE app_id = ?", (app_id,))

    async def probe(self, size: int) -> None:
        await self._write("REPLACE INTO probe VALUES (1, randomblob(?))", (size,))

    async def _write(self, statement: str, values: Sequence[object]) -> None:
        await (await self._db.writer()).execute(statement, values)

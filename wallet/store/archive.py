"""Games as the chain last showed them, to be looked at with the node gone. No stake rests on it."""

import json

from mano.channel.apps import App
from mano.channel.receipts import Receipt, ReceiptList
from mano.channel.shapes import decode
from mano.channel.stakes import Stakes
from mano.channel.transactions import Transaction
from mano.wallet.store.database import WalletStore


class Archive:
    """Of one chain."""

    def __init__(self, store: WalletStore, genesis_hash: bytes) -> None:
        self._store, self._db, self._genesis_hash = store, store.disk.db, genesis_hash

    def keep(self, app: App) -> None:
        """Nothing is written unless it has changed."""
        row = self._genesis_hash, app.id, json.dumps(app.to_json())
        held = "SELECT 1 FROM archive WHERE (genesis_hash, app_id, app) = (?, ?, ?)"
        if not self._db.execute(held, row).fetchone():
            self._db.execute("REPLACE INTO archive VALUES (?, ?, ?, NULL)", row)

    def keep_receipts(self, app_id: int, receipts: tuple[Receipt, ...]) -> None:
        text = json.dumps(ReceiptList(receipts).to_json())
        query = "UPDATE archive SET receipts = ? WHERE genesis_hash = ? AND app_id = ?"
        self._db.execute(query, (text, self._genesis_hash, app_id))

    def keep_stakes(self, stakes: Stakes) -> None:
        row = self._genesis_hash, stakes.offer.id, *(stake.encode() for stake in stakes.both)
        self._db.execute("REPLACE INTO stakes VALUES (?, ?, ?, ?)", row)

    def stakes(self, app_id: int) -> Stakes | None:
        query = "SELECT offered, joined FROM stakes WHERE genesis_hash = ? AND app_id = ?"
        row = self._db.execute(query, (self._genesis_hash, app_id)).fetchone()
        return Stakes(*map(Transaction.decode, row)) if row else None

    def app(self, app_id: int) -> App | None:
        query = "SELECT app FROM archive WHERE genesis_hash = ? AND app_id = ?"
        row = self._db.execute(query, (self._genesis_hash, app_id)).fetchone()
        return decode(App, row[0], "a stored game") if row else None

    def apps(self) -> list[App]:
        """The newest first."""
        query = "SELECT app FROM archive WHERE genesis_hash = ?"
        rows = self._db.execute(query, (self._genesis_hash,))
        apps = (decode(App, text, "a stored game") for (text,) in rows)
        return sorted(apps, key=lambda app: (app.created_height, app.id), reverse=True)

    def receipts(self, app_id: int) -> tuple[Receipt, ...]:
        """Those that the wallet held in play, unless the chain had more."""
        query = """SELECT receipts FROM archive
                   WHERE genesis_hash = ? AND app_id = ? AND receipts IS NOT NULL"""
        for (text,) in self._db.execute(query, (self._genesis_hash, app_id)).fetchall():
            return decode(ReceiptList, text, "stored receipts").receipts
        played_here = self._store.genesis_of(app_id) == self._genesis_hash
        return self._store.receipts(app_id) if played_here else ()

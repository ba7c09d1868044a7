"""Games as the chain last showed them, to be looked at with the node gone. No stake rests on it."""

import json
from contextlib import suppress
from dataclasses import replace

from mano.channel.apps import App
from mano.channel.gamefile import GameFile
from mano.channel.genesis import Genesis
from mano.channel.proofs import Handover
from mano.channel.receipts import Receipt, ReceiptList
from mano.channel.resultproof import ResultProof, SealedApp, leading_to
from mano.channel.shapes import JsonForm, decode
from mano.channel.stakes import Stakes
from mano.channel.transactions import Transaction
from mano.rules.errors import ManoError
from mano.wallet.store.database import WalletStore


class Archive:
    """Of one chain. Its genesis and handovers are kept once, for the proofs of all its games."""

    def __init__(self, store: WalletStore, genesis_hash: bytes) -> None:
        self._store, self._db, self._genesis_hash = store, store.disk.db, genesis_hash

    def keep(self, app: App) -> None:
        """Nothing is written unless it has changed, and nothing over what is proved."""
        row = self._genesis_hash, app.id, json.dumps(app.to_json())
        held = """SELECT 1 FROM archive WHERE genesis_hash = ? AND app_id = ?
                  AND (app = ? OR sealed IS NOT NULL)"""
        if not self._db.execute(held, row).fetchone():
            self._db.execute("REPLACE INTO archive VALUES (?, ?, ?, NULL, NULL)", row)

    def keep_file(self, file: GameFile) -> None:
        """Of a game that has begun, and whose parts have been checked. All is kept, or nothing."""
        with self._store.writing():
            if file.proof:
                self._keep_proof(file.proof, file.app_id)
            if file.stakes:
                self.keep_stakes(file.stakes)
            if file.result and file.receipts != self.receipts(file.app_id):
                self._amend(file.app_id, "receipts", ReceiptList(file.receipts))

    def _keep_proof(self, proof: ResultProof, app_id: int) -> None:
        chain, app = self._genesis_hash, proof.paid_app(self._genesis_hash, app_id)
        self._db.execute(
            """INSERT INTO archive (genesis_hash, app_id, app) VALUES (?, ?, ?)
               ON CONFLICT (genesis_hash, app_id) DO UPDATE SET app = excluded.app""",
            (chain, app_id, json.dumps(app.to_json())),
        )
        self._amend(app_id, "sealed", proof.app)
        if self._genesis() != (genesis := proof.genesis.encode()):
            self._db.execute("REPLACE INTO geneses VALUES (?, ?)", (chain, genesis))
        self._db.executemany(
            "REPLACE INTO handovers VALUES (?, ?, ?)",
            ((chain, one.validators.serial, json.dumps(one.to_json())) for one in proof.handovers),
        )

    def _amend(self, app_id: int, column: str, value: JsonForm) -> None:
        query = f"UPDATE archive SET {column} = ? WHERE genesis_hash = ? AND app_id = ?"
        self._db.execute(query, (json.dumps(value.to_json()), self._genesis_hash, app_id))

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

    async def game_file(self, app_id: int) -> GameFile:
        """All that the wallet holds of a game, which may be nothing but its id."""
        file, kept = GameFile(self._genesis_hash, app_id, ()), self.receipts(app_id)
        app = self.app(app_id)
        if self._store.genesis_of(app_id) == self._genesis_hash:
            file, app = await self._store.game_file(app_id), app or self._store.terms(app_id)
        if app is None or app.opening_seat is None:
            return file
        file = replace(file.with_filed(kept), terms=app.terms(), result=app.result)
        proof = self._proof(app_id) if len(file.receipts) >= app.length else None
        return replace(file, stakes=self.stakes(app_id), proof=proof)

    def is_proved(self, app_id: int) -> bool:
        query = """SELECT 1 FROM archive JOIN stakes USING (genesis_hash, app_id)
                   WHERE genesis_hash = ? AND app_id = ? AND sealed IS NOT NULL"""
        return bool(self._db.execute(query, (self._genesis_hash, app_id)).fetchone())

    def _proof(self, app_id: int) -> ResultProof | None:
        """One that is damaged counts as none, and so is asked for again."""
        query = "SELECT sealed FROM archive WHERE genesis_hash = ? AND app_id = ?"
        row = self._db.execute(query, (self._genesis_hash, app_id)).fetchone()
        with suppress(ManoError):
            if row and row[0]:
                sealed = decode(SealedApp, row[0], "a stored proof")
                handovers = leading_to(sealed.header, self.handovers())
                proof = ResultProof(Genesis.decode(self._genesis()), handovers, sealed)
                proof.paid_app(self._genesis_hash, app_id)
                return proof
        return None

    def _genesis(self) -> bytes:
        query = "SELECT genesis FROM geneses WHERE genesis_hash = ?"
        row = self._db.execute(query, (self._genesis_hash,)).fetchone()
        return row[0] if row else b""

    def handovers(self) -> list[Handover]:
        query = "SELECT handover FROM handovers WHERE genesis_hash = ? ORDER BY serial"
        rows = self._db.execute(query, (self._genesis_hash,)).fetchall()
        with suppress(ManoError):
            return [decode(Handover, text, "a stored handover") for (text,) in rows]
        return []


def archived_games(store: WalletStore) -> dict[int, bytes]:
    """The genesis hash of each, by its id."""
    return dict(store.disk.db.execute("SELECT app_id, genesis_hash FROM archive"))

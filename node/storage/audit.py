"""Replaying a folder's blocks into a scratch store, and holding all it stores to the result."""

import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path

from mano.channel.versions import PROOFS
from mano.node.chain.tip import Tip
from mano.node.replay.fast import FastReplay
from mano.node.replay.pages import replay_blocks
from mano.node.storage.folder import CHAIN_FILE
from mano.node.storage.history import RAW_BYTES_PER_PAGE
from mano.node.storage.store import SCHEMA, ChainStore
from mano.node.storage.tree import is_whole, read_tree
from mano.rules.errors import ManoError
from mano.service.chain.client import MAX_PAGE
from mano.service.runtime.database import connect


@dataclass(frozen=True)
class Audited:
    genesis_hash: bytes
    tip: Tip
    transactions: int


def audit_folder(folder: Path, progress: Callable[[int, int], object]) -> Audited:
    """Raise at the first difference. `progress` is told the height reached, and the last one.

    A node may be running: what it stores after this has begun is left out.
    """
    with (
        tempfile.TemporaryDirectory(prefix="mano-audit-") as scratch,
        closing(ChainStore(path := _migrated(folder / CHAIN_FILE, Path(scratch)))) as store,
        closing(connect(path, SCHEMA)) as stored,
    ):
        stored.execute("BEGIN")
        [(verdict,)] = stored.execute("PRAGMA integrity_check(1)")
        if verdict != "ok":
            raise ManoError(f"{folder / CHAIN_FILE} is damaged: {verdict}", "storage")
        [(height,)] = stored.execute("SELECT max(height) FROM blocks")
        [(transactions,)] = stored.execute("SELECT count(*) FROM transactions")
        tip = _replay(store, height or 0, Path(scratch, CHAIN_FILE), progress)
        with closing(connect(Path(scratch, CHAIN_FILE), SCHEMA)) as replayed:
            _require_same_tables(stored, replayed)
            _require_same_tree(stored, replayed, tip)
        return Audited(store.genesis.hash, tip, transactions)


def _migrated(path: Path, scratch: Path) -> Path:
    """A store of an earlier release is left as it is, and a copy of it is migrated."""
    with closing(ChainStore(path, migrate=False)) as found:
        schema = found.schema
    if schema == SCHEMA:
        return path
    copy = scratch / "migrated.sqlite"
    with closing(connect(path, schema)) as stored, closing(sqlite3.connect(copy)) as copied:
        stored.backup(copied)
    return copy


def _replay(
    store: ChainStore, height: int, path: Path, progress: Callable[[int, int], object]
) -> Tip:
    ChainStore.create(path, store.genesis)
    with closing(ChainStore(path)) as scratch, closing(FastReplay()) as judge:
        for page in _pages(islice(store.raw_blocks(0), height)):
            batch = scratch.begin(judge)
            replay_blocks(batch, page, judge)
            scratch.append(batch)
            progress(batch.tip.height, height)
        tip = scratch.tip()
    if tip.height < height:
        raise ManoError(f"block {tip.height + 1} is missing, of {height}", "missing_block")
    return tip


def _pages(blocks: Iterator[bytes]) -> Iterator[list[bytes]]:
    page, size = list[bytes](), 0
    for data in blocks:
        page.append(data)
        size += len(data)
        if size >= RAW_BYTES_PER_PAGE or len(page) == MAX_PAGE:
            yield page
            page, size = [], 0
    yield page


def _require_same_tree(stored: sqlite3.Connection, replayed: sqlite3.Connection, tip: Tip) -> None:
    """Before version 3 the order of an account's list is a node's own, and so is the root."""
    found, due = read_tree(stored), read_tree(replayed)
    same = tip.protocol < PROOFS or (found.root, found.changes) == (due.root, due.changes)
    if not (same and is_whole(found.tree)):
        message = "the blocks are sound, but the state's tree is not what replaying them gives"
        raise ManoError(message, "wrong_state")


def _require_same_tables(stored: sqlite3.Connection, replayed: sqlite3.Connection) -> None:
    """An upgrade is the operator's order, and the tree's rows rest on how blocks were batched."""
    derived = """SELECT name FROM sqlite_master
                 WHERE type = 'table' AND name NOT IN ('upgrade', 'tree', 'roots')"""
    for (table,) in replayed.execute(derived).fetchall():
        query = "SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk"
        key = [column for (column,) in replayed.execute(query, [table])] or ["rowid"]
        columns = [row[1] for row in replayed.execute(f"PRAGMA table_info({table})")]
        query = f"SELECT {', '.join(columns)} FROM {table} ORDER BY {', '.join(key)}"
        for rows in zip_longest(stored.execute(query), replayed.execute(query), fillvalue=()):
            if rows[0] != rows[1]:
                found, due = (dict(zip(columns, row, strict=False)) for row in rows)
                differing = [name for name in columns if found.get(name) != due.get(name)]
                shown = list(dict.fromkeys([columns[0], *differing]))[:3]
                raise ManoError(
                    f"the blocks are sound, but table {table} has {_describe(found, shown)} "
                    f"where replaying them gives {_describe(due, shown)}",
                    "wrong_state",
                )


def _describe(row: dict[str, object], columns: list[str]) -> str:
    if not row:
        return "no row"
    values = (
        value.hex() if isinstance(value, bytes) else str(value) for value in map(row.get, columns)
    )
    cells = (f"{name} {text[:80]}" for name, text in zip(columns, values, strict=True))
    return f"({', '.join(cells)})"

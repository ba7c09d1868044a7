"""Opening SQLite files: durable, private, marked with their kind, and versioned."""

import asyncio
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import aiosqlite

from mano.rules.errors import ManoError
from mano.service.runtime.files import is_full, make_private

BUSY_SECONDS = 30
SUFFIXES = "-journal", "-wal", "-shm", ""
"""Of the files that make up a store."""
OLDEST_SQLITE = (3, 35, 0)
"""The first in which an upsert needs no conflict target."""


class Damaged(ManoError):
    """The file's bytes are wrong, so neither waiting nor free space will help."""

    reason = "storage"


@dataclass(frozen=True)
class Schema:
    name: str
    mark: bytes
    """Four bytes in the file's header that tell one kind of store from another."""
    steps: tuple[str, ...]
    """The script that leads from each version to the next. A released step never changes."""
    single_file: bool = False
    """Whether the main file alone has every commit, for a store that people copy while it is in
    use. Such a store can also be read on a full disk. Each commit waits longer for the disk."""
    fill: Callable[[sqlite3.Connection], None] | None = None
    """Derives what SQL alone cannot, after the steps and in the same commit."""

    @property
    def application_id(self) -> int:
        return int.from_bytes(self.mark)


def connect(path: Path, schema: Schema) -> sqlite3.Connection:
    """Open a store in autocommit mode, creating or migrating it as needed."""
    with _opening(path, schema, path) as connection:
        # The version is read before anything is written, so that a refused file stays untouched.
        current = _version(connection, path, schema) == len(schema.steps)
        for suffix in SUFFIXES:
            make_private(Path(f"{path.resolve()}{suffix}"))
        connection.execute("PRAGMA synchronous=FULL")
        connection.execute("PRAGMA fullfsync=ON")  # On macOS, fsync stops at the drive's cache.
        # A journal that is kept between commits is the fastest kind, and keeps its disk space.
        _use_journal(connection, "PERSIST" if schema.single_file else "WAL")
        if not current:
            _migrate(connection, path, schema)
    return connection


async def connect_async(path: Path, schema: Schema) -> aiosqlite.Connection:
    # A first open here leaves no worker thread behind when the file is refused.
    connect(path, schema).close()
    return await aiosqlite.Connection(lambda: connect(path, schema), iter_chunk_size=256)


class Database:
    """The store of a server that holds its folder, and has to serve even from a full disk.

    If there is no room to open the file, a copy in memory is read until there is.
    """

    def __init__(self, path: Path, schema: Schema) -> None:
        self._path, self._schema = path, schema
        self._reopening = asyncio.Lock()
        self.reader: aiosqlite.Connection
        self.fault: str | None = None
        """Why the reader is a copy."""

    @classmethod
    async def open(cls, path: Path, schema: Schema) -> Self:
        self = cls(path, schema)
        try:
            self.reader = await connect_async(path, schema)
        except ManoError as error:
            if error.reason != "storage" or is_damage(error) or not path.is_file():
                raise
            copy = aiosqlite.Connection(lambda: copy_to_memory(path, schema), iter_chunk_size=256)
            self.reader, self.fault = await copy, str(error)
        return self

    async def writer(self) -> aiosqlite.Connection:
        """The connection to the file itself, or an `sqlite3.Error` while there can be none."""
        if self.fault:
            async with self._reopening:
                if self.fault:
                    await self._reopen()
        return self.reader

    async def _reopen(self) -> None:
        copy = self.reader
        try:
            self.reader, self.fault = await connect_async(self._path, self._schema), None
        except ManoError as error:
            raise sqlite3.OperationalError(str(error)) from None
        await copy.close()

    async def close(self) -> None:
        await self.reader.close()


def copy_to_memory(path: Path, schema: Schema) -> sqlite3.Connection:
    """A migrated copy of a store, which takes no room on disk. Writes to it are not kept."""
    with _opening(path, schema, ":memory:") as copy:
        try:
            _copy(path, schema, copy, "NORMAL")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY:
                raise
            # With the file to itself, SQLite indexes a write-ahead log in memory, not on disk. With
            # no log the file is whole, and SQLite must be kept from making one.
            logged = any(Path(f"{path.resolve()}{log}").exists() for log in ("-wal", "-journal"))
            _copy(path, schema, copy, "EXCLUSIVE", "" if logged else "immutable=1")
        _migrate(copy, path, schema)
    return copy


def _copy(
    path: Path, schema: Schema, copy: sqlite3.Connection, locking: str, how: str = ""
) -> None:
    uri = f"{path.absolute().as_uri()}?{how}"
    with closing(sqlite3.connect(uri, timeout=BUSY_SECONDS, uri=True)) as stored:
        stored.execute(f"PRAGMA locking_mode={locking}")
        _version(stored, path, schema)
        stored.backup(copy)


def is_damage(error: BaseException) -> bool:
    """Whether a failure to open or use a store means that the file itself is bad."""
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return isinstance(error, Damaged) or code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


@contextmanager
def _opening(path: Path, schema: Schema, target: Path | str) -> Iterator[sqlite3.Connection]:
    """A connection that stays open unless the block fails."""
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise ManoError(
            f"mano needs SQLite {'.'.join(map(str, OLDEST_SQLITE))} or later, and this Python has "
            f"{sqlite3.sqlite_version}: install mano with a Python that has a newer one",
            "old_sqlite",
        )
    if isinstance(target, Path):
        # SQLite gives its other files the mode of this one. If it cannot be made, SQLite says why.
        with suppress(OSError):
            target.touch(0o600, exist_ok=False)
    try:
        with ExitStack() as undo:
            connection = sqlite3.connect(target, timeout=BUSY_SECONDS, isolation_level=None)
            undo.callback(connection.close)
            yield connection
            undo.pop_all()
    except sqlite3.Error as error:
        kind = Damaged if is_damage(error) else ManoError
        cause = f"{error}{' (the disk is full)' * is_full(path.parent)}"
        raise kind(f"cannot open the {schema.name} {path}: {cause}", "storage") from None


def _migrate(connection: sqlite3.Connection, path: Path, schema: Schema) -> None:
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        # Read again under the lock: another process may have migrated the file meanwhile.
        for step in schema.steps[_version(connection, path, schema) :]:
            for statement in filter(str.strip, step.split(";")):
                connection.execute(statement)
        if schema.fill:
            schema.fill(connection)
        connection.execute(f"PRAGMA application_id={schema.application_id}")
        connection.execute(f"PRAGMA user_version={len(schema.steps)}")


def _use_journal(connection: sqlite3.Connection, mode: str) -> None:
    # SQLite does not wait for this lock by itself, and two processes may open one store at once.
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            connection.execute(f"PRAGMA journal_mode={mode}")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
        time.sleep(0.01)


def _version(connection: sqlite3.Connection, path: Path, schema: Schema) -> int:
    query = """SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)
               FROM pragma_application_id, pragma_user_version"""
    with closing(connection.execute(query)) as cursor:
        mark, version, tables = cursor.fetchone()
    if (tables or mark or version) and mark != schema.application_id:
        raise ManoError(f"{path} is not a mano {schema.name}", "storage")
    if version > len(schema.steps):
        raise ManoError(
            f"{path} was written by a newer mano (format {version}; this one reads up to "
            f"{len(schema.steps)}): upgrade to open it",
            "newer_format",
        )
    return int(version)

import shutil
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest

from mano.rules.errors import ManoError
from mano.service.runtime.database import Schema, connect, connect_async, copy_to_memory, is_damage

FIRST = Schema("test store", b"test", ("CREATE TABLE notes (text); CREATE TABLE more (n)",))
SECOND = replace(FIRST, steps=(*FIRST.steps, "ALTER TABLE notes ADD COLUMN seq DEFAULT 7"))
SINGLE = replace(FIRST, single_file=True)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "store.db"


def write(path, schema=FIRST):
    with closing(connect(path, schema)) as database:
        database.execute("INSERT INTO notes (text) VALUES ('kept')")


def notes(path, schema):
    with closing(connect(path, schema)) as database:
        return database.execute("SELECT * FROM notes").fetchall()


def refused_untouched(path, schema=FIRST):
    before = {file: file.read_bytes() for file in path.parent.iterdir()}
    with pytest.raises(ManoError) as refusal:
        connect(path, schema)
    assert {file: file.read_bytes() for file in path.parent.iterdir()} == before
    assert str(path) in str(refusal.value)
    return refusal.value


async def test_a_store_is_durable_however_it_is_opened(path):
    query = "SELECT * FROM pragma_journal_mode, pragma_synchronous, pragma_fullfsync"
    for _ in ("created", "reopened"):
        with closing(connect(path, FIRST)) as database:
            assert database.execute(query).fetchall() == [("wal", 2, 1)]
    database = await connect_async(path, FIRST)
    rows = await database.execute_fetchall(query)
    await database.close()
    assert rows == [("wal", 2, 1)]


def test_an_older_store_is_migrated_with_its_rows(path):
    write(path)
    assert notes(path, SECOND) == [("kept", 7)]


def test_a_migration_that_fails_leaves_the_older_store(path):
    write(path)
    with pytest.raises(ManoError):
        connect(path, replace(SECOND, steps=(*SECOND.steps, "NOT SQL")))
    assert notes(path, FIRST) == [("kept",)]


def test_a_newer_store_is_refused_untouched(path):
    write(path, SECOND)
    refusal = refused_untouched(path)
    assert refusal.reason == "newer_format"
    assert "upgrade" in str(refusal)


def test_another_kind_of_store_is_refused_untouched(path):
    write(path, replace(FIRST, mark=b"else"))
    assert "not a mano test store" in str(refused_untouched(path))


@pytest.mark.parametrize(
    "script", ["CREATE TABLE theirs (n)", "PRAGMA user_version=1", "PRAGMA application_id=1"]
)
def test_another_programs_database_is_refused_untouched(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)
    assert "not a mano test store" in str(refused_untouched(path))


def test_a_file_that_is_no_database_is_refused_untouched(path):
    path.write_text("a shopping list\n" * 100)
    assert refused_untouched(path).reason == "storage"


async def test_a_refused_store_leaves_no_thread_behind(path):
    write(path, SECOND)
    threads = set(threading.enumerate())
    with pytest.raises(ManoError):
        await connect_async(path, FIRST)
    assert set(threading.enumerate()) <= threads


@pytest.mark.parametrize("single_file", [False, True])
def test_several_may_create_one_store_at_the_same_moment(tmp_path, single_file):
    together = threading.Barrier(4)

    def open_each(_):
        for number in range(15):
            together.wait(10)
            write(tmp_path / f"{number}.db", replace(SECOND, single_file=single_file))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(open_each, range(4)))
    assert len(notes(tmp_path / "14.db", SECOND)) == 4


def test_a_store_that_another_is_writing_to_is_waited_for(path):
    with closing(sqlite3.connect(path, isolation_level=None, check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        release = threading.Timer(0.1, other.rollback)
        release.start()
        try:
            write(path)
        finally:
            release.join()
    assert notes(path, FIRST) == [("kept",)]


def notes_in_a_copy(path):
    return notes(shutil.copy(path, path.with_name("copy.db")), SINGLE)


@pytest.mark.parametrize("before", ["nothing", "a log left by a crash"])
def test_a_single_file_has_every_commit_while_it_is_open(path, before):
    with closing(connect(path.with_name("old.db"), FIRST)) as old:
        old.execute("INSERT INTO notes VALUES ('old')")
        if before == "a log left by a crash":
            for suffix in ("", "-wal"):
                shutil.copy(path.with_name(f"old.db{suffix}"), f"{path}{suffix}")
        with closing(connect(path, SINGLE)) as one, closing(connect(path, SINGLE)) as other:
            one.execute("INSERT INTO notes VALUES ('one')")
            other.execute("INSERT INTO notes VALUES ('other')")
            assert notes_in_a_copy(path) == [("old",)] * (before != "nothing") + [
                ("one",),
                ("other",),
            ]


@pytest.mark.parametrize("schema", [FIRST, SINGLE])
def test_a_store_is_read_and_migrated_where_no_file_can_grow(path, schema):
    write(path, schema)
    script = f"""
import resource
from mano.service.runtime.database import *
resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
try:
    connect(Path({str(path)!r}), {SECOND!r})
except ManoError as error:
    copy = copy_to_memory(Path({str(path)!r}), {SECOND!r})
    print(is_damage(error), *copy.execute("SELECT * FROM notes"))
"""
    assert subprocess.check_output([sys.executable, "-c", script]) == b"False ('kept', 7)\n"
    assert notes(path, schema) == [("kept",)]


@pytest.mark.parametrize("opener", [connect, copy_to_memory])
@pytest.mark.parametrize("spoil", [lambda data: b"x" * 100 + data[100:], lambda data: data[:5000]])
def test_damage_is_told_from_other_failures(path, opener, spoil):
    write(path, SECOND)
    for other in (path, path / "no such folder"):
        with pytest.raises(ManoError) as refusal:
            opener(other, FIRST)
        assert not is_damage(refusal.value)
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(ManoError) as refusal:
        opener(path, SECOND)
    assert is_damage(refusal.value)


@pytest.mark.parametrize("schema", [FIRST, SINGLE])
@pytest.mark.parametrize("left_open", [False, True], ids=["new", "of an earlier release"])
def test_no_file_of_a_store_can_be_read_by_others(path, schema, left_open):
    with closing(connect(path, schema)) as connection:
        connection.execute("INSERT INTO notes VALUES ('secret')")
        if left_open:
            for file in path.parent.iterdir():
                file.chmod(0o644)
            connect(path, schema).close()
        modes = [file.stat().st_mode & 0o777 for file in path.parent.iterdir()]
    assert modes == [0o600] * (2 if schema is SINGLE else 3)


def test_an_old_sqlite_is_refused_before_any_file_is_made(path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(ManoError, match=r"needs SQLite 3\.35"):
        connect(path, FIRST)
    assert not path.exists()

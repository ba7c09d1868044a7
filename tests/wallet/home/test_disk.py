"""People copy `wallet.db` without its log, so that file alone must have whatever is sent."""

import asyncio
import sqlite3
import subprocess
from contextlib import ExitStack, closing, contextmanager

import pytest

from mano.wallet.home import disk
from mano.wallet.home.disk import NAME, FileDisk
from mano.wallet.home.store import Store


@pytest.fixture
def opened(tmp_path):
    with ExitStack() as stack:
        yield lambda: Store(stack.enter_context(closing(FileDisk(tmp_path))))


def signed_in_a_copy(home):
    # To close the file in this process would drop SQLite's locks on it.
    (copy := home / "copy").mkdir(exist_ok=True)
    subprocess.run(["cp", home / NAME, copy], check=True)
    with closing(FileDisk(copy)) as copied:
        return Store(copied).signed_seq(1)


@contextmanager
def long_read(home):
    with closing(sqlite3.connect(home / NAME, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM signed").fetchall()
        yield


async def test_each_promise_is_in_the_file_at_once(opened, tmp_path):
    store = opened()
    for seq in 1, 3, 5:
        store.spend_seq(1, seq, b"x")
        assert signed_in_a_copy(tmp_path) == seq
        await store.disk.sync()


@pytest.mark.parametrize("sender", ["signer", "one that ran already", "one started later"])
async def test_a_promise_that_a_reader_kept_in_the_log_is_moved_before_it_is_sent(
    opened, tmp_path, sender
):
    stores = {"signer": opened(), "one that ran already": opened()}
    for store in stores.values():
        await store.disk.sync()
    with long_read(tmp_path):
        stores["signer"].spend_seq(1, 1, b"x")
        syncing = asyncio.create_task((stores.get(sender) or opened()).disk.sync())
        await asyncio.sleep(0)
        assert (syncing.done(), signed_in_a_copy(tmp_path)) == (False, 0)
    await syncing
    assert signed_in_a_copy(tmp_path) == 1


async def test_a_reader_that_stays_holds_back_a_move_but_no_filing(opened, tmp_path, monkeypatch):
    monkeypatch.setattr(disk, "CHECKPOINT_SECONDS", 0)
    store = opened()
    with long_read(tmp_path):
        store.spend_seq(1, 1, b"x")
        with pytest.raises(sqlite3.Error, match="another program keeps"):
            await store.disk.sync()
        await store.keep_promises(1)


def test_a_file_with_a_rollback_journal_opens(opened, tmp_path):
    with closing(FileDisk(tmp_path)) as earlier:
        earlier.db.execute("PRAGMA journal_mode=PERSIST")
        Store(earlier).spend_seq(1, 1, b"x")
    opened().spend_seq(1, 3, b"x")
    assert signed_in_a_copy(tmp_path) == 3

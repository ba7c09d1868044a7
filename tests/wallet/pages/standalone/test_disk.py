import sqlite3

import pytest

from mano.rules.errors import ManoError
from mano.wallet.platform.browser.disk import BrowserDisk
from mano.wallet.safety.situation import Doubt
from mano.wallet.store.database import WalletStore


class Storage(dict):
    full, written = False, 0

    async def keep(self, entries):
        if self.full:
            raise sqlite3.OperationalError("the quota is used up")
        self.update(entries)
        self.written = sum(map(len, entries.values()))

    def open(self):
        return WalletStore(BrowserDisk(self, self.keep))


async def test_a_reopened_wallet_has_what_was_synced_and_a_move_writes_little_of_it():
    store = (storage := Storage()).open()
    for seq in range(1, 1000):
        store.spend_seq(1, seq, bytes(500))
    await store.disk.sync()
    whole = storage.written
    store.spend_seq(1, 1000, b"x")
    assert storage.open().signed_seq(1) == 999
    await store.disk.sync()
    assert storage.open().signed_seq(1) == 1000 and storage.written < whole / 10


async def test_after_a_failed_write_nothing_is_released_or_signed_until_one_succeeds():
    store = (storage := Storage()).open()
    store.spend_seq(1, 1, b"x")
    storage.full = True
    for _ in range(2):
        with pytest.raises(sqlite3.Error, match="quota"):
            await store.disk.sync()
    with pytest.raises(sqlite3.Error, match="quota"):
        store.spend_seq(1, 3, b"x")
    assert (store.unsynced(1), store.unsynced(2)) == ({1}, set())
    storage.full = False
    await store.disk.sync()
    assert storage.open().signed_seq(1) == 1 and store.disk.fault is None
    assert not store.unsynced(1)


async def test_a_game_file_is_refused_only_if_it_has_a_move_that_may_be_lost():
    store = (storage := Storage()).open()
    for app_id in 1, 2:
        store.meet(app_id, bytes(32), Doubt.NONE)
    store.spend_seq(1, 1, b"x")
    storage.full = True
    with pytest.raises(sqlite3.Error, match="quota"):
        await store.game_file(1)
    assert (await store.game_file(2)).app_id == 2


async def test_a_promise_made_during_a_write_waits_for_the_next():
    async def keep(entries):
        store.spend_seq(1, 3, b"x")

    store = WalletStore(BrowserDisk({}, keep))
    store.spend_seq(1, 1, b"x")
    await store.disk.sync()
    assert store.unsynced(1) == {3}


async def test_a_damaged_image_is_set_aside():
    store = (storage := Storage({"db/0": b"junk" * 999})).open()
    await store.disk.sync()
    assert store.disk.set_aside and storage["damaged"] == b"junk" * 999
    assert not storage.open().disk.set_aside


async def test_an_image_from_a_newer_page_is_refused_and_kept():
    store = (storage := Storage()).open()
    store.disk.db.execute("PRAGMA user_version=99")
    await store.disk.sync()
    with pytest.raises(ManoError, match="newer mano"):
        storage.open()

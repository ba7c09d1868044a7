"""The shipped store, on a database in memory, with a chance of a crash after each write."""

import sqlite3
from collections import Counter
from contextlib import closing, contextmanager
from functools import cache

from mano.wallet.store.database import WalletStore, in_memory


@cache
def _empty():
    with closing(in_memory()) as db:
        return db.serialize()


class Disk:
    """A power cut may take it back to its last `sync`."""

    fault = set_aside = None
    failing = False

    def __init__(self, synced=lambda: None):
        self.db = sqlite3.connect(":memory:", isolation_level=None)
        self._synced = synced
        self._changes, self.unsynced = 0, Counter()
        self.go_back(None)

    async def sync(self):
        if self.failing:
            raise sqlite3.OperationalError("the quota is used up")
        self.keep()

    def keep(self):
        if self._changes != self.db.total_changes:
            self._image, self._changes = self.db.serialize(), self.db.total_changes
        self.unsynced.clear()
        self._synced()

    def mend(self, suspect):
        assert not suspect

    def image(self):
        return self._image

    def go_back(self, image):
        """With no image, the store is lost."""
        self._image = image or _empty()
        self.db.deserialize(self._image)


class SteppingStore(WalletStore):
    """Tells `done` of each write to a game, once it is committed."""

    def __init__(self, disk, done):
        super().__init__(disk)
        self._done = done
        self._step = None

    @contextmanager
    def writing(self):
        self._step = None
        with super().writing():
            yield
        self._wrote(self._step)

    def keep(self, *arguments):
        super().keep(*arguments)
        self._wrote("storing")

    def keep_app_move(self, *arguments):
        super().keep_app_move(*arguments)
        self._wrote("storing")

    def spend_seq(self, *arguments):
        super().spend_seq(*arguments)
        self._wrote("signing")

    def amend(self, app_id, **changes):
        before = self.disk.db.total_changes
        super().amend(app_id, **changes)
        if self.disk.db.total_changes != before:
            self._wrote("storing")

    def _wrote(self, step):
        if self.disk.db.in_transaction:
            self._step = step
        elif step:
            self._done(step)

"""Group commits: one transaction, and one wait for the disk, for all mailboxes that changed."""

import asyncio
from contextlib import suppress

from mano.relay import metrics
from mano.relay.mailbox import Mailbox
from mano.relay.store import RelayStore, StorageFailed
from mano.service.alerts.supervisor import Supervisor


class _Group:
    def __init__(self) -> None:
        self.mailboxes: set[Mailbox] = set()
        self.wanted = asyncio.Event()
        self.over: asyncio.Future[None] = asyncio.get_running_loop().create_future()


class Commits:
    """One group gathers while the one before it is being written."""

    def __init__(self, store: RelayStore, tasks: Supervisor, gather_seconds: float) -> None:
        self._store = store
        self._gather_seconds = gather_seconds
        self._gathering = _Group()
        self._writing = _Group()
        self._writer = tasks.job("the writing of mailboxes", self._write_groups)

    def include(self, mailbox: Mailbox) -> None:
        self._gathering.mailboxes.add(mailbox)
        self._writer.request()

    def pending(self, mailbox: Mailbox) -> asyncio.Future[None] | None:
        """What to wait for until all that the mailbox has taken is saved or lost, if anything."""
        for group in (self._gathering, self._writing):
            if mailbox in group.mailboxes:
                group.wanted.set()
                return group.over
        return None

    async def finish(self, *mailboxes: Mailbox) -> None:
        if waits := {wait for mailbox in mailboxes if (wait := self.pending(mailbox))}:
            await asyncio.wait(waits)

    async def close(self) -> None:
        await self.finish(*self._gathering.mailboxes, *self._writing.mailboxes)
        await self._writer.close()

    async def _write_groups(self) -> None:
        while self._gathering.mailboxes:
            with suppress(TimeoutError):
                async with asyncio.timeout(self._gather_seconds):
                    await self._gathering.wanted.wait()
            self._writing, self._gathering = self._gathering, _Group()
            try:
                with suppress(StorageFailed):
                    await self._write(self._writing.mailboxes)
            finally:
                self._writing.mailboxes.clear()
                self._writing.over.set_result(None)

    async def _write(self, mailboxes: set[Mailbox]) -> None:
        changes = {mailbox: mailbox.take_change() for mailbox in mailboxes}
        try:
            with metrics.COMMITS.time():
                await self._store.save(list(changes.values()))
        except Exception:
            for mailbox in changes:
                mailbox.lost()
            raise
        metrics.RECEIPTS.inc(sum(new.last_seq - old.saved_length for old, new in changes.items()))
        for mailbox, change in changes.items():
            mailbox.saved(change)

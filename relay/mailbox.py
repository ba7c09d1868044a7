"""What a mailbox takes, and how much of that is on disk. Nothing here does I/O."""

from mano.channel.frames import Receipts
from mano.channel.receipts import Receipt
from mano.relay.store import NO_CONCESSIONS, Change, Concessions, StoredSeat


class Mailbox:
    """One seat's copy of the transcript. Only the part that awaits a commit is held in memory."""

    def __init__(self, app_id: int, seat: int, stored: StoredSeat) -> None:
        self.app_id = app_id
        self.seat = seat
        self.owner = stored.account
        self.length = self.saved_length = stored.length
        self.saved_concessions = stored.concessions
        self.losses = 0
        """How often a failed write has cost this mailbox something that it had taken."""
        self._tail: list[Receipt] = []
        self._concessions = NO_CONCESSIONS

    def leaves_gap(self, run: Receipts) -> bool:
        return run.first_seq > self.length + 1

    def add(self, run: Receipts) -> bool:
        """Take a run if it makes the mailbox longer, and say whether it did.

        The last receipt may be replaced: the opponent can sign two versions of a move, and the
        owner may have to answer the other one. Every earlier receipt stays as it is.
        """
        last_seq = run.first_seq + len(run.receipts) - 1
        if self.leaves_gap(run) or last_seq <= self.length:
            return False
        if self._tail and run.first_seq <= self.length:
            self._tail.pop()
        self._tail += run.receipts[max(self.length - run.first_seq, 0) :]
        self.length = last_seq
        return True

    def concede(self, latest: Concessions) -> None:
        self._concessions = latest.after(self._concessions)

    def take_change(self) -> Change:
        first_seq = self.length - len(self._tail) + 1
        change = Change(self.app_id, self.seat, first_seq, self._tail, self._concessions)
        self._tail, self._concessions = [], NO_CONCESSIONS
        return change

    def saved(self, change: Change) -> None:
        self.saved_length = change.last_seq
        self.saved_concessions = change.concessions.after(self.saved_concessions)

    def lost(self) -> None:
        """Fall back to the disk's copy. The next run then leaves a gap, and the wallet resends."""
        self.length, self._tail, self._concessions = self.saved_length, [], NO_CONCESSIONS
        self.losses += 1

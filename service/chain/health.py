"""When what a node shows is too old, and when its trouble has lasted long enough to be told."""

from mano.channel.headers import Header
from mano.channel.trust import BadProof
from mano.channel.versions import PROOFS
from mano.rules.errors import ManoError
from mano.service.alerts.alert import Alert
from mano.service.render.durations import about

GRACE_BLOCKS = 8
LEAST_GRACE_SECONDS = 5.0
REMINDER_BLOCKS = 60
USUAL_LAG = 2
"""Blocks by which a sound node may trail another."""
USUAL_BLOCK_TIME = 15.0


def grace_seconds(block_time: float) -> float:
    return max(GRACE_BLOCKS * block_time, LEAST_GRACE_SECONDS)


class Health:
    """`now` is of a clock that never jumps. `date` is the time of day, which may be wrong."""

    def __init__(self, url: str) -> None:
        self._url = url
        self.error: ManoError | None = None
        self.lie: BadProof | None = None
        """It is never forgiven."""
        self._last: Header | None = None
        self._seen, self._highest = 0, -1
        self._grew = self._failing_since = self._level_at = 0.0

    def showed(self, header: Header, seen: int, now: float) -> None:
        """`seen` is the highest block that was sealed, as far as was known when it was asked."""
        # Going round old blocks is no growth. A height that is a node's word may have been false.
        is_word = header.protocol < PROOFS
        if header.height > self._highest or (is_word and header.height != self._highest):
            self._grew, self._highest = now, header.height
        if self._last is None or not self._is_behind:
            self._level_at = now
        self._last, self._seen = header, seen

    @property
    def _is_behind(self) -> bool:
        return self._last is not None and self._last.height < self._seen - USUAL_LAG

    def judge(self, error: ManoError | None, now: float) -> None:
        if error and not self.error:
            self._failing_since = now
        self.error = error
        if isinstance(error, BadProof):
            self.lie = error

    def has_stopped(self, block_time: float, now: float) -> bool:
        """Unlike `stale`, it rests on no date and on no other node's height."""
        return bool(block_time) and now - self._grew >= grace_seconds(block_time)

    def _age(self, now: float, date: float) -> float:
        """Blocks that are dated ahead, or a clock that is slow, must not hide a halt."""
        return max(now - self._grew, date - self._last.milliseconds / 1000) if self._last else 0

    def stale(self, block_time: float, now: float, date: float) -> ManoError | None:
        if self._last is None:
            return None
        node, height = f"the node at {self._url}", self._last.height
        if self._is_behind:
            behind = f"it is at block {height:,}, and block {self._seen:,} has been seen"
            return ManoError(f"{node} is behind: {behind}", "node_behind")
        if not block_time or (age := self._age(now, date)) < grace_seconds(block_time):
            return None
        by_date = not self.has_stopped(block_time, now)
        doubt = ", unless this machine's clock is wrong" * by_date
        message = f"{node} shows no block after {height:,}, which is {about(age)} old{doubt}"
        return ManoError(message, "node_stuck")

    def alerts(self, block_time: float, now: float, date: float, patient: bool) -> list[Alert]:
        """With patience, a node is given the time that a restart takes."""
        found = [Alert(self.lie.reason, _sentence(self.lie))] if self.lie else []
        trouble = self.error or self.stale(block_time, now, date)
        if trouble is None:
            ahead = self.dated_ahead(block_time, date)
            return [*found, Alert(ahead.reason, _sentence(ahead))] if ahead else found
        if isinstance(trouble, BadProof):
            return found
        if self.error:
            lost, message = (
                now - self._failing_since,
                f"No claim can be seen or answered: {trouble}",
            )
        else:
            since = min(self._level_at, self._grew)
            lost = now - since if self._is_behind else self._age(now, date)
            message = f"{_sentence(trouble)} A claim could go unseen."
        # Another chain will not go away by itself, and a node that fails may be hiding a halt.
        is_sure = trouble.reason == "wrong_chain" or (
            self.error and self.stale(block_time, now, date)
        )
        if patient and lost < grace_seconds(block_time) and not is_sure:
            return found
        stage = int(lost / max(REMINDER_BLOCKS * block_time, 60))
        height = self._last.height if self._last and trouble.reason == "node_stuck" else None
        return [*found, Alert(trouble.reason, message, height=height, stage=stage)]

    def dated_ahead(self, block_time: float, date: float) -> ManoError | None:
        """By that much a node could fall behind, and still seem to be up to date."""
        lead = self._last.milliseconds / 1000 - date if self._last and block_time else 0
        if lead < grace_seconds(block_time):
            return None
        message = (
            f"the node at {self._url} shows a block dated {about(lead)} ahead, so old blocks "
            "would pass for new: check this machine's clock"
        )
        return ManoError(message, "dated_ahead")


def _sentence(error: ManoError) -> str:
    return f"{str(error)[0].upper()}{str(error)[1:]}."

"""Telling when a node has been of no use for so long that someone should hear of it."""

from mano.channel.replies import NodeInfo
from mano.rules.errors import ManoError
from mano.service.alerts.alert import Alert
from mano.service.render.durations import about

GRACE_BLOCKS = 8
LEAST_GRACE_SECONDS = 5.0
REMINDER_BLOCKS = 60
_USUAL_BLOCK_TIME = 15.0


def grace_seconds(block_time: float) -> float:
    return max(GRACE_BLOCKS * block_time, LEAST_GRACE_SECONDS)


class NodeHealth:
    """It is given the readings of a monotonic clock, so a clock that jumps changes nothing."""

    def __init__(self) -> None:
        self._info: NodeInfo | None = None
        self._progressed = self._failing_since = 0.0
        self.error: ManoError | None = None

    def answered(self, info: NodeInfo, now: float, behind: ManoError | None = None) -> None:
        if self._info is None or info.height != self._info.height:
            self._progressed = now
        self._info = info
        if behind:
            self.failed(behind, now)
        else:
            self.error = None

    def backdate(self, seconds: float) -> None:
        """The last block was this old when it was first seen, by the node's own clock."""
        self._progressed -= max(seconds, 0)

    def failed(self, error: ManoError, now: float) -> None:
        if self.error is None:
            self._failing_since = now
        self.error = error

    def alerts(self, now: float, *, patient: bool = True) -> list[Alert]:
        block_time = self._info.block_time if self._info else _USUAL_BLOCK_TIME
        grace = grace_seconds(block_time)
        lost = now - (self._failing_since if self.error else self._progressed)
        stage = int(lost / max(REMINDER_BLOCKS * block_time, 60))
        if self.error:
            # A restart is worth waiting for. Another chain will not go away by itself.
            if lost < grace and patient and self.error.reason != "wrong_chain":
                return []
            message = f"No claim can be seen or answered: {self.error}"
            return [Alert(self.error.reason, message, stage=stage)]
        if self._info and block_time and lost >= grace:
            message = f"The node has shown no block after {self._info.height:,} for {about(lost)}."
            return [Alert("node_stuck", message, height=self._info.height, stage=stage)]
        return []

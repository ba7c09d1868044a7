"""Alerts: what somebody has to be told, if money is not to be lost."""

from dataclasses import dataclass

from mano.channel.accounts import Account
from mano.channel.apps import App, short_id
from mano.channel.binary import Json
from mano.channel.replies import NodeInfo
from mano.service.render.durations import by_block

REMINDERS = (120, 80, 30, 10)
"""Blocks left at which a standing alert is raised again, at a pace of 1."""
MESSAGE_LENGTH = 1000
"""With this, an alert fits a pipe that nobody is reading yet."""
TURN = "your_turn"
"""The one kind that puts nothing at risk yet."""

_NEEDS = {
    "move_needed": "Move{when}, or lose the pot.",
    "no_fee": "There is no money for the fee: fund this account{when}.",
    "restored": (
        "This wallet was restored, copied or upgraded: it moves and claims once its relays and "
        "towers reply."
    ),
    "no_relay": (
        "No relay or tower has confirmed its moves since this wallet started, so it may be an old "
        "copy. It makes no move unasked until one does, or a claim has half its window left."
    ),
    "second_copy": (
        "This wallet was behind: it is an old backup, or a second copy is playing. It has "
        "stopped playing unattended. Stop any other copy, then make a move here."
    ),
}


def need_in_words(need: str, deadline: int | None, height: int, block_time: float) -> str:
    when = "" if deadline is None else f" {by_block(deadline, height, block_time)}"
    return _NEEDS[need].format(when=when)


@dataclass(frozen=True)
class Alert:
    kind: str
    message: str
    account: Account | None = None
    app_id: int | None = None
    height: int | None = None
    deadline: int | None = None
    stage: int = 0
    """It is raised again whenever this rises."""
    topic: str = ""
    """What tells it from others of its kind, such as a node's URL."""
    delay: int = 0
    """The chain's, which has put `deadline` off. That alone makes it no new alert."""

    @classmethod
    def of_need(
        cls, need: str, app: App, account: Account, deadline: int | None, info: NodeInfo
    ) -> "Alert":
        message = need_in_words(need, deadline, info.height, info.block_time)
        return cls._timed(str(need), message, app, account, deadline, info)

    @classmethod
    def of_stall(
        cls, why: str, app: App, account: Account, deadline: int | None, info: NodeInfo
    ) -> "Alert":
        due = "" if deadline is None else f" {by_block(deadline, info.height, info.block_time)}"
        message = f"A transaction has yet to reach the chain{due} ({why}). Try another --node."
        return cls._timed("not_filed", message, app, account, deadline, info)

    @classmethod
    def _timed(
        cls, kind: str, text: str, app: App, account: Account, deadline: int | None, info: NodeInfo
    ) -> "Alert":
        left = None if deadline is None else deadline - info.height
        stage = sum(left is not None and left <= at * app.pace for at in REMINDERS)
        return cls(kind, text, account, app.id, info.height, deadline, stage, delay=app.delay)

    @property
    def subject(self) -> str:
        due = self.deadline and self.deadline - self.delay
        return f"{self.app_id} {self.kind} {self.account} {due} {self.topic}".rstrip()

    def __str__(self) -> str:
        return self.message if self.app_id is None else f"{short_id(self.app_id)}: {self.message}"

    def to_json(self) -> Json:
        timed = self.deadline is not None and self.height is not None
        return {
            "kind": self.kind,
            "message": self.message[:MESSAGE_LENGTH],
            "address": self.account and str(self.account),
            "id": None if self.app_id is None else short_id(self.app_id),
            "app_id": None if self.app_id is None else str(self.app_id),
            "height": self.height,
            "deadline_height": self.deadline,
            "blocks_left": (self.deadline or 0) - (self.height or 0) if timed else None,
        }


def title_of(alert: Alert) -> str:
    return "mano: your move" if alert.kind == TURN else "mano: alert"

"""What the wallet has done, met and raised, for whoever listens."""

import logging
from collections import deque
from collections.abc import Callable

from mano.service.alerts.alert import Alert
from mano.wallet.play.events import Event

MOST_UNREAD = 1000

log = logging.getLogger(__name__)


class EventLog:
    def __init__(self) -> None:
        self.unread: deque[Event | Alert] = deque(maxlen=MOST_UNREAD)
        self._listeners: list[Callable[[Event | Alert], None]] = []

    def listen(self, listener: Callable[[Event | Alert], None]) -> None:
        self._listeners.append(listener)
        for event in self.unread:
            listener(event)

    def add(self, event: Event | Alert) -> None:
        self.unread.append(event)
        for listener in self._listeners:
            try:
                listener(event)
            except Exception:
                log.exception("a listener failed")  # The seat that called is in mid-step.

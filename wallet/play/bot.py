"""The built-in bot of one seat, which thinks in the background."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from mano.channel.replay import Transcript
from mano.rules.errors import IllegalMove
from mano.rules.game import Position, Secrets
from mano.wallet.play.core import Core

THINK_SECONDS = 30


class Bot:
    def __init__(self, core: Core, review: Callable[[], None]) -> None:
        self._core, self._review = core, review
        self._asked: tuple[Transcript, Secrets] | None = None
        self._thought: dict[Position, bytes | None] = {}
        """Its last answer."""
        self.job = core.tasks.job("the bot", self._think)

    def move(self, transcript: Transcript, secrets: Secrets) -> bytes | None:
        """None until it has thought of one, and then it has the seat review."""
        if transcript.position not in self._thought:
            self._asked = transcript, secrets
            self.job.request()
        return self._thought.get(transcript.position)

    def has_no_move(self, position: Position) -> bool:
        """A house whose commitment came from another secret has none."""
        return self._thought.get(position, b"") is None

    async def finish(self) -> None:
        await self._core.changed.until(lambda: self.job.idle, THINK_SECONDS)

    async def _think(self) -> None:
        assert self._asked is not None
        (transcript, secrets), move = self._asked, None
        if transcript.position not in self._thought:
            with suppress(IllegalMove):
                work = partial(transcript.terms.game.bot_move, transcript.position, secrets)
                move = await self._core.platform.think(work)
            self._thought = {transcript.position: move}
            self._review()

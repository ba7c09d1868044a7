"""A seat's dealings with one tower: first collect what it holds, then keep it up to date."""

import sqlite3
from collections.abc import Callable
from contextlib import suppress

from mano.channel.replay import Transcript
from mano.rules.errors import ManoError
from mano.service.runtime.tasks import now
from mano.wallet.play.core import Core
from mano.wallet.play.events import Part, Troubles
from mano.wallet.play.journal import Journal
from mano.wallet.safety import drafts
from mano.wallet.safety.forks import ending_in_own_move
from mano.wallet.store.database import Backup

RETRY_SECONDS = 2
RECHECK_BLOCKS = 20
RECHECK_SECONDS = 60
"""A tower may lose what it holds, so after either of these it is handed the moves again."""


class TowerLink:
    def __init__(
        self,
        url: str,
        core: Core,
        journal: Journal,
        troubles: Troubles,
        review: Callable[[], None],
    ) -> None:
        self.url, self._tower = url, core.platform.tower(url)
        self._core, self._journal, self._troubles = core, journal, troubles
        self._review = review
        self.replied = self.replied_short = False
        self.asked: Transcript | None = None
        """The transcript that I held when the tower was last asked for its own, and answered."""
        self.failures = 0
        """Visits in a row that have failed."""
        self._tried: tuple[int, bool] | None = None
        self._tried_at = 0.0, 0
        self.job = core.tasks.job(f"the link to {url}", self._visit)

    @property
    def failed(self) -> bool:
        return self.failures > 0

    def nudge(self) -> None:
        """Visit with news at once, and otherwise only now and then."""
        journal, height = self._journal, self._core.info.height
        news = ending_in_own_move(journal.transcript, journal.seat).seq, journal.record.resigned
        at, at_height = self._tried_at
        pause = RETRY_SECONDS if self.failures else RECHECK_SECONDS
        stale = now() - at > pause or abs(height - at_height) >= RECHECK_BLOCKS
        if news != self._tried or stale:
            self._tried, self._tried_at = news, (now(), height)
            self.job.request()

    def fail(self, problem: str) -> None:
        self.failures += 1
        self._troubles.begin(Part.TOWER, problem, self.url)

    async def close(self) -> None:
        await self.job.close()

    async def _visit(self) -> None:
        store, app_id = self._core.store, self._journal.terms.app_id
        held, problem = None, None
        try:
            held = await self._exchange()
        except (ManoError, sqlite3.Error) as error:
            self.fail(problem := str(error))
        else:
            self.failures = 0
            self._troubles.end(Part.TOWER, self.url)
        with suppress(sqlite3.Error):
            held = store.backup(app_id, self.url).seq if held is None else held
            store.note_backup(app_id, Backup(self.url, held, problem))
        self._review()

    async def _exchange(self) -> int | None:
        """Give the length that the tower now holds, if that was learnt."""
        core, journal, held = self._core, self._journal, None
        login = core.keys.signer, core.info.genesis_hash, journal.terms.app_id
        before = journal.transcript
        # Rule 12: it may know better than a game that looks finished.
        if not self.replied or (before.position.finished and before is not self.asked):
            if receipts := await self._tower.receipts(*login):
                journal.offer(1, receipts, core.info.height)
            self.replied_short = len(receipts) < core.store.signed_seq(journal.terms.app_id)
            held, self.replied, self.asked = len(receipts), True, before
        resigned = journal.record.resigned  # One made during the release might not last.
        transcript = ending_in_own_move(await journal.release(), journal.seat)
        if resigned:
            await self._tower.resign(*login)
        elif transcript.seq > (held or 0):
            held = await self._tower.hand_over(core.sign(drafts.settlement(transcript)))
            if held < transcript.seq:
                raise ManoError(
                    f"it was given {transcript.seq} receipts, and kept {held}", "not_kept"
                )
        return held

"""What a seat notes and reports beside its moves. No answer to a claim waits for any of it."""

import sqlite3
from contextlib import suppress

from mano.channel.apps import App, Claim
from mano.rules.errors import ManoError
from mano.wallet.play.core import Core
from mano.wallet.play.events import Behind, OpponentResigned, ResignationSaid
from mano.wallet.play.provenance import stakes_of
from mano.wallet.safety.situation import Decision, Doubt, Resignation
from mano.wallet.store.database import Record


class Bookkeeper:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._kept: App | None = None
        self._noted: Claim | None = None
        self.job = core.tasks.job("the keeping of the stakes", self._keep_stakes)

    def report_news(self, app: App, record: Record, before: Decision, now: Decision) -> None:
        if now.doubt is Doubt.SECOND_COPY and now.doubt not in (record.doubt, before.doubt):
            self._core.report(Behind(app.id))
        if now.resignation and now.resignation is not before.resignation:
            signed = now.resignation is Resignation.SIGNED
            self._core.report((OpponentResigned if signed else ResignationSaid)(app.id))

    def keep(
        self, app: App, begun: App | None, record: Record, decision: Decision, caught_up: bool
    ) -> None:
        core = self._core
        # A node that once gave a height far ahead must not hide the opponent's silence for ever.
        height = record.moved_height if core.chain.stale else core.info.height
        if record.ended != app.ended or record.moved_height > height:
            moved_height = min(record.moved_height, height)
            core.store.amend(app.id, ended=app.ended, moved_height=moved_height)
        if begun and not self._kept:
            core.store.keep_terms(begun)
            self._kept = begun
            self.job.request()
        if decision.transcript and decision.deadline:
            self._note_claim(app, decision.transcript.seq, caught_up)

    def _note_claim(self, app: App, held: int, caught_up: bool) -> None:
        """The chain forgets a claim once it is overridden."""
        claim = app.claim
        is_news = claim and claim.claimant != self._core.account and claim != self._noted
        if claim and is_news and (caught_up or held > claim.final_seq):
            self._noted, height = claim, claim.challenge_deadline_height - app.window
            with suppress(sqlite3.Error):
                self._core.store.note_claim(app.id, claim.final_seq, height, held)

    async def _keep_stakes(self) -> None:
        """So that the game can be exported with the node gone. An export asks again."""
        assert self._kept is not None
        with suppress(ManoError):
            await stakes_of(self._core, self._kept)

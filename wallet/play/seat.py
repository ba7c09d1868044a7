"""My seat in one game: the shell that shows `decide` the state and does what it answers.

`review` is the only place that decides, and it never waits. The relays, towers, node and bot are
each served by a background task that it nudges, so that a slow one holds up no other.
"""

import sqlite3
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from mano.channel.apps import OPENING_DELAY, WINDOW, App, Claim
from mano.channel.replay import Transcript
from mano.rules.errors import IllegalMove, ManoError
from mano.rules.game import Outcome, Position, Secrets
from mano.wallet.play.agreements import Agreements, give
from mano.wallet.play.core import Core
from mano.wallet.play.events import (
    Agreed,
    Behind,
    Moved,
    OpponentResigned,
    Part,
    ResignationSaid,
    Troubles,
)
from mano.wallet.play.filer import Filer, move_pending
from mano.wallet.play.journal import Journal, Overtaken
from mano.wallet.play.provenance import stakes_of
from mano.wallet.play.relaylink import RelayLink
from mano.wallet.play.topiclink import TopicLink
from mano.wallet.play.towerlink import TowerLink
from mano.wallet.safety.closing import can_close
from mano.wallet.safety.decide import decide
from mano.wallet.safety.situation import AutoMove, Decision, Doubt, Obstacle, Resignation, Situation
from mano.wallet.store.database import Backup

CATCH_UP_SECONDS = 5
TOWERS_FIRST_SECONDS = 2
FLUSH_SECONDS = 5
THINK_SECONDS = 30
AGREEMENT_SECONDS = 3
"""How long a seat whose result is filed stays for the agreement of an opponent who is there."""
CLOSE_BLOCKS = 2


@dataclass(frozen=True)
class Autonomy:
    """How much a seat does unasked."""

    acts: bool = True
    """Without this it only looks: it signs no move and files nothing."""
    bot: bool = False
    last_resort: bool = True
    patience: int | None = WINDOW
    """Silent blocks before a claim of abandon, for each 240 of the game's window."""
    client_text: str = ""
    attended: bool = False
    """A person is at the table, and would like to make the winning move themselves."""
    scripted: bool = False
    """A program chooses the moves."""


ONLY_LOOKING = Autonomy(acts=False)


class Seat:
    def __init__(self, core: Core, app: App, autonomy: Autonomy) -> None:
        self.core = core
        self.app = app
        self.autonomy = autonomy
        self.balance = 0
        self.troubles = Troubles(app.id, core.report)
        self.filer = Filer(core, self.troubles, self.release_all)
        self.topic = TopicLink(core, app.id, self.troubles)
        self.resigning = False
        """The player has resigned here, so even a seat that only looks sends that."""
        self.begun: App | None = None
        """The game as it was first shown started. Its terms are those that I play by."""
        self._claimed: Transcript | None = None
        self._noted: Claim | None = None
        self._impatient_at: int | None = None
        self._thought: dict[Position, bytes | None] = {}
        """The bot's last answer. A house whose commitment came from another secret has none."""
        self._thinker = core.tasks.job("the bot", self._think)
        self._catcher = core.tasks.job("the catching up", self._catch_up)
        self._waiter = core.tasks.job("the wait for an agreement", self._wait_for_agreement)
        self._waited = False
        self._keeper = core.tasks.job("the keeping of the stakes", self._keep_stakes)
        self._open()
        self.decision = Decision(None, self.record.doubt, Obstacle.NOT_STARTED)

    def _open(self) -> None:
        store, app = self.core.store, self.app
        self.game, self.number = app.game, self.core.seat_in(app)
        # A store that did not stake on a game may lack receipts of it, even if a node that is
        # behind still shows it as an offer.
        doubt = Doubt.RESTORED if app.channel else Doubt.NONE
        store.meet(app.id, self.core.info.genesis_hash, doubt)
        self.record = store.record(app.id)
        self.caught_up = False
        """Until the sources have had their chance to show this store is old, nothing is signed."""
        self._journal: Journal | None = None
        self._agreements: Agreements | None = None
        self.relays: list[RelayLink] = []
        self.towers: list[TowerLink] = []
        self._released = 0
        self._terms_kept = False
        self._db: object = store.disk.db
        self.troubles.clear()

    @property
    def started(self) -> bool:
        return self._journal is not None

    @property
    def journal(self) -> Journal:
        if self._journal is None:
            self._journal = Journal(self.core.store, self.app.terms(), self.number)
            self.begun = self.app
        return self._journal

    @property
    def agreements(self) -> Agreements:
        if self._agreements is None:
            self._agreements = Agreements(self.core, self.app, self.journal)
        return self._agreements

    @property
    def transcript(self) -> Transcript:
        return self.journal.transcript

    @property
    def _linked(self) -> bool:
        """Whether relays and towers have any part in this game now."""
        return self.core.unlocked and self.app.channel and not self.app.ended

    @property
    def _links(self) -> list[TowerLink | RelayLink]:
        return [*self.towers, *self.relays]

    @property
    def secrets(self) -> Secrets:
        core = self.core
        return core.keys.secrets(core.info.genesis_hash, self.app.id, self.autonomy.client_text)

    @property
    def move_pending(self) -> bool:
        return move_pending(self.app, self.decision)

    @property
    def delivered(self) -> bool:
        """Whether the opponent is known to have my last move."""
        return self.journal.delivered if self.app.channel else not self.move_pending

    @property
    def resignation_sent(self) -> bool:
        """Whether it has got to where the opponent will find it: a relay's disk, or the chain."""
        return self.record.resignation_sent or (self.record.resigned and self.app.ended)

    @property
    def withdrawing(self) -> bool:
        return self.record.withdrawing or self.app.id in self.core.withdrawn

    @property
    def opponent_resigned(self) -> bool:
        return self.decision.resignation is Resignation.SIGNED

    @property
    def auto_move(self) -> dict[int, AutoMove]:
        """The moves that the wallet chose, by `seq`."""
        moves, chosen = self.transcript.moves, self.core.store.auto_move(self.app.id)
        return {seq: why for seq, (move, why) in chosen.items() if moves[seq - 1 : seq] == [move]}

    @property
    def backups(self) -> list[Backup]:
        return [self.core.store.backup(self.app.id, url) for url in self.core.towers]

    @property
    def silent_blocks(self) -> int:
        opened = (self.app.joined_height or 0) + OPENING_DELAY
        return self.core.info.height - max(self.record.moved_height, opened)

    @property
    def awaits_choice(self) -> bool:
        return self.caught_up and self.decision.obstacle is None and self.decision.auto_move is None

    @property
    def done(self) -> bool:
        """The player may leave, and has stayed a moment for what would pay them sooner."""
        return self.decision.may_leave and (self._waited or not self._may_be_closed)

    @property
    def _may_be_closed(self) -> bool:
        """Whether all is filed, and a close or an agreement to the result could be on its way."""
        if self.decision.obstacle is not Obstacle.OVER or self.app.ended:
            return False
        if self.decision.close:
            return not self.decision.filing
        claim = self.app.claim
        there = any(link.opponent_present and link.knows_agreements for link in self.relays)
        filed = claim is not None and claim.outcome is not Outcome.ONGOING
        return filed and there and can_close(self.app, self.core.info.protocol)

    async def _wait_for_agreement(self) -> None:
        """Both waits are bounded, since the window pays what no close does."""
        changed, block_time = self.core.changed, self.core.info.block_time
        if not self._waited and await changed.until(lambda: self.decision.close, AGREEMENT_SECONDS):
            await changed.until(
                lambda: self.app.ended, AGREEMENT_SECONDS + CLOSE_BLOCKS * block_time
            )
        self._waited = True

    async def observe(self, app: App, claimed: Transcript | None, balance: int) -> None:
        """Take in the game as the chain has it now."""
        self.app, self._claimed, self.balance = app, claimed, balance
        disproved = self.begun and not app.fits(self.begun)
        if disproved or self._db is not self.core.store.disk.db:
            await self.close()
            self._open()
        if app.opening_seat is not None:
            await self._connect()
            if not self.caught_up:
                self._catcher.request()
        self.review()

    async def _connect(self) -> None:
        """Have a link to each server of the settings as they are now, and to no other."""
        core, shared = self.core, (self.core, self.journal, self.troubles, self.review)
        relay_urls, tower_urls = (core.relays, core.towers) if self._linked else ((), ())
        gone = [link for link in self._links if link.url not in (*relay_urls, *tower_urls)]
        relays = {link.url: link for link in self.relays}
        towers = {link.url: link for link in self.towers}
        self.relays = [
            relays.get(url) or RelayLink(url, *shared, self.release, self.agreements)
            for url in relay_urls
        ]
        self.towers = [towers.get(url) or TowerLink(url, *shared) for url in tower_urls]
        for link in gone:
            await link.close()
            self.troubles.pop(link.url, None)

    def behave(self, autonomy: Autonomy) -> None:
        self.autonomy = autonomy
        self.review()

    def lose_patience(self) -> None:
        """Claim abandon now, and until the chain shows it, unless the opponent moves first."""
        self._impatient_at = self.transcript.seq
        self.review()

    def review(self) -> None:
        """Decide afresh, store and sign what was decided, and set the background tasks going."""
        if self._db is not self.core.store.disk.db:
            return  # The seat is closed or its store replaced. The next look opens it anew.
        with self.core.storing(self.troubles):
            while not self._step():
                pass
        for link in self._links:
            link.nudge()
        if self._linked:
            self.topic.nudge()
        if self._may_be_closed and not self._waited:
            self._waiter.request()
        sends = self.autonomy.acts or self.resigning
        self.filer.follow(self.app, self.decision if sends else None)
        self.core.changed.notify()

    def _step(self) -> bool:
        """Carry out one decision, and say whether there is nothing more to do."""
        core, app, before = self.core, self.app, self.record
        if self.started:
            self.journal.reload()
        self.record = record = self.journal.record if self.started else core.store.record(app.id)
        if record != before:
            self.troubles.end(Part.STORE)
        doubted = Doubt.SECOND_COPY in (before.doubt, self.decision.doubt)
        resignation = self.decision.resignation
        self.decision = decision = decide(self._situation())
        if decision.doubt is Doubt.SECOND_COPY and not doubted:
            core.report(Behind(app.id))
        if decision.resignation and decision.resignation is not resignation:
            core.report((OpponentResigned if self.opponent_resigned else ResignationSaid)(app.id))
        self._keep_record()
        if decision.transcript is None:
            return True
        self._note_claim(decision.transcript.seq)
        with suppress(Overtaken):
            if self._claimed and app.channel:
                self.journal.note_fork(self._claimed)
            self.journal.keep(decision.transcript, decision.doubt, core.info.height)
            if self.journal.record != record:
                return False
            if self._claimed and app.channel:
                self.journal.acknowledge(self._claimed.seq)
            if decision.agree:
                give(core, app, decision.agree)
                core.report(Agreed(app.id))
                return False
            if not decision.auto_move:
                return True
            move = self._thought.get(self.transcript.position) if decision.thinks else decision.move
            if move is None:
                self._thinker.request()
                return True
            self.sign(move, decision.auto_move)
        return False

    def _keep_record(self) -> None:
        core, app, record = self.core, self.app, self.record
        # A node that once gave a height far ahead must not hide the opponent's silence for ever.
        height = record.moved_height if core.nodes.behind else core.info.height
        if record.ended != app.ended or record.moved_height > height:
            moved_height = min(record.moved_height, height)
            core.store.amend(app.id, ended=app.ended, moved_height=moved_height)
        if self.begun and not self._terms_kept:
            core.store.keep_terms(self.begun)
            self._terms_kept = True
            self._keeper.request()

    async def _keep_stakes(self) -> None:
        """So that the game can be exported with the node gone. An export asks again."""
        with suppress(ManoError):
            await stakes_of(self.core, self.app)

    def _note_claim(self, held: int) -> None:
        """The chain forgets a claim once it is overridden. No answer waits for this write."""
        app, claim = self.app, self.app.claim
        theirs = claim and claim.claimant != self.core.account and self.decision.deadline
        if claim and theirs and claim != self._noted and (self.caught_up or held > claim.final_seq):
            self._noted, height = claim, claim.challenge_deadline_height - app.window
            with suppress(sqlite3.Error):
                self.core.store.note_claim(app.id, claim.final_seq, height, held)

    def _situation(self) -> Situation:
        core, record, autonomy = self.core, self.record, self.autonomy
        able = not self.started or self._thought.get(self.transcript.position, b"") is not None
        impatient = self.started and self._impatient_at == self.transcript.seq
        finished = self.started and self.transcript.position.finished
        mine = self.agreements.mine if self.started else None
        return Situation(
            app=self.app,
            seat=self.number,
            height=core.info.height,
            balance=self.balance,
            fee=core.info.min_fee,
            transcript=self.transcript if self.started else None,
            claimed=self._claimed,
            secrets=self.secrets if autonomy.acts and able else None,
            signed_seq=core.store.signed_seq(self.app.id),
            silent_blocks=self.silent_blocks,
            patience=0 if impatient else autonomy.patience,
            node_behind=core.nodes.behind is not None and not impatient,
            doubt=record.doubt,
            caught_up=self.caught_up,
            # They answer only to the key.
            replies=tuple(link.replied for link in self._links) if core.unlocked else (False,),
            short_replies=sum(link.replied_short for link in self.towers),
            staked_here=self.app.id in core.staked,
            resigned=record.resigned,
            resignation_unsent=bool(self.relays) and not record.resignation_sent,
            opponent_says_resigned=record.opponent_resigned,
            withdrawing=self.withdrawing,
            bot=autonomy.bot,
            scripted=autonomy.scripted,
            last_resort=autonomy.last_resort,
            attended=autonomy.attended,
            protocol=core.info.protocol,
            agreed=mine.pays if mine else None,
            their_agreement=self.agreements.theirs if self.started else None,
            doubted=record.doubted,
            signed=core.store.signed(self.app.id) if finished else {},
            signed_here=self.journal.signed_here if self.started else None,
            towers_asked=tuple(link.asked for link in self.towers),
        )

    async def _think(self) -> None:
        if self.decision.thinks and self.transcript.position not in self._thought:
            position, move = self.transcript.position, None
            with suppress(IllegalMove):
                work = partial(self.game.bot_move, position, self.secrets)
                move = await self.core.platform.think(work)
            self._thought = {position: move}
            self.review()

    async def _catch_up(self) -> None:
        """Give each source, and last the opponent, a bounded chance to add what it holds."""

        def heard() -> bool:
            tried = all(link.replied or link.failed for link in self._links)
            doubted = self.record.doubt is not Doubt.NONE
            return tried and not (doubted and any(link.awaits_opponent for link in self.relays))

        if not self.caught_up:
            await self.core.changed.until(heard, CATCH_UP_SECONDS)
            self.caught_up = True
            self.review()

    def sign(self, move: bytes, why: AutoMove | None = None) -> None:
        """Sign the next move. The caller has seen that `decision.obstacle` is None, and reviews."""
        core, position, seq = self.core, self.transcript.position, self.transcript.seq + 1
        if self.app.channel:
            self.journal.sign(move, core.keys.signer, core.info.height, why)
        else:
            self.game.play(position, move)
            core.store.spend_seq(self.app.id, seq, move, why)
        self.troubles.end(Part.STORE)
        if why:
            core.report(Moved(self.app.id, seq, why, self.game.describe_move(position, move)))

    async def release(self) -> Transcript:
        """Rule 1: the transcript, once it lasts and the towers have had a moment for a secret."""
        while self.towers and self._released < self.transcript.seq:
            transcript = self.transcript
            mine = transcript.position.turn != self.number
            if mine and self.game.discloses(transcript.positions[-2]):
                await self._towers_first()
            self._released = transcript.seq
        return await self.journal.release()

    async def _towers_first(self) -> None:
        """One that has failed or run late holds no more moves up, until it has answered again."""

        def awaited() -> list[TowerLink]:
            return [link for link in self.towers if not (link.job.idle or link.failed)]

        await self.core.changed.until(lambda: not awaited(), TOWERS_FIRST_SECONDS)
        for link in awaited():
            link.fail("it is slow to answer")

    async def release_all(self) -> None:
        await (self.release() if self.started else self.core.store.disk.sync())

    def towers_idle(self) -> bool:
        return all(link.job.idle for link in self.towers)

    async def flush(self) -> None:
        """Wait a bounded time for the bot, and for relays, towers and node to take what is due."""
        await self.core.changed.until(lambda: self._thinker.idle, THINK_SECONDS)
        for link in self.relays:
            link.flush()

        def done() -> bool:
            jobs = self.filer.job, self.topic.job, self._keeper
            relayed = all(link.flushed for link in self.relays)
            return relayed and self.towers_idle() and all(job.idle for job in jobs)

        await self.core.changed.until(done, FLUSH_SECONDS)

    async def close(self) -> None:
        self._db = None
        jobs = self._catcher, self._waiter, self._thinker, self._keeper
        for part in *self._links, *jobs, self.filer.job, self.topic.job:
            await part.close()

"""Giving the towers my topic for one game, so that they can tell me of a claim."""

import asyncio

from mano.rules.errors import ManoError
from mano.service.runtime.tasks import now
from mano.wallet.play.core import Core
from mano.wallet.play.events import Part, Troubles
from mano.wallet.play.towerlink import RECHECK_SECONDS, RETRY_SECONDS


class TopicLink:
    """It starts with the offer, since a claim can come before my first move does."""

    def __init__(self, core: Core, app_id: int, troubles: Troubles) -> None:
        self._core, self._app_id, self._troubles = core, app_id, troubles
        self.failures = 0
        """Visits in a row in which no tower took it."""
        self._tried: tuple[str, tuple[str, ...]] | None = None
        self._tried_at = 0.0
        self.job = core.tasks.job("the giving of the topic", self._visit)

    def nudge(self) -> None:
        if (topic := self._core.settings.topic) is None:
            return
        pause = RETRY_SECONDS if self.failures else RECHECK_SECONDS
        if (wanted := (topic, self._core.towers)) != self._tried or now() - self._tried_at > pause:
            self._tried, self._tried_at = wanted, now()
            self.job.request()

    async def _visit(self) -> None:
        assert self._tried is not None
        topic, towers = self._tried
        problems = await asyncio.gather(*(self._give(topic, url) for url in towers))
        # One tower that tells me is enough. A withdrawal that none takes puts nothing at risk.
        if topic and all(problems):
            self.failures += 1
            self._troubles.begin(Part.TOPIC, problems[0] if towers else "the wallet has no tower")
        else:
            self.failures = 0
            self._troubles.end(Part.TOPIC)

    async def _give(self, topic: str, url: str) -> ManoError | None:
        core = self._core
        try:
            tower = core.platform.tower(url)
            await tower.give_topic(core.keys.signer, core.info.genesis_hash, self._app_id, topic)
        except ManoError as error:
            return error
        return None

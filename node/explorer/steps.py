"""An app's position after any of its receipts, pictured without holding the node up."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import replace

from mano.channel.apps import App, short_id
from mano.channel.fields import Json
from mano.channel.receipts import Receipt
from mano.channel.replay import Chain, Terms
from mano.node.storage.history import History
from mano.service.render.pictures import scene_json
from mano.service.runtime.http import HttpError
from mano.service.runtime.recent import Recent

MAX_WAITING = 16
REMEMBERED_CHAINS = 16
REST = 3
"""Idle time for each unit of work. A busy thread slows the one that makes blocks."""


class Steps:
    def __init__(self, history: History) -> None:
        self._history = history
        self._chains = Recent[tuple[int, int], Chain](REMEMBERED_CHAINS)
        self._turn = asyncio.Lock()
        self._waiting = 0
        self._rested_at = 0.0

    async def picture(self, app: App, length: int, seq: int) -> Json:
        """Step `seq` of the app's claim of `length` receipts, or of so many moves on chain."""
        if self._waiting >= MAX_WAITING:
            raise HttpError("the node is busy drawing other games: try again", "busy", 429)
        self._waiting += 1
        try:
            async with self._turn:
                await asyncio.sleep(self._rested_at - time.monotonic())
                started = time.monotonic()
                try:
                    return await asyncio.to_thread(_step, await self._chain(app, length), seq)
                finally:
                    ended = time.monotonic()
                    self._rested_at = ended + REST * (ended - started)
        finally:
            self._waiting -= 1

    async def _chain(self, app: App, length: int) -> Chain:
        # Each claim is longer than the last and moves on chain only add up, so a length is a name.
        chain = self._chains.get((app.id, length))
        if chain is None:
            terms, claim = app.terms(), app.claim and replace(app.claim, final_seq=length)
            receipts = await self._history.receipts(replace(app, claim=claim, seq=length))
            if len(receipts) != length:
                message = f"{length} receipts of app {short_id(app.id)} not found"
                raise HttpError(message, "not_found", 404)
            chain = await asyncio.to_thread(_replayed, terms, receipts)
        self._chains.put((app.id, length), chain)
        return chain


def _replayed(terms: Terms, receipts: Sequence[Receipt]) -> Chain:
    return Chain.start(terms).extend(receipts, trusted=True)


def _step(whole: Chain, seq: int) -> Json:
    chain, game = whole.prefix(seq), whole.terms.game
    receipt = None
    if chain.receipts:
        words = game.describe_move(chain.positions[-2], chain.receipts[-1].move)
        receipt = {**chain.receipts[-1].to_json(), "words": words}
    scene = scene_json(game.scene(chain.positions, chain.moves, None))
    return {"seq": seq, "turn": chain.position.turn, "receipt": receipt, "scene": scene}

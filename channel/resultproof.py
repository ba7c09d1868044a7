"""The proof of how a game ended, which takes no node to check: only the hash of its genesis."""

from collections.abc import Iterable
from functools import reduce
from itertools import takewhile
from typing import Annotated

from msgspec import Meta

from mano.channel.apps import App, short_id
from mano.channel.genesis import Genesis
from mano.channel.headers import Header
from mano.channel.proofs import Handover, SealedHeader
from mano.channel.shapes import Hash, Hex, Shape, Spelled, from_hex
from mano.channel.state import app_in, app_key
from mano.channel.tree import DEPTH, Proof
from mano.channel.trust import Anchor, BadProof, after_handover, believe
from mano.rules.errors import ManoError

SpelledGenesis = Spelled[
    Genesis, lambda text: Genesis.decode(from_hex()(text)), lambda one: one.encode().hex()
]


class SealedApp(Shape):
    """An app's bytes in the state of one block. An app that has ended never changes again."""

    header: SealedHeader
    value: Hex
    siblings: Annotated[tuple[Hash, ...], Meta(max_length=DEPTH)]


class ResultProof(Shape):
    genesis: SpelledGenesis
    handovers: tuple[Handover, ...]
    """From the genesis's validators to those who sealed the app."""
    app: SealedApp

    def paid_app(self, genesis_hash: bytes, app_id: int) -> App:
        """The game as its chain's validators sealed it, with a result. Else it is a `BadProof`."""
        try:
            return self._paid_app(genesis_hash, app_id)
        except ManoError as error:
            raise BadProof(str(error)) from None

    def _paid_app(self, genesis_hash: bytes, app_id: int) -> App:
        genesis, sealed, key = self.genesis, self.app, app_key(app_id)
        game, block = f"game {short_id(app_id)}", f"block {sealed.header.height:,}"
        if genesis.hash != genesis_hash:
            raise BadProof("its genesis is another chain's")
        anchor = reduce(
            lambda anchor, handover: after_handover(anchor, genesis, handover),
            self.handovers,
            Anchor(genesis_hash),
        )
        if not believe(anchor, genesis, sealed.header):
            raise BadProof(f"its {block} is from before there were proofs")
        if not Proof(key, sealed.value, sealed.siblings).leads_to(sealed.header.state_root):
            raise BadProof(f"what it gives for {game} is not in the state of {block}")
        if not ((app := app_in({key: sealed.value}, app_id)) and app.result):
            raise BadProof(f"{game} had not been paid by {block}")
        return app


def leading_to(header: Header, handovers: Iterable[Handover]) -> tuple[Handover, ...]:
    """Those of a chain's handovers that came before the validators of this header."""
    return tuple(takewhile(lambda one: one.header.validators != header.validators, handovers))

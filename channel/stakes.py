"""The signed transactions that made a game.

A receipt names a game by its id alone. These tie that id to a chain, to terms and to players.
"""

from dataclasses import dataclass, replace

from mano.channel.apps import App, short_id
from mano.channel.bodies import CreateApp, decode_body
from mano.channel.transactions import Transaction
from mano.rules.errors import ManoError


class FalseTerms(ManoError):
    reason = "false_terms"


@dataclass(frozen=True, slots=True)
class Stakes:
    offer: Transaction
    join: Transaction | None = None

    @property
    def both(self) -> tuple[Transaction, ...]:
        """By seat."""
        return (self.offer, self.join) if self.join else (self.offer,)

    def signed_app(self, genesis_hash: bytes, app_id: int) -> App:
        """The game as its players signed for it. Heights and the opening draw are the chain's."""
        game, offer, join = f"game {short_id(app_id)}", self.offer, self.join
        body = decode_body(offer.type, offer.body) if offer.id == app_id else None
        if not isinstance(body, CreateApp):
            raise FalseTerms(f"the offer is not the one that made {game}")
        app = App.offered(offer, body, 0)
        if join and (join.type, join.body) != (app.join().TYPE, app.join().encode()):
            raise FalseTerms(f"the join is not one of {game}")
        if join and (join.sender == offer.sender or app.opponent not in (None, join.sender)):
            raise FalseTerms(f"{game} was not open to {join.sender}")
        if not all(stake.is_signed(genesis_hash) for stake in self.both):
            raise FalseTerms(f"the stakes of {game} were not signed for this chain")
        return replace(app, players=tuple(stake.sender for stake in self.both))

    def require(self, genesis_hash: bytes, app: App) -> None:
        """Raise unless the players of `app` signed for its terms, on this chain."""
        if not replace(app, opening_seat=None).fits(self.signed_app(genesis_hash, app.id)):
            raise FalseTerms(f"game {short_id(app.id)} was offered and joined on other terms")

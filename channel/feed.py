"""What passes over a node's feed: the names that a client watches, and their present state."""

from functools import partial
from typing import Annotated, Self

from msgspec import Meta

from mano.channel.apps import App
from mano.channel.shapes import (
    Address,
    Hash,
    Shape,
    Spelled,
    Whole,
    from_text,
    parse_app_id,
    parse_json,
)

MOST_GAMES = 1000
"""In one request, or in one update."""
MOST_ACCOUNTS = 100
HEARTBEAT_SECONDS = 10.0
"""The longest that a node goes without sending an update."""

_App = Spelled[App, partial(App.from_json, what="the game"), App.to_json]
_QuotedId = Spelled[int, from_text(parse_app_id), str]
"""A number would have been rounded on its way from many a language."""
_Ids = Annotated[tuple[_QuotedId, ...], Meta(max_length=MOST_GAMES)]
_Accounts = Annotated[tuple[Address, ...], Meta(max_length=MOST_ACCOUNTS)]


class Watch(Shape):
    """A request, which adds to those before it."""

    games: _Ids = ()
    players: _Accounts = ()
    """Accounts whose unended games are watched, those to come included."""
    balances: _Accounts = ()

    @classmethod
    def parse(cls, text: str | bytes) -> Self:
        """Some languages write an empty list as null."""
        given = parse_json(text, "the request").items()
        return cls.from_json({key: one for key, one in given if one is not None}, "the request")


class Update(Shape, rename={"protocol": "protocol_version"}):
    height: Whole
    timestamp: Whole
    genesis_hash: Hash
    protocol: Whole
    trouble: str | None
    apps: Annotated[tuple[_App, ...], Meta(max_length=MOST_GAMES)]
    unknown: _Ids
    balances: Annotated[dict[Address, Whole], Meta(max_length=MOST_GAMES)]
    answered: Whole
    """How many requests the node has taken in."""
    more: bool
    """Whether the state at this height goes on in another update."""

"""The bodies that a page posts."""

from typing import Annotated

from msgspec import Meta

from mano.channel.shapes import Address, Shape, Spelled, Whole, from_text
from mano.rules.errors import ManoError
from mano.rules.game import MAX_RECEIPTS

REQUEST = "the request"
MOST_CHARACTERS = 4096
MOST_VALUES = 32


def _not_too_long(text: str) -> str:
    if len(text) > MOST_CHARACTERS:
        raise ManoError(f"a field holds at most {MOST_CHARACTERS:,} characters", "too_large")
    return text


_Typed = Spelled[str, from_text(_not_too_long), str]
_Values = Annotated[dict[str, _Typed], Meta(max_length=MOST_VALUES)]
_Seq = Annotated[int, Meta(ge=1, le=MAX_RECEIPTS)]


class Naming(Shape):
    address: Address
    name: _Typed


class Dismissal(Shape):
    number: Whole


class Offer(Shape):
    game: _Typed
    options: _Values
    stake: _Typed
    channel: bool
    opponent: _Typed
    window: _Typed | None = None


class Join(Shape):
    invitation: _Typed


class Stake(Shape):
    quote: _Typed
    force: bool


class Move(Shape):
    move: _Typed
    seq: _Seq
    seed_text: _Typed | None = None
    heeded: str | None = None


class Draft(Shape):
    seq: _Seq
    draft: _Typed


class Consent(Shape):
    heeded: str


class Resignation(Shape):
    withdraw: bool


class Table(Shape):
    table: _Typed
    values: _Values


class Round(Shape):
    scheme: _Typed
    inputs: _Values


class File(Shape):
    base64: str
    inputs: _Values | None = None

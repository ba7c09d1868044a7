"""The JSON of a tower's API, for the tower and its clients alike."""

from typing import Annotated

from msgspec import Meta

from mano.channel.shapes import Address, Shape, Signature, Spelled, Whole, from_hex, from_text
from mano.channel.statements import CHALLENGE_BYTES
from mano.channel.topics import MOST_CHANGES, parse_topic
from mano.channel.urls import parse_url

_Nonce = Spelled[bytes, from_hex(CHALLENGE_BYTES), bytes.hex]
_Url = Spelled[str, from_text(parse_url), str]
TopicName = Spelled[str, from_text(parse_topic), str]


class Deposited(Shape):
    final_seq: Whole


class Challenge(Shape):
    challenge: _Nonce


class Login(Shape):
    account: Address
    server: str
    challenge: _Nonce
    signature: Signature


class Resignation(Shape):
    account: Address
    signature: Signature


class NtfyServer(Shape):
    server: _Url | None


class TopicChange(Shape):
    account: Address
    server: str
    serial: Annotated[int, Meta(ge=1, le=MOST_CHANGES + 2)]
    topic: TopicName
    signature: Signature


class TopicHeld(Shape):
    kept: bool
    serial: Annotated[int, Meta(ge=0, le=MOST_CHANGES + 2)]

"""What a node gives a client to check: the JSON of its proofs."""

from typing import Annotated

from msgspec import Meta

from mano.channel.headers import Header, decode_header
from mano.channel.replies import NodeInfo
from mano.channel.shapes import Hex, Shape, Spelled, Whole, from_hex
from mano.channel.tree import Proof
from mano.channel.validators import Validators

MOST_KEYS = 256
"""In one request."""
MOST_STEPS = 256
MOST_HANDOVERS = 100

SealedHeader = Spelled[
    Header, lambda text: decode_header(from_hex()(text)), lambda one: one.encode_header().hex()
]
SpelledValidators = Spelled[
    Validators, lambda text: Validators.decode(from_hex()(text)), lambda one: one.encode().hex()
]


class ProofRequest(Shape):
    keys: Annotated[tuple[Hex, ...], Meta(max_length=MOST_KEYS)] = ()
    since: Whole | None = None
    """The height from which to give the state's steps."""
    after: Whole | None = None
    """First wait a while for a block above this height."""


class Reading(Shape):
    """The node's last block, and proofs that lead to its root."""

    header: SealedHeader
    steps: Annotated[tuple[Hex, ...], Meta(max_length=MOST_STEPS)] = ()
    proofs: Annotated[tuple[Proof, ...], Meta(max_length=MOST_KEYS)] = ()
    info: NodeInfo | None = None
    """The feed leaves it out."""


class KeyProof(Proof, kw_only=True):
    height: Whole
    header: SealedHeader


class BlockProof(Shape):
    header: SealedHeader
    effects: Hex
    """The list whose hash is in the header."""


class Handover(Shape):
    """A set of validators, and the last block that the set before it sealed."""

    header: SealedHeader
    validators: SpelledValidators


class Handovers(Shape):
    handovers: Annotated[tuple[Handover, ...], Meta(max_length=MOST_HANDOVERS)]

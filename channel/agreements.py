"""A seat's consent to what each is paid, with which the other can close the game at once."""

from dataclasses import dataclass
from typing import Self

from mano.channel.binary import Reader, u64
from mano.channel.pays import Pays
from mano.channel.replay import Terms
from mano.channel.shapes import JsonForm, Seat, Signature, Whole
from mano.channel.signatures import SIGNATURE_BYTES, Signer, verify
from mano.channel.statements import agreement_digest


@dataclass(frozen=True, slots=True)
class Agreement(JsonForm):
    seat: Seat
    """The one that gave it."""
    pays: tuple[Whole, Whole]
    signature: Signature

    @classmethod
    def signed(
        cls, signer: Signer, genesis_hash: bytes, app_id: int, seat: int, pays: Pays
    ) -> Self:
        return cls(seat, pays, signer.sign(agreement_digest(genesis_hash, app_id, pays)))

    def is_valid(self, genesis_hash: bytes, terms: Terms) -> bool:
        digest = agreement_digest(genesis_hash, terms.app_id, self.pays)
        return verify(terms.players[self.seat], digest, self.signature)

    def encode(self) -> bytes:
        return bytes([self.seat]) + u64(self.pays[0]) + u64(self.pays[1]) + self.signature

    @classmethod
    def decode(cls, data: bytes) -> Self:
        reader = Reader(data, "an agreement")
        found = cls(int(reader.flag()), (reader.u64(), reader.u64()), reader.take(SIGNATURE_BYTES))
        reader.finish()
        return found

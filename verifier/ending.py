"""How a game ended: by its receipts, by its seats' agreements, and on the chain."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from mano.channel.agreements import Agreement
from mano.channel.amounts import format_amount
from mano.channel.apps import Result
from mano.channel.binary import Json
from mano.channel.gamefile import GameFile
from mano.channel.pays import Pays
from mano.channel.replay import Transcript


@dataclass(frozen=True, slots=True)
class Ending:
    stacks: tuple[int, int] | None = None
    """The last chips of a finished match that is paid by them."""
    agreements: tuple[Agreement, ...] = ()
    """Those whose signatures hold."""
    result: Result | None = None
    """The node's word, which nothing here checks."""

    @classmethod
    def of(cls, file: GameFile, transcript: Transcript) -> Self:
        valid = (
            one for one in file.agreements if one.is_valid(file.genesis_hash, transcript.terms)
        )
        return cls(transcript.terms.game.stacks(transcript.position), tuple(valid), file.result)

    def sentences(self) -> Iterator[str]:
        if self.stacks:
            yield "The pot is shared by the last chips: {:,} against {:,}.".format(*self.stacks)
        for one in self.agreements:
            yield f"Seat {one.seat} signed an agreement to {_shares(one.pays)}."
        if result := self.result:
            how = f"{result.kind}{', by agreement' * result.agreed}"
            yield f"The node says that it paid {_shares(result.pays)} ({how})."

    def to_json(self) -> Json:
        return {
            "stacks": self.stacks and list(self.stacks),
            "agreements": [one.to_json() for one in self.agreements],
            "result": self.result and self.result.to_json(),
        }


def _shares(pays: Pays) -> str:
    return f"{format_amount(pays[0])} for seat 0 and {format_amount(pays[1])} for seat 1"

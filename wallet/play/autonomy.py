"""What a player lets the wallet do by itself."""

from dataclasses import dataclass

from mano.channel.apps import WINDOW


@dataclass(frozen=True)
class Autonomy:
    """How much a seat does unasked."""

    acts: bool = True
    """Without this it only looks: it signs no move and files nothing."""
    bot: bool = False
    last_resort: bool = True
    patience: int | None = WINDOW
    """Silent blocks before a claim of abandon, for each 240 of the game's window."""
    client_text: str = ""
    attended: bool = False
    """A person is at the table, and would like to make the winning move themselves."""
    scripted: bool = False
    """A program chooses the moves."""


ONLY_LOOKING = Autonomy(acts=False)

"""Recomputing rounds from their seeds, with no wallet and no network.

Texts in what comes back may hold what a file or an opponent wrote: show them only as text.
"""

from typing import TYPE_CHECKING

from mano.lazy import on_first_use

if TYPE_CHECKING:
    from mano.verifier.game import verify_game, verify_game_text
    from mano.verifier.history.records import Unreadable
    from mano.verifier.history.rows import verify_history_text
    from mano.verifier.single import verify_round
    from mano.verifier.subjects import schemes
    from mano.verifier.typed import BadInput

__all__ = [
    "BadInput",
    "Unreadable",
    "schemes",
    "verify_game",
    "verify_game_text",
    "verify_history_text",
    "verify_round",
]

__getattr__ = on_first_use(__name__, "subjects", "single", "history.rows", "game")

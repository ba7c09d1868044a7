"""What stands in for a game that a chain has and this version has not."""

from typing import NoReturn

from mano.rules.errors import BadParams
from mano.rules.game import MAX_RECEIPTS, Game


class UnknownGame(Game):
    """It can be listed, and have the most fees kept for it. Whatever takes its rules is refused."""

    name = "unknown"

    def __init__(self, app_type: int, params: bytes, cause: str) -> None:
        super().__init__(params)
        self.app_type = app_type  # type: ignore[misc]
        self._cause = cause

    @property
    def max_receipts(self) -> int:
        return MAX_RECEIPTS

    @property
    def title(self) -> str:
        return f"an unknown game of type {self.app_type}"

    def refuse(self, *asked: object, **named: object) -> NoReturn:
        message = f"this version of mano cannot play that game, and a later one may: {self._cause}"
        raise BadParams(message, "unknown_game")

    opening_state = apply = stacks = parse_move = describe_move = refuse
    prompt = bot_move = scene = refuse

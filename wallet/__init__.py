"""The wallet for programs: `Wallet`, the values that it takes and gives, and `play_game`."""

from typing import TYPE_CHECKING

from mano.lazy import on_first_use

if TYPE_CHECKING:
    from mano.wallet.api.base import Alert, Autonomy, Event, Funds, Quote
    from mano.wallet.api.bots import play_game
    from mano.wallet.api.handle import GameHandle
    from mano.wallet.api.views.seat import Phase, SeatView
    from mano.wallet.api.wallet import Wallet
    from mano.wallet.store.settings import Settings

__all__ = [
    "Alert",
    "Autonomy",
    "Event",
    "Funds",
    "GameHandle",
    "Phase",
    "Quote",
    "SeatView",
    "Settings",
    "Wallet",
    "play_game",
]

__getattr__ = on_first_use(__name__, "store.settings", "api.views.seat", "api.base", "api.bots")

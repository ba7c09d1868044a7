"""The options that say how a watching wallet reaches its player."""

from dataclasses import dataclass
from functools import wraps

import click

from mano.service.alerts.outlets import outlets_for
from mano.service.cli.options import notify_option, on_alert_option
from mano.wallet import Autonomy, Wallet
from mano.wallet.terminal.commands.options import Callback

TURN_SECONDS = 15


@dataclass(frozen=True)
class Telling:
    command: str | None
    urls: tuple[str, ...]
    turns: int | None

    async def always(self, wallet: Wallet, *, remember: bool = False) -> None:
        await wallet.alerting.run(
            self.command, remember=remember, notify=self.urls, turns=self.turns
        )

    async def once(self, wallet: Wallet, autonomy: Autonomy) -> None:
        turns = self.turns is not None
        await wallet.alerting.run_once(autonomy, self.command, notify=self.urls, turns=turns)


def with_telling(function: Callback) -> Callback:
    """Give a command these options as `telling`, checked before it asks for the passphrase."""

    @on_alert_option
    @notify_option
    @click.option(
        "--notify-turns",
        is_flag=False,
        flag_value=TURN_SECONDS,
        type=click.IntRange(0, 86_400),
        metavar="[SECONDS]",
        help=f"Also send word of my turn, once it has waited {TURN_SECONDS} or so many seconds.",
    )
    @wraps(function)
    def command(
        on_alert: str | None, notify: tuple[str, ...], notify_turns: int | None, **rest: object
    ) -> None:
        if not outlets_for(on_alert, notify) and notify_turns is not None:
            raise click.UsageError("--notify-turns needs --notify or --on-alert")
        function(telling=Telling(on_alert, notify, notify_turns), **rest)

    return command

"""What the commands that stake have in common."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import click

from mano.channel.amounts import format_amount
from mano.channel.transactions import Transaction
from mano.rules.errors import ManoError
from mano.service.chain.client import Unreachable
from mano.wallet import Quote, Wallet
from mano.wallet.api.views.risks import fee_warning, stake_warnings
from mano.wallet.terminal.commands.options import Call, spending_options, together
from mano.wallet.terminal.commands.play import bot_option

stake_options = together(
    click.option("--detach", is_flag=True, help="Exit once the stake is on chain."),
    bot_option,
    spending_options,
)


@dataclass(frozen=True)
class StakeFlags:
    """The flags of a command that stakes."""

    detach: bool
    bot: bool
    yes: bool
    force: bool
    no_wait: bool


async def agree_to_stake(
    call: Call, wallet: Wallet, quote: Quote, what: str, how: StakeFlags
) -> Transaction:
    """Show what is at risk, ask, and sign. The caller sends it."""
    await ask_to_stake(call, wallet, quote, what, how)
    return await wallet.spending.sign(quote, force=how.force)


async def ask_to_stake(
    call: Call, wallet: Wallet, quote: Quote, what: str, how: StakeFlags
) -> None:
    quote.require_sure_address(how.force)
    quote.require_funds(how.force)
    for warning in stake_warnings(quote, wallet.chain.info):
        call.screen.tell(f"• {warning}")
    if danger := fee_warning(quote):
        call.screen.warn(f"• {danger}")
    cost = f"{format_amount(quote.amount)} on {what}, for a fee of {format_amount(quote.fee)}"
    await call.screen.require_consent(f"Stake {cost}?", how.yes)


@contextmanager
def fate_unknown(advice: str) -> Iterator[None]:
    """Once a transaction has left, a command that ends early must say that it may still land."""
    try:
        yield
    except asyncio.CancelledError:
        raise ManoError(f"interrupted; {advice}", "interrupted") from None
    except Unreachable as error:
        raise ManoError(f"{error}; {advice}", error.reason) from None

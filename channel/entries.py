"""An account's entries: one for each change of its balance."""

from enum import StrEnum
from typing import Annotated

from msgspec import Meta

from mano.channel.amounts import MAX_UNITS
from mano.channel.shapes import Address, AppId, Hash, Shape, Whole

LAST_DATE = 253_402_300_799
"""The end of the year 9999, past which no calendar goes."""


class EntryKind(StrEnum):
    GENESIS = "genesis"
    SENT = "sent"
    RECEIVED = "received"
    STAKE = "stake"
    REFUND = "refund"
    PAYOUT = "payout"
    FEE = "fee"
    FEE_EARNED = "fee_earned"


class AccountEntry(Shape, rename={"account": "address"}):
    account: Address
    amount: Annotated[int, Meta(ge=-MAX_UNITS, le=MAX_UNITS)]
    """Negative where the account paid."""
    kind: EntryKind
    balance: Annotated[int, Meta(ge=0, le=MAX_UNITS)]
    """After it."""
    block_height: Whole
    timestamp: Annotated[int, Meta(ge=0, le=LAST_DATE)]
    app_id: AppId | None = None
    transaction_hash: Hash | None = None
    """None for what a block does unasked."""
    counterparty: Address | None = None
    """The other end of a payment, or the other seat. The ledger leaves it to the reader."""

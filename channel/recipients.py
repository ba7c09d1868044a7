"""Whether an address may be a slip of the hand, which would send money to nobody."""

from collections.abc import AsyncIterator
from typing import Protocol

from mano.channel.accounts import Account
from mano.channel.entries import AccountEntry
from mano.channel.replies import Refused
from mano.rules.errors import ManoError


class Accounts(Protocol):
    async def balance(self, account: Account) -> int: ...
    def entries(self, account: Account) -> AsyncIterator[AccountEntry]: ...


async def may_be_mistyped(account: Account, node: Accounts) -> bool:
    """Where no checksum vouches for an address, only its past on the chain can."""
    if account.has_checksum or await node.balance(account):
        return False
    try:
        return await anext(node.entries(account), None) is None
    except Refused as refusal:
        if refusal.status != 404:
            raise
        return True


def unknown_address(account: Account) -> ManoError:
    return ManoError(
        f"this chain has never seen {account}, and the address as it was given has no checksum "
        "to show a slip. Check each character with its owner, and then use --force",
        "unknown_address",
    )

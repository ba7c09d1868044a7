"""Whether an address may be a slip of the hand, which would send money to nobody."""

from mano.channel.accounts import Account
from mano.rules.errors import ManoError


def unknown_address(account: Account) -> ManoError:
    return ManoError(
        f"this chain has never seen {account}, and the address as it was given has no checksum "
        "to show a slip. Check each character with its owner, and then use --force",
        "unknown_address",
    )

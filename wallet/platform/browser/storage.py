"""The browser's storage, which fails as a database would."""

import sqlite3
from collections.abc import Mapping

from mano.wallet.platform.browser import bridge


async def take(genesis_hash: bytes) -> dict[str, bytes]:
    """Take a chain's wallet from any other tab, and give its entries."""
    return dict(await _ask("take", genesis_hash.hex()))


async def keep(entries: Mapping[str, bytes]) -> None:
    await _ask("keep", list(entries.items()))


async def clear() -> None:
    await _ask("clear")


async def _ask(name: str, *arguments: object) -> list[tuple[str, bytes]]:
    try:
        return await bridge.wait(name, *arguments) or []
    except bridge.Failed as error:
        raise sqlite3.OperationalError(f"the browser's storage failed: {error}") from None

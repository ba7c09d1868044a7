"""The accounts' entries on disk. They follow from the blocks, and no root or hash covers them."""

import logging
import sqlite3
from collections.abc import Iterable, Sequence

from mano.channel.accounts import Account
from mano.channel.binary import Reader
from mano.channel.blocks import read_entry
from mano.channel.entries import AccountEntry
from mano.channel.genesis import Genesis
from mano.channel.receipts import Receipt
from mano.channel.replay import Terms, Transcript
from mano.channel.versions import read_protocol
from mano.node.ledger import Ledger, advance, execute
from mano.rules.errors import ManoError
from mano.rules.game import Position

BLOCKS_PER_REPORT = 100_000

log = logging.getLogger(__name__)


def write_journal(connection: sqlite3.Connection, journal: Iterable[AccountEntry]) -> None:
    connection.executemany(
        "INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", map(_row, journal)
    )


def _row(entry: AccountEntry) -> tuple[object, ...]:
    change = entry.account.encode(), entry.amount, entry.kind.value, entry.balance
    return *change, entry.block_height, entry.app_id, entry.transaction_hash


def build_journal(connection: sqlite3.Connection) -> None:
    """Give an older chain its entries, by running its blocks through the ledger once more."""
    query = "SELECT data FROM genesis WHERE NOT EXISTS (SELECT 1 FROM entries)"
    for (data,) in connection.execute(query).fetchall():
        try:
            balances = _retrace(connection, Ledger.of_genesis(Genesis.decode(data)))
            stored = connection.execute("SELECT account, units FROM balances")
            if balances != {Account.decode(account): units for account, units in stored}:
                raise ManoError("its blocks do not lead to its balances", "wrong_state")
        except ManoError as error:
            message = f"cannot trace the chain's accounts: {error}. See mano-node audit"
            raise ManoError(message, error.reason) from None


def _retrace(connection: sqlite3.Connection, ledger: Ledger) -> dict[Account, int]:
    """Signatures were checked when the blocks were stored, and a free no-op changed nothing."""
    blocks = "SELECT head, seed, timestamp FROM blocks WHERE height > 0 ORDER BY height"
    held = """SELECT entry FROM transactions WHERE height = ? AND effect != 'free_noop'
              ORDER BY number"""
    for head, seed, timestamp in connection.execute(blocks):
        if ledger.height % BLOCKS_PER_REPORT == 0:
            log.info("building the accounts' entries, from block %d", ledger.height)
        ledger.protocol = read_protocol(Reader(head, "a stored block"))
        advance(ledger, seed, timestamp)
        for (data,) in connection.execute(held, [ledger.height]).fetchall():
            execute(ledger, read_entry(Reader(data, "a stored transaction")).transaction, _trusting)
        write_journal(connection, ledger.journal)
        ledger.journal.clear()
        ledger.confirmed.clear()
    write_journal(connection, ledger.journal)
    return ledger.balances


def _trusting(terms: Terms, receipts: Sequence[Receipt]) -> Position:
    return Transcript.start(terms).extend(receipts, trusted=True).position

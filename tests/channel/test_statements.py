"""What a wallet signs besides receipts and transactions, and that none can stand for those."""

import pytest

from mano.channel import statements, transactions
from mano.channel.binary import Reader, sha3
from mano.channel.bodies import ResignApp
from mano.channel.receipts import receipt_digest
from mano.channel.signatures import Signer
from mano.channel.statements import agreement_digest, login_digest, resignation_digest, topic_digest
from mano.rules.game import MAX_RECEIPTS

GENESIS, NONCE = b"g" * 32, b"n" * 32
STATEMENTS = {
    "relay": lambda: login_digest("relay", "host:1", GENESIS, -5, NONCE),
    "tower": lambda: login_digest("tower", "host:1", GENESIS, -5, NONCE),
    "resignation": lambda: resignation_digest(GENESIS, -5),
    "topic": lambda: topic_digest("host:1", GENESIS, -5, 258, "my-topic"),
    "agreement": lambda: agreement_digest(GENESIS, -5, (7, 9)),
}
DIGESTS = {
    "relay": "459a8cfe62d6360a7e960199c3464c57373f90676b2b9fe6491dc45c997c818d",
    "tower": "75360cbaa4b4cecdb083298430eabcdb475207e3776e01ace457206f34cc923e",
    "resignation": "971a33090447c9fba2a8d791fca0f409379094a4626b81e02d66d903fce5a82e",
    "topic": "35388674859b412478fdf9ef45168da29480132970a9138d359456fbc4bf1b7f",
    "agreement": "e79fc2dfac7e21d6073eefe0251227e4636cdcac6fb904a3a24a1ba2e60bf62e",
}
"""Worked out from the formulas in docs/relay.md, towers.md and protocol.md."""


@pytest.mark.parametrize("name", STATEMENTS)
def test_a_statement_keeps_its_documented_digest(name):
    assert STATEMENTS[name]().hex() == DIGESTS[name]


def hashed_bytes(statement, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(statements, "sha3", lambda *parts: b"".join(parts))
        data = statement()
    assert sha3(data) == statement()
    return data


@pytest.mark.parametrize("name", STATEMENTS)
def test_read_as_a_receipt_a_statement_has_a_seq_that_no_game_reaches(name, monkeypatch):
    assert receipt_digest(5, 7, b"state", b"m") == sha3(
        (5).to_bytes(8, "little"), (7).to_bytes(4, "little"), sha3(b"state"), b"m"
    )
    data = hashed_bytes(STATEMENTS[name], monkeypatch)
    assert data.index(GENESIS) >= 12, "the seq's bytes must lie in the fixed tag"
    assert Reader(data[8:], name).u32() > MAX_RECEIPTS


@pytest.mark.parametrize("name", STATEMENTS)
def test_no_statement_starts_as_a_transaction_does(name, monkeypatch):
    signed = transactions.sign_transaction(Signer(NONCE), GENESIS, ResignApp(5), fee=1, timestamp=1)
    assert signed.digest(GENESIS) == sha3(b"ZBC-TX", GENESIS, signed.unsigned())
    assert not hashed_bytes(STATEMENTS[name], monkeypatch).startswith(b"ZBC-TX")


def test_a_statement_is_bound_to_each_thing_that_it_names():
    digests = [
        *(statement() for statement in STATEMENTS.values()),
        login_digest("relay", "host:2", GENESIS, -5, NONCE),
        login_digest("relay", "host:1", NONCE, -5, NONCE),
        login_digest("relay", "host:1", GENESIS, 5, NONCE),
        login_digest("relay", "host:1", GENESIS, -5, GENESIS),
        login_digest("relay", "host:", GENESIS, -5, b"1" + NONCE),
        resignation_digest(NONCE, -5),
        resignation_digest(GENESIS, 5),
    ]
    assert len(set(digests)) == len(digests)

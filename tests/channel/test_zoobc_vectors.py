"""ZooBC's published examples, rebuilt from their inputs."""

import pytest

from mano.channel.accounts import BadAddress, parse_address, zoobc_address
from mano.channel.bodies import (
    AppMove,
    ClaimAppTimeout,
    CreateApp,
    JoinApp,
    ResignApp,
    SendZBC,
    SettleApp,
    decode_body,
)
from mano.channel.replay import Terms, Transcript, replay
from mano.channel.signatures import Signer
from mano.channel.transactions import SIGNING_VERSION, Transaction, sign_transaction
from mano.rules.game import Outcome
from mano.rules.registry import load_game


@pytest.fixture
def examples(vectors):
    published = vectors("zoobc-transactions")
    return published["vectors"] + published["vectors_old"]


def played(params):
    signers = [Signer(bytes.fromhex(params[f"p{seat}_privkey"])) for seat in (0, 1)]
    players = tuple(signer.account for signer in signers)
    terms = Terms(int(params["app_id"]), load_game(1, b""), players, int(params["opening_turn"]))
    transcript = Transcript.start(terms)
    for cell in params["moves"].split(","):
        transcript = transcript.sign(bytes([int(cell)]), signers[transcript.position.turn])
    return transcript


def body_of(example):
    params = example["params"]
    match example["command"]:
        case "send-zbc":
            return SendZBC(int(params["amount"]))
        case "app-create":
            return CreateApp(
                app_type=int(params["app_type"]),
                stake=int(params["stake_amount"]),
                params=bytes.fromhex(params["params_hex"]),
                opponent=parse_address(params["opponent"]) if "opponent" in params else None,
                channel=None,
                stake_token=int(params["stake_token"]),
                seats=int(params["seats"]),
            )
        case "app-move":
            return AppMove(int(params["app_id"]), bytes.fromhex(params["move_hex"]))
        case "app-settle":
            return SettleApp(int(params["app_id"]), played(params).receipts)
        case command:
            kinds = {"app-join": JoinApp, "app-resign": ResignApp, "app-claim": ClaimAppTimeout}
            return kinds[command](int(params["app_id"]))


def transaction_of(example):
    recipient = example["params"].get("recipient")
    return sign_transaction(
        Signer(bytes.fromhex(example["key"])),
        bytes.fromhex(example["genesis"]),
        body_of(example),
        fee=example["fee"],
        timestamp=example["timestamp"],
        recipient=recipient and parse_address(recipient),
        message=(example["message"] or "").encode(),
    )


def test_every_address_is_read_or_refused_as_published(vectors):
    examples = vectors("zoobc-addresses")["vectors"]
    assert {example["valid"] for example in examples} == {True, False}
    for example in examples:
        if example["valid"]:
            account = parse_address(example["input"])
            assert account.encode().hex() == example["address_bytes"]
            assert account.kind == example["account_type"]
            # ZooBC shows Solana and Polkadot keys in its own form, which loses their kind.
            shown = str(account) if account.kind.name == "TAPROOT" else zoobc_address(account.key)
            assert shown == example["display"]
        else:
            with pytest.raises(BadAddress):
                parse_address(example["input"])


def test_every_seed_gives_its_key_and_addresses(vectors):
    examples = vectors("zoobc-keys")["seeds"]
    assert examples
    for example in examples:
        account = Signer(bytes.fromhex(example["seed"])).account
        assert account.key.hex() == example["public_key"]
        assert str(account) == example["address"]
        assert zoobc_address(account.key, "ZNK") == example["node_address"]


def test_every_transaction_is_rebuilt_byte_for_byte(examples):
    assert {example["type"] for example in examples} == {1, 24, 25, 26, 27, 28, 39}
    for example in examples:
        transaction, expected = transaction_of(example), dict(example["expected"])
        del expected["payload"]
        assert transaction.type == example["type"]
        assert expected == {
            "body": transaction.body.hex(),
            "unsigned_bytes": transaction.unsigned().hex(),
            "digest": transaction.digest(bytes.fromhex(example["genesis"])).hex(),
            "signature": transaction.signature.hex(),
            "transaction_bytes": transaction.encode().hex(),
            "transaction_hash": transaction.hash.hex(),
            "signing_version": SIGNING_VERSION,
        }


def test_every_transaction_is_read_from_its_bytes_and_from_its_payload(examples):
    for example in examples:
        expected = example["expected"]
        read = Transaction.decode(bytes.fromhex(expected["transaction_bytes"]))
        assert read == transaction_of(example)
        assert read == Transaction.from_payload(expected["payload"])
        assert decode_body(read.type, read.body) == body_of(example)
        assert read.is_signed(bytes.fromhex(example["genesis"]))
        assert not read.is_signed(bytes(32))


def test_payloads_are_written_as_zoobc_writes_them_today(vectors):
    for example in vectors("zoobc-transactions")["vectors"]:
        assert transaction_of(example).to_payload() == example["expected"]["payload"]


def test_the_signed_settlement_replays_to_a_win_for_seat_0(examples):
    [example] = [example for example in examples if example["type"] == SettleApp.TYPE]
    body = decode_body(SettleApp.TYPE, bytes.fromhex(example["expected"]["body"]))
    ending = replay(played(example["params"]).terms, body.receipts).position
    assert (body.final_seq, ending.outcome, ending.winner_seat) == (5, Outcome.WIN, 0)

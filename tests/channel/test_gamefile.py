import json
from dataclasses import replace

import pytest
from msgspec import structs

from mano.channel.accounts import Account, AccountKind
from mano.channel.binary import Malformed
from mano.channel.gamefile import MAX_GAME_FILE_BYTES, GameFile
from mano.channel.genesis import MAX_FUNDED_ACCOUNTS
from mano.channel.receipts import Receipt
from mano.rules.game import MAX_RECEIPTS
from tests.verifier.endings import ended
from tests.verifier.matches import match

RAW = match().to_json()
TEXT = json.dumps(RAW, indent=2)


def test_a_file_carries_its_terms_or_none():
    assert GameFile.parse(TEXT).to_json() == RAW
    assert (RAW["app_type"], RAW["opening_seat"], len(RAW["players"])) == (200, 1, 2)
    bare = replace(match(), terms=None, stakes=None)
    assert sorted(bare.to_json()) == ["app_id", "format", "genesis_hash", "receipts"]
    assert GameFile.parse(json.dumps(bare.to_json())) == bare


def test_a_file_carries_its_proof_or_none():
    file = ended("resigned")
    assert GameFile.parse(json.dumps(file.to_json())).proof == file.proof
    assert "proof" not in RAW and GameFile.parse(TEXT).proof is None


def test_the_longest_game_on_the_largest_genesis_fits_the_limit():
    file, keys = ended("resigned"), (one.to_bytes(32) for one in range(MAX_FUNDED_ACCOUNTS))
    funds = tuple((Account(AccountKind.ZOOBC, key), 1) for key in keys)
    proof = structs.replace(file.proof, genesis=replace(file.proof.genesis, funds=funds))
    longest = (Receipt(0, bytes(160), bytes(64)),) * MAX_RECEIPTS
    text = json.dumps(replace(file, receipts=longest, proof=proof).to_json(), indent=2)
    assert len(text) < MAX_GAME_FILE_BYTES


def receipts(moves, signature):
    return tuple(Receipt(seq % 2, move.encode(), signature) for seq, move in enumerate(moves))


@pytest.mark.parametrize(
    ("held", "filed", "moves", "signatures"),
    [
        ("abc", "", "abc", "hhh"),
        ("abc", "ab", "abc", "ffh"),
        ("a", "abc", "abc", "fff"),
        ("abc", "ax", "abc", "hhh"),
        ("abc", "abx", "abx", "fff"),
    ],
)
def test_the_filed_receipts_are_taken_unless_a_longer_line_is_held(held, filed, moves, signatures):
    file = replace(match(), receipts=receipts(held, b"h")).with_filed(receipts(filed, b"f"))
    assert b"".join(one.move for one in file.receipts).decode() == moves
    assert b"".join(one.signature for one in file.receipts).decode() == signatures


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + TEXT.replace("\n", "\r\n") + "\x1a",
        f"Here is the game:\n```json\n{TEXT}\n```\n",
        f"$ mano export fb\n{TEXT}\n$ ",
        f"my game: {json.dumps(RAW)}",
        f"// sent on Friday\n{TEXT}",
        TEXT.replace('"seat": 1', '"seat": "1"').replace('"seat": 0', '"seat": 0.0'),
        TEXT.replace('"-5"', "-5").replace(": 200", ': "200"'),
    ],
    ids=lambda text: ascii(text[:12]),
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(saved):
    assert saved != TEXT
    assert GameFile.parse(saved).to_json() == RAW


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (" \n", "is empty"),
        ("game,nonce", "not a JSON object"),
        (f"[\n{TEXT}]", "not a JSON object"),
        (TEXT.replace('"app_id"', '// mine\n  "app_id"'), "line 4 column 3"),
        ('My game:\n{"format": "mano-game/1",}', "line 2 column 2[56]"),
        (TEXT + TEXT, "more than one"),
        ("```\n" + TEXT[:40], "line 4"),
        ('{"a":' * 100_000, "nested too deeply"),
        ('{"' + '\\"' * (MAX_GAME_FILE_BYTES // 2), "not JSON"),
        (TEXT.replace('"seat": 1', '"seat": 1.5'), r"'receipts\[0\].seat'"),
        (json.dumps(RAW | {"players": RAW["players"][:1]}), "two addresses"),
        (json.dumps(RAW | {"opening_seat": None}), "'opening_seat'"),
        (json.dumps(RAW | {"proof": {"genesis": "03"}}), "'proof.genesis'"),
    ],
    ids=lambda text: ascii(text[:12]),
)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(saved, cause):
    with pytest.raises(Malformed, match=cause):
        GameFile.parse(saved)

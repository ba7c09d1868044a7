import json
from dataclasses import replace

import pytest

from mano.channel.binary import Malformed
from mano.channel.gamefile import MAX_GAME_FILE_BYTES, GameFile
from tests.verifier.matches import match

RAW = match().to_json()
TEXT = json.dumps(RAW, indent=2)


def test_a_file_carries_its_terms_or_none():
    assert GameFile.parse(TEXT).to_json() == RAW
    assert (RAW["app_type"], RAW["opening_seat"], len(RAW["players"])) == (200, 1, 2)
    bare = replace(match(), terms=None, stakes=None)
    assert sorted(bare.to_json()) == ["app_id", "format", "genesis_hash", "receipts"]
    assert GameFile.parse(json.dumps(bare.to_json())) == bare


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
    ],
    ids=lambda text: ascii(text[:12]),
)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(saved, cause):
    with pytest.raises(Malformed, match=cause):
        GameFile.parse(saved)

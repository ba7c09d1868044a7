"""The JSON that comes from outside: fields, the node's replies and game files."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mano.channel.apps import App, Claim, Result, ResultKind, Status, paid_seat, payouts, short_id
from mano.channel.binary import Malformed
from mano.channel.entries import AccountEntry, EntryKind
from mano.channel.feed import Update, Watch
from mano.channel.gamefile import GameFile
from mano.channel.receipts import Receipt
from mano.channel.replies import Effect, NodeInfo, Progress, TransactionStatus
from mano.channel.shapes import (
    MAX_DEPTH,
    AppId,
    Hex,
    Seat,
    Shape,
    Whole,
    decode,
    parse_app_id,
    parse_json,
)
from mano.channel.signatures import Signer
from mano.rules.errors import ManoError
from mano.rules.game import Outcome, Position
from tests.channel.strategies import json_values

PLAYERS = (Signer(b"0" * 32).account, Signer(b"1" * 32).account)
VALUES = [
    App(-(2**63), 1, b"", True, 5, PLAYERS[:1], 0),
    App(
        *(
            2**63 - 1,
            6,
            b"\x09",
            False,
            5,
            PLAYERS,
            1,
            PLAYERS[1],
            Status.FINISHED,
            2,
            0,
            3,
            b"\x01",
        ),
        deadline_height=244,
        claim=Claim(PLAYERS[0], 0, Outcome.WIN, 0, 1, 250, (8, 2)),
        result=Result(ResultKind.WIN, 0, 0, (8, 2), agreed=True),
        pace=3,
    ),
    NodeInfo(7, b"g" * 32, 1_000_000, 0.25, 1_700_000_000, True, "ws://relay.example", 2),
    TransactionStatus(Progress.CONFIRMED, 0, Effect.FREE_NOOP, "not_higher"),
    AccountEntry(PLAYERS[0], -5, EntryKind.STAKE, 0, 7, 9, 0, b"t" * 32, PLAYERS[1]),
    Watch((-5, 0), PLAYERS),
    GameFile(b"g" * 32, -5, (Receipt(0, b"\x04", bytes(64)),)),
]
UPDATE = Update(7, 9, b"g" * 32, 2, None, tuple(VALUES[:2]), (0,), {PLAYERS[0]: 3}, 1, False)
VALUES.insert(-1, UPDATE)
each_value = pytest.mark.parametrize("value", VALUES, ids=lambda value: type(value).__name__)


def read(kind, raw):
    text = json.dumps(raw)
    return kind.parse(text) if kind is GameFile else decode(kind, text, "the reply")


@each_value
def test_a_value_survives_json_and_fields_added_by_later_versions(value):
    assert read(type(value), {**value.to_json(), "added_later": [1]}) == value


@each_value
@given(data=st.data())
def test_any_value_in_any_field_is_refused_or_read_into_something_storable(value, data):
    raw = value.to_json()
    raw[data.draw(st.sampled_from(sorted(raw)))] = data.draw(json_values)
    with suppress(ManoError):
        text = json.dumps(read(type(value), raw).to_json(), ensure_ascii=False, allow_nan=False)
        assert text.encode()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not JSON"),
        (b"\xff\xfe\xfd", "not JSON"),
        ("[]", "not a JSON object"),
        ("[" * 100_000, "nested too deeply"),
        ('{"n": ' + "9" * 5000 + "}", "not JSON"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_what_is_no_json_object_is_malformed(text, cause):
    with pytest.raises(Malformed, match=cause):
        parse_json(text, "the reply")


@given(st.text('[]{}"\\a'), st.sampled_from([MAX_DEPTH, MAX_DEPTH + 1]))
def test_depth_is_counted_whatever_the_texts_hold(text, depth):
    value = text
    for _ in range(depth):
        value = {text: value, "other": "[" + text}
    if depth > MAX_DEPTH:
        with pytest.raises(Malformed, match="nested too deeply"):
            parse_json(json.dumps(value), "the reply")
    else:
        assert parse_json(json.dumps(value), "the reply") == value


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_json_is_read_as_a_shell_or_an_editor_encodes_it(encoding):
    assert parse_json('{"name": "Zoë"}'.encode(encoding), "the request") == {"name": "Zoë"}


class Sample(Shape):
    whole: Whole = 0
    hex: Hex = b""
    app_id: AppId = 0
    text: str = ""
    flag: bool = False
    seat: Seat = 0
    claim: Claim | None = None


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("whole", value) for value in (True, 1.0, "1", -1, 2**63, None)],
        *[("hex", value) for value in ("0", "0x00", "zz", "é", 0, None)],
        *[("app_id", value) for value in (True, 1.0, 2**63, "1.0", [1])],
        ("text", 1),
        ("flag", 1),
        ("seat", 2),
        ("claim", []),
    ],
    ids=ascii,
)
def test_a_field_of_the_wrong_type_or_range_is_named(name, value):
    with pytest.raises(Malformed, match=f"^'{name}' in the reply: "):
        read(Sample, {name: value})


@pytest.mark.parametrize("seconds", [True, float("nan"), float("inf"), -1, "1"])
def test_a_block_time_is_a_number_of_seconds(seconds):
    with pytest.raises(Malformed):
        read(NodeInfo, VALUES[2].to_json() | {"block_time": seconds})


def test_text_that_could_be_neither_printed_nor_stored_is_malformed():
    with pytest.raises(Malformed):
        read(Sample, {"text": "\ud800"})


def test_an_error_names_a_field_within_a_field_and_quotes_little():
    raw = VALUES[1].to_json()
    with pytest.raises(Malformed, match=r"^'claim.outcome' in the reply: .{10,200}$"):
        read(App, raw | {"claim": raw["claim"] | {"outcome": "\n" * 10_000}})
    del raw["claim"]["pays"]
    with pytest.raises(Malformed, match=r"^'claim' in the reply has no 'pays'$"):
        read(App, raw)


def test_a_list_that_is_too_long_is_refused_before_its_items_are_read():
    with pytest.raises(Malformed, match=r"'players' in the reply.* length <= 2"):
        read(App, VALUES[0].to_json() | {"players": ["no address"] * 3})


def test_a_list_that_a_request_gives_as_null_is_empty():
    assert Watch.parse('{"games": ["-5"], "players": null}') == Watch((-5,))


@pytest.mark.parametrize("text", ["", "+1", " 1", "1\n", "1_0", "١", str(2**63), str(-(2**63) - 1)])
def test_an_app_id_is_a_plain_signed_64_bit_number(text):
    with pytest.raises(Malformed):
        parse_app_id(text)


def test_a_game_file_of_another_format_or_an_impossible_length_is_refused():
    raw = VALUES[-1].to_json()
    with pytest.raises(Malformed, match="mano-game/2"):
        read(GameFile, {**raw, "format": "mano-game/2"})
    with pytest.raises(Malformed, match=r"'receipts' in the game file.* 1024"):
        read(GameFile, {**raw, "receipts": raw["receipts"] * 1025})


def test_a_short_id_has_no_sign():
    assert short_id(-2) == "feffffffffffffff"


@given(st.integers(1, 2**52))
def test_a_payout_is_the_pot_less_one_percent_and_a_draw_is_free(stake):
    prize = 2 * stake - 2 * stake // 100
    assert [payouts(stake, seat) for seat in (0, 1, None)] == [
        (prize, 0),
        (0, prize),
        (stake, stake),
    ]


def test_an_unfinished_game_pays_the_seat_that_is_not_on_the_clock():
    assert paid_seat(Position(b"", turn=0)) == 1
    assert paid_seat(Position(b"", 0, Outcome.WIN, 0)) == 0
    assert paid_seat(Position(b"", 0, Outcome.DRAW)) is None

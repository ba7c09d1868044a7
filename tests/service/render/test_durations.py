import pytest

from mano.rules.errors import ManoError
from mano.service.render.durations import blocks_in


@pytest.mark.parametrize(
    ("text", "block_time", "blocks"),
    [
        ("90m", 15, 360),
        ("12h", 5, 8_640),
        (" 2 Days ", 15, 11_520),
        ("1.5h", 7, 772),
        ("1h", 0.1, 36_000),
        ("500", 0, 500),
    ],
)
def test_a_window_is_rounded_up_to_whole_blocks(text, block_time, blocks):
    assert blocks_in(text, block_time) == blocks


@pytest.mark.parametrize("text", ["", "0", "0h", "-1", "1.5", "2w", "1e9", "9" * 5_000, "2d"])
def test_anything_else_is_refused_and_so_is_a_time_where_blocks_keep_none(text):
    with pytest.raises(ManoError) as refusal:
        blocks_in(text, 0 if text == "2d" else 15)
    assert refusal.value.reason == "bad_window"

import pytest

from tests.release.replies import PINNED, replies


@pytest.mark.timeout(600)
def test_every_released_field_and_frame_is_still_given_with_no_new_kind_of_value(tmp_path):
    pinned, given = set(PINNED.read_text().splitlines()), replies(tmp_path)
    assert sorted(pinned - given) == []
    fields = {line.partition(" = ")[0] for line in pinned}
    assert sorted(line for line in given - pinned if line.partition(" = ")[0] in fields) == []

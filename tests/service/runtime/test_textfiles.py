import io
import sys

import pytest

from mano.rules.errors import ManoError
from mano.service.runtime.textfiles import decode_text, read_file, read_text

TEXT = '{"seed": "würfel ♠"}\r\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_text_is_read_however_an_editor_encoded_it(encoding):
    assert decode_text(("\ufeff" + TEXT).encode(encoding), "file") == TEXT


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_the_common_encodings_need_no_byte_order_mark(encoding):
    assert decode_text(TEXT.encode(encoding), "file") == TEXT


def test_an_empty_file_is_empty_text():
    assert decode_text(b"", "file") == ""


def test_a_legacy_encoding_is_refused_rather_than_guessed():
    with pytest.raises(ManoError, match=r"seeds\.txt is not UTF-8 .* byte 1.* save it as UTF-8"):
        decode_text("würfel".encode("cp1252"), "seeds.txt")


def test_a_file_may_reach_its_limit_but_not_pass_it(tmp_path):
    path = tmp_path / "file"
    path.write_bytes(b"12345")
    assert read_file(str(path), 5) == b"12345"
    with pytest.raises(ManoError, match="too large"):
        read_file(str(path), 4)


def test_a_dash_is_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode("utf-16"))))
    assert read_text("-", 100) == TEXT

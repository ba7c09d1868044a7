"""The small JSON files that programs keep, such as keys and settings. Each names its format."""

import re
from pathlib import Path

from mano.channel.shapes import Document, Form, parse_json
from mano.rules.errors import ManoError
from mano.service.runtime.textfiles import decode_text, read_file

MAX_BYTES = 65_536


class DamagedDocument(ManoError):
    reason = "malformed"


def read_document(path: Path, format: str, form: type[Form], way_back: str) -> Form:
    """Whatever is wrong with the file, short of a newer format, is told with the way back."""
    try:
        # After a power cut, a file can have its length and nothing but zeros.
        if not (data := read_file(str(path), MAX_BYTES)).strip(b"\0 \t\r\n"):
            raise ManoError("it is empty")
        given = parse_json(decode_text(data, "it"), "it")
        if (found := Document.from_json(given, "it").format) == format:
            return form.from_json(given, "it")
        if not re.fullmatch(rf"{format.partition('/')[0]}/[0-9]{{1,9}}", found):
            raise ManoError(f"its format is not {format}")
    except ManoError as error:
        raise DamagedDocument(f"{path} is damaged ({error}). {way_back}") from None
    message = f"{path} has format {found!r}, and this mano reads {format}: upgrade"
    raise ManoError(message, "newer_format")

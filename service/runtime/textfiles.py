"""Reading files as people's editors, shells and spreadsheets really save them."""

import json
import sys
from pathlib import Path

from mano.rules.errors import ManoError


def read_file(name: str, limit: int) -> bytes:
    """A whole file, or standard input for `-`, refused if it is over `limit` bytes."""
    if name == "-":
        data = sys.stdin.buffer.read(limit + 1)
    else:
        with Path(name).open("rb") as file:
            data = file.read(limit + 1)
    if len(data) > limit:
        raise ManoError(f"{name} is too large: the most is {limit:,} bytes", "too_large")
    return data


def decode_text(data: bytes, name: str) -> str:
    """UTF-8, 16 or 32. A code page is not guessed, as that could change a passphrase."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        message = f"{name} is not UTF-8 or UTF-16 text (see byte {error.start}): save it as UTF-8"
        raise ManoError(message, "bad_encoding") from None


def read_text(name: str, limit: int) -> str:
    return decode_text(read_file(name, limit), name)


def read_passphrase(name: str) -> str:
    """The file's first line. The line end that an editor adds is no part of it."""
    return read_text(name, 4096).partition("\n")[0].removesuffix("\r")

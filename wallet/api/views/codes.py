"""QR codes."""

from functools import lru_cache

from mano.lazy import load


@lru_cache(maxsize=16)
def qr_rows(text: str) -> tuple[str, ...]:
    """Rows of 1 for dark and 0 for light, with the quiet zone."""
    code = load("make_qr", "segno")(text, error="l")
    return tuple("".join(map(str, row)) for row in code.matrix_iter(border=2))

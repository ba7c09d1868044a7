"""Standard output and error, on which a write is whole or fails."""

import io
import select
import sys
from typing import Any, TextIO


def take_over_streams() -> None:
    """The new ones have no buffer, which would keep what failed and fail again at the exit."""
    # A card's suit or an opponent's text may not exist in the terminal's code page.
    sys.stdout = _whole(sys.stdout, "replace")
    sys.stderr = _whole(sys.stderr, "backslashreplace")


def output_loss() -> OSError | None:
    """Why some of standard output was lost, even if its writer went on regardless."""
    file = getattr(sys.stdout, "buffer", None)
    return file.failure if isinstance(file, _File) else None


def _whole(stream: TextIO, errors: str) -> TextIO:
    if stream is None or stream not in (sys.__stdout__, sys.__stderr__):
        return stream
    file = _File(stream.fileno(), "w", closefd=False)
    return io.TextIOWrapper(file, stream.encoding, errors, write_through=True)


class _File(io.FileIO):
    """A slow reader's pipe takes only a part, if the wait for it is interrupted: by a signal, or by
    the kernel as it clears up after uvloop. Python's unbuffered streams drop the rest."""

    failure: OSError | None = None

    def write(self, data: Any) -> int:
        rest = memoryview(data)
        try:
            while rest:
                if rest := rest[super().write(rest) or 0 :]:
                    # Whoever shares the file may have set it not to wait.
                    select.select((), (self,), ())
        except OSError as error:
            self.failure = error
            raise
        return len(data)

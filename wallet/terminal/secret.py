"""A secret of several lines, typed or pasted at a terminal. None of it is left for the shell,
which would run it and keep it in its history."""

import atexit
import os
import select
import signal
import termios
import tty
from collections.abc import Callable
from contextlib import suppress

import click

from mano.rules.errors import ManoError

QUIET_SECONDS = 0.5
"""A paste may come in pieces, and is over when nothing has come for this long."""


def keep_from_shell() -> None:
    """However the program ends from here on, it first takes all that was typed and not read."""
    for number in signal.SIGTERM, signal.SIGQUIT, signal.SIGTSTP:
        signal.signal(number, signal.default_int_handler)
    atexit.register(_discard_input)


def read_secret(is_whole: Callable[[str], bool], limit: int) -> str:
    """Up to an empty line after which nothing comes. That may be only a gap between two rows, so
    it takes a second one, unless the text `is_whole`."""
    data, asked = b"", False
    while line := os.read(0, limit):
        if len(data := data + line) > limit:
            raise ManoError(f"that is too long: the most is {limit:,} bytes", "too_large")
        if line.strip():
            asked = False
        elif not _more_comes():
            if asked or is_whole(data.decode(errors="replace")):
                break
            click.echo("Go on, or press Enter again if that is all.", err=True)
            asked = True
    return data.decode(errors="replace")


def _more_comes() -> bool:
    return bool(select.select([0], [], [], QUIET_SECONDS)[0])


def _discard_input() -> None:
    with suppress(termios.error, OSError):  # The terminal may be gone.
        # Raw, so that a line with no end is seen too, and a second Ctrl-C is only more input.
        usual = termios.tcgetattr(0)
        tty.setraw(0)
        try:
            while _more_comes() and os.read(0, 4096):
                pass
        finally:
            termios.tcsetattr(0, termios.TCSAFLUSH, usual)

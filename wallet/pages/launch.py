"""Handing a link to the user's browser, without showing it to other users."""

import html
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from mano.service.runtime.children import child_environment
from mano.service.runtime.files import write_private

_REDIRECT = """<!doctype html>
<meta charset="utf-8">
<meta http-equiv="refresh" content="0; url={link}">
<title>mano</title>
<a href="{link}">Open the wallet</a>
"""
_OPENER = "import sys, webbrowser; webbrowser.open(sys.argv[1])"
"""In a process of its own, since `webbrowser` passes the whole environment on."""


@contextmanager
def opened_in_browser(link: str, home: Path, say: Callable[[str], None]) -> Iterator[None]:
    """Any user can read a process's arguments, so the browser is given a private file to follow."""
    page = home.resolve() / f"open-{os.getpid()}.html"
    try:
        write_private(page, _REDIRECT.format(link=html.escape(link)).encode(), replace=True)
    except OSError as error:
        say(f"Open that link yourself: {home} cannot be written to ({error.strerror}).")
    else:
        command = sys.executable, "-P", "-c", _OPENER, page.as_uri()
        # Some browsers do not return until they are closed.
        opening = partial(subprocess.run, command, env=child_environment())
        threading.Thread(target=opening, daemon=True).start()
    try:
        yield
    finally:
        with suppress(OSError):
            page.unlink()

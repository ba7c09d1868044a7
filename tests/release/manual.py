"""The README and the pages of the manual, as tests read them."""

import re
import shlex
import subprocess
from pathlib import Path

from tests.conftest import lacking

ROOT = Path(__file__).parents[2]
RELEASES = "b4967c9", "1c96501"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page_of(page, release):
    shown = subprocess.run(["git", "-C", ROOT, "show", f"{release}:{page}"], capture_output=True)
    if shown.returncode:
        lacking(f"the released commit {release} is not in this checkout: git fetch --unshallow")
    return shown.stdout.decode()


def blocks(page, language=r"(?:sh)?", release=None):
    whole = page_of(page, release) if release else (ROOT / page).read_text()
    fenced = re.findall(r"^```(\w*)\n(.*?)^```", whole, re.DOTALL | re.MULTILINE)
    return [text for tag, text in fenced if re.fullmatch(language, tag)]


def commands(page):
    """The words of each line of a page's shell blocks that starts one of mano's programs."""
    text = "".join(blocks(page)).replace("\\\n", " ")
    for line in re.findall(r"^mano(?:-node|-relay)? .*", text, re.MULTILINE):
        yield shlex.split(re.split(r" [|>&] ", line)[0], comments=True)


def command(page, start):
    """The one command on a page that starts so."""
    [found] = [words for words in commands(page) if " ".join(words).startswith(start)]
    return found

"""What import-linter cannot see: threads and processes from asyncio, and a second clock."""

import re
from pathlib import Path

import pytest

WALLET = Path(__file__).parents[3] / "wallet"
UNPORTABLE = re.compile(r"to_thread|run_in_executor|create_subprocess|import time|from time ")


@pytest.mark.parametrize("package", ["safety", "play", "api/views"])
def test_the_core_starts_no_thread_or_process_and_reads_only_the_loops_clock(package):
    files = list((WALLET / package).glob("*.py"))
    assert files and not [file.name for file in files if UNPORTABLE.search(file.read_text())]

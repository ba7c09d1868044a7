"""The plugin behind `make quick`. A test is skipped as it starts a process, so no list names them.

What is slow by itself, such as a search, carries the mark `slow`.
"""

import os
import sys

import pytest

from mano.node.replay import checker


def pytest_configure():
    sys.addaudithook(_skip_at_a_process)


def _skip_at_a_process(event, arguments):
    if event != "subprocess.Popen" or "PYTEST_CURRENT_TEST" not in os.environ:
        return
    # A node starts its checker while it serves a request, where a skip would reach no test.
    if checker.__name__ not in arguments[1]:
        pytest.skip("it starts a process")


def pytest_runtest_setup(item):
    # Playwright would wait for ever on a process that it was kept from starting.
    if "browser" in item.fixturenames or item.get_closest_marker("slow"):
        pytest.skip("it is slow, or needs a browser")

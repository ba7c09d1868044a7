"""A program's output is whole, or its exit status says that it is not."""

import fcntl
import os
import signal
import subprocess
import sys
import termios

import pytest

from tests.kit.programs import BIN, environment, until

SIZE = 250_000
PROGRAM = """
import asyncio, signal, sys
import click
from mano.service.cli.commands import json_option, run_command
from mano.service.runtime.eventloop import run
from mano.wallet.terminal.screen import Screen

@click.command()
@json_option
def program(as_json):
    signal.signal(signal.SIGUSR1, lambda *_: None)
    run(asyncio.sleep(0))
    {says}

run_command(program)
"""
WAYS = [f"click.echo('x' * {SIZE})", f"print('x' * {SIZE})", f"Screen().tell('x' * {SIZE})"]


def start(says, output, *arguments, **variables):
    command = [sys.executable, "-c", PROGRAM.format(says=says), *arguments]
    env = environment({"PYTHONUNBUFFERED": "1", **variables})
    return subprocess.Popen(command, stdout=output, stderr=subprocess.PIPE, env=env, text=True)


def holds_anything(pipe):
    return any(fcntl.ioctl(pipe, termios.FIONREAD, bytes(4)))


@pytest.mark.parametrize("waits", [True, False])
@pytest.mark.parametrize("says", WAYS)
def test_a_slow_reader_gets_everything_though_the_write_is_interrupted(says, waits):
    reading, writing = os.pipe()
    os.set_blocking(writing, waits)
    with start(says, writing) as program, os.fdopen(reading, "rb") as pipe:
        os.close(writing)
        until(lambda: holds_anything(pipe), "the write to begin")
        program.send_signal(signal.SIGUSR1)
        assert len(pipe.read()) == SIZE + 1
        assert (program.wait(), program.stderr.read()) == (0, "")


@pytest.mark.skipif(sys.platform != "linux", reason="it writes to /dev/full")
@pytest.mark.parametrize("unbuffered", ["1", ""])
@pytest.mark.parametrize("says", ["click.echo('x')", "print('x')", "Screen().tell('x')"])
def test_a_full_disk_is_one_line_and_status_1(says, unbuffered):
    full = os.open("/dev/full", os.O_WRONLY)
    with start(says, full, "--json", PYTHONUNBUFFERED=unbuffered) as program:
        os.close(full)
        assert program.stderr.read() == "error: the output is cut short: No space left on device\n"
        assert program.wait() == 1


@pytest.mark.parametrize("says", WAYS)
def test_a_reader_that_leaves_is_status_1_and_no_complaint(says):
    with start(says, subprocess.PIPE) as program:
        program.stdout.read(1)
        program.stdout.close()
        assert (program.stderr.read(), program.wait()) == ("", 1)


def test_nothing_is_done_with_nowhere_to_say_it():
    done = subprocess.run(f"{BIN / 'mano'} tables >&-", shell=True, capture_output=True, text=True)
    assert done.returncode == 1 and "standard output is closed" in done.stderr


def test_a_character_that_the_terminal_lacks_is_no_failure():
    says = "click.echo('\\xe9 K\\u2666'); Screen().tell('\\xe9 K\\u2666')"
    with start(says, subprocess.PIPE, PYTHONIOENCODING="cp1252") as program:
        assert (program.stdout.buffer.read(), program.wait()) == (b"\xe9 K?\n" * 2, 0)

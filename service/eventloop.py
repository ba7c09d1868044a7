"""Running a program's event loop, and stopping it cleanly."""

import asyncio
import gc
import logging
import os
import signal
import sys
from collections.abc import Coroutine
from functools import cache
from typing import Any, TypeVar

import uvloop

T = TypeVar("T")

TETHER = "MANO_TETHERED"
"""Set for a child that must stop when its standard input closes, as it does if its parent dies."""
YOUNG_OBJECTS = 10_000
"""How many more objects may be made than freed, before the collector looks for cycles. At Python's
own figure, a server with thousands of connections stands still for a second in every block."""


def run(main: Coroutine[Any, Any, T]) -> T:
    """Run to the end. SIGTERM interrupts as Ctrl-C does, so that clean-up code runs."""

    async def interruptible() -> T:
        task = asyncio.current_task()
        assert task is not None
        loop = asyncio.get_running_loop()
        for number in (signal.SIGINT, signal.SIGTERM):
            loop.add_signal_handler(number, task.cancel)
        if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # nohup
            # A closing terminal hangs up twice, and the second must not cut the clean-up short.
            loop.add_signal_handler(signal.SIGHUP, cache(task.cancel))
        if os.environ.pop(TETHER, None):
            loop.add_reader(sys.stdin, lambda: (loop.remove_reader(sys.stdin), task.cancel()))
        return await main

    try:
        with asyncio.Runner(loop_factory=uvloop.new_event_loop) as runner:
            return runner.run(interruptible())
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None


def run_server(main: Coroutine[Any, Any, None]) -> None:
    """Run until told to stop, logging to standard error. Being stopped is no failure."""
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("mano").setLevel(logging.INFO)
    gc.set_threshold(YOUNG_OBJECTS)
    try:
        run(main)
    except KeyboardInterrupt:
        logging.getLogger("mano").info("stopped")

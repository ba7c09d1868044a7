import signal

import pytest

from mano.service.runtime.eventloop import TETHER
from tests.kit.programs import Process, is_alive, until

SERVER = """
import asyncio
from mano.service.runtime.eventloop import run_server

async def main():
    try:
        print("ready", flush=True)
        await asyncio.Event().wait()
    finally:
        await asyncio.sleep(0)
        print("cleaned up", flush=True)

run_server(main())
"""


def assert_stops_cleanly(server):
    assert server.wait() == 0
    assert "cleaned up" in server.output
    assert "Traceback" not in server.output


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_lets_a_server_clean_up_and_succeed(tmp_path, number):
    with Process(tmp_path / "log", "python", "-c", SERVER) as server:
        server.wait_for("ready")
        server.popen.send_signal(number)
        assert_stops_cleanly(server)


def test_a_tethered_server_stops_when_its_parent_lets_go(tmp_path):
    with Process(tmp_path / "log", "python", "-c", SERVER, env={TETHER: "1"}) as server:
        server.wait_for("ready")
        server.popen.stdin.close()
        assert_stops_cleanly(server)


STUBBORN = """
import asyncio, threading
from contextlib import suppress
from mano.service.runtime.eventloop import heed_ctrl_c, run

async def main():
    asyncio.get_running_loop().run_in_executor(None, threading.Event().wait)
    with suppress(asyncio.CancelledError):
        print("ready", flush=True)
        await asyncio.Future()
    heed_ctrl_c("a reply")
    print("going on", flush=True)
    for _ in range(4):
        with suppress(asyncio.CancelledError):
            await asyncio.Future()
    print("last words", flush=True)

run(main())
"""


def test_a_second_ctrl_c_ends_every_wait_and_thread_but_lets_last_words_be_said(tmp_path):
    with Process(tmp_path / "log", "python", "-c", STUBBORN) as program:
        for cue in "ready", "going on", "Waiting for a reply. Ctrl-C again ends at once.":
            program.wait_for(cue)
            program.popen.send_signal(signal.SIGINT)
        assert (program.wait(), program.output.splitlines()[-1]) == (1, "last words")


PARENT = """
import asyncio, sys, threading
from mano.service.runtime.children import adopt
from mano.service.runtime.eventloop import run

async def main():
    asleep = asyncio.create_subprocess_exec("sleep", "600", start_new_session=True)
    print("child", adopt(await asleep).pid, flush=True)
    if "stuck" in sys.argv:
        try:
            print("ready", flush=True)
            await asyncio.Future()
        finally:
            print("stopping", flush=True)
            await asyncio.to_thread(threading.Event().wait)

run(main(), "a thread")
"""


@pytest.mark.parametrize("end", ["returns", "stuck"])
def test_a_child_that_no_clean_up_reached_ends_with_its_parent(tmp_path, end):
    with Process(tmp_path / "log", "python", "-c", PARENT, end) as parent:
        child = int(parent.wait_for("child").split()[1])
        for cue in ("ready", "stopping") if end == "stuck" else ():
            parent.wait_for(cue)
            parent.popen.send_signal(signal.SIGINT)
        parent.wait()
    until(lambda: not is_alive(child))

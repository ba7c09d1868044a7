"""One of mano's programs as a child process, which cannot outlive its parent."""

import asyncio
import os
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from mano.rules.errors import ManoError
from mano.service.runtime.children import NTFY_TOKEN, adopt, kill
from mano.service.runtime.endpoints import EVERY_ADDRESS, Endpoint
from mano.service.runtime.eventloop import TETHER
from mano.service.runtime.files import is_full, make_private
from mano.service.runtime.gateway import answers

STOP_SECONDS = 2
"""What a server has stored outlasts a kill, so none is waited for long."""
CHECK_SECONDS = 1
MISSED_CHECKS = 3
"""In a row. A single one proves little: the machine may have slept."""


class Child:
    """The node, relay or tower, with its data and its log in `folder`."""

    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        self._data, self._log = folder / name, folder / f"{name}.log"
        self._process: Process | None = None

    async def run(self, *arguments: str) -> None:
        """Run a command to its end."""
        try:
            if await (await self._start(arguments)).wait():
                raise self._failure()
        finally:
            await self.stop()

    async def serve(self, listen: Endpoint, *arguments: str) -> Endpoint:
        """Start it as a server, and say where it listens."""
        self._arguments = arguments
        process = await self._start((*arguments, "--listen", str(listen)))
        assert process.stdout is not None
        if not (line := await process.stdout.readline()):
            await process.wait()
            raise self._failure()
        self._at = Endpoint.parse(line.decode().rpartition("//")[2])
        return self._at

    async def keep_serving(self, say: Callable[[str], None]) -> None:
        """Replace the server whenever it hangs, and raise its failure if it stops."""
        missed = 0
        while process := self._process:
            with suppress(TimeoutError):
                await asyncio.wait_for(process.wait(), CHECK_SECONDS)
                raise self._failure()
            missed = 0 if await answers(local_url(self._at)) else missed + 1
            if missed >= MISSED_CHECKS:
                say(f"The {self.name} has stopped answering, so it is being started again.")
                kill(process)
                await process.wait()
                await self.serve(self._at, *self._arguments)
                say(f"The {self.name} is back.")
                missed = 0

    async def stop(self) -> None:
        if process := self._process:
            assert process.stdin is not None
            process.stdin.close()
            try:
                with suppress(TimeoutError):
                    await asyncio.wait_for(process.wait(), STOP_SECONDS)
            finally:
                kill(process)

    async def _start(self, arguments: Sequence[str]) -> Process:
        """In a session of its own, so that Ctrl-C reaches the parent alone, which stops it."""
        environment = {
            key: value
            for key, value in os.environ.items()
            if not key.startswith("MANO_") or (key, self.name) == (NTFY_TOKEN, "tower")
        }
        with self._log.open("ab") as errors:
            make_private(self._log)
            self._process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", f"mano.{self.name}", *arguments),
                *("--data", str(self._data)),
                stdin=PIPE,
                stdout=PIPE,
                stderr=errors,
                env={**environment, TETHER: "1"},
                start_new_session=True,
            )
        return adopt(self._process)

    def _failure(self) -> ManoError:
        last = (self._log.read_text(errors="replace").splitlines() or [""])[-1]
        if is_full(self._log.parent):
            what = f" has stopped, and the disk is full: make room in {self._log.parent}"
        elif last.startswith("error: "):
            what = last.removeprefix("error")
        else:
            what = f" has stopped: see {self._log}"
        return ManoError(f"the {self.name}{what}", "server_failed")


def local_url(listening: Endpoint) -> str:
    """A server, as this machine reaches it."""
    return f"http://{Endpoint(EVERY_ADDRESS.get(listening.host, listening.host), listening.port)}"

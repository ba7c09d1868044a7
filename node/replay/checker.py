"""A second process that checks signatures while this one replays moves.

A thread would not do. It needs the interpreter's lock back after each signature, and so stands
idle for as long as a game's rules hold it.

Nobody ever waits for the process. If it is slow, stopped or dead, its work is simply done here.
"""

import marshal
import socket
import subprocess
import sys
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from mano.channel.accounts import Account, AccountKind
from mano.channel.binary import u32
from mano.channel.signatures import verify
from mano.service.runtime.children import child_environment

MOST_UNANSWERED = 3


@dataclass(slots=True)
class Bundle:
    """A few signatures, each after its account and digest."""

    signed: list[tuple[Account, bytes, bytes]]
    all_valid: bool | None = None
    """The process's answer, once it has come."""

    def encode(self) -> bytes:
        """Both ends are one interpreter, so its own quickest format will do."""
        data = marshal.dumps(
            [(int(by.kind), by.key, digest, signature) for by, digest, signature in self.signed]
        )
        return u32(len(data)) + data


class Checker:
    """For one thread at a time. The process starts on first use, and again if it has died."""

    def __init__(self) -> None:
        self._child: tuple[subprocess.Popen[bytes], socket.socket] | None = None
        self._unanswered = deque[Bundle]()

    @property
    def pid(self) -> int | None:
        return self._child[0].pid if self._child else None

    def start(self) -> None:
        if self._child:
            return
        with suppress(OSError):
            ours, theirs = socket.socketpair()
            with theirs:
                # In its own session it misses the terminal's Ctrl-C. It ends when `ours` closes.
                command = [sys.executable, "-P", "-m", __name__]
                process = subprocess.Popen(
                    command,
                    stdin=theirs.fileno(),
                    stdout=subprocess.DEVNULL,
                    env=child_environment(),
                    start_new_session=True,
                )
            ours.setblocking(False)
            self._child = process, ours

    def offer(self, bundle: Bundle) -> bool:
        """Hand a bundle over, unless the process has enough to do."""
        self.collect()
        if not self._child or len(self._unanswered) >= MOST_UNANSWERED:
            return False
        try:
            self._child[1].sendall(bundle.encode())
        except OSError:
            self.close()
            return False
        self._unanswered.append(bundle)
        return True

    def collect(self) -> None:
        """Take in the answers that have come."""
        if not self._child or not self._unanswered:
            return
        try:
            answers = self._child[1].recv(MOST_UNANSWERED)
        except BlockingIOError:
            return
        except OSError:
            answers = b""
        for answer in answers:
            self._unanswered.popleft().all_valid = answer == 1
        if not answers:
            self.close()

    def close(self) -> None:
        if self._child:
            (process, ours), self._child = self._child, None
            ours.close()
            process.kill()
            process.wait()
        self._unanswered.clear()


@lru_cache(maxsize=64)
def _account(kind: int, key: bytes) -> Account:
    return Account(AccountKind(kind), key)


def _answer_bundles() -> None:
    with socket.socket(fileno=0) as parent, parent.makefile("rb") as bundles:
        while head := bundles.read(4):
            signed = marshal.loads(bundles.read(int.from_bytes(head, "little")))
            all_valid = all(
                verify(_account(kind, key), digest, signature)
                for kind, key, digest, signature in signed
            )
            parent.sendall(bytes([all_valid]))


if __name__ == "__main__":
    with suppress(ConnectionError):
        _answer_bundles()

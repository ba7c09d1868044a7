"""Folders that one process holds, and files that are private and never left half written."""

import errno
import fcntl
import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from mano.rules.errors import ManoError


@contextmanager
def hold_folder(folder: Path) -> Iterator[None]:
    """Keep other processes out of a data folder, even on a full disk, until this process ends."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    holder = folder / "pid"
    with ExitStack() as stack:
        # The folder's own lock takes no room. The file's is seen by other machines that share the
        # disk.
        for path, flags in (folder, os.O_RDONLY), (folder / "lock", os.O_RDWR | os.O_CREAT):
            try:
                stack.callback(os.close, descriptor := os.open(path, flags, 0o600))
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                pid = holder.read_text().strip() if holder.exists() else ""
                user = f"process {pid}" if pid else "another process"
                raise ManoError(f"{folder} is in use by {user}", "folder_in_use") from None
            except OSError as error:
                if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                    raise
        stack.callback(holder.unlink, missing_ok=True)
        with suppress(OSError):
            holder.write_text(f"{os.getpid()}\n")
        yield


def write_private(path: Path, data: bytes, *, replace: bool = False) -> None:
    """Write a whole file durably, for its owner's eyes only.

    Unless told to `replace` it, an existing file is kept and `FileExistsError` is raised.
    """
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
        flush(Path(draft))
        (Path.replace if replace else _name_anew)(Path(draft), path)
    finally:
        Path(draft).unlink(missing_ok=True)
    flush(path.parent)


def _name_anew(draft: Path, path: Path) -> None:
    try:
        path.hardlink_to(draft)
    except OSError:
        # FAT has no hard links. Taking the name first is as exclusive, though a crash here leaves
        # an empty file.
        path.touch(0o600, exist_ok=False)
        draft.replace(path)


def make_private(path: Path) -> None:
    """Shut others out of a file, if it is there, is ours, and is on a disk that has modes."""
    with suppress(OSError):
        if (mode := path.stat().st_mode) & (stat.S_IRWXG | stat.S_IRWXO):
            path.chmod(mode & stat.S_IRWXU)


def is_full(folder: Path) -> bool:
    """To explain a failure. Root may have room where this sees none."""
    with suppress(OSError):
        disk = os.statvfs(folder)
        return disk.f_bavail == 0 < disk.f_blocks or disk.f_favail == 0 < disk.f_files
    return False


def flush(path: Path) -> None:
    """Wait until a file, or a folder's list of files, is on disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
        # On macOS, fsync stops at the drive's cache. Not every file system there can do more.
        if hasattr(fcntl, "F_FULLFSYNC"):
            with suppress(OSError):
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    finally:
        os.close(descriptor)

"""Real file systems to fail on: one that fills up, and a stick's."""

import errno
import os
import subprocess
import sys
from contextlib import contextmanager
from itertools import count

from tests.conftest import lacking
from tests.kit.proxy import program


@contextmanager
def _mounted(folder, *words):
    if sys.platform != "linux" or os.geteuid():
        lacking("mounting takes Linux and root")
    folder.mkdir()
    subprocess.run(["mount", *words, folder], check=True, capture_output=True)
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def small_disk(folder):
    return _mounted(folder, "-t", "tmpfs", "-o", "size=32m,nr_inodes=256", "tmpfs")


@contextmanager
def filled(disk, inodes):
    """With no block free, and perhaps no inode either."""
    fillers = (disk / f"filler-{number}" for number in count())
    with _until_full(), next(fillers).open("wb", buffering=0) as file:
        while True:
            file.write(bytes(65536))
    with _until_full():
        while inodes:
            next(fillers).touch()
    try:
        yield
    finally:
        for filler in disk.glob("filler-*"):
            filler.unlink()


@contextmanager
def _until_full():
    try:
        yield
    except OSError as error:
        assert error.errno == errno.ENOSPC


@contextmanager
def stick(folder):
    """Like the older FAT, exFAT has neither hard links nor modes."""
    image = folder.with_suffix(".img")
    with image.open("wb") as file:
        file.truncate(64 * 1024 * 1024)
    program("mount.exfat-fuse")
    subprocess.run([program("mkfs.exfat"), image], check=True, capture_output=True)
    with _mounted(folder, "-t", "exfat-fuse", "-o", "loop", image):
        yield folder

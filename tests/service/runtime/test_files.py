import os
import stat
from contextlib import ExitStack

import pytest
from filelock import FileLock

from mano.rules.errors import ManoError
from mano.service.runtime.files import hold_folder, write_private
from tests.kit.disks import filled, small_disk, stick
from tests.kit.programs import Process

HOLDER = """
import pathlib, sys
from mano.service.runtime.files import hold_folder
with hold_folder(pathlib.Path(sys.argv[1])):
    print("holding", flush=True)
    input()
"""


def test_a_second_holder_is_told_the_first_ones_process_id_until_that_dies(tmp_path):
    folder = tmp_path / "data"
    with Process(tmp_path / "log", "python", "-c", HOLDER, folder) as holder:
        holder.wait_for("holding")
        for _ in ("refused", "and the refusal took nothing from the holder"):
            with pytest.raises(ManoError) as refusal, hold_folder(folder):
                pass
            assert str(refusal.value) == f"{folder} is in use by process {holder.popen.pid}"
            assert refusal.value.reason == "folder_in_use"
    with hold_folder(folder):
        assert (folder / "pid").read_text() == f"{os.getpid()}\n"


def test_a_held_folder_is_private_and_is_free_again_after_a_failure(tmp_path):
    folder = tmp_path / "new" / "data"
    with pytest.raises(ZeroDivisionError), hold_folder(folder):
        raise ZeroDivisionError
    with hold_folder(folder):
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700


def test_a_private_file_is_replaced_only_when_asked(tmp_path):
    path = tmp_path / "home" / "key"
    write_private(path, b"first")
    with pytest.raises(FileExistsError):
        write_private(path, b"second")
    assert path.read_bytes() == b"first"
    write_private(path, b"third", replace=True)
    assert path.read_bytes() == b"third"
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert list(path.parent.iterdir()) == [path]


def test_a_write_that_the_disk_refuses_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError("No space left on device")

    path = tmp_path / "key"
    write_private(path, b"first")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        write_private(path, b"second", replace=True)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"first"]


def test_a_disk_with_no_hard_links_takes_a_file_and_keeps_one_that_is_there(tmp_path):
    with stick(tmp_path / "stick") as folder:
        write_private(folder / "key", b"first")
        with pytest.raises(FileExistsError):
            write_private(folder / "KEY", b"second")
        assert [file.read_bytes() for file in folder.iterdir()] == [b"first"]


def test_a_folder_with_no_room_for_a_lock_is_still_held(tmp_path):
    with small_disk(tmp_path / "disk") as folder, ExitStack() as held:
        with filled(folder, inodes=True):
            held.enter_context(hold_folder(folder))
        with pytest.raises(ManoError, match="in use by another process"), hold_folder(folder):
            pass


def test_a_folder_that_an_earlier_release_holds_is_refused(tmp_path):
    with FileLock(tmp_path / "lock"), pytest.raises(ManoError, match="in use"):
        hold_folder(tmp_path).__enter__()

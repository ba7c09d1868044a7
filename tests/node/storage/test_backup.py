"""`backup` and `restore`, and what a restored producer may sign."""

import asyncio
import json
import shutil
import zipfile

import pytest

from mano.channel.bodies import SendZBC
from mano.node.storage.audit import audit_folder
from mano.node.storage.backup import restore_backup, write_backup
from mano.node.storage.folder import CHAIN_FILE, KEY_FILE
from mano.rules.errors import ManoError
from tests.kit.programs import Process
from tests.node.kit import CREATOR, JOINER
from tests.node.live import new_chain, running_node
from tests.node.processes import Watched, command, report, watched


async def test_a_restored_producer_signs_nothing_until_every_follower_has_answered(tmp_path):
    file, restored = tmp_path / "chain.backup", tmp_path / "restored"
    async with (
        watched(new_chain(tmp_path / "lost")) as producer,
        watched(tmp_path / "early", "--follow", producer.url) as early,
        watched(tmp_path / "late", "--follow", producer.url) as late,
    ):
        await producer.mine(2)
        assert (await report("backup", "--data", producer.folder, file))["height"] == 2
        await early.reach(await producer.mine())
        early.process.stop()
        await late.apply(CREATOR, SendZBC(1), recipient=JOINER.account)
        late.process.stop()
        hashes = await producer.hashes()
        producer.process.kill()
        await early.restart()

        assert (await report("restore", "--data", restored, file))["has_key"]
        run = "run", "--data", restored, "--listen", producer.url.removeprefix("http://")
        refused = await command(*run)
        assert refused.returncode == 1
        assert "--catch-up" in refused.stderr

        both = "--catch-up", f"{early.url},{late.url}"
        with Process(tmp_path / "restored.log", "mano-node", *run, *both) as process:
            assert late.url in process.wait_for("waiting to catch up")
            assert "listening" not in process.output
            await late.restart()
            process.wait_for("listening")
            async with Watched(producer.url) as again:
                assert await again.hashes() == hashes
                await late.reach(await again.mine())
            await late.healthy()
    async with watched(restored) as unaided:
        assert await unaided.mine() == len(hashes) + 1


async def test_a_producer_that_had_no_follower_goes_on_when_told_so(tmp_path):
    write_backup(new_chain(tmp_path / "lost"), tmp_path / "file")
    restore_backup(tmp_path / "file", tmp_path / "restored")
    async with watched(tmp_path / "restored", "--catch-up", "none") as producer:
        assert await producer.mine() == 1


async def test_an_old_copy_that_bears_no_mark_catches_up_when_told_to(tmp_path):
    copy = shutil.copytree(new_chain(tmp_path / "node"), tmp_path / "copy")
    async with running_node(tmp_path / "node") as ahead:
        await ahead.mine(3)
        async with watched(copy, "--catch-up", ahead.url) as producer:
            assert await producer.mine() == 4


async def test_a_backup_taken_while_blocks_are_stored_is_one_whole_chain(tmp_path):
    folder, file = new_chain(tmp_path / "node"), tmp_path / "file"
    async with running_node(folder) as api:
        await api.start()
        copying = asyncio.create_task(asyncio.to_thread(write_backup, folder, file))
        while not copying.done():
            await api.apply(CREATOR, SendZBC(1), recipient=JOINER.account)
    manifest = restore_backup(file, tmp_path / "restored")
    assert manifest == copying.result()
    assert audit_folder(tmp_path / "restored", lambda *_: None).tip.hash == manifest.block_hash
    for private in file, tmp_path / "restored" / KEY_FILE:
        assert private.stat().st_mode & 0o077 == 0


async def test_a_file_is_never_replaced_by_a_backup_that_holds_less(tmp_path):
    folder, file, notes = new_chain(tmp_path / "node"), tmp_path / "file", tmp_path / "notes"
    older = shutil.copytree(folder, tmp_path / "older")
    write_backup(folder, file)
    async with running_node(folder) as api:
        await api.mine()
    assert write_backup(folder, file).height == 1
    keyless = shutil.copytree(folder, tmp_path / "keyless", ignore=shutil.ignore_patterns(KEY_FILE))
    notes.write_text("mine")
    kept = file.read_bytes()
    for source, target, why in [
        (older, file, "holds block 1"),
        (new_chain(tmp_path / "other"), file, "holds block 1"),
        (keyless, file, "holds the producer's key"),
        (tmp_path / "deleted", file, "holds no chain"),
        (folder, notes, "is not a whole mano-node backup"),
        (folder, folder / CHAIN_FILE, "is inside"),
    ]:
        with pytest.raises(ManoError, match=why):
            write_backup(source, target)
    assert (file.read_bytes(), notes.read_text()) == (kept, "mine")


def test_a_restore_writes_over_no_chain_and_no_key(tmp_path):
    write_backup(new_chain(tmp_path / "node"), tmp_path / "file")
    other = new_chain(tmp_path / "other")
    key = (other / KEY_FILE).read_bytes()
    with pytest.raises(ManoError, match="is in the way"):
        restore_backup(tmp_path / "file", other)
    (other / CHAIN_FILE).rename(other / f"{CHAIN_FILE}-wal")
    with pytest.raises(ManoError, match="-wal is in the way"):
        restore_backup(tmp_path / "file", other)
    (other / f"{CHAIN_FILE}-wal").unlink()
    with pytest.raises(ManoError, match="another chain's key"):
        restore_backup(tmp_path / "file", other)
    assert (other / KEY_FILE).read_bytes() == key


def test_a_damaged_backup_is_refused_or_restores_the_same_chain(tmp_path):
    file, damaged = tmp_path / "file", tmp_path / "damaged"
    manifest = write_backup(new_chain(tmp_path / "node"), file)
    whole, reasons = file.read_bytes(), set()
    # The archive's directory is at its end, where every byte has a meaning of its own.
    places = [*range(0, len(whole), 97), *range(len(whole) - 210, len(whole), 2)]
    flipped = (whole[:at] + bytes([whole[at] ^ 0x81]) + whole[at + 1 :] for at in places)
    for number, data in enumerate([b"", whole[:-30], *flipped]):
        damaged.write_bytes(data)
        folder = tmp_path / f"restored{number}"
        try:
            assert restore_backup(damaged, folder) == manifest
        except ManoError as error:
            reasons.add(error.reason)
            assert not (folder / CHAIN_FILE).exists()
    assert "bad_backup" in reasons <= {"bad_backup", "storage"}


def test_a_backup_from_a_newer_release_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "file", "w") as archive:
        archive.writestr("manifest.json", json.dumps({"format": "mano-node-backup/2"}))
    with pytest.raises(ManoError, match="upgrade mano"):
        restore_backup(tmp_path / "file", tmp_path / "restored")
    assert not (tmp_path / "restored").exists()

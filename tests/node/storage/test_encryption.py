"""Encrypted backups."""

import io
import os

import pytest

from mano.node.storage import encryption
from mano.node.storage.backup import restore_backup, write_backup
from mano.node.storage.folder import NodeKeys
from mano.rules.errors import ManoError
from tests.kit.programs import run
from tests.node.live import new_chain
from tests.node.processes import report

PART = 64


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setattr(encryption, "MEMORY_BYTES", 8192)
    monkeypatch.setattr(encryption, "PART_BYTES", PART)


def sealed(data):
    encryption.seal(io.BytesIO(data), file := io.BytesIO(), "caf\u00e9")
    return file.getvalue()


def unsealed(tmp_path, data):
    (tmp_path / "file").write_bytes(data)
    encryption.unseal(tmp_path / "file", plain := io.BytesIO(), "cafe\u0301")
    return plain.getvalue()


@pytest.mark.parametrize("size", [0, 1, PART - 1, PART, 2 * PART, 2 * PART + 1])
def test_a_file_of_any_size_comes_back_however_its_passphrase_is_composed(tmp_path, size):
    assert unsealed(tmp_path, sealed(data := os.urandom(size))) == data


def test_no_cut_change_or_addition_goes_unnoticed(tmp_path):
    whole = sealed(bytes(2 * PART))
    for at, byte in enumerate(whole):
        for data in whole[:at], whole[:at] + bytes([byte ^ 1]) + whole[at + 1 :], whole + b"x":
            with pytest.raises(ManoError):
                unsealed(tmp_path, data)


def test_an_encrypted_backup_is_opened_or_replaced_only_with_its_passphrase(tmp_path):
    folder, file = new_chain(tmp_path / "node"), tmp_path / "backup"
    for _ in range(2):
        write_backup(folder, file, "right")
    before = file.read_bytes()
    for passphrase, reason in {None: "locked", "wrong": "wrong_passphrase"}.items():
        for act, *paths in (write_backup, folder, file), (restore_backup, file, tmp_path / "new"):
            with pytest.raises(ManoError) as refusal:
                act(*paths, passphrase)
            assert refusal.value.reason == reason
    assert file.read_bytes() == before and b"producer.key" not in before
    assert sorted(tmp_path.iterdir()) == [file, folder]


async def test_the_commands_take_a_passphrase_file_as_an_editor_saves_it(tmp_path):
    folder, file, secret = new_chain(tmp_path / "node"), tmp_path / "backup", tmp_path / "secret"
    secret.write_bytes("\ufeffsésame\r\n".encode())
    assert (await report("backup", "--data", folder, file, "--passphrase-file", secret))[
        "encrypted"
    ]
    secret.write_text("sésame", encoding="utf-8")
    await report("restore", "--data", tmp_path / "new", file, "--passphrase-file", secret)
    assert NodeKeys.read(tmp_path / "new") == NodeKeys.read(folder)


def test_off_play_money_a_backup_is_encrypted_unless_told_otherwise(tmp_path):
    data = "--data", tmp_path / "node"
    run("mano-node", "init", *data)
    refused = run("mano-node", "backup", *data, tmp_path / "sealed")
    assert "MANO_BACKUP_PASSPHRASE, or back up in the clear with --no-encrypt" in refused.stderr
    assert (refused.returncode, list(tmp_path.iterdir())) == (1, [tmp_path / "node"])
    for name, *options in ("sealed",), ("plain", "--no-encrypt"):
        env = {"MANO_BACKUP_PASSPHRASE": "secret"}
        run("mano-node", "backup", *data, tmp_path / name, *options, env=env)
        assert encryption.is_sealed(tmp_path / name) == (not options)

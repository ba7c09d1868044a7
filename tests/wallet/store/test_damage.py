"""An empty or damaged small file says what happened, and its way back works."""

import json
import re
import shlex

import pytest

from mano.service.runtime.documents import DamagedDocument
from mano.wallet.store.keyfile import KeyFile
from mano.wallet.store.settings import Settings
from tests.kit.programs import run

WORDS = "abandon " * 11 + "about"
DAMAGE = {
    "empty": lambda data: b"",
    "zeros": lambda data: bytes(len(data)),
    "cut short": lambda data: data[:60],
    "noise": lambda data: bytes(range(128, 256)),
    "a wrong format": lambda data: data.replace(b"mano-", b"nano-"),
    "a lost field": lambda data: data.replace(b'"node"', b'"n"').replace(b'"salt"', b'"s"'),
    "too long": lambda data: data * 1000,
}


@pytest.fixture
def home(tmp_path):
    home = tmp_path / "my wallet"
    KeyFile.seal(WORDS, "secret", cost=4).save(home)
    Settings("http://127.0.0.1:1").save(home)
    return home


def mano(home, *arguments, input=""):
    env = {"MANO_HOME": str(home), "MANO_PASSPHRASE": "secret"}
    return run("mano", *arguments, env=env, input=input)


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("name, kind", [("key.json", KeyFile), ("settings.json", Settings)])
def test_a_damaged_file_is_named_with_its_way_back(home, name, kind, damage):
    (home / name).write_bytes(DAMAGE[damage]((home / name).read_bytes()))
    cause = "it is empty" if damage in ("empty", "zeros") else ".+"
    with pytest.raises(DamagedDocument, match=rf"{name} is damaged \({cause}\)\. .*`mano "):
        kind.load(home)


def test_the_words_replace_a_damaged_key_and_nothing_is_lost(home):
    account = KeyFile.load(home).account
    assert "never overwritten" in mano(home, "init", "--restore", input=WORDS).stderr
    (home / "key.json").write_text("{torn")
    (home / "key.json.damaged-1").write_text("older")
    advice = re.search("`mano (.*)`", mano(home, "init").stderr)[1]
    assert mano(home, *shlex.split(advice), input="wrong").returncode == 1
    assert mano(home.parent, *shlex.split(advice), input=WORDS).returncode == 0
    assert KeyFile.load(home).account == account
    assert [file.read_text() for file in sorted(home.glob("key.json.*"))] == ["older", "{torn"]
    assert Settings.load(home).node == "http://127.0.0.1:1"


def test_deleted_settings_can_be_named_again(home):
    (home / "settings.json").write_text("")
    assert "delete it" in mano(home, "config").stderr
    (home / "settings.json").unlink()
    shown = json.loads(mano(home, "config", "--node", "127.0.0.1:2", "--json").stdout)
    assert shown["node"] == Settings.load(home).node == "http://127.0.0.1:2"

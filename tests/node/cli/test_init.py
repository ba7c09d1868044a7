import json
import stat
from contextlib import closing

import pytest
from click.testing import CliRunner

from mano.node.cli.init import init
from mano.node.storage.folder import CHAIN_FILE, KEY_FILE, NodeKeys
from mano.node.storage.store import ChainStore
from mano.rules.errors import ManoError
from tests.kit.programs import run
from tests.node.kit import CREATOR


def genesis_in(folder):
    with closing(ChainStore(folder / CHAIN_FILE)) as store:
        return store.genesis


def begin(folder, *arguments):
    return CliRunner().invoke(init, ["--data", str(folder), *arguments])


def test_init_funds_accounts_keeps_its_key_private_and_never_overwrites(tmp_path):
    funds = "--fund", f"{CREATOR.account}=1.5", "--fund", f"{CREATOR.account.key.hex()}=2"
    done = run("mano-node", "init", "--data", tmp_path, "--block-time", "0.25", *funds, "--json")
    genesis = genesis_in(tmp_path)
    assert json.loads(done.stdout)["genesis_hash"] == genesis.hash.hex()
    assert genesis.funds == ((CREATOR.account, 350_000_000),)
    assert (genesis.block_time, genesis.dev) == (0.25, False)
    assert stat.S_IMODE((tmp_path / KEY_FILE).stat().st_mode) == 0o600

    again = run("mano-node", "init", "--data", tmp_path, "--dev")
    assert (again.returncode, again.stderr) == (1, f"error: {tmp_path} holds a chain already\n")
    assert genesis_in(tmp_path) == genesis
    assert NodeKeys.read(tmp_path).authority.account == genesis.authority


@pytest.mark.parametrize("option, units", [((), 1_000_000), (("--min-fee", "0.5"), 50_000_000)])
def test_the_least_fee_can_be_chosen(tmp_path, option, units):
    assert begin(tmp_path, "--dev", *option).exit_code == 0
    assert genesis_in(tmp_path).min_fee == units


def test_an_interrupted_init_is_finished_with_the_key_that_it_left(tmp_path):
    (keys := NodeKeys(bytes(32))).write(tmp_path)
    (tmp_path / CHAIN_FILE).touch()
    assert begin(tmp_path, "--dev").exit_code == 0
    assert genesis_in(tmp_path).authority == keys.authority.account


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--block-time", "0"], "only a development chain"),
        (["--block-time", "0.0001"], "three decimals"),
        (["--block-time", "-1"], "not '-1'"),
        (["--block-time", "nan"], "not 'nan'"),
        (["--block-time", "3601"], "at most 3600 seconds"),
        (["--fund", str(CREATOR.account)], "ADDRESS=ZBC"),
        (["--fund", f"{CREATOR.account}=1,000"], "ambiguous"),
        (["--fund", f"{str(CREATOR.account)[:-1]}A=1"], "mistyped"),
        (["--dev", "--fund", f"{CREATOR.account}=90000000"], "whole supply"),
    ],
)
def test_a_bad_option_is_named_and_begins_no_chain(tmp_path, arguments, words):
    assert words in str(begin(tmp_path, *arguments).exception)
    assert not (tmp_path / KEY_FILE).exists() and not (tmp_path / CHAIN_FILE).exists()


def test_an_empty_key_file_is_named_with_the_way_back(tmp_path):
    (tmp_path / KEY_FILE).touch()
    with pytest.raises(ManoError, match=r"producer\.key is damaged \(it is empty\)\. Copy it from"):
        NodeKeys.read(tmp_path)

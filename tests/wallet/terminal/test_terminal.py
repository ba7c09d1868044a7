"""What a person at a terminal is asked and shown."""

import socket

import click
import pytest

from mano.channel.invitation import Invitation
from mano.rules import ManoError
from mano.wallet import Settings
from mano.wallet.terminal.commands import options
from mano.wallet.terminal.commands.invitation import wallet_for
from mano.wallet.terminal.commands.options import Call, Key
from mano.wallet.terminal.screen import Screen
from tests.kit.terminal import Terminal
from tests.kit.world import PASSPHRASE


@pytest.fixture
def typed(monkeypatch):
    """The answers that are still to be given to a prompt."""
    answers = []
    monkeypatch.delenv("MANO_PASSPHRASE", raising=False)
    monkeypatch.setattr(options, "can_prompt", lambda: True)
    monkeypatch.setattr(click, "prompt", lambda *question, **how: answers.pop(0))
    return answers


def call_in(home):
    return Call(home, None, (), (), None, False, Screen())


def test_a_wrong_passphrase_is_asked_for_again_only_if_it_was_typed(world, typed, monkeypatch):
    call = call_in(world.player(funds=0).home)
    for key, last in (Key.YES, PASSPHRASE), (Key.IF_GIVEN, PASSPHRASE), (Key.IF_GIVEN, ""):
        typed[:] = "horse", "correct", last
        assert call.wallet(key).unlocked is bool(last) and not typed

    typed[:] = "one", "two", "three", PASSPHRASE
    with pytest.raises(ManoError, match="wrong passphrase"):
        call.wallet(Key.YES)
    monkeypatch.setenv("MANO_PASSPHRASE", "a script's")
    with pytest.raises(ManoError, match="wrong passphrase"):
        call.wallet(Key.YES)
    assert typed == [PASSPHRASE]


def test_an_invited_wallet_is_shown_its_address_and_keeps_its_settings(
    world, typed, tmp_path, capfd
):
    genesis_hash = bytes.fromhex(world.api("/node/info")["genesis_hash"])
    typed.append(PASSPHRASE)
    (chosen := Settings(towers=(world.tower().url,), topic="mano-" + "a" * 24)).save(tmp_path)
    wallet = wallet_for(call_in(tmp_path), Invitation(world.node.url, genesis_hash, None), False)
    assert f"Its address is {wallet.account}\n" in capfd.readouterr().out
    assert Settings.load(tmp_path) == chosen.overridden(world.node.url)


def test_a_person_is_told_that_a_hung_node_is_being_waited_for(world):
    with socket.create_server(("127.0.0.1", 0)) as hung:
        node = f"127.0.0.1:{hung.getsockname()[1]}"
        with Terminal("balance", "--node", node, **world.player(funds=0).env) as terminal:
            assert terminal.expect("Waiting for the node", "cannot reach") == "Waiting for the node"


@pytest.mark.parametrize(("width", "lines"), [(80, 3), (220, 2)])
def test_a_long_last_column_is_never_squeezed(width, lines, monkeypatch, capfd):
    monkeypatch.setenv("COLUMNS", str(width))
    head = "0123456789abcdef", "casino match of 10 rounds at blackjack, by chips", "1,000 ZBC"
    told = (
        "Your move. A claim of 2 receipts stands: unless a longer one comes, the opponent is paid."
    )
    Screen().columns(("ID", "Game", "Stake", "Next"), [(*head, told)])
    shown = capfd.readouterr().out.splitlines()
    assert len(shown) == lines and max(map(len, shown)) <= width
    assert " ".join(" ".join(shown).split()).endswith(" ".join([*head, told]))

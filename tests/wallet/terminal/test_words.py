"""Recovery words reach a person's eyes and the key file, and never a pipe, a log or the shell."""

import fcntl
import os
import pty
import random
import re
import shlex
import signal
import subprocess
import termios

import pytest
from mnemonic import Mnemonic

from mano.channel.invitation import Invitation
from mano.wallet.store.keyfile import KeyFile
from tests.kit.programs import BIN, environment, run
from tests.kit.terminal import Terminal
from tests.kit.world import PASSPHRASE

ENGLISH = Mnemonic("english")
CANDIDATES = (ENGLISH.to_mnemonic(random.Random(n).randbytes(32)).split() for n in range(999))
WORDS = next(words for words in CANDIDATES if ENGLISH.check(" ".join(words[:12])))
"""Their first half is another wallet's words."""
FIRST, SECOND = " ".join(WORDS[:12]), " ".join(WORDS[12:])
FLOOD = f"{FIRST}\n\n" * 300 + SECOND
"""More than a terminal holds, so that it is still coming when the command gives up."""
PROMPT, AGAIN = "an empty line:", "press Enter again"


class Shell(Terminal):
    """It runs one command on a terminal of its own, and then shows what was left for it."""

    def __init__(self, command, home):
        self.screen, theirs = pty.openpty()
        mano = shlex.quote(f"echo pid $$.; exec {BIN / 'mano'} {command}")
        script = (
            f'trap : INT QUIT TSTP; sh -c {mano}; echo "ended $?."; read -r x; echo "left <$x>"'
        )
        self.popen = subprocess.Popen(
            ["sh", "-c", script],
            env=environment({"TERM": "dumb", **variables(home)}),
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
            **dict.fromkeys(("stdin", "stdout", "stderr"), theirs),
        )
        os.close(theirs)
        self.shown = ""

    def paste(self, text):
        with os.fdopen(self.screen, "wb", closefd=False) as keys:
            keys.write(text.encode())

    def status(self):
        """Once the command has ended, and left nothing."""
        while not (ended := re.search(r"ended (\d+)\.", self.shown)):
            self.expect(".")
        self.type("nothing")
        self.expect(">")
        assert "left <nothing>" in self.shown
        return int(ended[1])


def variables(home):
    return {"MANO_HOME": str(home), "MANO_PASSPHRASE": PASSPHRASE}


def words_in(home):
    return KeyFile.load(home).words(PASSPHRASE).split()


def test_pasted_rows_with_empty_lines_between_them_are_one_wallet(tmp_path):
    with Shell("init --restore", tmp_path) as shell:
        shell.expect(PROMPT)
        shell.paste(f"\n{FIRST}\n\n\n{SECOND}\n\n")
        assert shell.status() == 0
    assert words_in(tmp_path) == WORDS


@pytest.mark.parametrize("rest", [f"{SECOND}\n", ""])
def test_an_empty_line_after_12_good_words_may_be_a_gap_or_the_end(tmp_path, rest):
    with Shell("init --restore", tmp_path) as shell:
        shell.expect(PROMPT)
        shell.type(f"{FIRST}\n")
        shell.expect(AGAIN)
        shell.type(rest)
        assert shell.status() == 0
    assert words_in(tmp_path) == WORDS[:12] + rest.split()


def test_too_many_words_are_refused_with_a_last_row_that_has_no_end(tmp_path):
    with Shell("init --restore", tmp_path) as shell:
        shell.expect(PROMPT)
        shell.type(f"{FIRST}\n\n{SECOND}\n\n{FIRST}\n")
        shell.expect(AGAIN)
        shell.paste(f"\n{SECOND}")
        assert shell.status() == 1 and "these are 36" in shell.shown


@pytest.mark.parametrize("key", ["", "\x03", "\x04", "\x1a", "\x1c"], ids=repr)
def test_a_paste_that_is_still_coming_is_taken_whatever_ends_the_command(tmp_path, key):
    with Shell("init --restore", tmp_path) as shell:
        shell.expect(PROMPT)
        shell.paste(f"zoo\n{key}{FLOOD}")
        assert shell.status() == 1


def test_a_row_that_is_half_typed_is_taken_when_the_command_is_stopped(tmp_path):
    with Shell("init --restore", tmp_path) as shell:
        shell.expect(PROMPT)
        shell.paste(FIRST)
        shell.expect(WORDS[11])
        os.kill(int(re.search(r"pid (\d+)", shell.shown)[1]), signal.SIGTERM)
        assert shell.status() == 1


@pytest.mark.parametrize("mistake, status", [("--node ://", 1), ("--nod x", 2)])
def test_words_pasted_with_a_command_that_never_asks_for_them_are_taken(tmp_path, mistake, status):
    with Shell(f"init --restore {mistake}", tmp_path) as shell:
        shell.paste(f"{FIRST}\n\n{SECOND}")
        assert shell.status() == status and PROMPT not in shell.shown


def test_a_refusal_repeats_no_word_into_a_log(tmp_path):
    mistyped = " ".join(["abandon"] * 11 + ["abuot"])
    done = run("mano", "init", "--restore", "--json", env=variables(tmp_path), input=mistyped)
    assert "word 12 is not" in done.stdout and "about" not in done.stdout + done.stderr
    done = run("mano", "init", "--restore", *WORDS, "--json", env=variables(tmp_path))
    assert done.returncode == 2 and WORDS[0] not in done.stdout + done.stderr
    with Shell("init --restore", tmp_path) as shell:
        shell.expect(PROMPT)
        shell.paste(f"{mistyped}\n\x04")
        assert shell.status() == 1 and "is it 'about'" in shell.shown


@pytest.mark.parametrize("flags", [(), ("--json",)])
@pytest.mark.parametrize("command", ["init", "join"])
def test_a_new_wallet_tells_a_pipe_only_how_to_see_its_words(world, tmp_path, command, flags):
    chain = bytes.fromhex(world.api("/node/info")["genesis_hash"])
    link = [Invitation(world.node.url, chain)] * (command == "join")
    env = {**variables(home := tmp_path / "my wallet"), "FORCE_COLOR": "1"}
    with world.mining():
        done = run("mano", command, *link, *flags, env=env)
    words, told = words_in(home), done.stdout + done.stderr
    assert done.returncode == 0 and len(set(words) & set(told.split())) < 8
    advice = shlex.split(re.search("`mano (words[^`]*)`", done.stderr)[1].replace("\n", " "))
    assert run("mano", *advice, env={"MANO_PASSPHRASE": PASSPHRASE}).stdout.split() == words


@pytest.mark.parametrize("redirection", ["", "> {}", "2> {}"])
def test_a_new_wallets_words_go_to_the_terminal_and_not_to_its_log(tmp_path, redirection):
    (log := tmp_path / "log").touch()
    with Shell(f"init {redirection.format(log)}", tmp_path / "home") as shell:
        assert shell.status() == 0
    words = words_in(tmp_path / "home")
    assert re.findall(r" \d+ ([a-z]+)", shell.shown) == words
    assert len(set(words) & set(log.read_text().split())) < 8

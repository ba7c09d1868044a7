import json
import sqlite3
import sys

import click
import pytest

from mano.channel.replay import BadReceipt
from mano.rules.errors import ManoError
from mano.service.cli.commands import Program, run_command


@pytest.fixture
def run(monkeypatch, capsys):
    def run(command, *arguments):
        monkeypatch.setattr(sys, "argv", ["program", *arguments])
        with pytest.raises(SystemExit) as ending:
            run_command(command)
        return ending.value.code, *capsys.readouterr()

    return run


def raising(error):
    @click.command("program")
    @click.option("--json", is_flag=True)
    def command(json):
        raise error

    return command


@pytest.mark.parametrize(
    ("error", "line", "reason"),
    [
        (ManoError("no such game", "unknown_app"), "no such game", "unknown_app"),
        (FileNotFoundError(2, "No such file", "a.json"), "a.json: No such file", "system"),
        (
            sqlite3.OperationalError("disk is full"),
            "cannot use the database: disk is full",
            "storage",
        ),
        (
            click.FileError("a.json", "it is gone"),
            "Could not open file 'a.json': it is gone",
            "failed",
        ),
        (KeyboardInterrupt(), "interrupted", "interrupted"),
    ],
)
def test_a_failure_is_one_line_and_status_1_and_json_when_asked(run, error, line, reason):
    status, out, err = run(raising(error))
    assert (status, out, err.strip()) == (1, "", f"error: {line}")
    status, out, _ = run(raising(error), "--json")
    assert (status, json.loads(out)) == (1, {"error": line, "reason": reason})


def test_a_bad_receipt_gives_its_seq(run):
    _, out, _ = run(raising(BadReceipt(3, "wrong_turn", "no")), "--json")
    assert json.loads(out)["seq"] == 3


def test_a_strangers_text_cannot_steer_the_terminal(run):
    assert run(raising(ManoError("a\x1b[2J\nb")))[2] == "error: a\\x1b[2J\\nb\n"


def test_wrong_usage_is_status_2(run):
    assert run(raising(None), "--nonsense")[:2] == (2, "")
    status, out, _ = run(raising(None), "--json", "--nonsense")
    assert (status, json.loads(out)["reason"]) == (2, "usage")


def test_a_bug_is_not_dressed_up_as_a_refusal(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["program"])
    with pytest.raises(ZeroDivisionError):
        run_command(raising(ZeroDivisionError()))


def test_only_the_command_that_runs_is_imported(run, tmp_path, monkeypatch):
    source = "import click\ngreet = click.Command('greet', callback=lambda: print('hello'))"
    (tmp_path / "greeting_command.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    commands = {"greet": ("greeting_command", "Greets."), "other": ("no_such_module", "Absent.")}
    program = Program("program", "A program.", commands)
    status, out, _ = run(program, "--help")
    assert status == 0
    assert "Absent." in out
    assert run(program, "greet") == (0, "hello\n", "")
    assert run(program, "gret")[0] == 2

"""No secret in a program's environment reaches a program that it starts."""

import os
import re
import subprocess

import pytest

from mano.service.runtime.children import SECRETS
from tests.kit.programs import Process, run, until
from tests.release.manual import ROOT

GIVEN = dict.fromkeys(SECRETS, "json://127.0.0.1/secret") | {"MANO_NODE": "http://127.0.0.1:1"}


@pytest.fixture
def spy(tmp_path):
    """A program that notes its environment and fails, under the name of npm."""
    (tmp_path / "npm").write_text(
        f"#!/bin/sh\nenv > {tmp_path}/env; mv {tmp_path}/env $0.env; false"
    )
    (tmp_path / "npm").chmod(0o700)
    return tmp_path / "npm"


def seen_by(spy):
    until(spy.with_suffix(".env").exists)
    return set(re.findall(r"^MANO_\w+", spy.with_suffix(".env").read_text(), re.MULTILINE))


def test_every_variable_is_known_to_be_a_secret_or_not():
    search = "git", "grep", "-ohE", r"\bMANO_[A-Z_]+", "--", "*.py", ":!tests"
    named = set(subprocess.check_output(search, cwd=ROOT, text=True).split())
    assert named - SECRETS == {
        f"MANO_{one}" for one in ["HOME", "NODE", "RELAY", "TOWER", "TETHERED"]
    }


def test_npm_is_given_none(spy, tmp_path):
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "XDG_CACHE_HOME": str(tmp_path)}
    run("mano", "page", tmp_path / "site", env=GIVEN | env)
    assert seen_by(spy) == {"MANO_NODE"}


def test_the_alert_command_is_given_none(spy):
    env = GIVEN | {"MANO_NOTIFY": ""}
    run("mano", "watch", "--test-alert", "--on-alert", spy, env=env)
    assert seen_by(spy) == {"MANO_NODE"}


def test_the_browser_is_given_none(spy, tmp_path):
    spy.write_text(spy.read_text().replace("false", "true"))
    with Process(tmp_path / "log", "mano", "demo", "--ui", env=GIVEN | {"BROWSER": str(spy)}) as ui:
        assert seen_by(spy) == {"MANO_NODE"}
        ui.stop()

import json
from contextlib import ExitStack

import pytest

from tests.kit.programs import until
from tests.kit.world import World

on_version_1 = pytest.mark.parametrize("world", ["version-1"], indirect=True)
"""For a test of what happens where nothing can be closed by agreement."""


@pytest.fixture(scope="session")
def lasting_world(tmp_path_factory):
    with World(tmp_path_factory.mktemp("world")) as world:
        yield world


@pytest.fixture(scope="session")
def lasting_old_world(tmp_path_factory):
    with World(tmp_path_factory.mktemp("world"), protocol=1) as world:
        yield world


@pytest.fixture
def world(request):
    """A node and a relay that other tests use too, before and after this one."""
    old = hasattr(request, "param")
    world = request.getfixturevalue("lasting_old_world" if old else "lasting_world")
    with ExitStack() as world.scope:
        yield world


@pytest.fixture
def own_world(tmp_path):
    """A node and a relay that this test may kill."""
    with World(tmp_path) as world:
        yield world


@pytest.fixture
def table(world):
    """A game of tic-tac-toe for 1 ZBC: its id, its opener and the other player."""
    return world.game(world.player(), world.player())


class AlertFile:
    """An `--on-alert` command, and what it has been given."""

    def __init__(self, path):
        self.path = path
        self.option = ("--on-alert", f"cat >> {path}")
        path.touch()

    def read(self):
        return [json.loads(line) for line in self.path.read_text().splitlines()]

    def wait_for(self, number):
        return until(lambda: len(self.read()) >= number and self.read(), f"{number} alerts")


@pytest.fixture
def alerts(tmp_path):
    return AlertFile(tmp_path / "alerts")

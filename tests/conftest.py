import json
import os
import socket
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.kit.inbox import Inbox

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

VECTORS = Path(os.environ.get("MANO_VECTORS", Path(__file__).parents[2] / "shared" / "vectors"))


def lacking(what):
    """Skip a test whose outside part is absent. CI must have every part, so there it fails."""
    if os.environ.get("CI"):
        pytest.fail(what)
    pytest.skip(what)


@pytest.fixture(scope="session")
def vectors():
    """Read one file of other projects' published test data, by name."""

    def read(name):
        path = VECTORS / f"{name}.json"
        if not path.exists():
            lacking(f"{path.name} is not here: set MANO_VECTORS to the folder of outside vectors")
        return json.loads(path.read_text(encoding="utf-8"))

    return read


@pytest.fixture
def no_node():
    """The address of a node that is down."""
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{deaf.getsockname()[1]}"


@pytest.fixture
def inbox():
    with Inbox() as inbox:
        yield inbox

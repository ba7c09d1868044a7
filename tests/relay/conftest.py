from contextlib import asynccontextmanager

import pytest

from mano.relay.limits import RelayLimits
from mano.relay.server import RelaySettings, running
from mano.service.runtime.endpoints import Endpoint
from tests.relay import client
from tests.relay.chain import development_chain


@pytest.fixture(scope="session")
def chain(tmp_path_factory):
    with development_chain(tmp_path_factory.mktemp("chain")) as chain:
        yield chain


@pytest.fixture
async def game(chain):
    return await chain.start_game()


@pytest.fixture
def start_relay(chain, tmp_path, caplog):
    """Run a relay in this process, always on the same folder, with any limits changed."""

    @asynccontextmanager
    async def start(node=None, names=(), **limits):
        endpoint = Endpoint.parse("0")
        node = node or chain.url
        settings = RelaySettings(
            tmp_path, node, endpoint, frozenset(names), limits=RelayLimits(**limits)
        )
        async with running(settings) as url:
            yield url

    yield start
    assert not [record for record in caplog.get_records("call") if record.exc_info]


@pytest.fixture
async def relay(start_relay):
    async with start_relay() as url:
        yield url


@pytest.fixture
async def seats(relay, game):
    """Both seats, logged in, with nothing left to read."""
    return await client.log_both_in(relay, game)

import pytest

from tests.kit.browsing import browsing
from tests.wallet.pages.standalone.host import Host


@pytest.fixture(scope="package")
def host(tmp_path_factory):
    with Host(tmp_path_factory.mktemp("host")) as host:
        yield host


@pytest.fixture
async def browser(host):
    async with browsing() as browser:
        yield browser

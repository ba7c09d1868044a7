import pytest

from mano.service.chain import asking
from tests.node.live import new_chain, running_node


@pytest.fixture
async def node(request, tmp_path, monkeypatch):
    """Of the newest protocol, unless a test names another."""
    monkeypatch.setattr(asking, "LINGER_SECONDS", 1)
    version = {"protocol": request.param} if hasattr(request, "param") else {}
    async with running_node(new_chain(tmp_path / "chain", **version)) as visitor:
        yield visitor

import pytest

from tests.node.live import new_chain, running_node


@pytest.fixture
async def node(request, tmp_path):
    """Of the newest protocol, unless a test names another."""
    version = {"protocol": request.param} if hasattr(request, "param") else {}
    async with running_node(new_chain(tmp_path / "chain", **version)) as visitor:
        yield visitor

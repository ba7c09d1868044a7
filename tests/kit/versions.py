import pytest

on_version_1 = pytest.mark.parametrize("world", [1], indirect=True, ids=["version-1"])
"""For a test of what happens where nothing can be closed by agreement."""
on_version_2 = pytest.mark.parametrize("world", [2], indirect=True, ids=["version-2"])
"""For one of what happens where a resignation has to be collected."""

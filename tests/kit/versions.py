import pytest

on_version_1 = pytest.mark.parametrize("world", ["version-1"], indirect=True)
"""For a test of what happens where nothing can be closed by agreement."""

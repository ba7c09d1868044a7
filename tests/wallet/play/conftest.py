from contextlib import ExitStack, closing

import pytest

from tests.simulation.loop import logged_faults
from tests.simulation.scene import Scene


@pytest.fixture
def stage():
    with logged_faults(), ExitStack() as stack:

        def start(*game, **options):
            return stack.enter_context(closing(Scene(*game, **options)))

        yield start

import os
from pathlib import Path

import pytest
from hypothesis import settings

from astar_planner import Planner
from astar_planner.core.jit import missed_by_warm_up

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_maps():
    if not os.environ.get("ASTAR_PLANNER_MAPS"):
        pytest.skip("the public maps are missing: set ASTAR_PLANNER_MAPS to their folder")
    return Path(os.environ["ASTAR_PLANNER_MAPS"])


@pytest.fixture(autouse=True)
def no_kernel_is_missed_by_the_warm_up():
    """A kernel that is compiled in the middle of a call would eat its deadline."""
    Planner()
    yield
    missed, missed_by_warm_up[:] = list(missed_by_warm_up), []
    assert not missed

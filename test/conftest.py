import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_maps():
    if not os.environ.get("ASTAR_PLANNER_MAPS"):
        pytest.skip("the public maps are missing: set ASTAR_PLANNER_MAPS to their folder")
    return Path(os.environ["ASTAR_PLANNER_MAPS"])

"""A planner frees what it worked out on a map as soon as it has another."""

import numpy as np
import pytest
from floors import GOAL, PILLAR, START, WALL, room
from garbage import no_cycles

from astar_planner import Planner, Settings, Status

FOOTPRINT = "[[0.3, 0.2], [0.3, -0.2], [-0.2, -0.2], [-0.2, 0.2]]"
ROBOTS = {
    "disc": {},
    "landmarks": {"heuristic": "landmarks"},
    "jps": {"algorithm": "jps"},
    "trolley": {"footprint": FOOTPRINT},
    "car": {"footprint": FOOTPRINT, "minimum_turning_radius": 0.5, "allow_reversing": True},
}


def ask_everything(planner, grid, status):
    planner.set_map(grid)
    planner.prepare()
    assert planner.plan(START, GOAL).status is status
    planner.patch_map(2, 2, np.full((2, 2), 100))
    planner.add_scan(START, [2.0], angle_min=1.0, angle_increment=0.1)
    planner.set_keepout(room(np.s_[:3, :3]))
    planner.plan(START, GOAL, stop=lambda: True)
    planner.plan_aside(GOAL, START)
    planner.plan_through(START, [(3.0, 1.0), GOAL])
    planner.plan_to_nearest(START, [(8.0, 1.0), GOAL])
    planner.why_no_path(START, GOAL)
    if not planner.settings.has_headings:
        planner.costs([START], [GOAL])
    planner.configure(planner.settings.updated({"lattice_weight": 1.3}))
    planner.prepare()
    planner.plan_to_nearest(START, [(8.0, 1.0), GOAL], stop=lambda: True)
    planner.plan_through(START, [(3.0, 1.0), GOAL], stop=lambda: True)


@pytest.mark.parametrize("robot", ROBOTS)
def test_no_old_map_waits_for_the_garbage_collector(robot):
    settings = Settings(deadline=0, **ROBOTS[robot])
    Planner(settings)
    with no_cycles():
        planner = Planner(settings)
        ask_everything(planner, room(PILLAR), Status.OK)
        ask_everything(planner, room(WALL, shape=(61, 100)), Status.NO_PATH)
        planner.set_map(room())

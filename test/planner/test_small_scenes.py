"""Every kind of search on a floor so small that `make coverage` can also run it without the JIT."""

from math import pi

import numpy as np
import pytest
from body_oracle import BodyOracle
from oracle import Oracle
from rooms import planner_on
from sensors import cloud, scan

from astar_planner import Grid, Status

START, GOAL = (0.65, 0.55, 0.0), (3.35, 0.65, -pi / 2)
BODY = {"footprint": [[0.25, 0.15], [0.25, -0.15], [-0.2, -0.15], [-0.2, 0.15]]}
CAR = BODY | {"minimum_turning_radius": 0.35}


def floor():
    """4 x 2.6 m, with a wall from one side, and some unknown space."""
    data = np.pad(np.zeros((24, 38), np.int8), 1, constant_values=100)
    data[:14, 19:21], data[21:25, 1:6], data[8, 9] = 100, -1, -1
    return Grid(data, 0.1)


@pytest.mark.parametrize(
    "settings",
    [
        {"heuristic": "hierarchical"},
        {"heuristic": "hierarchical", "weight": 1.1, "allow_unknown": False},
        {"heuristic": "landmarks", "smooth": False},
        {"heuristic": "euclidean", "connectivity": 4, "unknown_cost": 100},
        {"algorithm": "jps", "cost_travel_multiplier": 0},
    ],
    ids=str,
)
def test_a_disc_plans_and_repairs(settings):
    planner = planner_on(floor(), **settings)
    planner.prepare()
    for value in (0, 100, 0):
        planner.patch_map(12, 12, np.full((4, 3), value))
        Oracle(planner.grid, planner.settings).assert_plan(planner.plan(START, GOAL))
    Oracle(planner.grid, planner.settings).assert_plan(planner.plan((0.25, 0.55), (1.3, 2.0)))


@pytest.mark.parametrize("robot", [BODY, CAR, CAR | {"allow_reversing": True}], ids=str)
def test_a_body_plans_and_plans_again(robot):
    planner = planner_on(floor(), **robot)
    for goal in (GOAL, (1.2, 1.6)):
        plan = planner.plan(START, goal)
        BodyOracle(planner.grid, planner.settings).assert_plan(plan, START, goal)
    assert planner.path_cost(plan.poses) == pytest.approx(plan.cost, rel=0.1)


def test_a_body_leaves_a_wall_and_a_car_is_refused_a_heading_out_of_one():
    planner, start = planner_on(floor(), **BODY, allow_reversing=True), (0.305, 1.0, 0.0)
    plan = planner.plan(start, (1.2, 1.0, 0.0))
    bare = BodyOracle(planner.grid, planner.settings.updated({"footprint_padding": 0.0}))
    bare.assert_plan(plan, start, (1.2, 1.0, 0.0))
    planner = planner_on(floor(), **CAR, goal_tolerance=0, xy_goal_tolerance=0)
    assert planner.plan(START, (0.35, 1.2, 0.0)).status is Status.NO_PATH


def test_sensors_mark_a_box_and_clear_it():
    planner, camera = planner_on(floor()), (*START[:2], 0.8)
    face = [(1.45, 0.55)]
    for boxes in ([(1.42, 0.4, 1.6, 0.7)], []):
        planner.add_scan(START, **scan(START, boxes))
        assert (planner.cell_costs(face)[0] == 254) == bool(boxes)
    for boxes in ([(1.42, 0.4, 0.0, 1.6, 0.7, 0.5)], []):
        planner.add_points(camera, cloud(camera, 0.0, boxes, 60, 60))
        assert (planner.cell_costs(face)[0] == 254) == bool(boxes)

"""A walled room of 10 x 6 m in 5 cm cells, furnished in metres."""

import numpy as np
from oracle import Oracle

from astar_planner import Grid, Planner, Settings, Status

CELL = 0.05


def walled_room(width=10.0, height=6.0, floor=0):
    data = np.full((round(height / CELL), round(width / CELL)), 100, np.int8)
    data[1:-1, 1:-1] = floor
    return Grid(data, CELL)


def fill(grid, x, y, value=100):
    """Set the cells from x[0] to x[1] and from y[0] to y[1]."""
    (left, right), (low, high) = ([round(metres / CELL) for metres in span] for span in (x, y))
    grid.data[low:high, left:right] = value
    return grid


def planner_on(grid, **settings):
    planner = Planner(Settings(**{"deadline": 0.0} | settings))
    planner.set_map(grid)
    return planner


def checked_plan(grid, start, goal, **settings):
    """Plan with default settings but for those given, and check a path against the oracle."""
    planner = planner_on(grid, **settings)
    plan = planner.plan(start, goal)
    if plan.status is Status.OK:
        Oracle(grid, planner.settings).assert_plan(plan)
        assert planner.first_invalid_pose(plan.poses) is None
    return plan


def least_gap(grid, plan, radius=Settings.robot_radius):
    """The metres between the robot's body and the nearest obstacle, where they are fewest."""
    oracle = Oracle(grid, Settings(robot_radius=radius, occupied_threshold=100))
    return oracle.point_clearance(oracle.points(plan.poses)).min() - radius

"""Small maps drawn as text, and a planner whose every path is checked against the oracle."""

import numpy as np
from oracle import Oracle

from astar_planner import Grid, Planner, Settings, Status

POINT_ROBOT = Settings(robot_radius=0, inflation_radius=0, deadline=0)


def sketch(text):
    """`#` is an obstacle and `?` unknown. Rows are split by `/`, and row 0 comes first."""
    values = {"#": 100, "?": -1}
    return np.array([[values.get(c, 0) for c in row.strip()] for row in text.split("/")], np.int8)


def floor(rows, cols, *walls, value=100):
    data = np.zeros((rows, cols), np.int8)
    for wall in walls:
        data[wall] = value
    return data


class Trial:
    """Unless told otherwise: resolution 1, radius 0, no cost band and no deadline."""

    def __init__(self, data, resolution=1.0, origin=(0, 0, 0), **settings):
        self.grid = Grid(sketch(data) if isinstance(data, str) else data, resolution, origin)
        self.keepout = None
        self.planner = Planner(POINT_ROBOT.updated(settings))
        self.planner.set_map(self.grid)

    @property
    def oracle(self):
        return Oracle(self.grid, self.planner.settings, self.keepout)

    def set_map(self, grid):
        self.grid = grid
        self.planner.set_map(grid)

    def patch(self, row, col, values):
        rows, cols = np.shape(values)
        self.grid.data[row : row + rows, col : col + cols] = values
        self.planner.patch_map(row, col, values)

    def plan(self, start, goal):
        plan = self.planner.plan(start, goal)
        if plan.status is Status.OK:
            self.oracle.assert_plan(plan)
            assert self.planner.first_invalid_pose(plan.poses) is None
        else:
            assert plan.poses.shape == (0, 3)
        return plan

    def between(self, start_cell, goal_cell):
        start, goal = (self.grid.to_world(r + 0.5, c + 0.5) for r, c in (start_cell, goal_cell))
        return self.plan(start, goal)

"""Seeded random maps, settings and endpoints."""

import numpy as np

from astar_planner import Grid, Settings

PLAIN = {"robot_radius": 0.0, "inflation_radius": 0.0, "goal_tolerance": 0.0, "deadline": 0.0}


def random_block(rng, shape, largest=8):
    """Return (row, col, values): a rectangle of wall, floor, cost or unknown."""
    height, width = (int(rng.integers(1, min(side, largest) + 1)) for side in shape)
    row, col = (
        int(rng.integers(0, s - n + 1)) for s, n in zip(shape, (height, width), strict=True)
    )
    value = rng.choice([100, 100, 100, 0, 0, -1, -1, 99, int(rng.integers(2, 99))])
    return row, col, np.full((height, width), value, np.int8)


def random_grid(rng, largest=48):
    data = np.zeros(rng.integers(4, largest, 2), np.int8)
    data[rng.random(data.shape) < rng.choice([0, 0.005, 0.02, 0.15])] = 100
    data[rng.random(data.shape) < rng.choice([0, 0, 0.02, 0.3])] = -1
    for _ in range(rng.integers(0, 12)):
        row, col, values = random_block(rng, data.shape)
        data[row : row + len(values), col : col + values.shape[1]] = values
    origin = (*rng.uniform(-50, 50, 2), rng.choice([0, np.pi / 2, rng.uniform(-4, 4)]))
    return Grid(data, rng.choice([0.05, float(np.float32(0.1)), 0.25, 1.0]), origin)


def random_settings(rng, grid, **fixed):
    cell = grid.resolution
    drawn = {
        "connectivity": 8 if fixed.get("algorithm") == "jps" else int(rng.choice([4, 8, 8])),
        "map_type": str(rng.choice(["occupancy", "occupancy", "costmap"])),
        "allow_unknown": bool(rng.integers(2)),
        "unknown_cost": rng.choice([0, 100, 252, 252]),
        "robot_radius": cell * rng.choice([0, 0, 0.5, 1.5, rng.uniform(0, 2.5)]),
        "inflation_radius": cell * rng.choice([0, 2.5, rng.uniform(0, 7)]),
        "cost_scaling_factor": rng.choice([0, 0.15, 1.0]) / cell,
        "cost_travel_multiplier": rng.choice([0, 0.3, 2, 2, 100]),
        "smooth": bool(rng.integers(4)),
        "pose_spacing": cell * rng.choice([0.3, 1, 1, 3.7]),
    }
    return Settings(**PLAIN | drawn | fixed)


def random_place(rng, oracle, among=None):
    """Return a point anywhere in a passable cell, or None if there is no such cell."""
    cells = np.argwhere(~oracle.blocked if among is None else among)
    if not len(cells):
        return None
    return oracle.centre(cells[rng.integers(len(cells))] + rng.uniform(-0.499, 0.499, 2))


def assert_right_answer(oracle, plan, start, goal):
    optimal = oracle.cost(oracle.cell(start), oracle.cell(goal))
    if np.isinf(optimal):
        assert plan.status.name == "NO_PATH", plan.message
        assert len(plan.poses) == len(plan.cells) == 0
        return
    oracle.assert_plan(plan, optimal)
    assert (tuple(plan.cells[0]), tuple(plan.cells[-1])) == (oracle.cell(start), oracle.cell(goal))
    assert (tuple(plan.poses[0, :2]), tuple(plan.poses[-1, :2])) == (start[:2], goal[:2])

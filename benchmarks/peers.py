"""Other planners, set up outside the timing, and called the way their users call them."""

import numpy as np
import pyastar2d
from w9_pathfinding import envs, pf


def pyastar2d_on(weights):
    weights = weights.astype(np.float32, copy=False)
    return lambda start, goal: pyastar2d.astar_path(weights, start, goal, allow_diagonal=True)


def w9_on(weights):
    grid = envs.Grid(
        np.where(np.isinf(weights), -1.0, weights).tolist(),
        diagonal_movement=envs.DiagonalMovement.only_when_no_obstacle,
        diagonal_movement_cost_multiplier=2**0.5,
    )
    finder = pf.AStar(grid)
    return lambda start, goal: finder.find_path(start[::-1], goal[::-1])


def cost_of(cells, weights):
    """What a peer's path costs in our model, in cells. Cutting a corner is not held against it."""
    cells = np.asarray(cells)
    along = weights[tuple(cells.T)]
    steps = np.diff(cells, axis=0)
    assert np.isfinite(along).all()
    assert (np.abs(steps) <= 1).all()
    return float((np.hypot(*steps.T) * (along[1:] + along[:-1]) / 2).sum())

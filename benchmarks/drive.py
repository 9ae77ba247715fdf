"""A whole drive among obstacles that come and go, beside a peer that plans anew at each step."""

import numpy as np
from oracle import Oracle

from astar_planner import Grid, Status
from benchmarks import peers, workloads
from benchmarks.report import print_table, ratio_row, timed
from benchmarks.workloads import SETTINGS, centre, obstacle_at, planner_on

# All in metres.
_STEP, _OBSTACLE, _AHEAD = 0.5, 0.3, (2.0, 3.0)
# Obstacles that always land on the newest path can keep a robot going to and fro for ever.
_DRIVES, _MOST_STEPS = 6, 80


def drives():
    lines = []
    for name, grid in workloads.the_maps().items():
        theirs, ours = np.mean(list(_steps(grid)), axis=0).tolist()
        lines.append([name, 1e3 * theirs, 1e3 * ours, theirs / ours])
    print_table("A drive", ["mean ms a step", "pyastar2d", "ours", "ratio"], lines)
    yield ratio_row(
        "A whole drive, against pyastar2d planning anew", [line[3] for line in lines], 30
    )


def _steps(grid):
    """At each step one obstacle goes and another lands on the path. Yield both planners' seconds.

    Ours counts its patches and its first plan. The peer is given its weights for nothing.
    """
    rng, planner = np.random.default_rng(3), planner_on(grid)
    clear, step = workloads.oracle_on(grid).weights, round(_STEP / grid.resolution)
    checker, weights = planner_on(grid, heuristic="octile"), clear.astype(np.float32)
    pyastar2d = peers.pyastar2d_on(weights)
    for robot, goal in workloads.random_queries(grid)[::5][:_DRIVES]:
        patches, restore = [], []
        for _ in range(_MOST_STEPS):
            theirs, _ = timed(pyastar2d, robot, goal)
            patching = sum(timed(planner.patch_map, *patch)[0] for patch in patches)
            planning, plan = timed(planner.plan, centre(grid, robot), centre(grid, goal))
            yield theirs, patching + planning
            for patch in patches:
                checker.patch_map(*patch)
            assert plan.cost == checker.plan(centre(grid, robot), centre(grid, goal)).cost
            ahead = step + round(rng.uniform(*_AHEAD) / grid.resolution)
            if plan.status is Status.OK and len(plan.cells) < ahead + 2 * step:
                break
            patches, restore = restore, []
            if plan.status is Status.OK:  # Otherwise the robot waits for the obstacle to go.
                robot = tuple(plan.cells[step].tolist())
                row, col, block = obstacle_at(grid, plan.cells[ahead], _OBSTACLE)
                restore = [
                    (row, col, grid.data[row : row + len(block), col : col + len(block)].copy())
                ]
                patches = [*patches, (row, col, block)]
            weights[:] = clear
            for row, col, block in patches[-1:] if restore else []:
                _weigh_round(grid, row, col, block, weights)
        for each in (planner, checker):
            each.set_map(grid)
        weights[:] = clear


def _weigh_round(grid, row, col, block, weights):
    """Raise the peer's weights round a new obstacle, by the oracle."""
    reach = round(1.0 / grid.resolution)
    top, left = max(row - reach, 0), max(col - reach, 0)
    window = weights[top : row + len(block) + reach, left : col + len(block) + reach]
    data = np.zeros(window.shape, np.int8)
    data[row - top :, col - left :][: len(block), : len(block)] = block
    alone = Oracle(
        Grid(data, grid.resolution), SETTINGS.updated({"allow_unknown": True, "unknown_cost": 0})
    )
    np.maximum(window, alone.weights, out=window, casting="same_kind")

"""Lead a path on to a start and a goal that have moved since its search began."""

import numpy as np

from astar_planner.core.types import Cell
from astar_planner.maps.weight_grid import BLOCKED, Box, WeightGrid, unpack_all
from astar_planner.search.priority import proving
from astar_planner.search.single_pass import Pass
from astar_planner.search.tree import SearchTree
from astar_planner.spaces.grid.grid_path import GridPath, path_in
from astar_planner.spaces.grid.heuristics import NO_LANDMARKS, TIGHTEST, DistanceHeuristic
from astar_planner.spaces.grid.moves import costliest_step
from astar_planner.spaces.grid.step_space import StepSpace

# A link is found within one slice of the deadline, or not at all.
_MOST_EXPANSIONS, _MARGIN_CELLS, _MOST_CELLS = 16384, 48, 1 << 18


def extended(
    path: GridPath, weights: WeightGrid, start: Cell, goal: Cell, connectivity: int
) -> GridPath | None:
    """Return the path from `start` to `goal` by way of `path`, if short links join them."""
    first, last = (tuple(path.cells[end].tolist()) for end in (0, -1))
    before = _link(weights, start, first, connectivity)
    after = before and _link(weights, last, goal, connectivity)
    if not (before and after):
        return None
    cells = np.concatenate([before.cells[:-1], path.cells, after.cells[1:]])
    return GridPath(cells, before.cost + path.cost + after.cost)


def _link(weights: WeightGrid, start: Cell, goal: Cell, connectivity: int) -> GridPath | None:
    """Search a small window of the map, on a tree of its own."""
    if start == goal:
        return GridPath(np.array([start]), 0)
    (top, bottom), (left, right) = map(sorted, zip(start, goal, strict=True))
    box = Box(top, left, bottom + 1, right + 1).grown(_MARGIN_CELLS, weights)
    if box.area > _MOST_CELLS:
        return None
    window, start = weights.window(box), (start[0] - box.top, start[1] - box.left)
    tree = SearchTree(len(window.flat), costliest_step(int(unpack_all(BLOCKED))))
    tree.plant(window.flat_index((goal[0] - box.top, goal[1] - box.left)))
    target = window.flat_index(start)
    heuristic = DistanceHeuristic(target, *start, TIGHTEST[connectivity], NO_LANDMARKS)
    search = Pass(
        tree, StepSpace(window, connectivity == 8, False, target, heuristic), proving(1, 1, 4)
    )
    budget = _MOST_EXPANSIONS
    while budget > 0 and not search.done:
        budget -= max(search.advance(budget), 1)
    path = path_in(tree, window, start, has_jumps=False)
    return path and GridPath(path.cells + box[:2], path.cost)

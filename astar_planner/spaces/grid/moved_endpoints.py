"""Lead a path on to a start and a goal that have moved since its search began."""

import numpy as np

from astar_planner.core.types import Cell
from astar_planner.maps.weight_grid import Box, WeightGrid
from astar_planner.spaces.grid.exact_search import exact_search, tree_for
from astar_planner.spaces.grid.grid_path import GridPath, path_in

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
    tree, root = tree_for(window), window.flat_index((goal[0] - box.top, goal[1] - box.left))
    search = exact_search(tree, window, connectivity, [root], start)
    budget = _MOST_EXPANSIONS
    while budget > 0 and not search.done:
        budget -= max(search.advance(budget), 1)
    path = path_in(tree, window, start, has_jumps=False)
    return path and GridPath(path.cells + box[:2], path.cost)

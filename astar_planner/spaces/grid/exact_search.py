"""One optimal pass over the cells, for searches that need no repair and no early path."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.types import Cell
from astar_planner.maps.weight_grid import BLOCKED, WeightGrid, unpack_all
from astar_planner.search.priority import proving
from astar_planner.search.single_pass import Pass
from astar_planner.search.tree import SearchTree
from astar_planner.spaces.grid.heuristics import (
    NO_HEURISTIC,
    NO_LANDMARKS,
    TIGHTEST,
    DistanceHeuristic,
    Heuristic,
)
from astar_planner.spaces.grid.moves import costliest_step
from astar_planner.spaces.grid.step_space import StepSpace


def tree_for(weights: WeightGrid) -> SearchTree:
    return SearchTree(len(weights.flat), costliest_step(int(unpack_all(BLOCKED))))


def exact_search(
    tree: SearchTree,
    weights: WeightGrid,
    connectivity: int,
    roots: Iterable[int],
    target: Cell | None,
    landmarks: NDArray[np.uint32] = NO_LANDMARKS,
) -> Pass:
    """Plant `roots`, which are flat indices. Return A* toward `target`, or a flood without one."""
    tree.plant(*roots)
    if target is None:  # Without a heuristic, buckets as wide as a step reopen nothing.
        return _pass(tree, weights, connectivity, NO_HEURISTIC.target, NO_HEURISTIC, 8)
    index, metric = weights.flat_index(target), TIGHTEST[connectivity]
    return guided(
        tree, weights, connectivity, target, DistanceHeuristic(index, *target, metric, landmarks)
    )


def guided(
    tree: SearchTree, weights: WeightGrid, connectivity: int, target: Cell, heuristic: Heuristic
) -> Pass:
    """Return A* that carries on with the tree as it is. `heuristic` must never overestimate."""
    return _pass(tree, weights, connectivity, weights.flat_index(target), heuristic, 4)


def _pass(
    tree: SearchTree,
    weights: WeightGrid,
    connectivity: int,
    target: int,
    heuristic: Heuristic,
    bucket_bits: int,
) -> Pass:
    diagonals = connectivity == 8
    space = StepSpace(weights, diagonals, diagonals, target, heuristic)
    return Pass(tree, space, proving(1.0, 1.0, bucket_bits))

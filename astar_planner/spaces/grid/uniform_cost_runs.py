"""Expand cells cheaply where all the weights round them are equal.

There, many paths cost the same, and it is enough to follow those that take their diagonal steps
first (the canonical ordering of Sturtevant and Rabin, 2016). A straight move then has only one
successor, so a run of them needs no queue. Unlike a jump, a run gives each cell its cost, which
the repair needs.
"""

from astar_planner.core.jit import inlined
from astar_planner.maps.weight_grid import WeightGrid, weight_of
from astar_planner.search.tree import Tree, close_state, improves
from astar_planner.spaces.grid.moves import offset, turned


@inlined
def is_level_round(weights: WeightGrid, cell: int, weight: int) -> bool:
    differences = 0
    for direction in range(8):
        differences |= weight_of(weights, cell + offset(weights, direction)) ^ weight
    return differences == 0


@inlined
def run_straight(
    tree: Tree, weights: WeightGrid, cell: int, move: int, g: int, step: int, most: int
) -> int:
    """Close up to `most` cells in a row after `cell`, which has cost `g`. Return how many.

    The run ends before a cell that is not on level ground, or that `step` more does not improve.
    """
    ahead, aside = offset(weights, move), offset(weights, turned(move, 2))
    weight, closed = weight_of(weights, cell), 0
    while closed < most:
        cell, g = cell + ahead, g + step
        beyond = cell + ahead
        differences = (
            weight_of(weights, beyond - aside) ^ weight | weight_of(weights, beyond) ^ weight
        )
        if differences | weight_of(weights, beyond + aside) ^ weight or not improves(tree, cell, g):
            break
        close_state(tree, cell, move, g)
        closed += 1
    return closed

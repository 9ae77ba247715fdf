"""The hierarchical heuristic never overestimates, and guides better than the distance does."""

import numba
import numpy as np
import pytest
from oracle import Oracle
from random_worlds import random_block, random_grid, random_settings
from rooms import fill, least_gap, planner_on, walled_room
from scipy.sparse.csgraph import dijkstra

from astar_planner import Grid, Status
from astar_planner.core.deadline import Deadline
from astar_planner.maps.costmap import Costmap
from astar_planner.maps.weight_grid import BLOCKED, unpack_all
from astar_planner.spaces.grid.coarse.bound import CoarseBound
from astar_planner.spaces.grid.precomputed import Precomputed


@numba.njit
def estimates(heuristic, rows, cols):
    result = np.empty((rows, cols), np.int64)
    for row in range(rows):
        for col in range(cols):
            result[row, col] = heuristic.estimate_at(0, row, col)
    return result


def integer_costs(costmap, oracle, start):
    """The search's own whole-number costs from `start`, on the oracle's edges, by SciPy."""
    weights = unpack_all(costmap.weights.unpadded(costmap.weights.flat).astype(int)).ravel()
    graph, cols = oracle.graph.tocoo(), oracle.blocked.shape[1]
    both = weights[graph.row] + weights[graph.col]
    is_diagonal = (graph.row // cols != graph.col // cols) & (graph.row % cols != graph.col % cols)
    graph.data = np.where(is_diagonal, (both * 92682 + 32768) >> 16, both).astype(float)
    costs = dijkstra(graph.tocsr(), directed=False, indices=start[0] * cols + start[1])
    return costs.reshape(oracle.blocked.shape)


@pytest.mark.parametrize("connectivity", [4, 8])
@pytest.mark.parametrize("bits", [2, 3, 4])
@pytest.mark.parametrize("seed", range(12))
def test_it_is_admissible_for_any_robots_place_and_after_changes(
    monkeypatch, seed, bits, connectivity
):
    monkeypatch.setattr("astar_planner.spaces.grid.precomputed.tile_bits_for", lambda _: bits)
    rng = np.random.default_rng([seed, bits, connectivity])
    small = random_grid(rng, 24)
    scale = rng.choice([1, 3, 1 << bits])  # Walls must be thick for the bound to say anything.
    grid = Grid(small.data.repeat(scale, 0).repeat(scale, 1)[:130, :130].copy(), small.resolution)
    settings = random_settings(rng, grid, connectivity=connectivity, heuristic="hierarchical")
    costmap = Costmap(grid, settings, {})
    precomputed = Precomputed(costmap, settings)
    bound = CoarseBound(precomputed, costmap.heaviest, connectivity)
    for step in range(10):
        passable = np.argwhere(costmap.weights.unpadded(costmap.weights.flat) < BLOCKED)
        if not len(passable):
            return
        start, goal = map(tuple, rng.choice(passable, 2).tolist())
        if step % 4 == 0:
            bound.set_goal(goal, forget=False)
        if rng.random() < 0.3:
            precomputed.prepare(settings, Deadline(0, None))
        if rng.random() < 0.2:
            bound.widen(start, rng.choice([0, 10**6]))
        bound.make_admissible(start)
        while (found := bound.heuristic(start, 50)) is None:
            pass
        true = integer_costs(costmap, Oracle(grid, settings), start)
        assert (estimates(found[0], *grid.data.shape) <= true).all()

        row, col, values = random_block(rng, grid.data.shape, 3 << bits)
        grid.data[row : row + len(values), col : col + values.shape[1]] = values
        bound.note(precomputed.note(costmap.patch(row, col, values, "the patch")))


def winding_room():
    grid = walled_room(20, 12)
    for x in range(3, 18, 4):
        fill(fill(grid, (x, x + 0.2), (0, 10)), (x + 2, x + 2.2), (2, 12))
    return grid, (1.0, 1.0), (19.2, 11.0)


def test_it_expands_far_fewer_cells_and_a_weight_buys_more():
    grid, start, goal = winding_room()
    octile, exact, weighted = (
        planner_on(grid, **settings).plan(start, goal)
        for settings in ({"heuristic": "octile"}, {}, {"weight": 1.1})
    )
    assert exact.cost == octile.cost
    assert weighted.expansions < octile.expansions / 5
    assert exact.expansions < octile.expansions


@pytest.mark.parametrize("weight", [1.01, 1.1, 3, 1000])
def test_with_auto_a_weight_is_a_promise_and_no_licence(weight):
    grid, start, goal = winding_room()
    best, plan = (
        planner_on(grid).plan(start, goal),
        planner_on(grid, weight=weight).plan(start, goal),
    )
    assert plan.cost <= 1.02 * best.cost
    assert plan.cost / best.cost - 1e-9 <= plan.bound <= min(weight, 1.1)
    assert least_gap(grid, plan) > least_gap(grid, best) - 0.05


def test_a_wall_that_is_too_thin_for_the_tiles_misleads_nobody():
    grid = fill(walled_room(), (5, 5.05), (0, 5.5))
    settings = {"robot_radius": 0, "inflation_radius": 0, "heuristic": "hierarchical"}
    oracle = Oracle(grid, planner_on(grid, **settings).settings)
    for weight in (1, 1.05):
        plan = planner_on(grid, weight=weight, **settings).plan((4.5, 1), (5.5, 1))
        oracle.assert_plan(plan)
        assert plan.bound <= weight
    assert (
        planner_on(fill(grid, (5, 5.05), (0, 6)), **settings).plan((4.5, 1), (5.5, 1)).status
        is Status.NO_PATH
    )

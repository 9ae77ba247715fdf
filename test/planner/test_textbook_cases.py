"""Textbook examples. Books search forward, so only `graph_search` has their expansion counts."""

import runpy
from collections import deque
from itertools import product
from math import dist
from pathlib import Path

import numpy as np
import pytest
from sketches import Trial, floor, sketch

from astar_planner import Status, graph_search

FOUR_MOVES = [(-1, 0), (0, -1), (0, 1), (1, 0)]
EIGHT_MOVES = [move for move in product((-1, 0, 1), repeat=2) if any(move)]


def on_graph(edges, start, goal, heuristic=None):
    return graph_search(start, goal, lambda state: edges.get(state, {}).items(), heuristic)


def forward(data, start, goal, estimate=sum, moves=FOUR_MOVES, weight=1):
    """`estimate` joins the two offsets: sum is Manhattan and max is Chebyshev."""
    free = set(map(tuple, np.argwhere(data == 0).tolist()))

    def neighbours(cell):
        near = [(cell[0] + i, cell[1] + j) for i, j in moves]
        return [(other, 1) for other in near if other in free]

    def heuristic(cell):
        return estimate([abs(cell[0] - goal[0]), abs(cell[1] - goal[1])])

    return graph_search(start, goal, neighbours, estimate and heuristic, weight=weight)


def backward(data, start, goal, **settings):
    return Trial(data, connectivity=4, heuristic="manhattan", **settings).between(start, goal)


def test_the_goal_counts_when_it_leaves_the_queue():
    edges = {"S": {"A": 1, "B": 4}, "A": {"S": 1, "G": 10}, "B": {"S": 4, "G": 2}}
    result = on_graph(edges, "S", "G", {"S": 5, "A": 4, "B": 2, "G": 0}.get)
    assert (result.expanded, result.path, result.cost) == (list("SABG"), list("SBG"), 6)


def test_two_cheap_edges_beat_one_dear_one():
    assert on_graph({"s": {"g": 10, "a": 1}, "a": {"g": 2}}, "s", "g").cost == 3


def test_an_inconsistent_heuristic_reopens_closed_states():
    edges = {"S": {"A": 1, "B": 1}, "A": {"C": 1}, "B": {"C": 2}, "C": {"G": 3}}
    result = on_graph(edges, "S", "G", {"S": 2, "A": 4, "B": 1, "C": 1, "G": 0}.get)
    assert (result.expanded, result.path, result.cost) == (list("SBCACG"), list("SACG"), 5)


@pytest.mark.parametrize(
    ("data", "start", "goal", "cost", "expansions"),
    [
        (sketch("..../##.#/..../.##."), (0, 0), (3, 3), 6, {"A*": 8, "Dijkstra": 10}),
        (floor(20, 20), (10, 0), (10, 19), 19, {"A*": 20}),
        (
            floor(20, 20, np.s_[2:18, 10]),
            (10, 0),
            (10, 19),
            35,
            {"Dijkstra": 383, "A*": 170, "weight 3": 130},
        ),
    ],
)
def test_costs_and_expansions_on_grids(data, start, goal, cost, expansions):
    options = {"A*": {}, "Dijkstra": {"estimate": None}, "weight 3": {"weight": 3}}
    for search, count in expansions.items():
        result = forward(data, start, goal, **options[search])
        assert (result.cost, len(result.expanded)) == (cost, count), search
    for algorithm in ("astar", "dijkstra"):
        assert backward(data, start, goal, algorithm=algorithm).cost == pytest.approx(cost)


def test_a_weight_may_cost_more_but_keeps_its_bound():
    query = sketch("...../.#.#./##.../.#..#/.##.."), (0, 0), (4, 4)
    assert (forward(*query).cost, forward(*query, weight=3).cost) == (8, 10)
    assert backward(*query).cost == pytest.approx(8)
    hasty = backward(*query, weight=3)
    assert hasty.cost / 8 - 1e-9 <= hasty.bound <= 3


def test_manhattan_overestimates_diagonals_and_a_robot_cuts_no_corners():
    query = sketch("..#../##..#/.#.#./...../#...."), (0, 0), (4, 4)
    assert forward(*query, max, EIGHT_MOVES).cost == 5
    assert forward(*query, sum, EIGHT_MOVES).cost == 6
    assert Trial(query[0]).between(*query[1:]).status is Status.NO_PATH


def test_edges_cheaper_than_their_length_need_a_scaled_heuristic():
    places = {"start": (0, 0), "ramp": (0, 8), "goal": (10, 0)}
    edges = {"start": {"goal": 10, "ramp": 2}, "ramp": {"goal": 4}}
    cheapest = min(cost / dist(places[a], places[b]) for a in edges for b, cost in edges[a].items())

    def cost(scale):
        return on_graph(edges, "start", "goal", lambda at: scale * dist(places[at], (10, 0))).cost

    assert (cost(1), cost(cheapest)) == (10, 6)


def test_an_8_puzzle_takes_as_many_moves_as_breadth_first_search():
    puzzle = runpy.run_path(str(Path(__file__).parents[2] / "examples/sliding_puzzle.py"))
    solved, slides = puzzle["SOLVED"], puzzle["slides"]
    moves, waiting = {solved: 0}, deque([solved])
    while len(moves) < 20_000:
        tiles = waiting.popleft()
        for moved, _ in slides(tiles):
            if moved not in moves:
                moves[moved] = moves[tiles] + 1
                waiting.append(moved)
    for tiles in list(moves)[::1000]:
        assert graph_search(tiles, solved, slides, puzzle["steps_from_home"]).cost == moves[tiles]

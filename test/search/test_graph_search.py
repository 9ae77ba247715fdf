from fractions import Fraction
from math import inf, nan

import numpy as np
import pytest
from scipy.sparse.csgraph import csgraph_from_dense, dijkstra

from astar_planner import Status, graph_search


@pytest.mark.parametrize("seed", range(40))
def test_costs_equal_scipys_on_random_graphs(seed):
    random = np.random.default_rng(seed)
    size = 40
    steps = random.integers(0, 20, (size, size)) / 4  # Free steps and ties included.
    steps[random.random((size, size)) > random.uniform(0.03, 0.3)] = inf
    to_goal = dijkstra(csgraph_from_dense(steps.T, null_value=inf), indices=0)
    inconsistent = to_goal * random.uniform(0.01, 1, size)

    def neighbours(state):
        return [(other, steps[state, other]) for other in np.flatnonzero(steps[state] < inf)]

    for start in range(0, size, 5):
        for heuristic, weight in [(None, 1), (inconsistent.item, 1), (inconsistent.item, 3)]:
            result = graph_search(start, 0, neighbours, heuristic, weight=weight)
            assert to_goal[start] <= result.cost <= weight * to_goal[start]
            if to_goal[start] == inf:
                assert (result.status, result.path) == (Status.NO_PATH, [])
            else:
                assert (result.status, result.path[0], result.path[-1]) == (Status.OK, start, 0)
                assert steps[result.path[:-1], result.path[1:]].sum() == result.cost


def fan(*states):
    return lambda state: [(other, 1) for other in states] if state == "hub" else []


@pytest.mark.parametrize(
    ("states", "order"),
    [
        ([3, 1, 2], [1, 2, 3]),
        ([3j, 1j, 2j], [3j, 1j, 2j]),
        (["b", None, 1], ["b", None, 1]),
        ([frozenset({n}) for n in (3, 1, 2, 5, 4)], [frozenset({n}) for n in (3, 1, 2, 5, 4)]),
    ],
)
def test_ties_go_to_the_smaller_state_or_else_to_the_first(states, order):
    assert graph_search("hub", "nowhere", fan(*states)).expanded == ["hub", *order]


def test_ties_go_to_the_smaller_heuristic_first():
    edges = {"s": [("a", 1), ("z", 2)], "a": [], "z": []}
    result = graph_search("s", "g", edges.get, {"s": 0, "a": 2, "z": 1}.get)
    assert result.expanded == ["s", "z", "a"]


def test_the_start_may_be_the_goal():
    result = graph_search(None, None, fan())
    assert (result.status, result.path, result.cost) == (Status.OK, [None], 0)


def test_costs_keep_their_type():
    assert graph_search(0, 3, lambda n: [(n + 1, Fraction(1, 10))]).cost == Fraction(3, 10)


def test_an_endless_graph_ends_at_the_deadline():
    result = graph_search(0, -1, lambda n: [(n + 1, 1)], deadline=0.01)
    assert (result.status, result.path, result.cost) == (Status.TIMEOUT, [], inf)


@pytest.mark.parametrize("bad", [-1, nan, "1", None])
def test_bad_numbers_are_refused_by_name(bad):
    with pytest.raises(ValueError, match="step cost from 'a' to 'b'"):
        graph_search("a", "b", lambda state: [("b", bad)])
    with pytest.raises(ValueError, match="heuristic of 'a'"):
        graph_search("a", "b", fan(), lambda state: bad)
    for name in ("weight", "deadline"):
        with pytest.raises(ValueError, match=name):
            graph_search("a", "b", fan(), **{name: bad})


@pytest.mark.parametrize("weight", [0.5, inf])
def test_a_weight_is_finite_and_at_least_one(weight):
    with pytest.raises(ValueError, match="weight"):
        graph_search("a", "b", fan(), weight=weight)

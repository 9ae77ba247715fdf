import tracemalloc
from itertools import pairwise
from math import inf

import numpy as np
import pytest

from astar_planner import Status, graph_search
from benchmarks.puzzles import SOLVED, scrambled, slides, steps_from_home


@pytest.mark.parametrize("seed", range(30))
def test_ida_and_a_wide_beam_agree_with_a_star_on_random_graphs(seed):
    random, size = np.random.default_rng(seed), 30
    steps = random.integers(0, 9, (size, size)) / 4 if seed % 2 else random.random((size, size))
    steps[random.random((size, size)) > random.uniform(0.03, 0.3)] = inf
    edges = [{int(to): float(row[to]) for to in np.flatnonzero(row < inf)} for row in steps]

    def search(start, heuristic=None, **options):
        return graph_search(start, 0, lambda state: edges[state].items(), heuristic, **options)

    least = np.array([search(start).cost for start in range(size)])
    inconsistent = (np.minimum(least, 5) * random.uniform(0, 0.99, size)).item
    for start in range(0, size, 6):
        for heuristic, weight in ((None, 1), (inconsistent, 1), (inconsistent, 2)):
            for method in ("ida", "beam"):
                result = search(start, heuristic, weight=weight, method=method)
                assert least[start] - 1e-9 <= result.cost <= weight * least[start] + 1e-9
                assert result.status is (Status.OK if least[start] < inf else Status.NO_PATH)
                if result.path:
                    assert (result.path[0], result.path[-1]) == (start, 0)
                    cost = sum(edges[a][b] for a, b in pairwise(result.path))
                    assert cost == pytest.approx(result.cost, rel=1e-12)
        narrow = search(start, method="beam", beam_width=1)
        assert narrow.status is not Status.NO_PATH or least[start] == inf


def test_ida_solves_a_15_puzzle_optimally_in_flat_memory():
    start = scrambled(seed=3, moves=40)
    tracemalloc.start()
    result = graph_search(start, SOLVED, slides, steps_from_home, method="ida")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.cost == graph_search(start, SOLVED, slides, steps_from_home).cost
    assert (result.expansions > 10_000, result.expanded) == (True, [])
    assert peak < 1e6


def test_a_beam_that_loses_the_goal_does_not_claim_that_there_is_no_path():
    edges = {"S": {"trap": 1, "way": 2}, "trap": {}, "way": {"G": 1}}

    def search(width):
        return graph_search("S", "G", lambda s: edges[s].items(), method="beam", beam_width=width)

    assert (search(1).status, search(2).path) == (Status.TIMEOUT, ["S", "way", "G"])


@pytest.mark.parametrize("method", ["ida", "beam"])
def test_an_endless_graph_ends_at_the_deadline_and_a_long_path_needs_no_recursion(method):
    def onward(state):
        return [(state + 1, 1)]

    assert graph_search(0, -1, onward, method=method, deadline=0.01).status is Status.TIMEOUT
    assert graph_search(0, 5000, onward, lambda s: abs(5000 - s), method=method).cost == 5000


@pytest.mark.parametrize("options", [{"method": "idas"}, {"beam_width": 0}, {"beam_width": 2.5}])
def test_bad_options_are_refused(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        graph_search(0, 0, lambda _: [], **options)

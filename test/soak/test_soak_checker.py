"""The soak's checker must notice each kind of fault that it is there for."""

import numpy as np
import pytest

from astar_planner import Grid
from soak.checker import Checker

GOAL = (3.5, 1.0, 0.0)
PATH = np.linspace((0.5, 1.0, 0.0), GOAL, 61)


def floor(wall=False):
    data = np.zeros((20, 40), np.int8)
    data[:, 20] = 100 * wall
    return Grid(data, 0.1)


@pytest.fixture
def checker():
    checker = Checker(lateness=1.0)
    checker.maps.add(0.0, floor())
    checker.radii.add(0.0, 0.22)
    checker.goals.add(0.0, GOAL)
    checker.expect_answer(0.0, GOAL)
    return checker


def test_a_path_may_cross_a_wall_that_the_node_has_hardly_heard_of(checker):
    checker.maps.add(2.0, floor(wall=True))
    checker.take_path(2.5, PATH)
    checker.take_path(2.6, PATH[:0])
    checker.look(60.0)
    assert not checker.faults
    assert (checker.paths, checker.withdrawals, checker.answers) == (1, 1, 1)


def test_a_path_through_an_older_wall_is_a_fault(checker):
    checker.maps.add(2.0, floor(wall=True))
    checker.maps.add(4.0, floor())
    checker.take_path(3.5, PATH)
    assert "invalid path was published" in checker.faults[0]


def test_a_blocked_path_that_stands_is_a_fault(checker):
    checker.take_path(1.0, PATH)
    checker.maps.add(2.0, floor(wall=True))
    checker.look(3.5)
    assert "invalid path was left standing" in checker.faults[0]


def test_a_path_to_a_replaced_goal_and_silence_on_the_new_one_are_faults(checker):
    checker.goals.add(1.0, (1.0, 1.0))
    checker.expect_answer(1.0, (1.0, 1.0))
    checker.take_path(2.5, PATH)
    assert "replaced goal" in checker.faults[0]
    checker.look(7.0)
    assert "got no path" in checker.faults[-1]

"""Dubins and Reeds-Shepp curves against OMPL's."""

from itertools import product
from math import inf, pi

import numpy as np
import pytest

from astar_planner import Planner, Settings
from astar_planner.spaces.lattice.curves import Steering
from astar_planner.spaces.lattice.direct_curve import open_floor_curve
from astar_planner.spaces.lattice.track import track_from

START = (3.0, -2.0, 0.7)


@pytest.fixture(autouse=True)
def kernels():
    Planner(Settings(motion_model="lattice"))


def goals(count):
    rng = np.random.default_rng(0)
    spread = rng.choice([0.3, 2.0, 6.0], (count, 1))
    places = START[:2] + spread * rng.normal(size=(count, 2))
    return map(tuple, np.column_stack((places, rng.uniform(-pi, pi, count))).tolist())


def assert_ends_at(curve, start, goal):
    x, y, yaw = track_from(start, curve)[-1, :3]
    assert (x, y, np.sin((yaw - goal[2]) / 2)) == pytest.approx((*goal[:2], 0), abs=1e-5)


@pytest.mark.parametrize("name, reverse_factor", [("Dubins", inf), ("ReedsShepp", 1.0)])
def test_lengths_equal_those_of_ompl(name, reverse_factor):
    base = pytest.importorskip("ompl.base", reason="ompl is not installed")
    space = getattr(base, f"{name}StateSpace")(1.3)
    states = space.allocState(), space.allocState()
    for goal in goals(3000):
        for state, (x, y, yaw) in zip(states, (START, goal), strict=True):
            state.setXY(x, y)
            state.setYaw(yaw)
        length, curve = open_floor_curve(Steering(1.3, reverse_factor, 0.0, 0.0), START, goal)
        assert length == pytest.approx(space.distance(*states), abs=1e-6)
        assert abs(curve[:, 0]).sum() == pytest.approx(length)


@pytest.mark.parametrize("radius, reverse_factor", [*product([0.0, 0.8], [1.0, 3.0, inf])])
def test_every_curve_ends_at_its_goal(radius, reverse_factor):
    for goal in goals(400):
        _, curve = open_floor_curve(Steering(radius, reverse_factor, 0.2, 0.1), START, goal)
        assert_ends_at(curve, START, goal)
        assert reverse_factor < inf or curve[:, 0].min() >= 0


@pytest.mark.parametrize("straight, first, last", [*product([0, 2], [0, 0.4, -3], [0, 1, -0.2])])
def test_rounding_never_turns_a_simple_curve_into_a_loop(straight, first, last):
    motions = np.array([(abs(first), first), (straight, 0), (abs(last), last)], float)
    for start in goals(40):
        goal = tuple(track_from(start, motions)[-1, :3].tolist())
        length, curve = open_floor_curve(Steering(1.0, inf, 0.0, 0.0), start, goal)
        assert length <= motions[:, 0].sum() + 1e-5
        assert_ends_at(curve, start, goal)

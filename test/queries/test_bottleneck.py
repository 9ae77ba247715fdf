from math import inf

import numpy as np
import pytest
from floors import GOAL, START, WALL, room, room_with_door
from oracle import Oracle
from random_worlds import random_grid, random_place, random_settings
from rooms import planner_on
from scipy import ndimage

from astar_planner import Grid, Planner, Status


def is_joined(blocked, a, b):
    labels, _ = ndimage.label(~blocked)
    return labels[a] == labels[b] != 0


@pytest.mark.parametrize("seed", range(80))
def test_the_radius_passes_and_a_little_more_does_not(seed):
    rng = np.random.default_rng(seed)
    grid = random_grid(rng)
    planner = Planner(settings := random_settings(rng, grid, map_type="occupancy"))
    planner.set_map(grid)

    def oracle_for(radius):
        return Oracle(grid, settings.updated({"robot_radius": radius}))

    point = oracle_for(0)
    roomy = point.clearance >= np.quantile(point.clearance.clip(0, 1e6), 0.7 * (seed % 2))
    for _ in range(3):
        start, goal = (random_place(rng, point, roomy) for _ in range(2))
        ends, found = (point.cell(start), point.cell(goal)), planner.bottleneck(start, goal)
        if found is None:
            assert not is_joined(point.blocked, *ends)
        elif found.radius == inf:
            assert not point.obstacles.any()
        else:
            fits, too_large = (
                oracle_for(found.radius + grid.resolution * more) for more in (0, 0.02)
            )
            assert is_joined(fits.blocked, *ends)
            assert not is_joined(too_large.blocked, *ends)
            assert too_large.blocked[point.cell(found[:2])]
            assert is_joined(fits.blocked, ends[0], point.cell(found[:2]))
            passing = Planner(fits.settings)
            passing.set_map(grid)
            assert passing.plan(start, goal).status is Status.OK


@pytest.mark.parametrize("robot", [{}, {"robot_radius": 2}, {"map_type": "costmap"}])
def test_it_is_the_widest_door_whatever_the_robot(robot):
    grid = room_with_door(3)
    grid.data[5:10, 50] = 0
    assert planner_on(grid, **robot).bottleneck(START, GOAL) == pytest.approx(
        (5.05, 0.75, 0.25), abs=1e-4
    )


def test_a_wide_hall_and_ends_off_the_map():
    grid = room(np.s_[:, 0], shape=(300, 400))
    planner = planner_on(grid)
    assert planner.bottleneck((30.05, 5), (35, 9)).radius == pytest.approx(29.95, abs=1e-4)
    assert planner.bottleneck(START, (-1, 0)) is None
    assert planner_on(room()).bottleneck(START, GOAL).radius == inf


def test_the_explanation_names_the_door_and_not_an_end_beside_a_wall():
    grid = room_with_door(5)
    grid.data[:, [0, -1]] = 100
    planner, ends = planner_on(grid, robot_radius=0.3), ((0.25, 3.0), (9.75, 3.0))
    assert planner.plan(*ends).status is Status.NO_PATH
    assert planner.why_no_path(*ends).message == (
        "The widest way narrows to 0.50 m at (5.05, 3.05); a robot_radius of 0.24 would pass."
    )
    assert planner_on(grid, robot_radius=0.24).plan(*ends).status is Status.OK


def close_by_marks(planner):
    ys = np.arange(2.0, 4.1, 0.05)
    planner.add_points((4, 3, 0.5), [(5.05, y, 0.5) for y in ys])


def test_the_explanation_says_what_alone_closes_the_way():
    def why(planner):
        assert planner.plan(START, GOAL).status is Status.NO_PATH
        return planner.why_no_path(START, GOAL).message

    assert (
        why(planner_on(room(WALL), allow_unknown=False))
        == "There is no gap for a robot of any size."
    )
    planner = planner_on(room(WALL, value=-1), allow_unknown=False)
    assert why(planner).endswith("There is a way through unknown space, with allow_unknown on.")
    planner = planner_on(room_with_door(12), allow_unknown=False)
    planner.set_keepout(room(np.s_[:, 70]))
    assert why(planner).endswith("There is a way without the keepout mask.")
    close_by_marks(planner)
    assert why(planner).endswith("way without the keepout mask and without the sensors' marks.")
    planner.set_keepout(None)
    assert why(planner).endswith("There is a way without the sensors' marks.")
    planner.clear_obstacles()
    planner.set_cost_mask(Grid(room(np.s_[:, 70]).data, 0.1))
    assert why(planner).endswith("There is a way without the cost mask.")


@pytest.mark.parametrize("ends", [((-1, 3), (2, 3)), ((2, 3), (99, 3))])
def test_an_end_off_the_map_is_named_and_not_taken_for_a_sealed_way(ends):
    message, bottleneck = planner_on(room()).why_no_path(*ends)
    assert "outside the map" in message
    assert bottleneck is None

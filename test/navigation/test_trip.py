import numpy as np
import pytest
from floors import GOAL, PILLAR, START, room, serpentine, steps
from oracle import Oracle

from astar_planner import Planner, Settings, Status
from astar_planner.navigation.trip import Trip

CORNER = (5.0, 5.0, 2.0)


def planner_on(grid, **settings):
    planner = Planner(Settings(**settings))
    planner.set_map(grid)
    return planner


def finish(trip, planner, stop=lambda: False, **options):
    while (plan := trip.advance(planner, stop, **options)) is None:
        pass
    return plan


def test_the_path_passes_each_waypoint_and_repeats_no_pose():
    planner, last = planner_on(room(PILLAR)), (*GOAL[:2], 1.0)
    plan = finish(Trip(START, [START, CORNER, CORNER, GOAL, last], 0.0), planner)
    assert (tuple(plan.poses[0]), tuple(plan.poses[-1])) == (START, last)
    assert (plan.poses[:, :2] == CORNER[:2]).all(axis=1).sum() == 1
    assert steps(plan.poses).min() > 0.04
    assert plan.length == pytest.approx(steps(plan.poses).sum())
    Oracle(planner.grid, planner.settings).assert_valid_path(plan.poses)


def test_a_failure_names_its_waypoint():
    plan = finish(Trip(START, [CORNER, CORNER, (50.0, 1.0, 0.0)], 0.0), planner_on(room()))
    assert plan.status is Status.GOAL_OUTSIDE_MAP
    assert plan.message.startswith("Waypoint 3 of 3")
    assert not len(plan.poses)


def test_only_a_single_leg_that_may_takes_the_main_tree():
    planner = planner_on(room())
    planner.plan(START, CORNER)
    finish(Trip(START, [GOAL], 0.0), planner)
    finish(Trip(START, [CORNER, GOAL], 0.0), planner, main_tree=True)
    assert planner.plan(START, CORNER).repaired
    finish(Trip(START, [GOAL], 0.0), planner, main_tree=True)
    assert planner.plan(START, GOAL).repaired


def test_a_stop_between_legs_loses_nothing():
    planner, trip = planner_on(room()), Trip(START, [CORNER, GOAL], 0.0)
    assert trip.advance(planner, lambda: True) is None
    assert np.array_equal(
        finish(trip, planner).poses, finish(Trip(START, [CORNER, GOAL], 0.0), planner).poses
    )


@pytest.mark.heavy
@pytest.mark.parametrize(("limit", "status"), [(60.0, Status.OK), (1e-4, Status.TIMEOUT)])
def test_a_trip_outlasts_the_deadline_but_not_its_own_limit(limit, status):
    planner = planner_on(serpentine(600), deadline=1e-5)
    assert finish(Trip(START, [(1.0, 59.0, 0.0)], limit), planner).status is status


def test_a_waypoint_too_near_a_wall_to_drive_through_moves_within_its_cell():
    planner, tight = planner_on(room(PILLAR)), (4.59, 3.02, 0.0)
    assert planner.plan(START, tight).poses[-1, 0] == tight[0]
    poses = finish(Trip(START, [tight, CORNER, GOAL], 0.0), planner).poses
    assert planner.first_invalid_pose(poses) is None
    assert np.hypot(*(poses[:, :2] - tight[:2]).T).min() < 0.071
    assert (poses[:, :2] == CORNER[:2]).all(axis=1).any()

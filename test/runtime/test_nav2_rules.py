"""The decisions that only a planner beside Nav2 makes."""

from math import pi

import numpy as np
import pytest

from astar_planner import Settings, Status
from astar_planner.core.footprint import outline_of
from astar_planner.core.rigid_transforms import matrix_from_pose
from astar_planner.runtime.controller_retries import GIVE_UP_SECONDS, ControllerRetries
from astar_planner.runtime.costmap_footprint import CostmapFootprint
from astar_planner.runtime.retry_gate import RetryGate

GOAL, ELSEWHERE = (1.0, 2.0, 0.0), (3.0, 2.0, 0.0)
CAR = Settings(map_type="costmap", minimum_turning_radius=1.0)
# A triangle that points 0.5 m ahead of a robot at (10, 20), which faces along y.
PUBLISHED = np.array([(10.0, 20.5, 0.0), (9.8, 19.8, 0.0), (10.2, 19.8, 0.0)])


class RobotAtStampSeven:
    def at(self, target, source, stamp):
        is_known = (target, source, stamp) == ("base_link", "map", 7.0)
        return np.linalg.inv(matrix_from_pose((10.0, 20.0, pi / 2))) if is_known else None


def test_only_the_repeat_of_a_failure_is_held_and_only_until_the_next_update():
    now = [0.0]
    gate = RetryGate(lambda: now[0])
    gate.note(GOAL, Status.NO_PATH)
    assert not gate.holds(GOAL), "this map is no costmap"
    gate.costmap_updated()
    for outcome in (Status.OK, Status.TIMEOUT, Status.GOAL_OUTSIDE_MAP, Status.GOAL_OCCUPIED):
        gate.note(GOAL, outcome)
        assert gate.holds(GOAL) == (outcome is Status.GOAL_OCCUPIED)
    assert not gate.holds(ELSEWHERE)
    gate.costmap_updated()
    assert not gate.holds(GOAL)
    gate.note(GOAL, Status.NO_PATH)
    now[0] = 10.0
    assert not gate.holds(GOAL), "the costmap has stopped"


def test_an_aborted_route_is_tried_again_until_the_robot_has_long_made_no_progress():
    retries = ControllerRetries()
    recoveries = [retries.after_abort(GOAL, now).name for now in (0, 2, 4, 5, 8)]
    assert recoveries == ["RETRY", "RETRY", "CLEAR_AND_RETRY", "RETRY", "CLEAR_AND_RETRY"]
    assert retries.after_abort(ELSEWHERE, GIVE_UP_SECONDS + 1).name == "RETRY"
    assert retries.after_abort(ELSEWHERE, 2 * GIVE_UP_SECONDS + 2).name == "GIVE_UP"


def test_the_published_footprint_is_brought_into_the_robots_frame_and_not_padded_again():
    footprint = CostmapFootprint(RobotAtStampSeven())
    assert not footprint.missing(CAR), "this costmap may never publish one"
    footprint.put(PUBLISHED, "map", 6.0, CAR)
    assert "TF has no transform" in footprint.missing(CAR)
    footprint.put(PUBLISHED, "map", 7.0, CAR)
    settings = footprint.added_to(CAR)
    assert outline_of(settings.footprint) == ((0.5, 0.0), (-0.2, 0.2), (-0.2, -0.2))
    assert (settings.footprint_padding, footprint.missing(CAR)) == (0, "")
    footprint.put(PUBLISHED + 0.002, "map", 7.0, CAR)
    assert footprint.added_to(CAR) == settings
    footprint.put(PUBLISHED + 0.05, "map", 7.0, CAR)
    assert footprint.added_to(CAR) != settings


@pytest.mark.parametrize(
    "changes",
    [
        {"minimum_turning_radius": 0},
        {"footprint": "[[1, 0], [0, 1], [0, -1]]"},
        {"map_type": "auto"},
    ],
)
def test_other_settings_neither_take_it_nor_wait_for_it(changes):
    footprint, settings = CostmapFootprint(RobotAtStampSeven()), CAR.updated(changes)
    footprint.put(PUBLISHED, "map", 7.0, CAR)
    assert (footprint.added_to(settings), footprint.missing(settings)) == (settings, "")


@pytest.mark.parametrize(
    "corners, cause",
    [
        ([], "no corners"),
        (PUBLISHED[:2], "at least 3"),
        (PUBLISHED * np.nan, "finite"),
        (np.ones((1000, 3)), "limit"),
    ],
)
def test_a_malformed_footprint_is_refused_and_the_last_one_stays(corners, cause):
    footprint = CostmapFootprint(RobotAtStampSeven())
    footprint.put(PUBLISHED, "map", 7.0, CAR)
    settings = footprint.added_to(CAR)
    with pytest.raises(ValueError, match=cause):
        footprint.put(corners, "map", 7.0, CAR)
    assert footprint.added_to(CAR) == settings

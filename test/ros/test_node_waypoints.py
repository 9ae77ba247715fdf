"""Waypoints, the cost mask, `goal_timeout`, and the explanation of NO_PATH."""

import numpy as np
import pytest
from floors import GOAL, PILLAR, START, WALL, is_detour, is_straight, room, room_with_door
from ros_harness import wait_for
from visualization_msgs.msg import Marker, MarkerArray

from astar_planner.ros.qos import LATCHED

CORNER = (9.05, 5.05, 0.0)


def passes(poses, place):
    return bool(len(poses)) and np.hypot(*(poses[:, :2] - place[:2]).T).min() < 0.06


def test_waypoints_are_the_active_goal_and_bad_ones_leave_it_alone(rig):
    rig.start_with(room())
    rig.send_initial_pose(*START)
    rig.send_waypoints(CORNER, GOAL, START)
    path = rig.next_path()
    assert (passes(path, CORNER), passes(path, GOAL), passes(path[-1:], START)) == (True,) * 3
    for bad, cause in (
        ([], "no waypoints"),
        ([GOAL] * 1001, "1,000"),
        ([(np.nan, 1)], "waypoint 1"),
    ):
        rig.send_waypoints(*bad)
        rig.wait_for_refusal(cause)
    rig.send_map(room(PILLAR))
    rig.next_path(lambda poses: passes(poses, CORNER) and not passes(poses, (5.05, 3.05)))
    for number, place in enumerate((CORNER, GOAL), start=1):
        rig.send_initial_pose(*place)
        rig.wait_for_state("OK", f"{number} of 3 waypoints")
    rig.send_initial_pose(*START)
    rig.wait_for_state("GOAL_REACHED")


def test_the_cost_mask_bends_and_blocks_the_path_but_not_on_a_costmap(rig):
    assert is_straight(rig.start_driving(room()))
    rig.send_map(room(np.s_[20:40, 30:70], value=90), "keepout_filter_mask")
    rig.next_path(is_detour)
    rig.send_map(room(WALL), "keepout_filter_mask")
    rig.next_empty_path()
    rig.wait_for_state("NO_PATH", "without the cost mask")
    assert rig.set_parameters(map_type="costmap").successful
    rig.next_path(is_straight)


def test_the_bottleneck_follows_no_path_into_the_status_and_rviz(rig):
    rig.start_with(room_with_door(3))
    shown = rig.listen(MarkerArray, "astar_planner/bottleneck", LATCHED)
    rig.send_initial_pose(*START)
    rig.send_goal(*GOAL)
    rig.wait_for_state("NO_PATH", "narrows to 0.30 m at (5.05, 3.05)")
    _, disc, _ = wait_for(lambda: shown and len(shown[-1].markers) > 1 and shown[-1].markers)
    assert (disc.pose.position.x, disc.scale.x) == pytest.approx((5.05, 0.3), abs=1e-3)
    rig.send_map(room_with_door(9))
    rig.next_path()
    wait_for(lambda: [marker.action for marker in shown[-1].markers] == [Marker.DELETEALL])

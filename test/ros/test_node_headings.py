"""The node with a footprint: the trolley and the forklift of config/."""

import fcntl
from math import dist, pi, remainder, tau
from pathlib import Path

import numpy as np
import pytest
from ros_harness import result, wait_for

# isort: split
from floors import GOAL, START, WALL, room, room_with_door, steps
from geometry_msgs.msg import TransformStamped, Vector3
from nav_msgs.srv import GetPlan
from std_srvs.srv import Trigger
from visualization_msgs.msg import Marker, MarkerArray

from astar_planner import Planner, Settings
from astar_planner.core.kernel_cache import cache_folder
from astar_planner.core.kernel_cache_folders import WRITE_LOCK
from astar_planner.files.parameter_file import read_parameters
from astar_planner.ros.message_conversions import (
    pose_from_msg,
    poses_from_msg,
    to_path_msg,
    to_pose_msg,
)

CONFIG = Path(__file__).parents[2] / "config"
TROLLEY, FORKLIFT = (read_parameters(CONFIG / f"{name}.yaml") for name in ("trolley", "forklift"))
both_robots = pytest.mark.parametrize("robot", [TROLLEY, FORKLIFT], ids=["trolley", "forklift"])

DOCK = np.s_[20:25, :30], np.s_[36:41, :30], np.s_[20:41, :2]
"""A dead end 1.1 m wide, in which neither robot can turn."""
DOCKED, OUTSIDE = (2.0, 3.05, pi), (7.0, 1.5, 0.5)


@pytest.fixture(autouse=True)
def kernels():
    Planner(Settings(**TROLLEY))  # Compile now, if need be, rather than within a test's patience.


def same_pose(a, b):
    return dist(a[:2], b[:2]) < 1e-6 and abs(remainder(a[2] - b[2], tau)) < 1e-6


def travel(path):
    """Each step's metres ahead and to the left of where the robot faces, and its turn."""
    dx, dy, turn = np.diff(path, axis=0).T
    turn = (turn + pi) % tau - pi
    yaw = path[:-1, 2] + turn / 2
    return dx * np.cos(yaw) + dy * np.sin(yaw), dy * np.cos(yaw) - dx * np.sin(yaw), turn


def assert_backs_out(path, robot, start=DOCKED, goal=OUTSIDE):
    ahead, aside, turn = travel(path)
    assert same_pose(path[0], start) and same_pose(path[-1], goal)
    assert ahead[ahead < 0].sum() < -1 and ahead.max() > 0
    assert np.abs(aside).max() < 0.005
    assert (np.abs(turn) * robot.get("minimum_turning_radius", 0) <= 1.01 * steps(path)).all()


def get_plan(rig, start, goal, frame=None):
    ends = {"start": rig.stamped(*start, frame=frame), "goal": rig.stamped(*goal, frame=frame)}
    return poses_from_msg(rig.call(GetPlan, "get_plan", **ends).plan)


def invalid_poses(rig, poses, frame=None):
    kind = pytest.importorskip("nav2_msgs.srv").IsPathValid
    reply = rig.call(kind, "is_path_valid", path=to_path_msg(np.array(poses), rig.header(frame)))
    assert reply.is_valid == (not reply.invalid_pose_indices)
    return list(reply.invalid_pose_indices)


def listen_to_footprints(rig):
    arrays = rig.listen(MarkerArray, "astar_planner/footprints")
    wait_for(lambda: rig.planner.count_subscribers("~/footprints"), "subscriber")
    return arrays


def outlines(arrays):
    """The markers of the first array that draws any."""
    delete, *markers = wait_for(lambda: [a for a in arrays if len(a.markers) > 1])[0].markers
    assert delete.action == Marker.DELETEALL
    assert len({(marker.ns, marker.id) for marker in (delete, *markers)}) == len(markers) + 1
    return markers


@both_robots
def test_the_topic_and_the_service_give_a_path_that_backs_out_of_a_dock(rig, robot):
    rig.start_planner(**robot, deadline=0)
    path = rig.drive(room(*DOCK), DOCKED, OUTSIDE)
    assert_backs_out(path, robot)
    assert_backs_out(get_plan(rig, DOCKED, OUTSIDE), robot)
    assert invalid_poses(rig, path) == []


@both_robots
def test_both_actions_give_paths_that_the_robot_can_drive(rig, robot):
    from test_node_actions import THROUGH_POSES, TO_POSE, path_from, send

    rig.start_with(room(*DOCK), **robot)
    assert_backs_out(path_from(rig, send(rig, TO_POSE, OUTSIDE, start=DOCKED)), robot)
    path = path_from(rig, send(rig, THROUGH_POSES, (6.0, 4.0), OUTSIDE, start=DOCKED))
    assert_backs_out(path, robot)
    assert min(dist(pose[:2], (6.0, 4.0)) for pose in path) < 1e-6


@both_robots
def test_the_controller_is_sent_the_same_yaws(rig, robot):
    from test_node_follow_path import ControllerServer

    controller = ControllerServer(rig)
    rig.start_planner(**robot, deadline=0, follow_path=True)
    rig.drive(room(*DOCK), DOCKED, OUTSIDE)
    assert_backs_out(controller.path(1), robot)


def test_a_turn_on_the_spot_is_a_run_of_poses_at_one_place(rig):
    rig.start_planner(**TROLLEY)
    path = rig.drive(room(), (5.0, 3.0, 2.5), (5.0, 3.0, -2.5))
    _, _, turn = travel(path)
    assert steps(path).max() < 1e-9 and turn.min() > 0 and turn.max() < 0.11
    assert turn.sum() == pytest.approx(tau - 5)
    rig.send_initial_pose(5.0, 3.0, -2.5)
    rig.wait_for_state("GOAL_REACHED")


def test_yaws_are_right_on_a_turned_map_and_from_a_turned_frame(rig):
    tf2_ros = pytest.importorskip("tf2_ros")
    rig.start_with(room(*DOCK, origin=(10.0, 0.0, pi / 2)), **FORKLIFT)
    link = TransformStamped(header=rig.header(), child_frame_id="floor")
    link.transform.translation = Vector3(x=10.0)
    link.transform.rotation = to_pose_msg((0, 0, pi / 2)).orientation
    tf2_ros.StaticTransformBroadcaster(rig.node).sendTransform(link)
    wait_for(lambda: len(get_plan(rig, DOCKED, OUTSIDE, "floor")), "path")
    start, goal = ((10 - y, x, yaw + pi / 2) for x, y, yaw in (DOCKED, OUTSIDE))
    assert_backs_out(get_plan(rig, DOCKED, OUTSIDE, "floor"), FORKLIFT, start, goal)
    assert invalid_poses(rig, [DOCKED, (3.0, 3.05, pi)], "floor") == []
    assert invalid_poses(rig, [(2.0, 3.05, pi / 2)], "floor") == [0]


def test_is_path_valid_checks_the_whole_body_between_poses(rig):
    rig.start_with(room(np.s_[33, 50]), **TROLLEY)  # A post from y = 3.3 to 3.4 at x = 5.
    assert invalid_poses(rig, [(3.0, 2.9, 0.0), (7.0, 2.9, 0.0)]) == []
    assert invalid_poses(rig, [(3.0, 3.0, 0.0), (7.0, 3.0, 0.0)]) == [1]
    assert invalid_poses(rig, [(5.05, 2.9, 0.0), (5.05, 2.9, 3.1)]) == [1]
    assert invalid_poses(rig, [(5.05, 2.9, 3.1)]) == []


def test_a_yaw_tolerance_of_pi_leaves_the_heading_to_the_planner(rig):
    facing_back = (8.0, 3.05, pi)
    rig.start_planner(**FORKLIFT, yaw_goal_tolerance=pi)
    for path in (rig.drive(room(), goal=facing_back), get_plan(rig, START, facing_back)):
        assert same_pose(path[-1], (8.0, 3.05, 0.0))
        assert steps(path).sum() == pytest.approx(6.95)
    rig.send_initial_pose(8.0, 3.05, 0.0)
    rig.wait_for_state("GOAL_REACHED")


def test_a_search_that_ends_at_its_memory_limit_is_not_run_again(rig, monkeypatch):
    monkeypatch.setattr("astar_planner.spaces.lattice.one_way_search.MAX_SEARCH_POSES", 10_000)
    floor = room(np.s_[:, 80:110], shape=(150, 200))
    # The passage is wide enough everywhere, but the forklift cannot get round its corners.
    floor.data[40:49, 80:99] = floor.data[40:100, 90:99] = floor.data[91:100, 90:110] = 0
    rig.start_driving(room(), **FORKLIFT, goal=(8.0, 3.05))
    rig.send_map(floor)
    rig.send_goal(15.0, 9.5)
    rig.wait_for_state("TIMEOUT", "memory limit")
    reports, rig.paths_read = len(rig.statuses), len(rig.paths)
    rig.next_empty_path()
    runtime = rig.planner.runtime
    assert not result(runtime.worker.call(lambda w: w.navigator.wants_search, urgent=False))
    assert len(rig.statuses) == reports


def test_footprints_show_the_start_each_cusp_and_the_goal_and_go_with_the_path(rig):
    rig.start_planner(**FORKLIFT, deadline=0)
    arrays = listen_to_footprints(rig)
    path = rig.drive(room(*DOCK), DOCKED, OUTSIDE)
    markers = outlines(arrays)
    cusps = path[np.flatnonzero(np.diff(np.sign(travel(path)[0]))) + 1]
    assert len(cusps) and len(cusps) + 2 < len(markers) < 15
    for pose in (DOCKED, *cusps, OUTSIDE):
        assert any(same_pose(pose, pose_from_msg(marker.pose)) for marker in markers)
    corners = [(point.x, point.y) for point in markers[0].points]
    assert len(corners) == 9 and corners[0] == corners[-1] and (1.2, 0.25) in corners
    assert {marker.header.frame_id for marker in markers} == {"map"}
    rig.send_map(room(*DOCK, WALL))
    wait_for(lambda: [m.action for m in arrays[-1].markers] == [Marker.DELETEALL], "deletion")


def test_a_round_robot_is_shown_as_circles_also_to_a_late_subscriber(rig):
    rig.start_driving(room(), robot_radius=0.3)
    arrays = listen_to_footprints(rig)
    markers = outlines(arrays)
    assert [np.hypot(p.x, p.y) for p in markers[0].points] == pytest.approx([0.3] * 33)
    places = np.array([pose_from_msg(marker.pose) for marker in markers])
    assert same_pose(places[0], START) and same_pose(places[-1], GOAL)
    assert 0.3 < steps(places).min() <= steps(places).max() < 1.3
    rig.call(Trigger, "cancel")
    wait_for(lambda: len(arrays[-1].markers) == 1, "deletion")


def test_a_bad_footprint_is_refused_with_the_cause_and_the_old_one_stays(rig):
    rig.start_planner(**TROLLEY)
    rig.drive(room_with_door(8), goal=(8.0, 3.05))
    for bad, cause in [
        ("[[1, 1], [-1, -1], [1, -1], [-1, 1]]", "edges cross"),
        ("[[1, 1], [1, -1]]", "at least 3"),
        ("[[1, 1], [1, -1], [nan, 0]]", "finite numbers"),
        ([0.5, 0.3, 0.5, -0.3, -0.5, 0.0], "[x, y] pairs"),
        (0.5, "[x, y] pairs"),
    ]:
        reply = rig.set_parameters(footprint=bad)
        assert not reply.successful and cause in reply.reason
    assert rig.planner.get_parameter("footprint").value == TROLLEY["footprint"]
    assert rig.planner.runtime.inputs.settings.footprint == TROLLEY["footprint"]
    rig.wait_for_state("OK")

    assert rig.set_parameters(footprint="[[.5,.5],[.5,-.5],[-.5,-.5],[-.5,.5]]").successful
    rig.wait_for_state("NO_PATH")
    assert rig.set_parameters(footprint=[]).successful  # What `ros2 param set` makes of "[]".
    rig.wait_for_state("OK")


def test_while_the_kernels_for_headings_load_the_path_is_gone_and_the_node_answers(rig):
    process = rig.start_process()
    rig.wait_for_planner()
    rig.drive(room_with_door(8), goal=(8.0, 3.05))
    with (cache_folder() / WRITE_LOCK).open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # As another process does while it compiles.
        assert rig.set_parameters(**TROLLEY).successful
        rig.next_empty_path()
        rig.wait_for_state("WAITING_FOR_MAP", "kernels", "headings")
        assert not len(get_plan(rig, START, GOAL))
        assert rig.set_parameters(footprint="").successful
        rig.wait_for_state("OK")
        assert rig.set_parameters(**TROLLEY).successful
        rig.send_goal(8.0, 3.05, 1.0)
        rig.wait_for_state("WAITING_FOR_MAP", "kernels")
    rig.next_path(lambda path: len(path) and same_pose(path[-1], (8.0, 3.05, 1.0)))
    rig.wait_for_state("OK")
    assert "Traceback" not in process.output

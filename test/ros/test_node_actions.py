"""Nav2's planning actions, with real action clients."""

import math

import numpy as np
import pytest
from ros_harness import result, wait_for

nav2 = pytest.importorskip("nav2_msgs.action")

# ruff: noqa: E402
from action_msgs.msg import GoalInfo, GoalStatus, GoalStatusArray
from action_msgs.srv import CancelGoal
from builtin_interfaces.msg import Time
from floors import GOAL, PILLAR, START, WALL, is_detour, room, serpentine, steps
from nav_msgs.msg import Path
from rclpy.action import ActionClient
from rclpy.qos import DurabilityPolicy, QoSProfile
from unique_identifier_msgs.msg import UUID

from astar_planner.core.limits import MAX_WAYPOINTS
from astar_planner.ros.message_conversions import poses_from_msg

TO_POSE = (nav2.ComputePathToPose, "compute_path_to_pose")
THROUGH_POSES = (nav2.ComputePathThroughPoses, "compute_path_through_poses")
both_actions = pytest.mark.parametrize("action", [TO_POSE, THROUGH_POSES], ids=["one", "several"])


def send(rig, action, *waypoints, start=None, frame=None, planner_id="GridBased"):
    kind, name = action
    goal = kind.Goal(planner_id=planner_id, use_start=start is not None)
    goal.start = rig.stamped(*start or (0, 0))
    poses = [rig.stamped(*waypoint, frame=frame) for waypoint in waypoints]
    if action is TO_POSE:
        (goal.goal,) = poses
    elif hasattr(goal.goals, "goals"):
        goal.goals.goals = poses
    else:
        goal.goals = poses
    return result(rig.on_executor(rig.action(kind, name).send_goal_async, goal))


def outcome(rig, handle):
    assert handle.accepted
    return result(rig.on_executor(handle.get_result_async))


def path_from(rig, handle):
    reply = outcome(rig, handle)
    assert reply.status == GoalStatus.STATUS_SUCCEEDED, reply.result
    assert getattr(reply.result, "error_code", 0) == 0
    assert reply.result.path.header.frame_id == "map"
    assert 0 < reply.result.planning_time.sec + reply.result.planning_time.nanosec * 1e-9 < 30
    return poses_from_msg(reply.result.path)


def assert_aborted(rig, handle, code, words):
    """`code` is the one for a single pose; through poses it is 100 more."""
    reply = outcome(rig, handle)
    assert reply.status == GoalStatus.STATUS_ABORTED
    assert not reply.result.path.poses
    if hasattr(reply.result, "error_code"):
        assert reply.result.error_code == code + 100 * isinstance(
            reply.result, THROUGH_POSES[0].Result
        )
        assert words in reply.result.error_msg


@both_actions
def test_a_path_from_the_robot_or_from_a_given_start(rig, action):
    rig.start_with(room(PILLAR))
    shown = rig.listen(Path, "astar_planner/requested_plan")
    rig.send_initial_pose(*START)
    path = path_from(rig, send(rig, action, GOAL))
    assert (tuple(path[0]), tuple(path[-1])) == (START, GOAL)
    assert is_detour(path)
    path = path_from(rig, send(rig, action, GOAL, start=(2.0, 1.0, 0.0), planner_id=""))
    assert tuple(path[0]) == (2.0, 1.0, 0.0)
    wait_for(lambda: shown)
    assert not rig.paths, "a robot that follows `plan` would have driven off"


@both_actions
def test_each_error_code(rig, action):
    rig.start_planner()
    assert_aborted(rig, send(rig, action, GOAL, start=START), 207, "map")
    rig.change_map(room(WALL, PILLAR))
    for goal, options, code, words in [
        ((math.nan, 1), {}, 200, "finite"),
        (GOAL, {"start": (math.inf, 1)}, 200, "start"),
        (GOAL, {"planner_id": "Smac"}, 201, "'Smac'"),
        (GOAL, {"start": None}, 202, "pose"),
        (GOAL, {"frame": "elsewhere"}, 202, "'elsewhere'"),
        (GOAL, {"start": (-1, 1)}, 203, "START_OUTSIDE_MAP"),
        ((11, 1), {}, 204, "GOAL_OUTSIDE_MAP"),
        (GOAL, {"start": (5, 3)}, 205, "START_OCCUPIED"),
        ((5, 3), {}, 206, "GOAL_OCCUPIED"),
        (GOAL, {}, 208, "NO_PATH"),
    ]:
        assert_aborted(rig, send(rig, action, goal, **{"start": START} | options), code, words)
    rig.change_map(serpentine(600))
    assert rig.set_parameters(max_planning_time=1e-4).successful
    assert_aborted(rig, send(rig, action, (1, 59), start=START), 207, "max_planning_time")
    assert rig.set_parameters(max_planning_time=30, deadline=1e-5).successful
    assert len(path_from(rig, send(rig, action, (1, 9), start=START)))


def test_several_waypoints(rig):
    rig.start_with(room(PILLAR))
    waypoints = [(3.0, 5.0), (3.0, 5.0), (7.0, 1.0), GOAL, GOAL]
    path = path_from(rig, send(rig, THROUGH_POSES, *waypoints, start=START))
    passes = [np.flatnonzero((path[:, :2] == point[:2]).all(axis=1)).item() for point in waypoints]
    assert passes == sorted(passes)
    assert steps(path).min() > 0.04
    assert_aborted(rig, send(rig, THROUGH_POSES, start=START), 209, "no waypoints")
    assert_aborted(rig, send(rig, THROUGH_POSES, GOAL, (5, 3), start=START), 206, "Waypoint 2")
    too_many = [GOAL] * (MAX_WAYPOINTS + 1)
    assert_aborted(rig, send(rig, THROUGH_POSES, *too_many, start=START), 200, "limit")


def test_the_same_goal_again_is_a_repair(rig):
    rig.start_with(room(PILLAR))
    path_from(rig, send(rig, TO_POSE, GOAL, start=START))
    rig.wait_for_state("OK")
    assert rig.values["repaired"] == "false"
    rig.change_map(room(PILLAR, np.s_[30, 25]))
    path_from(rig, send(rig, TO_POSE, GOAL, start=(1.5, 3.0)))
    wait_for(lambda: rig.values["repaired"] == "true")


def test_an_action_does_not_disturb_the_goal_from_the_topic(rig):
    path = rig.start_driving(room(PILLAR))
    status = rig.wait_for_state("OK")
    assert tuple(path_from(rig, send(rig, TO_POSE, (2.0, 5.0)))[-1]) == (2.0, 5.0, 0.0)
    assert np.array_equal(rig.next_path(lambda _: True), path)
    assert rig.status == status
    rig.send_map(room(PILLAR, np.s_[30, 20]))
    wait_for(lambda: rig.values["repaired"] == "true")


def test_a_long_request_can_be_cancelled_preempted_or_deactivated(rig):
    rig.start_with(serpentine(1000), deadline=0, max_planning_time=0, algorithm="dijkstra")
    endless = [(1.0, 99.0), (1.0, 1.0)] * 400

    first = send(rig, THROUGH_POSES, *endless, start=START)
    assert result(rig.on_executor(first.cancel_goal_async)).goals_canceling
    assert outcome(rig, first).status == GoalStatus.STATUS_CANCELED

    second = send(rig, THROUGH_POSES, *endless, start=START)
    rig.drive(serpentine(1000))  # Meanwhile the topics are served.
    third = send(rig, THROUGH_POSES, GOAL, start=START)
    assert_aborted(rig, second, 200, "newer goal")
    assert tuple(path_from(rig, third)[-1]) == GOAL

    fourth = send(rig, THROUGH_POSES, *endless, start=START)
    result(rig.planner.executor.create_task(rig.planner.trigger_deactivate))
    assert_aborted(rig, fourth, 200, "activ")
    assert not send(rig, TO_POSE, GOAL, start=START).accepted


@both_actions
def test_500_goals_at_once_each_get_a_result(rig, action):
    rig.start_with(room())
    (kind, name), deep = action, QoSProfile(depth=500)
    queues = {"goal_service_qos_profile": deep, "result_service_qos_profile": deep}
    client = ActionClient(rig.node, kind, f"astar_planner/{name}", **queues)
    rig.callback(rig.on_executor, client.destroy)
    wait_for(client.server_is_ready)
    goal = kind.Goal(planner_id="another")

    def all_at_once(calls):
        with rig.planner_paused():
            futures = rig.on_executor(lambda: [call() for call in calls])
        wait_for(
            lambda: all(future.done() for future in futures),
            lambda: f"replies after the first {sum(future.done() for future in futures)}",
        )
        return [future.result() for future in futures]

    handles = all_at_once([lambda: client.send_goal_async(goal)] * 500)
    assert all(handle.accepted for handle in handles)
    assert len(all_at_once([handle.get_result_async for handle in handles])) == 500


def test_the_protocol_for_unknown_ended_and_all_goals(rig):
    rig.start_with(serpentine(1000), deadline=0, max_planning_time=0, algorithm="dijkstra")
    (kind, name), unknown = THROUGH_POSES, UUID(uuid=[7] * 16)
    latched = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    statuses = rig.listen(GoalStatusArray, f"astar_planner/{name}/_action/status", latched)

    def cancel(**fields):
        return rig.call(CancelGoal, f"{name}/_action/cancel_goal", goal_info=GoalInfo(**fields))

    def status_of(goal_id):
        service = f"{name}/_action/get_result"
        return rig.call(kind.Impl.GetResultService, service, goal_id=goal_id).status

    assert status_of(unknown) == GoalStatus.STATUS_UNKNOWN
    assert cancel(goal_id=unknown).return_code == CancelGoal.Response.ERROR_UNKNOWN_GOAL_ID
    handle = send(rig, THROUGH_POSES, *[(1.0, 99.0), (1.0, 1.0)] * 400, start=START)
    wait_for(lambda: statuses and statuses[-1].status_list[0].status == GoalStatus.STATUS_EXECUTING)
    assert not cancel(stamp=Time(sec=1)).goals_canceling
    assert [info.goal_id for info in cancel().goals_canceling] == [handle.goal_id]
    assert status_of(handle.goal_id) == status_of(handle.goal_id) == GoalStatus.STATUS_CANCELED
    wait_for(lambda: statuses[-1].status_list[0].status == GoalStatus.STATUS_CANCELED)
    assert cancel(goal_id=handle.goal_id).return_code == CancelGoal.Response.ERROR_GOAL_TERMINATED


def test_an_action_can_be_remapped(rig):
    rig.start_planner("~/compute_path_to_pose:=astar_planner/elsewhere")
    rig.change_map(room())
    request = nav2.ComputePathToPose.Goal(goal=rig.stamped(*GOAL), start=rig.stamped(*START))
    request.use_start, client = True, rig.action(nav2.ComputePathToPose, "elsewhere")
    assert len(path_from(rig, result(rig.on_executor(client.send_goal_async, request))))

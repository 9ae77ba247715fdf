import math
from operator import attrgetter
from threading import Event

import numpy as np
import pytest
from ros_harness import result, wait_for

# isort: split
from floors import GOAL, PILLAR, START, WALL, is_detour, is_straight, room, serpentine
from nav_msgs.srv import GetPlan
from rclpy.qos import QoSProfile
from std_srvs.srv import Trigger

from astar_planner import Grid
from astar_planner.core.rigid_transforms import matrix_from_pose
from astar_planner.ros.message_conversions import poses_from_msg, to_path_msg
from astar_planner.runtime.frame_transformer import StampedPose
from astar_planner.runtime.plan_request import PlanRequest

LINE = np.linspace(START, GOAL, 161)


def get_plan(rig, goal, start=START, **fields):
    ends = {"goal": rig.stamped(*goal)} | ({"start": rig.stamped(*start)} if start else {})
    return poses_from_msg(rig.call(GetPlan, "get_plan", **ends, **fields).plan)


def check(rig, poses, frame=None, **fields):
    kind = pytest.importorskip("nav2_msgs.srv").IsPathValid
    return rig.call(kind, "is_path_valid", path=to_path_msg(poses, rig.header(frame)), **fields)


def test_get_plan_leaves_the_active_goal_alone(rig):
    path = rig.start_driving(room(PILLAR))
    status = rig.wait_for_state("OK")
    asked = get_plan(rig, (8.0, 5.0, 1.0), start=(2.0, 1.0, 0.5))
    assert asked[[0, -1]] == pytest.approx(np.array([(2.0, 1.0, 0.5), (8.0, 5.0, 1.0)]))
    assert tuple(get_plan(rig, (8.0, 5.0), start=None)[0]) == START
    assert np.array_equal(rig.next_path(lambda _: True), path)
    assert rig.status == status
    rig.send_map(room(PILLAR, np.s_[30, 20]))
    wait_for(lambda: rig.values["repaired"] == "true")


def test_get_plans_tolerance_holds_for_that_call_alone(rig):
    rig.start_with(room(PILLAR))
    inside = (5.05, 3.05)
    assert len(get_plan(rig, inside, tolerance=1.0))
    assert not len(get_plan(rig, inside))
    rig.wait_for_refusal("GOAL_OCCUPIED")


def test_bad_get_plan_calls_get_an_empty_path_and_a_reason(rig):
    rig.start_planner()
    assert not len(get_plan(rig, GOAL))
    rig.wait_for_refusal("WAITING_FOR_MAP")
    rig.send_map(room())
    for goal, fields, cause in [
        ((math.nan, 1.0), {}, "the goal must be finite"),
        (GOAL, {"start": (1.0, math.inf)}, "the start must be finite"),
        (GOAL, {"tolerance": -1.0}, "not -1"),
        (GOAL, {"tolerance": math.nan}, "not nan"),
    ]:
        assert not len(get_plan(rig, goal, **fields))
        rig.wait_for_refusal(cause)
    assert is_straight(get_plan(rig, GOAL))


def test_a_path_past_the_limit_on_poses_is_refused(rig):
    rig.start_with(Grid(np.zeros((1, 9)), 1000.0), pose_spacing=0.001)
    assert not len(get_plan(rig, (8500.0, 1.0)))
    rig.wait_for_refusal("BAD_REQUEST", "limit")
    assert len(get_plan(rig, (1.2, 3.0)))


def test_calls_at_once_are_all_answered_each_past_its_deadline(rig):
    rig.start_with(serpentine(300), deadline=1e-5, max_planning_time=0)
    client, goals = rig.client(GetPlan, "get_plan"), [(x, 29.0, 0.0) for x in (3.0, 4.0, 5.0)]
    calls = [GetPlan.Request(start=rig.stamped(*START), goal=rig.stamped(*goal)) for goal in goals]
    replies = [rig.on_executor(client.call_async, call) for call in calls]
    assert [tuple(poses_from_msg(result(reply).plan)[-1]) for reply in replies] == goals


def test_a_path_is_valid_until_an_obstacle_lands_on_the_part_ahead(rig):
    rig.start_with(room())
    assert check(rig, LINE).is_valid
    rig.change_map(room(PILLAR))
    verdict = check(rig, LINE)
    assert not verdict.is_valid
    assert 4.5 < LINE[verdict.invalid_pose_indices[0], 0] < 4.7
    rig.send_initial_pose(7.0, 3.0)
    assert tuple(get_plan(rig, GOAL, start=None)[0]) == (7.0, 3.0, 0.0)
    assert check(rig, LINE).is_valid


@pytest.mark.parametrize("smooth", [True, False])
def test_a_path_that_begins_with_a_way_out_is_valid(rig, smooth):
    rig.start_with(room(np.s_[:, 9]), smooth=smooth)
    path = get_plan(rig, GOAL, start=(1.1, 3.0))
    assert check(rig, path).is_valid
    rig.change_map(room(np.s_[:, 9], WALL))
    assert not check(rig, path).is_valid


def test_bad_paths_are_not_valid(rig):
    rig.start_planner()
    assert not check(rig, LINE).is_valid
    rig.wait_for_refusal("map")
    rig.change_map(room(PILLAR))
    assert not check(rig, LINE[:0]).is_valid
    assert not check(rig, LINE[[0, -1]]).is_valid  # Both poses are free, but not the way between.
    assert not check(rig, LINE[:20] - 5).is_valid
    assert not check(rig, LINE[:20] * (math.nan, 1, 1)).is_valid
    rig.wait_for_refusal("finite")
    assert not check(rig, LINE[:20], frame="elsewhere").is_valid
    rig.wait_for_refusal("elsewhere")
    detour = get_plan(rig, GOAL)
    assert is_detour(detour)
    assert check(rig, detour).is_valid


def test_the_stricter_checks_that_a_release_can_ask_for(rig):
    request = pytest.importorskip("nav2_msgs.srv").IsPathValid.Request
    rig.start_with(room(PILLAR, value=-1))
    assert check(rig, LINE).is_valid
    if hasattr(request, "max_cost"):
        assert not check(rig, LINE, consider_unknown_as_obstacle=True).is_valid
        rig.change_map(room(PILLAR, value=50))
        assert not check(rig, LINE, max_cost=100).is_valid


def test_requests_do_not_pile_up_without_end(rig):
    rig.start_with(room())
    worker, held, release = rig.planner.runtime.worker, Event(), Event()
    rig.callback(release.set)
    worker.call(lambda _: held.set() or release.wait(), urgent=True)
    wait_for(held.is_set)
    goal = StampedPose(matrix_from_pose(GOAL), "map")
    requests = [PlanRequest(goal, [goal]) for _ in range(1001)]
    for request in requests:
        worker.submit(request)
    assert "limit" in result(requests[-1].answer).report.message
    release.set()
    assert len(result(requests[0].answer).poses)


@pytest.mark.parametrize("service", ["get_plan", "is_path_valid", "cancel"])
def test_500_calls_at_once_get_500_replies(rig, service):
    rig.start_with(room())
    if service == "get_plan":
        kind, fields = GetPlan, {"start": rig.stamped(*START), "goal": rig.stamped(1.5, 3.0)}
    elif service == "is_path_valid":
        kind = pytest.importorskip("nav2_msgs.srv").IsPathValid
        fields = {"path": to_path_msg(LINE[:5], rig.header())}
    else:
        kind, fields = Trigger, {}
    # The client's own queue must hold the replies too.
    client = rig.node.create_client(
        kind, f"astar_planner/{service}", qos_profile=QoSProfile(depth=500)
    )
    wait_for(client.service_is_ready)
    with rig.planner_paused():
        calls = rig.on_executor(
            lambda: [client.call_async(kind.Request(**fields)) for _ in range(500)]
        )
    wait_for(
        lambda: all(call.done() for call in calls),
        lambda: f"replies after the first {sum(call.done() for call in calls)}",
    )
    replies = [call.result() for call in calls]
    success = {"get_plan": "plan.poses", "is_path_valid": "is_valid", "cancel": "success"}
    assert all(map(attrgetter(success[service]), replies))

"""What the runtime does while a goal or a request has no path."""

import time

from floors import GOAL, START, WALL, room, room_with_door
from runtime_harness import stamped

from astar_planner import Status
from astar_planner.maps.keepout_layer import COST_MASK
from astar_planner.runtime.map_buffer import StampedGrid


def test_no_path_goes_out_bare_and_its_explanation_follows_the_map(rig):
    runtime = rig.start(room_with_door(3))
    runtime.put_initial_pose(stamped(*START))
    runtime.set_waypoints([stamped(2, 2), stamped(*GOAL), stamped(*START)])
    rig.wait_for_report("Waypoint 2 of 3", "narrows to 0.30 m")
    assert next(r for r in rig.reports if r.state is Status.NO_PATH).bottleneck is None
    rig.put_map(room(WALL))
    assert rig.wait_for_report("no gap").bottleneck is None


def test_a_request_is_answered_first_and_explained_afterwards(rig):
    rig.start(room_with_door(3))
    assert "narrows" not in rig.ask(stamped(*START), stamped(*GOAL)).report.message
    rig.wait_for_report("NO_PATH", "narrows to 0.30 m")


def test_goal_timeout_counts_only_the_time_without_a_path(rig):
    rig.drive(room(), goal_timeout=0.3)
    time.sleep(0.4)
    assert rig.runtime.path_machine.goal is not None
    blocked_at = time.monotonic()
    rig.put_map(room(WALL))
    rig.wait_for_report("TIMEOUT", "goal_timeout, 0.3 s", "NO_PATH")
    assert time.monotonic() - blocked_at > 0.2
    assert rig.runtime.path_machine.goal is None


def test_goal_timeout_also_ends_a_wait_for_the_map(rig):
    rig.start(goal_timeout=0.1).set_goal(stamped(*GOAL))
    rig.wait_for_report("goal_timeout", "WAITING_FOR_MAP")


def test_the_watchdog_sees_the_cost_masks_keepouts_and_not_its_costs(rig):
    poses, inputs = rig.drive(room()), rig.runtime.inputs
    for value in (99, 100):
        inputs.put_mask(StampedGrid(room(WALL, value=value), "map"), COST_MASK)
        assert inputs.blocks(poses, "map") == (value == 100)

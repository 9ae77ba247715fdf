"""The whole runtime, with its worker and watchdog but without ROS."""

import threading
import weakref
from contextlib import contextmanager

import numpy as np
import pytest
from floors import GOAL, PILLAR, START, WALL, is_detour, is_straight, room
from garbage import no_cycles
from oracle import Oracle
from runtime_harness import stamped
from waiting import result, wait_for

from astar_planner import Grid, Planner, Settings, Status, load_map
from astar_planner.core.limits import MAX_WAYPOINTS
from astar_planner.navigation.status_report import NodeState, Unavailable
from astar_planner.runtime.map_buffer import Patch
from astar_planner.runtime.path_state_machine import PathState
from astar_planner.runtime.plan_request import PlanRequest

LINE = np.linspace((1, 3, 0, 0, 0, 0, 1), (9, 3, 0, 0, 0, 0, 1), 161)
KEEPOUT = Grid([[100]], 1.0, (4.5, 4.0, 0.0))
"""It is clear of the straight path, until it moves 1.5 m down."""


@contextmanager
def worker_held(rig):
    held, release = threading.Event(), threading.Event()
    rig.runtime.worker.call(lambda _: held.set() or release.wait(), urgent=True)
    wait_for(held.is_set)
    try:
        yield
    finally:
        release.set()


def test_a_path_is_repaired_withdrawn_brought_back_and_ended_on_arrival(rig):
    assert is_straight(rig.drive(room()))
    rig.runtime.inputs.put_patch(Patch(25, 48, np.full((11, 5), 100, np.int8)))
    rig.next_path(is_detour)
    rig.put_map(room(WALL))
    rig.wait_for_report("NO_PATH")
    rig.next_empty_path()
    rig.put_map(room())
    rig.next_path(is_straight)
    rig.runtime.put_odometry(stamped(*GOAL))
    rig.wait_for_report("GOAL_REACHED")
    rig.next_empty_path()


def test_it_says_what_it_waits_for(rig):
    runtime = rig.start()
    rig.wait_for_report("WAITING_FOR_MAP")
    with pytest.raises(Unavailable, match="map"):
        result(runtime.check_path(LINE, "map"))
    assert rig.ask(stamped(*START), stamped(*GOAL)).report.state is NodeState.WAITING_FOR_MAP
    rig.put_map(room())
    runtime.set_goal(stamped(*GOAL))
    rig.wait_for_report("WAITING_FOR_POSE")
    assert runtime.cancel_goal()
    assert not runtime.cancel_goal()
    runtime.inputs.clear()
    rig.wait_for_report("WAITING_FOR_MAP")


def test_the_watchdog_keeps_a_valid_path_and_withdraws_a_blocked_one(rig):
    rig.drive(room())
    with worker_held(rig):
        rig.put_map(room(np.s_[0, 0]))
        wait_for(lambda: rig.runtime.path_machine.state is PathState.LIVE)
        assert all(len(path.poses) for path in rig.paths)
        rig.put_map(room(PILLAR))
        rig.next_empty_path()
    assert is_detour(rig.next_path())


def test_a_path_that_cannot_be_checked_is_withdrawn(rig, monkeypatch):
    rig.drive(room())
    with worker_held(rig), monkeypatch.context() as patch:
        patch.setattr(rig.runtime.inputs, "blocks", lambda *_: 1 / 0)
        rig.put_map(room())
        rig.wait_for_report("INTERNAL_ERROR", "could not be checked")
        rig.next_empty_path()


def test_an_obstacle_behind_the_robot_makes_the_trimmed_path_go_out(rig):
    rig.drive(room())
    with worker_held(rig):
        rig.runtime.put_odometry(stamped(7.0, 3.05))
        rig.put_map(room(PILLAR))
    assert is_straight(rig.next_path(lambda path: 7.0 in path[:1, 0]))


def test_a_mask_follows_its_transform_also_while_the_worker_is_busy(rig):
    rig.tf.link("map", "site", 0, 0, stamp=rig.tf.time)
    rig.drive(room())
    rig.put_mask(KEEPOUT, "site")
    with worker_held(rig):
        wait_for(lambda: rig.runtime.path_machine.state is PathState.LIVE)
        rig.tf.link("map", "site", 0, -1.5, stamp=rig.tf.time)
        rig.next_empty_path()
    Oracle(room(np.s_[25:35, 45:55]), Settings()).assert_valid_path(rig.next_path())
    with worker_held(rig):
        rig.runtime.clock_jumped_back()
        rig.next_empty_path()
    rig.wait_for_report("TF_ERROR", "keepout mask", "'site'")


def test_jitter_does_not_move_a_mask_but_a_slow_drift_or_a_turn_does(rig):
    inputs = rig.start(room()).inputs
    rig.put_mask(room(PILLAR), "site")

    def placed(*transform):
        rig.tf.link("map", "site", *transform)
        return inputs.masks_in("map")["keepout mask"]

    first = placed(1.0, 0.0)
    assert all(placed(1.0 + jitter, -jitter, jitter / 100) is first for jitter in (9e-4, -9e-4))
    drifted = [placed(1.0 + 0.001 * step, 0.0) for step in range(1, 21)][-1]
    assert drifted.origin[0] == pytest.approx(1.02, abs=0.0051)
    assert placed(*drifted.origin[:2], 0.002).origin[2] == pytest.approx(0.002)


def test_a_goal_upstairs_is_refused_until_the_map_of_that_floor_comes(rig):
    rig.tf.link("map", "floor2", 0, 0, z=4.0)
    rig.drive(room())
    upstairs = stamped(*GOAL, frame="floor2")
    assert rig.ask(None, upstairs).report.state is Status.GOAL_OUTSIDE_MAP
    with pytest.raises(Unavailable, match="not on this map"):
        result(rig.runtime.check_path(LINE, "floor2"))
    rig.runtime.set_goal(upstairs)
    rig.wait_for_report("GOAL_OUTSIDE_MAP", "4.0 m above")
    rig.next_empty_path()
    rig.runtime.put_initial_pose(stamped(*START, frame="floor2"))
    rig.put_map(room(), "floor2")
    assert tuple(rig.next_path()[-1]) == GOAL


@pytest.mark.parametrize(
    ("frame", "height", "z"), [("camera", 1.8, 0.0), ("ceiling", 4.0, -4.0), ("map", 0.0, 30.0)]
)
def test_goals_above_the_floor_that_are_meant_for_this_map(rig, frame, height, z):
    rig.tf.link("map", frame, 0, 0, z=height, stamp=50.0)
    rig.start(room())
    answer = rig.ask(stamped(*START), stamped(*GOAL, z=z, frame=frame, stamp=50.0))
    assert tuple(answer.poses[-1]) == GOAL


def test_a_frozen_pose_is_a_warning_for_the_goal_and_for_a_request(rig):
    rig.tf.link("map", "base_footprint", 2, 2)
    rig.drive(room())
    assert "'base_footprint'" in rig.wait_for_report("OK").warning
    assert "'base_footprint'" in rig.ask(None, stamped(*GOAL)).report.warning
    assert not rig.ask(stamped(*START), stamped(*GOAL)).report.warning


def test_a_requests_tolerance_is_passed_on_and_the_planner_keeps_its_settings(rig, monkeypatch):
    rig.start(room(PILLAR))
    configured, inside = [], stamped(5.05, 3.05)
    monkeypatch.setattr(rig.on_worker(lambda state: state.planner), "configure", configured.append)
    assert rig.ask(stamped(*START), inside, goal_tolerance=1.0).report.state is Status.OK
    assert rig.ask(stamped(*START), inside).report.state is Status.GOAL_OCCUPIED
    assert not configured


def test_requests_past_a_limit_are_refused(rig):
    rig.start(Grid(np.zeros((1, 9)), 1000.0), pose_spacing=0.001)
    assert rig.ask(stamped(1, 1), stamped(8500, 1)).report.state is NodeState.BAD_REQUEST
    with pytest.raises(ValueError, match="limit"):
        PlanRequest(None, [stamped(*GOAL)] * (MAX_WAYPOINTS + 1))


def test_deactivating_drops_the_goal_and_a_full_queue_of_requests(rig):
    rig.drive(room())
    requests = [PlanRequest(None, [stamped(*GOAL)]) for _ in range(1001)]
    with worker_held(rig):
        for request in requests:
            rig.runtime.submit(request)
        rig.runtime.deactivate()
    states = [result(request.answer).report.state for request in requests]
    assert states == [Status.CANCELLED] * 1000 + [NodeState.BAD_REQUEST]
    rig.next_empty_path()
    with pytest.raises(ValueError, match="not active"):
        rig.runtime.set_goal(stamped(*GOAL))


def test_a_path_is_checked_in_the_maps_frame_with_its_yaws(rig, monkeypatch):
    rig.tf.link("map", "odom", 8, -2, np.pi / 2)
    runtime = rig.start(room(PILLAR))
    assert result(runtime.check_path(LINE, "map"))
    checked = []
    planner = rig.on_worker(lambda state: state.planner)
    monkeypatch.setattr(planner, "first_invalid_pose", checked.append)
    result(runtime.check_path(LINE, "odom"))
    assert checked[0][0] == pytest.approx((5, -1, np.pi / 2))


def test_new_settings_apply_to_the_active_goal_also_together_with_a_map(rig):
    rig.drive(room())
    rig.configure(pose_spacing=1.0)
    rig.next_path(lambda path: len(path) == 9)
    with worker_held(rig):
        rig.configure(pose_spacing=2.0)
        rig.put_map(room(np.s_[0, 0]))
    rig.next_path(lambda path: len(path) == 5)


def test_a_radius_with_no_margin_is_warned_of_once_at_start_up_and_on_a_change(rig):
    rig.start(robot_radius=0.7, inflation_radius=0.7)
    for changes, count in [
        ({"weight": 2.0}, 1),
        ({"robot_radius": 0.9}, 2),
        ({"inflation_radius": -1.0}, 2),
        ({"inflation_radius": 1.2}, 2),
        ({"inflation_radius": 0.91}, 3),
        ({"inflation_radius": 0.5, "map_type": "costmap"}, 3),
    ]:
        rig.configure(**changes)
        assert sum("no margin" in warning for warning in rig.warnings) == count


def test_with_a_footprint_the_margin_is_measured_from_the_disc_that_is_inflated(rig):
    rig.start(inflation_radius=0.5)
    rig.configure(footprint=[(1, 0.3), (1, -0.3), (-1, -0.3), (-1, 0.3)], motion_model="grid")
    rig.configure(motion_model="lattice", robot_radius=2.0)
    rig.configure(inflation_radius=0.35)
    first, second = rig.warnings
    assert "circumscribed radius of 1.05" in first and "inscribed radius of 0.31 m" in second


def test_ones_are_refused_in_a_raw_map_but_not_in_a_costmap(rig):
    rig.drive(room(WALL, value=1), map_topic="global/costmap", inflation_radius=0.0)
    assert not rig.warnings
    rig.configure(map_type="occupancy")
    for put in (rig.put_map, rig.put_mask):
        with pytest.raises(ValueError, match="highest value"):
            put(room(WALL, value=1))
    rig.runtime.inputs.start_over()  # The map that it took earlier is handed on again.
    assert rig.on_worker(lambda state: state.planner.grid.data.max()) == 1
    assert not rig.errors


def test_running_out_of_memory_while_preparing_is_one_warning(rig, monkeypatch):
    def prepare(*_, **__):
        raise MemoryError

    Planner()
    monkeypatch.setattr(Planner, "prepare", prepare)
    rig.drive(room())
    wait_for(lambda: rig.warnings)
    rig.put_map(room(PILLAR))
    rig.next_path(is_detour)
    wait_for(lambda: rig.on_worker(lambda state: state.preparation.due == np.inf))
    assert ["memory" in warning for warning in rig.warnings] == [True]
    assert not rig.errors


def test_a_failed_planner_is_freed_and_the_heap_is_frozen_only_once(rig):
    rig.drive(room())
    failed = weakref.ref(rig.on_worker(lambda state: state.planner))
    failed().cycle = failed()
    job = rig.runtime.worker.call(lambda _: 1 / 0, urgent=True)
    rig.next_empty_path()
    assert is_straight(rig.next_path())
    assert "ZeroDivisionError" in str(job.exception())
    assert (failed(), len(rig.loads), len(rig.errors)) == (None, 1, 1)


def test_a_path_to_a_cells_edge_stays_while_a_large_map_grows(rig, shared_maps):
    grid, goal = load_map(shared_maps / "formats/big_office.yaml"), (-1.8, 23.8, 0.0)
    path = rig.drive(grid, start=(0.0, 20.0, 0.0), goal=goal)
    assert tuple(path[-1]) == goal
    for rows in (1, 2, 3):
        with worker_held(rig):
            data = np.pad(grid.data, ((0, rows), (0, 0)), constant_values=-1)
            rig.put_map(Grid(data, grid.resolution, grid.origin))
            wait_for(lambda: rig.runtime.path_machine.state is not PathState.IN_DOUBT)
            assert all(len(path.poses) for path in rig.paths)


def test_a_goal_that_creeps_is_followed_without_a_stop(rig):
    rig.drive(room(PILLAR))
    with worker_held(rig):
        for step in range(1, 11):
            rig.runtime.set_goal(stamped(GOAL[0], GOAL[1] + 0.02 * step, 0.0))
        wait_for(lambda: rig.runtime.path_machine.due == np.inf)
    rig.next_path(lambda path: len(path) and path[-1, 1] == pytest.approx(GOAL[1] + 0.2))
    for step in range(11, 40):
        y = GOAL[1] + 0.02 * step
        rig.runtime.set_goal(stamped(GOAL[0], y, 0.0))
        rig.next_path(lambda path, y=y: len(path) and path[-1, 1] == pytest.approx(y))
    assert all(len(path.poses) for path in rig.paths)
    with worker_held(rig):
        rig.runtime.set_goal(stamped(*GOAL))
        rig.next_empty_path()


def test_a_route_is_dropped_in_the_round_in_which_the_robots_steering_changes(rig):
    rig.drive(room(), motion_model="lattice", allow_reversing=True)

    def route_after_the_change(state):
        rig.configure(allow_reversing=False)
        state.catch_up()
        return state.navigator.route

    assert rig.on_worker(route_after_the_change) is None


@pytest.mark.parametrize("footprint", ["", "[[0.3, 0.2], [0.3, -0.2], [-0.2, -0.2], [-0.2, 0.2]]"])
def test_no_old_map_waits_for_the_garbage_collector(rig, footprint):
    rig.drive(room(), footprint=footprint)
    with no_cycles():
        rig.put_map(room(WALL, shape=(61, 100)))
        rig.wait_for_report("NO_PATH")
        rig.ask(stamped(*START), stamped(3.0, 1.0), stamped(*GOAL))
        rig.put_map(room(PILLAR, shape=(62, 100)))
        rig.next_path(is_detour)
        rig.runtime.set_waypoints([stamped(3.0, 1.0), stamped(*GOAL)])
        rig.next_path()
        rig.put_map(room(shape=(63, 100)))
        assert rig.ask(stamped(*START), stamped(*GOAL)).report.state is Status.OK

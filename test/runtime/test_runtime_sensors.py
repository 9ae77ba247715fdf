"""The runtime with a laser, and beyond the map's edge."""

import threading
from time import sleep

import numpy as np
import pytest
from floors import GOAL, START, is_detour, is_straight, room, serpentine
from runtime_harness import stamped
from sensors import scan, walls
from waiting import wait_for

from astar_planner import Grid, Planner, Settings, Status
from astar_planner.files.parameter_file import read_parameters
from astar_planner.maps.marks import load_marks_kernels
from astar_planner.runtime.map_buffer import Patch

BOX = (3.0, 2.5, 3.4, 3.6)


def drive(rig, grid, goal=GOAL, start=START, **settings):
    Planner(Settings(**settings))  # Compile now, if need be, rather than within a test's patience.
    load_marks_kernels()
    rig.tf.link("map", "base_link", *start)
    rig.start(grid, **settings).set_goal(stamped(*goal))


def test_a_scan_withdraws_the_path_while_the_worker_is_busy(rig):
    drive(rig, room())
    rig.next_path(is_straight)
    held, release = threading.Event(), threading.Event()
    rig.runtime.worker.call(lambda _: held.set() or release.wait(), urgent=False)
    try:
        wait_for(held.is_set)
        rig.put_scan(scan(START, [(3.0, 4.5, 3.4, 5.0)]))
        sleep(0.15)
        assert len(rig.paths[-1].poses)
        rig.put_scan(scan(START, [BOX]))
        rig.next_empty_path()
    finally:
        release.set()
    rig.next_path(is_detour)


def test_a_stream_of_changing_scans_does_not_starve_a_long_search(rig):
    start = (1.05, 1.05, 0.0)
    drive(rig, serpentine(700), (69.0, 69.0), start, algorithm="dijkstra", deadline=0.002)
    steps = iter(range(10**6))

    def has_path():
        x = 2.5 + next(steps) % 7 / 5
        rig.put_scan(scan(start, [(x, 0.1, x + 0.2, 0.3)]))
        return rig.paths and len(rig.paths[-1].poses)

    wait_for(has_path)
    assert next(steps) > 3


def test_noisy_scans_do_not_make_the_route_flap_between_two_equal_ways(rig):
    drive(rig, room())
    rng, seen = np.random.default_rng(0), scan(START, [BOX, *walls(0.1, 0.1, 9.9, 5.9)], 1080)
    rig.put_scan(seen)
    rig.next_path(is_detour)
    first = len(rig.paths) - 1
    for _ in range(60):
        rig.tf.link("map", "base_link", *(START[:2] + rng.normal(0, 0.02, 2)))
        rig.put_scan(seen | {"ranges": seen["ranges"] + rng.normal(0, 0.005, 1080)})
        sleep(0.01)
    assert len({path.poses[:, 1].mean() > START[1] for path in rig.paths[first:]}) == 1


def test_a_sensor_that_falls_silent_withdraws_the_path_until_it_is_back(rig):
    drive(rig, room())
    rig.next_path()
    rig.put_scan(scan(START, [BOX]))
    rig.next_path(is_detour)
    rig.tf.time += 1.1
    rig.next_empty_path()
    rig.wait_for_report("SENSOR_ERROR", "'scan'", "silent")
    rig.put_scan(scan(START, []))
    rig.next_path(is_straight)


def test_no_sensor_is_read_while_the_pose_is_an_initialpose(rig):
    rig.drive(room())
    rig.put_scan(scan(START, [BOX]))
    wait_for(lambda: not rig.runtime.sensors.buffer.is_waiting)
    rig.tf.time += 5
    rig.runtime.set_goal(stamped(8.05, 3.05))
    assert is_straight(rig.next_path(lambda poses: not len(poses) or poses[-1, 0] < 9))
    assert rig.sensor_warnings == [""]


def test_marks_outlive_a_new_planner_but_not_their_frame_or_their_sensor(rig):
    def count():
        return rig.on_worker(lambda state: (state.planner.cost_grid().data == 100).sum())

    drive(rig, room())
    rig.put_scan(scan(START, [BOX]))
    before = wait_for(count)
    rig.runtime.inputs.start_over()
    assert count() == before
    rig.put_map(room(), "other")
    assert count() == 0
    rig.put_map(room())
    rig.configure(scan_topics=["front"])
    assert count() == 0


@pytest.fixture
def slam(request):
    return read_parameters(request.config.rootpath / "config/slam.yaml")


@pytest.mark.parametrize("body", [{}, {"footprint": "[[0.3, 0.2], [-0.3, 0], [0.3, -0.2]]"}])
def test_a_goal_past_the_edge_is_driven_to_as_the_map_grows(rig, slam, body):
    goal = (20.05, 3.05, 0.0)
    drive(rig, room(), goal, **slam, **body)
    path = rig.next_path()
    assert path[-1] == pytest.approx(goal)
    assert not rig.runtime.inputs.blocks(path, "map")
    grown = room(np.s_[10:70, 140], shape=(80, 170))
    rig.put_map(Grid(grown.data, 0.1, (-0.53, -1.02, 0.0)))
    assert rig.runtime.inputs.blocks(path, "map")
    assert rig.next_path(is_detour)[-1] == pytest.approx(goal)


def test_the_robot_requests_patches_and_marks_may_be_past_the_edge_too(rig):
    start = (-6.05, 3.05, 0.0)
    drive(rig, room(), start=start)
    rig.wait_for_report("START_OUTSIDE_MAP")
    rig.configure(plan_beyond_map=True)
    rig.next_path(is_straight)
    rig.put_scan(scan(start, [(-4.0, 2.5, -3.6, 3.6)]))
    rig.next_path(is_detour)
    rig.runtime.inputs.put_patch(Patch(10, 20, np.full((1, 1), 100, np.int8)))
    assert rig.ask(stamped(5, -9), stamped(5, 20)).report.state is Status.OK
    assert rig.on_worker(lambda state: state.planner.cell_costs([(2.05, 1.05)])) == 254
    rig.runtime.set_goal(stamped(1e5, 1e5))
    rig.wait_for_report("GOAL_OUTSIDE_MAP", "25,000,000 cells")
    rig.configure(plan_beyond_map=False)
    assert rig.on_worker(lambda state: state.planner.grid.data.shape) == (60, 100)

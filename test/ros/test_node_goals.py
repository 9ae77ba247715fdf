"""The life of a goal, seen through the topics."""

import itertools
import threading

import numpy as np
import pytest
from ros_harness import result, wait_for

# isort: split
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from floors import GOAL, PILLAR, START, WALL, is_detour, is_straight, room, serpentine
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from nav_msgs.msg import OccupancyGrid
from nav_msgs.srv import GetPlan
from std_srvs.srv import Trigger

from astar_planner import Planner, Settings
from astar_planner.ros.message_conversions import poses_from_msg
from astar_planner.ros.qos import LATCHED

FAR_GOAL = (1.0, 99.0, 0.0)
"""The other end of `serpentine(1000)`."""


@pytest.fixture
def held_up(monkeypatch):
    """Hold the worker inside one of the planner's methods, as a huge map would."""
    releases = []

    def hold(planner, method):
        original, entered, release = getattr(planner, method), threading.Event(), threading.Event()
        releases.append(release)

        def slow(*arguments, **options):
            entered.set()
            release.wait()
            return original(*arguments, **options)

        monkeypatch.setattr(planner, method, slow)
        return entered, release

    yield hold
    for release in releases:
        release.set()


def workers_planner(rig):
    return rig.planner.runtime.worker.call(lambda state: state.planner, urgent=True).result()


@pytest.mark.parametrize("order", list(itertools.permutations(["map", "pose", "goal"])))
def test_map_pose_and_goal_in_any_order_give_the_librarys_path(rig, order):
    rig.start_planner(deadline=0)
    send = {
        "map": lambda: rig.send_map(room(PILLAR)),
        "pose": lambda: rig.send_initial_pose(*START),
        "goal": lambda: rig.send_goal(*GOAL),
    }
    send[order[0]](), send[order[1]]()
    missing = {"map": "WAITING_FOR_MAP", "pose": "WAITING_FOR_POSE", "goal": "IDLE"}
    rig.wait_for_state(missing[order[2]], order[2])
    send[order[2]]()
    planner = Planner(Settings(deadline=0))
    planner.set_map(room(PILLAR))
    assert rig.next_path() == pytest.approx(planner.plan(START, GOAL).poses, abs=1e-9)


def test_a_closed_way_withdraws_the_path_and_an_open_one_brings_it_back(rig):
    rig.start_driving(room())
    rig.send_map(room(PILLAR))
    rig.next_path(is_detour)
    rig.send_map(room(WALL))
    rig.next_empty_path()
    rig.wait_for_state("NO_PATH")
    rig.send_map(room())
    rig.next_path(is_straight)


def test_the_path_repeats_from_the_robot_until_it_arrives(rig):
    rig.start_driving(room(), transform_tolerance=60)
    rig.send_odometry(4.0, 3.1, 0.2)
    assert rig.next_path(lambda path: path[0, 0] > 3)[0] == pytest.approx((4.0, 3.1, 0.2))
    assert len([s for s in rig.statuses if s.message.startswith("OK")]) == 1, "it searched again"
    rig.send_odometry(9.0, 3.0, 0.1)
    rig.next_empty_path()
    rig.wait_for_state("GOAL_REACHED")


def test_cancelling(rig):
    rig.start_driving(room())
    assert rig.call(Trigger, "cancel").success
    rig.next_empty_path()
    rig.wait_for_state("CANCELLED")
    assert "no goal" in rig.call(Trigger, "cancel").message
    rig.send_goal(*GOAL)
    rig.next_path()


def test_the_newest_goal_wins(rig):
    rig.start_driving(serpentine(1000), deadline=0, algorithm="dijkstra")
    for near in [(3.0, 3.0, 0.0), (5.0, 3.0, 0.0), (7.0, 3.0, 0.0)]:
        rig.send_goal(*FAR_GOAL)
        rig.send_goal(*near)
        rig.next_path(lambda path, near=near: len(path) and tuple(path[-1]) == near)
    assert tuple(rig.next_path(lambda _: True)[-1]) == near


@pytest.mark.parametrize("deadline", [0, 0.05, 60])
def test_a_replaced_or_blocked_path_goes_while_the_search_runs_on(rig, held_up, deadline):
    rig.start_driving(room(), deadline=deadline)
    _, release = held_up(workers_planner(rig), "plan")
    rig.send_map(room(PILLAR))
    rig.next_empty_path()
    rig.wait_for_state("PLANNING")
    release.set()
    rig.next_path(is_detour)
    release.clear()
    rig.send_goal(9.0, 5.0)
    rig.next_empty_path()
    release.set()
    assert tuple(rig.next_path()[-1]) == (9.0, 5.0, 0.0)


@pytest.mark.parametrize("busy_with", ["set_map", "plan_aside"])
def test_a_busy_worker_leaves_a_valid_path_standing_but_not_a_blocked_one(rig, held_up, busy_with):
    rig.start_driving(room())
    entered, release = held_up(workers_planner(rig), busy_with)
    rig.client(GetPlan, "get_plan").call_async(GetPlan.Request(goal=rig.stamped(5, 5)))
    rig.send_map(room(np.s_[0, 0]))
    wait_for(entered.is_set)
    diagnostics = rig.listen(DiagnosticArray, "diagnostics")
    wait_for(lambda: len(diagnostics) > 1)  # Many deadlines have passed.
    assert all(path.poses for path in rig.paths[rig.paths_read :])
    rig.send_map(room(PILLAR))
    rig.next_empty_path()
    release.set()
    assert is_detour(rig.next_path())


def test_a_path_found_on_an_old_map_does_not_go_out(rig, held_up):
    rig.start_driving(room(), goal=(2.0, 5.0, 0.0))
    entered, release = held_up(workers_planner(rig), "plan")
    rig.send_goal(*GOAL)
    wait_for(entered.is_set)
    rig.change_map(room(PILLAR))
    release.set()
    assert is_detour(rig.next_path(lambda path: len(path) and path[-1, 0] > 9))


def test_nor_does_one_that_a_map_blocks_while_the_map_before_is_being_taken_in(rig, held_up):
    rig.start_driving(room(), goal=(2.0, 5.0, 0.0))
    planner = workers_planner(rig)
    (searching, end_search), (taking_in, end_intake) = (
        held_up(planner, method) for method in ("plan", "set_map")
    )
    rig.send_goal(*GOAL)
    wait_for(searching.is_set)
    rig.change_map(room(np.s_[0, 0]))
    end_search.set()
    wait_for(taking_in.is_set)
    rig.change_map(room(PILLAR))
    end_intake.set()
    assert is_detour(rig.next_path(lambda path: len(path) and path[-1, 0] > 9))


def test_nor_is_one_given_as_a_reply(rig, held_up):
    rig.start_with(room())
    entered, release = held_up(workers_planner(rig), "plan_aside")
    call = GetPlan.Request(start=rig.stamped(*START), goal=rig.stamped(*GOAL))
    reply = rig.on_executor(rig.client(GetPlan, "get_plan").call_async, call)
    wait_for(entered.is_set)
    rig.change_map(room(PILLAR))
    release.set()
    assert is_detour(poses_from_msg(result(reply).plan))


def test_a_repair_that_overruns_its_deadline_stops_the_robot_and_then_finishes(rig):
    grid = serpentine(400)
    path = rig.start_driving(grid, goal=(1.0, 39.0, 0.0), deadline=1e-5)
    row, col = map(int, grid.to_cells(*path[-400, :2]))
    grid.data[row, col] = 100
    rig.send_map(grid)
    rig.next_empty_path()
    assert np.hypot(*(rig.next_path() - path[-400])[:, :2].T).min() > 0.2
    assert any(status.message.startswith("TIMEOUT") for status in rig.statuses)


def test_a_failing_worker_withdraws_the_path_and_starts_again(rig, monkeypatch):
    rig.start_driving(room())
    monkeypatch.setattr(workers_planner(rig), "plan", lambda *_, **__: 1 / 0)
    rig.send_map(room(PILLAR))
    rig.next_empty_path()
    assert is_detour(rig.next_path())
    (failure,) = (s for s in rig.statuses if s.message.startswith("INTERNAL_ERROR"))
    assert "ZeroDivisionError" in failure.message
    assert failure.level == DiagnosticStatus.ERROR


def test_status_diagnostics_and_the_grids_for_rviz(rig):
    rig.start_driving(room(PILLAR), deadline=0)
    rig.wait_for_state("OK")
    assert (rig.values["bound"], rig.values["repaired"]) == ("1.0", "false")
    assert float(rig.values["cost"]) > 8
    assert int(rig.values["expansions"]) > 80
    assert float(rig.values["time"]) > 0
    diagnostics = rig.listen(DiagnosticArray, "diagnostics")
    costmaps = rig.listen(OccupancyGrid, "astar_planner/costmap", LATCHED)
    explored = rig.listen(OccupancyGrid, "astar_planner/explored", LATCHED)
    wait_for(lambda: diagnostics and costmaps and explored)
    assert diagnostics[-1].status[0].message == rig.status
    assert {0, 99, 100} < set(costmaps[0].data)
    assert set(explored[0].data) == {0, 100}
    rig.send_map(room(PILLAR, np.s_[30, 20]))
    wait_for(lambda: costmaps[-1].data[30 * 100 + 20] == 100)
    assert rig.values["repaired"] == "true"


def test_idle_time_builds_landmarks(rig):
    rig.start_driving(serpentine(200), deadline=0)

    def is_prepared(state):
        return state.preparation.due == np.inf and state.planner.prepare(stop=lambda: True)

    wait_for(lambda: rig.planner.runtime.worker.call(is_prepared, urgent=False).result())


def test_the_lifecycle(rig):
    def change(name):
        transition = Transition(id=getattr(Transition, f"TRANSITION_{name}"))
        return rig.call(ChangeState, "change_state", transition=transition).success

    rig.start_planner(autostart=False)
    rig.send_map(room())
    rig.send_initial_pose(*START)
    assert not change("ACTIVATE")
    for _ in range(2):
        assert change("CONFIGURE")
        rig.wait_for_state("IDLE", "not active")
        rig.send_goal(5.0, 5.0)
        rig.wait_for_refusal("a goal", "not active")
        assert not rig.call(GetPlan, "get_plan", goal=rig.stamped(*GOAL)).plan.poses
        assert change("ACTIVATE")
        rig.send_goal(*GOAL)
        assert is_straight(rig.next_path())
        assert change("DEACTIVATE")
        rig.next_empty_path()
        assert change("CLEANUP")
        assert rig.planner.runtime.inputs.frame == ""
    assert change("UNCONFIGURED_SHUTDOWN")
    assert not len(poses_from_msg(rig.paths[-1]))


def test_the_status_names_the_metres_of_unknown_space(rig):
    rig.start_driving(room(np.s_[:, 45:55], value=-1))
    rig.wait_for_state("OK", "1.00 m of it lie in unknown space")
    assert float(rig.values["unknown_length"]) == pytest.approx(1.0, abs=0.01)


def test_with_too_little_memory_to_prepare_it_plans_on_unprepared(rig, monkeypatch):
    attempts = []

    def prepare(*_, **__):
        attempts.append(True)
        raise MemoryError

    Planner()
    monkeypatch.setattr(Planner, "prepare", prepare)
    rig.start_driving(room())
    wait_for(lambda: attempts)
    rig.send_map(room(PILLAR))
    rig.next_path(is_detour)
    assert not any(status.message.startswith("INTERNAL_ERROR") for status in rig.statuses)

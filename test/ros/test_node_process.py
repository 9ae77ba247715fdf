"""What only a process of its own can show: parameter files, the log, signals and exit codes."""

import signal
from pathlib import Path

import pytest
from ros_harness import PATIENCE, wait_for

# isort: split
from diagnostic_msgs.msg import DiagnosticArray
from floors import GOAL, PILLAR, START, WALL, is_detour, is_straight, room
from nav_msgs.srv import GetPlan

from astar_planner import Planner, Settings
from astar_planner.ros.message_conversions import to_grid_msg


def parameter_file(folder, *lines, shared=()):
    sections = {"/**": shared, "/**/astar_planner": lines}
    path = folder / "parameters.yaml"
    path.write_text(
        "".join(
            f"{name}:\n  ros__parameters:\n" + "".join(f"    {line}\n" for line in section)
            for name, section in sections.items()
            if section
        )
    )
    return "--params-file", path


def expansions(grid, **settings):
    planner = Planner(Settings(**settings))
    planner.set_map(grid)
    return planner.plan(START, GOAL).expansions


def test_a_whole_run_through_the_topics_alone(rig, tmp_path):
    ours = ("weight: 2", "heuristic: euclidean", "deadline: 0")
    shared = ("use_sim_time: false", "wheel_separation: 0.3", "qos_overrides./tf.depth: 5")
    process = rig.start_process(*parameter_file(tmp_path, *ours, shared=shared))
    rig.wait_for_planner()

    corner = room((slice(10, 60), 30))
    rig.drive(corner)
    rig.wait_for_state("OK")
    assert 1 < float(rig.values["bound"]) <= 2
    tuned = expansions(corner, weight=2, heuristic="euclidean")
    assert int(rig.values["expansions"]) == tuned
    assert tuned not in (expansions(corner, weight=2), expansions(corner, heuristic="euclidean"))

    rig.send_map(room())
    rig.next_path(is_straight)
    rig.send_map(room(PILLAR))
    rig.next_path(is_detour)
    rig.send_map(room(WALL))
    rig.next_empty_path()
    malformed = to_grid_msg(room(), rig.header())
    malformed.info.height = 61
    rig.send_map(malformed)
    rig.wait_for_refusal("a map", "length")
    rig.next_empty_path()
    rig.wait_for_state("NO_PATH")
    rig.send_map(room())
    rig.next_path(is_straight)

    wait_for(lambda: process.popen.send_signal(signal.SIGINT) or process.popen.poll() is not None)
    assert process.popen.returncode == 0
    rig.next_empty_path()
    assert "Traceback" not in process.output
    assert "Refused a map" in process.output
    assert "Ignored 'wheel_separation'" in process.output
    assert process.output.count("NO_PATH") == 1


@pytest.mark.parametrize(
    ("ours", "shared", "words"),
    [
        (["heuristic: octil"], [], ["heuristic", "'octile'"]),
        ([], ["wieght: 2.0"], ["'wieght'", "'weight'"]),
        (["weight: [1"], [], ["parameters.yaml"]),
    ],
)
def test_a_bad_parameter_file_is_refused_without_a_traceback(rig, tmp_path, ours, shared, words):
    process = rig.start_process(*parameter_file(tmp_path, *ours, shared=shared))
    assert process.popen.wait(PATIENCE) == 2
    assert "Traceback" not in process.output
    assert all(word in process.output.splitlines()[-1] for word in words), process.output


def test_while_compiling_it_answers_and_ends_cleanly(rig, tmp_path):
    process = rig.start_process(env={"NUMBA_CACHE_DIR": str(tmp_path)})
    wait_for(lambda: "Compiling" in process.output, lambda: f"compiling in {process.output}")
    assert rig.set_parameters(weight=2).successful
    rig.send_goal(*GOAL)
    diagnostics = rig.listen(DiagnosticArray, "diagnostics")
    wait_for(lambda: len(diagnostics) > 1)
    rig.wait_for_state("WAITING_FOR_MAP", "kernels")
    assert process.stop(signal.SIGTERM) == 0
    assert "Traceback" not in process.output


def test_without_the_optional_packages_it_runs_and_says_once_what_is_off(rig):
    hidden = ["nav2_msgs", "map_msgs", "tf2_ros"]
    program = (
        f"import sys; sys.modules.update(dict.fromkeys({hidden}));"
        "from astar_planner.ros.planner_main import main; main()"
    )
    process = rig.start_process("-p", "follow_path:=true", python=("-c", program))
    rig.wait_for_planner()
    assert is_straight(rig.drive(room()))
    assert rig.call(GetPlan, "get_plan", goal=rig.stamped(5, 5)).plan.poses
    assert [process.output.count(f"Without {name},") for name in hidden] == [1, 1, 1]
    rig.wait_for_state("CONTROLLER_ERROR", "nav2_msgs")
    assert process.stop() == 0


def test_the_released_parameter_file_loads_and_a_radius_with_no_margin_is_warned_of(rig):
    released = Path(__file__).parent / "data/released_planner.yaml"
    process = rig.start_process("--params-file", released)
    rig.wait_for_planner()
    assert is_detour(rig.drive(room(PILLAR)))
    assert "no margin" not in process.output
    assert rig.set_parameters(robot_radius=0.7).successful
    assert "inflation_radius 0.7 m leaves no margin round robot_radius 0.7 m" in process.output

"""Run the planner, the follower and sim_node as three processes, and film the drive.

Exits with 0 if the robot arrives, 1 on a collision or a missed goal, and 2 on bad input.
"""

import argparse
import json
import logging
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic

import rclpy
from rclpy.signals import SignalHandlerOptions

from astar_planner.core.settings import Settings
from astar_planner.demo.animation import save_gif
from astar_planner.demo.recorder_node import RecorderNode
from astar_planner.demo.robot_settings import ROBOT_SETTINGS
from astar_planner.files.parameter_file import (
    belongs_to_ros,
    read_follower_parameters,
    read_parameters,
    ros_value,
)
from astar_planner.maps.marks import load_marks_kernels
from astar_planner.planner import Planner
from astar_planner.ros.local_discovery import isolate_discovery

_BRISK = {"max_linear_vel": 1.0, "max_angular_vel": 1.5}  # Unless the parameter file has limits.
_BAD_INPUT = 2


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m astar_planner.demo", description=__doc__)
    parser.add_argument("--map", default="", help="a map file (default: a built-in one)")
    parser.add_argument("--explore", action="store_true", help="start with an unknown map")
    parser.add_argument("--params", help="a parameter file, which also describes the robot")
    parser.add_argument("--gif", type=Path, default=Path("demo.gif"), help="default: %(default)s")
    parser.add_argument("--size", type=int, default=640, help="pixels (default: %(default)s)")
    parser.add_argument("--timeout", type=float, default=180, help="seconds (default: %(default)s)")
    options = parser.parse_args()
    try:
        given = _BRISK | (read_parameters(options.params) if options.params else {})
        own = read_follower_parameters(options.params, "") if options.params else {}
        for_follower = given | {name: own[name] for name in own if not belongs_to_ros(name)}
        settings = Settings().updated(given)
    except ValueError as error:
        parser.error(str(error))

    logging.basicConfig(format="%(message)s")
    Planner(settings)  # Compile here, before the time begins to run.
    load_marks_kernels()
    isolate_discovery()
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    recorder = RecorderNode(settings.xy_goal_tolerance)
    robot = {name: value for name, value in for_follower.items() if name in ROBOT_SETTINGS}
    sim_arguments = _overrides(**robot, map=options.map, explore=options.explore)
    with (
        _node("demo.sim_node", sim_arguments) as sim,
        _node("ros.planner_main", _overrides(**given)) as planner,
        _node("ros.follower_main", _overrides(**for_follower)) as follower,
    ):
        failure = _watch(recorder, [planner, follower, sim], options.timeout)
    if _BAD_INPUT in (planner.returncode, follower.returncode, sim.returncode):
        return _BAD_INPUT  # The node has said why.

    print(f"\n{recorder.summary()}")
    if recorder.snapshots and recorder.goal is not None:
        save_gif(recorder.snapshots, recorder.goal, settings, options.gif, options.size)
        print(f"Film:       {options.gif}")
    print(failure or "The robot reached its goal with no collision.")
    return 1 if failure else 0


def _overrides(**parameters: object) -> list[str]:
    """ROS reads each value as YAML, so a file's name is quoted."""
    values = {name: ros_value(value) for name, value in parameters.items()}
    rules = (f"{name}:={json.dumps(v, ensure_ascii=False)}" for name, v in values.items())
    return [word for rule in rules for word in ("-p", rule)]


@contextmanager
def _node(module: str, arguments: list[str]) -> Iterator["subprocess.Popen[bytes]"]:
    command = [sys.executable, "-m", f"astar_planner.{module}", "--ros-args", *arguments]
    with subprocess.Popen(command) as process:
        try:
            yield process
        finally:
            process.terminate()


def _watch(recorder: RecorderNode, nodes: list["subprocess.Popen[bytes]"], seconds: float) -> str:
    """Return what went wrong, or nothing once the robot has arrived."""
    deadline = monotonic() + seconds
    while not recorder.collision:
        if recorder.arrived:
            return ""
        if any(node.poll() is not None for node in nodes):
            return "A node ended before the robot reached its goal."
        if monotonic() > deadline:
            statuses = f"Planner: {recorder.planner_status}\nFollower: {recorder.follower_status}"
            return f"The goal was not reached in {seconds:g} s.\n{statuses}"
        rclpy.spin_once(recorder, timeout_sec=0.1)
    return recorder.collision


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)

"""Run planner_node and sim_node as two processes, watch the robot drive, and film it.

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
from astar_planner.files.parameter_file import read_parameters
from astar_planner.planner import Planner
from astar_planner.ros.local_discovery import isolate_discovery

_SPEED = 2.0  # Metres per second.
_BAD_INPUT = 2


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--map", default="", help="a map file (default: a built-in office)")
    parser.add_argument("--explore", action="store_true", help="start with an unknown map")
    parser.add_argument("--params", help="a parameter file for the planner")
    parser.add_argument("--gif", type=Path, default=Path("demo.gif"), help="default: %(default)s")
    parser.add_argument("--size", type=int, default=640, help="pixels (default: %(default)s)")
    parser.add_argument("--timeout", type=float, default=120, help="seconds (default: %(default)s)")
    options = parser.parse_args()
    try:
        given = read_parameters(options.params) if options.params else {}
        settings = Settings().updated(given)
    except ValueError as error:
        parser.error(str(error))

    logging.basicConfig(format="%(message)s")
    Planner()  # Compile here, once, rather than in both nodes.
    isolate_discovery()
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    recorder = RecorderNode(settings.xy_goal_tolerance)
    planner_arguments = _overrides(**given)
    sim_arguments = _overrides(map=options.map, explore=options.explore, speed=_SPEED)
    with (
        _node("ros.planner_main", planner_arguments) as planner,
        _node("demo.sim_node", sim_arguments) as sim,
    ):
        failure = _watch(recorder, [planner, sim], options.timeout)
    if _BAD_INPUT in (planner.returncode, sim.returncode):
        return _BAD_INPUT  # The node has said why.

    print(f"\n{recorder.summary()}")
    recorder.record()
    if recorder.snapshots and recorder.goal is not None:
        save_gif(recorder.snapshots, recorder.goal, settings, options.gif, options.size)
        print(f"Film:       {options.gif}")
    print(failure or "The robot reached its goal with no collision.")
    return 1 if failure else 0


def _overrides(**parameters: object) -> list[str]:
    """ROS reads each value as YAML, so a file's name is quoted."""
    rules = (f"{name}:={json.dumps(v, ensure_ascii=False)}" for name, v in parameters.items())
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
            return f"The goal was not reached in {seconds:g} s. {recorder.planner_status}"
        rclpy.spin_once(recorder, timeout_sec=0.1)
    return recorder.collision


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)

"""A workspace that plain colcon has built runs on a Python with everything but Numba."""

import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
HIDE_NUMBA = """
import sys

class Finder:
    def find_spec(name, path, target=None):
        if name in ("numba", "llvmlite"):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)

sys.meta_path.insert(0, Finder)
"""
PLAN = ["plan", "office.yaml", "--start", "1", "1", "--goal", "2", "2"]
REMEDY = "scripts/build_workspace.py"
needs_rclpy = pytest.mark.skipif(find_spec("rclpy") is None, reason="rclpy is not installed")


def without_numba(code):
    command = [sys.executable, "-c", HIDE_NUMBA + code]
    local = os.environ | {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_LOCALHOST_ONLY": "1"}
    return subprocess.run(command, capture_output=True, text=True, timeout=120, env=local)


def test_the_library_raises_an_import_error_with_the_remedy():
    result = without_numba(
        "try: from astar_planner import Planner\nexcept ModuleNotFoundError as error: print(error)"
    )
    assert "needs Numba" in result.stdout
    assert REMEDY in result.stdout


@pytest.mark.parametrize(
    "code",
    [
        f"from astar_planner.cli import main; sys.exit(main({PLAN}))",
        pytest.param("from astar_planner.ros.planner_main import main; main()", marks=needs_rclpy),
    ],
    ids=["command line", "planner node"],
)
def test_an_executable_prints_the_remedy_and_no_traceback(code):
    result = without_numba(code)
    assert result.returncode == 2
    assert REMEDY in result.stderr
    assert "Traceback" not in result.stderr


def test_what_the_launch_files_import_needs_no_numba():
    """`ros2 launch` runs on the system's Python, even where the nodes do not."""
    files = [*ROOT.glob("launch/*.py"), ROOT / "astar_planner/ros/launch_nodes.py"]
    text = "".join(file.read_text() for file in files)
    modules = set(re.findall(r"^from (astar_planner\S*) import", text, re.MULTILINE))
    modules.remove("astar_planner.ros.launch_nodes")  # It needs `launch`, which the wheels lack.
    result = without_numba(f"import {', '.join(modules)}")
    assert result.returncode == 0, result.stderr

"""The demo as `make demo` runs it: planner_node and sim_node as processes, over DDS."""

import re
import subprocess
import sys

import pytest
from PIL import Image

pytest.importorskip("rclpy")
pytestmark = pytest.mark.heavy


def run_demo(folder, *arguments, settings=None):
    if settings:
        (folder / "params.yaml").write_text(f"/**: {{ros__parameters: {{{settings}}}}}")
        arguments = (*arguments, "--params", "params.yaml")
    command = [sys.executable, "-m", "astar_planner.demo", "--size", "200", *arguments]
    demo = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)
    assert "Traceback" not in demo.stderr
    return demo


def test_the_robot_drives_round_surprises_to_its_goal(tmp_path):
    demo = run_demo(tmp_path)
    assert demo.returncode == 0, demo.stdout + demo.stderr
    assert int(re.search(r"Surprises: +(\d+)", demo.stdout)[1]) >= 3
    assert int(re.search(r"Repairs: +(\d+)", demo.stdout)[1]) >= 3
    with Image.open(tmp_path / "demo.gif") as film:
        assert film.n_frames > 10


def test_a_collision_fails_the_demo(tmp_path):
    demo = run_demo(tmp_path, settings="robot_radius: 0.0, inflation_radius: 0.0")
    assert demo.returncode == 1
    assert "The robot collided at" in demo.stdout


def test_a_missed_goal_fails_the_demo(tmp_path):
    demo = run_demo(tmp_path, "--timeout", "2", settings="robot_radius: 0.9")
    assert demo.returncode == 1
    assert "The goal was not reached" in demo.stdout


def test_a_missing_map_is_named(tmp_path):
    demo = run_demo(tmp_path, "--map", "Büro 2: east.yaml")
    assert demo.returncode == 2
    assert "Büro 2: east.yaml" in demo.stderr

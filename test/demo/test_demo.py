"""The demo as `make demo` runs it: three nodes as processes, over DDS."""

import re
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

pytest.importorskip("rclpy")


def run_demo(folder, *arguments, settings=None):
    if settings:
        (folder / "params.yaml").write_text(f"/**: {{ros__parameters: {{{settings}}}}}")
        arguments = (*arguments, "--params", "params.yaml")
    command = [sys.executable, "-m", "astar_planner.demo", "--size", "200", *arguments]
    demo = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)
    assert "Traceback" not in demo.stderr
    return demo


@pytest.fixture
def hall(tmp_path):
    """The arguments for a floor of 7 x 3 m, which has room for a box."""
    pixels = np.pad(np.full((30, 70), 254, np.uint8), 1)
    Image.fromarray(pixels).save(tmp_path / "hall.png")
    (tmp_path / "hall.yaml").write_text(
        "{image: hall.png, resolution: 0.1, origin: [0, 0, 0], negate: 0,"
        " occupied_thresh: 0.65, free_thresh: 0.2}"
    )
    return "--map", "hall.yaml"


def test_the_robot_drives_round_a_box_to_its_goal(tmp_path, hall):
    demo = run_demo(tmp_path, *hall, settings="max_linear_accel: 2, max_angular_vel: 3")
    assert demo.returncode == 0, demo.stdout + demo.stderr
    assert int(re.search(r"Surprises: +(\d+)", demo.stdout)[1]) >= 1
    assert int(re.search(r"Repairs: +(\d+)", demo.stdout)[1]) >= 1
    with Image.open(tmp_path / "demo.gif") as film:
        assert film.n_frames > 10


def test_without_its_laser_it_collides_and_the_demo_fails(tmp_path, hall):
    demo = run_demo(tmp_path, *hall, settings="scan_topics: []")
    assert demo.returncode == 1
    assert "The robot collided at" in demo.stdout


def test_a_missed_goal_fails_the_demo(tmp_path):
    demo = run_demo(tmp_path, "--timeout", "0.1")
    assert demo.returncode == 1
    assert "The goal was not reached" in demo.stdout


def test_a_missing_map_is_named(tmp_path):
    demo = run_demo(tmp_path, "--map", "Büro 2: east.yaml")
    assert demo.returncode == 2
    assert "Büro 2: east.yaml" in demo.stderr

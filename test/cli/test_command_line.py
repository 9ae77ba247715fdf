"""The installed command runs as a process; the long list of bad inputs calls its `main`."""

import fcntl
import json
import os
import pty
import shlex
import shutil
import signal
import struct
import subprocess
import sys
import sysconfig
import termios
from dataclasses import fields
from math import sqrt
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from astar_planner import Plan, __version__
from astar_planner.cli import main

QUERY = "room.yaml --start -1.45 -5e-1 --goal 1.45 -.5 -1.5"
SEARCHES = [
    "Dijkstra",
    "A*",
    "Weighted A* (2)",
    "Greedy",
    "A* with landmarks",
    "JPS",
    "Hierarchical A*",
    "Hierarchical A* (1.1)",
]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    """A room of 4 x 2 m round the origin, split by a wall with a door of 0.8 m at the top."""
    greys = np.full((20, 40), 254, np.uint8)
    greys[8:, 20] = 0
    Image.fromarray(greys).save(tmp_path / "room.png")
    texts = {
        "room.yaml": "image: room.png\nresolution: 0.1\norigin: [-2, -1, 0]\nnegate: 0\n"
        "occupied_thresh: 0.65\nfree_thresh: 0.196",
        "wide.yaml": "/**:\n  ros__parameters:\n    robot_radius: 1\n    use_sim_time: true",
        "a.map": "type octile\nheight 3\nwidth 4\nmap\n.@.@\n..@.\n....",
        "good.scen": f"version 1\n0 a.map 4 3 0 0 1 1 2\n0 a.map 4 3 0 0 3 1 {4 + sqrt(2):.5f}",
        "wrong.scen": "version 1\n0 a.map 4 3 0 0 1 1 1.41421\n0 a.map 4 3 0 0 2 0 4",
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)


def command(arguments):
    prefixes = os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)
    folders = [*(f"{p}/lib/astar_planner" for p in prefixes), sysconfig.get_path("scripts")]
    program = shutil.which("astar-planner", path=os.pathsep.join([*folders, os.environ["PATH"]]))
    assert program, "install the package first"
    return [program, *shlex.split(arguments)]


def installed(arguments):
    result = subprocess.run(command(arguments), capture_output=True, text=True, timeout=600)
    assert "Traceback" not in result.stderr
    return result.returncode, result.stdout, result.stderr


@pytest.fixture
def called(capsys):
    def called(arguments):
        try:
            status = main(shlex.split(arguments))
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return called


def strict_json(text):
    return json.loads(text, parse_constant=pytest.fail)


def test_help_and_version():
    assert installed("--version") == (0, f"astar-planner {__version__}\n", "")
    for name in ("", "plan", "compare", "scenario"):
        status, out, _ = installed(f"{name} --help")
        assert status == 0
        assert f"examples:\n  astar-planner {name}" in out


def test_help_imports_nothing_slow():
    program = "import sys, astar_planner.cli as c; c.build_parser(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"numpy", "numba", "PIL", "yaml"} & set(loaded)


def test_plan_prints_its_figures_and_draws():
    status, out, _ = installed(f"plan {QUERY} --picture 'my plan.PNG'")
    figures = dict(line.split(maxsplit=1) for line in out.splitlines()[:6])
    assert list(figures) == ["status", "length", "cost", "bound", "expansions", "time"]
    assert (status, figures["status"], figures["bound"]) == (0, "OK", "1.000")
    assert 3.5 < float(figures["length"].removesuffix(" m")) < 5.5
    with Image.open("my plan.PNG") as picture:
        assert picture.width > 900


def test_json_holds_the_whole_plan(called):
    status, out, _ = called(f"plan {QUERY} --json")
    plan = strict_json(out)
    assert (status, plan["status"], plan["repaired"]) == (0, "OK", False)
    assert list(plan) == [field.name for field in fields(Plan)]
    assert (plan["poses"][0][:2], plan["poses"][-1]) == ([-1.45, -0.5], [1.45, -0.5, -1.5])
    assert (plan["cells"][0][1], plan["cells"][-1][1]) == (5, 34)


def test_no_path_exits_1_with_valid_json_and_a_picture():
    status, out, _ = installed(f"plan {QUERY} --params wide.yaml --json --picture none.png")
    plan = strict_json(out)
    assert (status, plan["status"], plan["cost"], plan["poses"]) == (1, "NO_PATH", None, [])
    assert Path("none.png").exists()


def test_set_wins_over_the_parameter_file(called):
    changes = "--set Robot_Radius:=2e-1 --set 'deadline = 0' --set smooth=False"
    assert called(f"plan {QUERY} --params wide.yaml {changes}")[0] == 0


def test_a_nav2_file_gives_the_robots_size_and_says_so():
    Path("nav2.yaml").write_text(
        "global_costmap: {global_costmap: {ros__parameters: {robot_radius: 1.0}}}"
    )
    status, out, errors = installed(f"plan {QUERY} --params nav2.yaml --json")
    assert (status, strict_json(out)["poses"]) == (1, [])
    assert "robot_radius 1" in errors and "global_costmap" in errors
    status, _, errors = installed(f"plan {QUERY} --params nav2.yaml --set robot_radius=0.2")
    assert status == 0
    assert "robot_radius 1" not in errors


def test_a_file_for_a_costmap_keeps_the_robot_off_the_walls_of_an_ordinary_map(called):
    Path("nav2.yaml").write_text(
        "astar_planner: {ros__parameters: {map_type: costmap, robot_radius: 1.0}}"
    )
    status, out, errors = installed(f"plan {QUERY} --params nav2.yaml")
    assert (status, "NO_PATH" in out) == (1, True)
    assert "room.yaml is not inflated" in errors
    assert called(f"plan {QUERY} --params nav2.yaml --set map_type=costmap")[0] == 0

    values = np.zeros((20, 40), np.uint8)
    values[8:, 19:22] = 99, 100, 99
    Image.fromarray(values).save("room.png")
    Path("room.yaml").write_text(Path("room.yaml").read_text() + "\nmode: raw")
    assert installed(f"plan {QUERY} --params nav2.yaml")[::2] == (0, "")


def test_a_start_off_the_map_exits_1_with_the_bounds(called):
    status, out, _ = called("plan room.yaml --start -9 0 --goal 1 0 --picture off.png")
    assert status == 1
    assert "START_OUTSIDE_MAP" in out and "x from -2 to 2" in out


def test_a_timeout_says_how_to_finish(called):
    Image.new("L", (300, 300), 254).save("room.png")
    search = "--set deadline=1e-9 --set algorithm=dijkstra"
    status, out, _ = called(f"plan room.yaml --start 0 0 --goal 27 28 {search}")
    assert status == 1
    assert "TIMEOUT" in out and "--set deadline=0" in out


def table(out):
    return {line[:22].strip(): line[22:].split() for line in out.splitlines()[1:]}


def test_compare_runs_every_search_to_its_end():
    Path("hasty.yaml").write_text("astar_planner:\n  ros__parameters:\n    deadline: 1e-9")
    status, out, _ = installed(f"compare {QUERY} --params hasty.yaml --picture all.png")
    rows = table(out)
    assert (status, list(rows)) == (0, SEARCHES)
    costs = {name: float(row[3]) for name, row in rows.items()}
    for exact in ("A*", "A* with landmarks", "JPS", "Hierarchical A*"):
        assert costs[exact] == costs["Dijkstra"] == min(costs.values())
    assert int(rows["Greedy"][5]) < int(rows["A*"][5]) < int(rows["Dijkstra"][5])
    with Image.open("all.png") as picture:
        assert picture.width > 3 * 400


def test_compare_leaves_out_jps_on_a_four_connected_grid(called):
    _, out, _ = called(f"compare {QUERY} --set connectivity=4 --set weight=3")
    assert list(table(out)) == [name.replace("2", "3") for name in SEARCHES if name != "JPS"]


def test_compare_without_a_path_exits_1(called):
    status, out, _ = called(f"compare {QUERY} --params wide.yaml")
    assert (status, out.count("NO_PATH")) == (1, len(SEARCHES))


CAR = (
    "--set 'footprint=[[0.2,0.1], [0.2,-.1], [-.1,-.1], [-.1,.1]]' "
    "--set minimum_turning_radius=0.3 --set allow_reversing=true"
)


def test_with_headings_plan_prints_the_yaws_and_the_reversing(called):
    status, out, _ = called(f"plan room.yaml --start 1.2 0 0 --goal 1 0 0 {CAR} --picture car.png")
    assert status == 0
    assert "from        1.200 0.000, yaw 0.000\nto          1.000 0.000, yaw 0.000\n" in out
    assert "in reverse  0.200 m\ncusps       0\n" in out
    assert Path("car.png").exists()
    _, out, _ = called(f"plan room.yaml --start 1 -.1 --goal 1 .1 {CAR} --json")
    assert np.array(strict_json(out)["poses"])[:, 2] == pytest.approx(np.pi / 2)


def test_a_footprint_may_keep_the_quotes_that_ros_needs(called):
    footprint = """--set 'footprint:="[[3, 3], [3, -3], [-3, 0]]"'"""
    status, out, _ = called(f"plan {QUERY} {footprint} --picture blocked.png")
    assert (status, "the body is too near an obstacle" in out) == (1, True)


def test_with_headings_compare_runs_the_one_search_at_several_weights(called):
    status, out, _ = called(f"compare {QUERY} {CAR} --set weight=1.5 --set algorithm=greedy")
    rows = [line.split()[:3] for line in out.splitlines()[1:-1]]
    assert (status, rows) == (0, [["Lattice", f"({w})", "OK"] for w in (1, 1.2, 1.5, 2)])


def test_scenario_exits_1_on_a_mismatch_and_shows_no_bar_in_a_pipe():
    status, out, errors = installed("scenario wrong.scen")
    assert status == 1
    assert "line 2: published 1.41421, but found 2" in out
    assert "line 3: published 4, but NO_PATH" in out
    assert "0 of 2 lengths match" in out
    assert "queries" not in errors


def test_scenario_shows_a_bar_on_a_terminal():
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    out = subprocess.check_output(command("scenario good.scen"), stderr=theirs, text=True)
    os.close(theirs)
    assert "2 of 2 lengths match" in out
    assert b"0/2" in os.read(ours, 4096)
    os.close(ours)


def test_a_published_scenario(shared_maps, called):
    status, out, _ = called(f"scenario '{shared_maps}/movingai/den520d.map.scen'")
    assert (status, out.splitlines()[0]) == (0, "888 of 888 lengths match the published ones")


def test_bad_input_exits_2():
    assert installed(f"plan lost-{QUERY}") == (
        2,
        "",
        "astar-planner: error: lost-room.yaml: No such file or directory\n",
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "required: command"),
        ("fly", "invalid choice"),
        ("plan room.yaml --start 0 0", "required: --goal"),
        ("plan room.yaml --start 0 --goal 1 0", "--start must be (x, y)"),
        ("plan room.yaml --start 0 0 --goal 1 2 3 4", "--goal must be (x, y)"),
        ("plan room.yaml --start 0,5 0 --goal 1 0", "'0,5'"),
        ("plan room.yaml --start nan 0 --goal 1 0", "finite"),
        ("compare room.yaml --start 0 0 --goal 1 -inf", "finite"),
        ("plan room.png --start 0 0 --goal 1 0", "give the map's YAML file"),
        ("plan wide.yaml --start 0 0 --goal 1 0", "missing key: image"),
        (f"plan {QUERY} --set weight", "NAME=VALUE"),
        (f"plan {QUERY} --set wieght=2", "did you mean 'weight'"),
        (f"plan {QUERY} --set heuristic=octil", "did you mean 'octile'"),
        (f"plan {QUERY} --set footprint=[[1,1],[1,-1]]", "at least 3"),
        (f"plan {QUERY} --set weight=nan", "weight must be from"),
        (f"plan {QUERY} --set occupied_threshold=50.5", "whole number"),
        (f"plan {QUERY} --set inflation_radius=999", "limit"),
        (f"plan {QUERY} --params lost.yaml", "lost.yaml: No such file"),
        (f"plan {QUERY} --params room.yaml", "ros__parameters"),
        (f"plan {QUERY} --params room.png", "not UTF-8"),
        (f"plan {QUERY} --node r1", "--params"),
        (f"plan {QUERY} --picture plan.svg", "must end in .png"),
        (f"plan {QUERY} --picture lost/plan.png", "folder does not exist"),
        (f"compare {QUERY} --picture ./room.png", "the map's own image"),
        ("scenario a.map", "line 1 must hold"),
        ("scenario good.scen --set smooth=2", "true or false"),
    ],
)
def test_bad_input_gets_one_line(called, arguments, cause):
    status, out, errors = called(arguments)
    assert (status, out, errors.count("\n")) == (2, "", 1)
    assert cause in errors


def test_a_closed_pipe_ends_quietly():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command(f"plan {QUERY} --json"), **pipes) as process:
        process.stdout.close()
        assert b"Error" not in process.stderr.read()
    assert process.returncode == 141


def test_ctrl_c_ends_quietly():
    os.mkfifo("slow.yaml")
    arguments = command(f"plan {QUERY} --params slow.yaml")
    # A test run in the background would pass on its deafness to Ctrl-C.
    listen = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with (
        subprocess.Popen(arguments, **listen) as process,
        Path("slow.yaml").open("w"),  # Returns once the command has begun to read.
    ):
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130

"""The launch files, through the real `ros2 launch`."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path
from shutil import copytree
from xml.etree import ElementTree

import numpy as np
import pytest
from process import Process
from ros_harness import PATIENCE, Rig, result, wait_for

from astar_planner import Grid, Planner

# Importing launch would take over `logging` for every other test.
for package in ("launch_ros", "ros2launch"):
    if not find_spec(package):
        pytest.skip(f"{package} is not installed", allow_module_level=True)
tf2_ros = pytest.importorskip("tf2_ros")

# ruff: noqa: E402
from geometry_msgs.msg import PoseStamped, TransformStamped
from rcl_interfaces.srv import GetParameters

ROOT = Path(__file__).parents[2]
FLOOR = Grid(np.zeros((40, 80), np.int8), 0.1)


@pytest.fixture(scope="module")
def launch(tmp_path_factory):
    """Lay the checkout out as colcon installs it, and return a function that launches from it."""
    prefix = tmp_path_factory.mktemp("install")
    index = prefix / "share/ament_index/resource_index"
    executables = prefix / "lib/astar_planner"
    share = prefix / "share/astar_planner"
    for folder in (index, executables, share):
        folder.mkdir(parents=True)
    (index / "packages").symlink_to(ROOT / "resource")
    for folder in ("launch", "config"):
        copytree(ROOT / folder, share / folder)
    modules = {
        "planner": "ros.planner_main",
        "follower": "ros.follower_main",
        "sim": "demo.sim_node",
    }
    for name, module in modules.items():
        script = executables / f"{name}_node"
        script.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m astar_planner.{module} "$@"')
        script.chmod(0o755)
    environment = {"AMENT_PREFIX_PATH": f"{prefix}:{os.environ['AMENT_PREFIX_PATH']}"}
    Planner()  # Compile now, if need be, rather than within a test's patience.

    def start(rig, file, *options, **arguments):
        words = [f"{k}:={v}" for k, v in {"namespace": rig.namespace[1:], **arguments}.items()]
        ros2 = ("-c", "import sys, ros2cli.cli; sys.exit(ros2cli.cli.main())")
        target = [file] if isinstance(file, Path) else ["astar_planner", file]
        process = Process(
            *ros2, "launch", "--noninteractive", *options, *target, *words, env=environment
        )
        rig.callback(process.close)
        rig.callback(process.stop)
        return process

    return start


@pytest.fixture
def rig():
    with Rig() as rig:
        yield rig


def place_robot(rig, x, y):
    link = TransformStamped(header=rig.header(), child_frame_id="base_link")
    link.transform.translation.x, link.transform.translation.y = x, y
    tf2_ros.StaticTransformBroadcaster(rig.node).sendTransform(link)


def parameters(rig, *names):
    values = rig.call(GetParameters, "get_parameters", names=names).values
    return [value.double_value or value.bool_value for value in values]


def test_two_robots_share_a_map_and_a_parameter_file(launch, tmp_path):
    file = tmp_path / "robots.yaml"
    file.write_text("astar_planner:\n  ros__parameters:\n    pose_spacing: 0.5\n    weight: 2\n")
    with Rig() as first, Rig() as second:
        shared_map = f"{first.namespace}_map"
        robots = {first: 1.0, second: 3.0}
        processes = [
            launch(rig, "planner.launch.py", params_file=file, map_topic=shared_map)
            for rig in robots
        ]
        first.send_map(FLOOR, shared_map)
        for rig, y in robots.items():
            place_robot(rig, 1.0, y)
            rig.wait_for_state("IDLE")
            rig.send_goal(7.0, y)
        for rig, y in robots.items():
            path = rig.next_path()
            assert path[[0, -1], :2].tolist() == [[1.0, y], [7.0, y]]
            assert 12 <= len(path) <= 14
            assert parameters(rig, "weight", "use_sim_time") == [2.0, False]
        for process in processes:
            assert process.stop() == 0
            assert "process has finished cleanly" in process.output
            assert process.output.count("process started") == 1  # So nothing moves the robot.


def test_navigate_drives_by_the_planners_section_and_the_followers_own(launch, tmp_path):
    from follower_harness import FollowerRig

    file = tmp_path / "robot.yaml"
    file.write_text(
        "astar_follower: {ros__parameters: {max_linear_vel: 0.6}}\n"
        "astar_planner: {ros__parameters: {robot_radius: 0.3, max_linear_vel: 0.1}}\n"
    )
    with FollowerRig() as robot:
        robot.sending.remove("path")
        robot.base.pose = (1.0, 2.0, 0.0)
        process = launch(robot, "navigate.launch.py", params_file=file)
        robot.send_map(FLOOR)
        robot.start_robot()
        assert parameters(robot, "robot_radius", "max_linear_vel") == [0.3, 0.6]
        robot.send_goal(7.0, 2.0)
        robot.wait_until_moving()
        assert process.stop() == 0
        robot.wait_until_silent()
        assert process.output.count("process has finished cleanly") == 2


def test_a_footprint_without_quotes_reaches_the_node_as_text(launch, rig, tmp_path):
    footprint, file = "[[0.5, 0.0], [-0.5, 0.3], [-0.5, -0.3]]", tmp_path / "robot.yaml"
    file.write_text(f"/**: {{ros__parameters: {{footprint: {footprint}}}}}")
    launch(rig, "planner.launch.py", params_file=file)
    rig.wait_for_planner()
    (value,) = rig.call(GetParameters, "get_parameters", names=["footprint"]).values
    assert value.string_value == footprint


def test_a_robot_takes_its_own_section_and_the_argument_sets_the_clock(launch, rig, tmp_path):
    file = tmp_path / "robots.yaml"
    file.write_text(
        f"{rig.namespace}/astar_planner: {{ros__parameters: {{weight: 3, use_sim_time: false}}}}\n"
        "/other/astar_planner: {ros__parameters: {weight: 4.0}}\n"
    )
    launch(rig, "planner.launch.py", params_file=file, use_sim_time="True")
    assert parameters(rig, "weight", "use_sim_time") == [3.0, True]


@pytest.mark.parametrize(
    ("text", "cause"),
    [(None, "robot.yaml"), ("astar_planner: {ros__parameters: {wieght: 2.0}}", "mean 'weight'")],
)
def test_a_missing_or_misspelt_parameter_file_starts_no_node(launch, rig, tmp_path, text, cause):
    file = tmp_path / "robot.yaml"
    if text:
        file.write_text(text)
    process = launch(rig, "planner.launch.py", params_file=file)
    assert process.popen.wait(PATIENCE) != 0
    assert cause in process.output
    assert "process started" not in process.output


def test_a_robot_does_not_take_another_robots_section(launch, rig, tmp_path):
    file = tmp_path / "robots.yaml"
    file.write_text(
        "/**/astar_planner: {ros__parameters: {weight: 2.0}}\n"
        "/other/astar_planner: {ros__parameters: {weight: 4.0}}\n"
    )
    launch(rig, "planner.launch.py", params_file=file)
    assert parameters(rig, "weight") == [2.0]


def test_the_files_clock_reaches_a_node_in_a_namespace(launch, rig, tmp_path):
    file = tmp_path / "robot.yaml"
    file.write_text("astar_planner: {ros__parameters: {use_sim_time: True}}")
    launch(rig, "planner.launch.py", params_file=file)
    assert parameters(rig, "use_sim_time") == [True]


def test_a_nav2_file_that_ros_alone_cannot_read_gives_the_robots_size(launch, rig, tmp_path):
    file = tmp_path / "nav2_params.yaml"
    file.write_text(
        "/**: {ros__parameters: {use_sim_time: true}}\n"
        "<robot_namespace>/amcl: {ros__parameters: {size: &size 0.4, mixed: [1, a]}}\n"
        "global_costmap: {global_costmap: {ros__parameters: {robot_radius: *size}}}\n"
    )
    process = launch(rig, "planner.launch.py", params_file=file)
    assert parameters(rig, "robot_radius", "use_sim_time") == [0.4, True]
    assert process.output.count("robot_radius 0.4") == 1


INCLUDER = """
from launch import LaunchDescription
from launch.actions import IncludeLaunchDescription, OpaqueFunction
from launch_ros.actions import PushRosNamespace
from launch_ros.substitutions import FindPackageShare

def generate_launch_description():
    ours = [FindPackageShare("astar_planner"), "/launch/{file}"]
    return LaunchDescription([
        {before}
        IncludeLaunchDescription(ours, launch_arguments={arguments!r}.items()),
        OpaqueFunction(function=lambda c: print(sorted(c.launch_configurations), flush=True)),
    ])
"""
ARGUMENTS = ["params_file", "namespace", "map_topic", "use_sim_time", "rviz"]
FILES = {
    "planner.launch.py": [],
    "navigate.launch.py": [],
    "nav2.launch.py": [],
    "demo.launch.py": ["map", "explore"],
}


@pytest.mark.parametrize("file", FILES)
def test_an_includers_arguments_arrive_and_our_defaults_do_not_leak(launch, rig, tmp_path, file):
    includer = tmp_path / "robot.launch.py"
    given = {"rviz": "false", "use_sim_time": "true"}
    includer.write_text(INCLUDER.format(file=file, before="", arguments=given))
    process = launch(rig, includer)
    assert parameters(rig, "use_sim_time") == [True]
    wait_for(lambda: "'namespace'" in process.output)
    assert "['namespace', 'rviz', 'use_sim_time']" in process.output


def test_an_includers_namespace_chooses_the_robots_section(launch, rig, tmp_path):
    file, includer = tmp_path / "robots.yaml", tmp_path / "robot.launch.py"
    file.write_text(
        f"{rig.namespace}/astar_planner: {{ros__parameters: {{weight: 3.0}}}}\n"
        "/other/astar_planner: {ros__parameters: {weight: 4.0}}\n"
    )
    push = f"PushRosNamespace({rig.namespace!r}),"
    given = {"namespace": "", "params_file": str(file)}
    includer.write_text(INCLUDER.format(file="planner.launch.py", before=push, arguments=given))
    launch(rig, includer)
    assert parameters(rig, "weight") == [3.0]


@pytest.mark.parametrize("file", FILES)
def test_show_args_lists_every_argument(launch, rig, file):
    process = launch(rig, file, "--show-args")
    assert process.popen.wait(PATIENCE) == 0
    assert [name for name in ARGUMENTS + FILES[file] if f"'{name}':" not in process.output] == []


def test_the_demo_drives_off_by_tf(launch, rig, tmp_path):
    file = tmp_path / "tf.yaml"
    file.write_text("/**: {ros__parameters: {pose_source: tf}}")
    launch(rig, "demo.launch.py", rviz="false", params_file=file)
    start = rig.next_path()[0, :2]
    rig.next_path(lambda path: len(path) and np.hypot(*(path[0, :2] - start)) > 0.5)


@pytest.mark.parametrize("arguments", [{}, {"params_file": ROOT / "config/planner.yaml"}])
def test_beside_nav2_it_serves_the_trees_and_leaves_clicks_alone(launch, rig, arguments):
    actions = pytest.importorskip("nav2_msgs.action")
    launch(rig, "nav2.launch.py", **arguments)
    costmap = FLOOR.copy()
    costmap.data[:, 40] = 70  # A wall in a raw map, but only a cost in a costmap.
    rig.send_map(costmap, "global_costmap/costmap")
    place_robot(rig, 1.0, 2.0)
    rig.wait_for_state("IDLE")

    for file, tag in (("to_pose", "ToPose"), ("through_poses", "ThroughPoses")):
        tree = ElementTree.parse(ROOT / f"behavior_trees/navigate_{file}.xml")
        ports, kind = (
            tree.find(f".//ComputePath{tag}").attrib,
            getattr(actions, f"ComputePath{tag}"),
        )
        node, action = ports["server_name"].split("/")
        assert node == "astar_planner"
        client = rig.action(kind, action)
        goal, place = kind.Goal(planner_id=ports["planner_id"]), rig.stamped(7.0, 2.0)
        if tag == "ToPose":
            goal.goal = place
        else:
            getattr(goal.goals, "goals", goal.goals).append(place)
        handle = result(rig.on_executor(client.send_goal_async, goal))
        path = result(rig.on_executor(handle.get_result_async)).result.path
        assert [path.poses[end].pose.position.x for end in (0, -1)] == [1.0, 7.0]

    clicks = rig.node.create_publisher(PoseStamped, "goal_pose", 1)
    rig.listen(PoseStamped, "goal_pose")  # As bt_navigator does.
    assert wait_for(clicks.get_subscription_count) == 1
    assert not rig.paths


def test_if_rviz_is_asked_for_but_missing_no_node_is_left_running(launch, rig):
    process = launch(rig, "navigate.launch.py", rviz="true")
    if "rviz2" in pytest.importorskip("ament_index_python").get_packages_with_prefixes():
        wait_for(lambda: "[rviz2-" in process.output)
        return
    assert process.popen.wait(PATIENCE) != 0
    assert "rviz2" in process.output
    assert "process started" not in process.output

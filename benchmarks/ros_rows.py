"""What ROS adds to the library's times, between two processes. `make bench` runs it last."""

import re
from time import sleep, time

import numpy as np

from benchmarks import workloads
from benchmarks.report import Row, print_table, timed
from benchmarks.ros_features import feature_times
from benchmarks.ros_sensors import sensor_rows
from benchmarks.ros_side_by_side import SideBySide

# isort: split
from nav_msgs.msg import Path
from rclpy.serialization import deserialize_message, serialize_message
from ros_harness import wait_for
from std_srvs.srv import Trigger

from astar_planner.ros.optional_packages import nav2_actions

# The first line that the node logs once its kernels are loaded, and its time.
READY_LINE = r"\[([\d.]+)\].*: (Waiting|Found)"


def row(work, figure, unit, most=None):
    if most is None:
        return Row(work, f"{figure:.2f} {unit}")
    return Row(work, f"{figure:.2f} {unit}", f"<= {most:g} {unit}", bool(figure <= most))


def start_up(grid):
    """Two processes, of any kind, may not find each other until DDS announces them again."""
    seconds = []
    for _ in range(3):
        with SideBySide(grid) as pair:
            (goal,) = pair.goals(1)
            began = time()
            pair.launch()
            found = time()
            pair.time_goal(goal)
            whole = time() - began
            ready = float(wait_for(lambda: re.search(READY_LINE, pair.process.output))[1])
            seconds.append((whole, whole - max(found - ready, 0)))
    whole, own = np.median(seconds, axis=0)
    yield row("Node start to first path", whole, "s", 2)
    yield row("  less the wait, once ready, for DDS discovery", own, "s", 2)


def topic_and_action(name, grid):
    with SideBySide(grid) as pair:
        pair.launch()
        pair.settle()
        library, node = 1e3 * np.transpose([pair.time_goal(goal) for goal in pair.goals(100)])
        yield row(f"Goal to Path, over the library, {name}", np.median(node - library), "ms", 3)
        before = pair.cpu_seconds()
        sleep(4)
        yield row("  CPU while that path stands", 100 * (pair.cpu_seconds() - before) / 4, "%")
        if nav2_actions is None:
            return
        pair.call(Trigger, "cancel")
        times = [time_action(pair, goal) for goal in pair.goals(40)]
        more, decoding, floor = 1e3 * np.transpose(times)
        yield row(f"Action result, over the library, {name}", np.median(more), "ms", 5)
        yield row("  less this Python client's decoding", np.median(more - decoding), "ms", 5)
        yield row("  for scale, a result with no search and no path", np.median(floor), "ms")


def sender(pair, goal, **fields):
    kind = nav2_actions.ComputePathToPose
    client = pair.action(kind, "compute_path_to_pose")
    request = kind.Goal(goal=pair.stamped(*goal), **fields)
    return lambda: client.send_goal_async(request)


def time_action(pair, goal):
    """Return seconds: more than the library, to decode the path here, and for no path at all."""
    library, _ = timed(pair.library.plan, pair.start, goal)
    node, reply = action_result(pair, sender(pair, goal))
    assert reply.result.path.poses
    floor, _ = action_result(pair, sender(pair, goal, planner_id="another"))
    decoding, _ = timed(deserialize_message, serialize_message(reply.result.path), Path)
    return node - library, decoding, floor


def action_result(pair, send):
    async def round_trip():
        return await (await send()).get_result_async()

    sleep(0.2)  # Each change of a goal's state sends the client those of all recent goals.
    return pair.until_done(lambda: pair.node.executor.create_task(round_trip))


def acceptance(pair):
    """Each goal preempts a search that is far from done."""
    assert pair.set_parameters(algorithm="dijkstra").successful
    far = sorted(pair.goals(6), key=lambda goal: -np.hypot(*np.subtract(goal, pair.start)[:2]))
    seconds = []
    for i in range(201):
        seconds.append(pair.until_done(sender(pair, far[i % 2]))[0])
        sleep(0.1)
    worst = 1e3 * np.percentile(seconds[1:], 99)
    return row("Action accepted during a long search, 99th percentile", worst, "ms", 10)


def print_features(pair, name):
    pair.launch()
    pair.settle()
    lines = []
    for work, times in feature_times(pair):
        library, node = (1e3 * np.median(times, axis=0)).tolist()
        lines.append((work, library, node, node - library))
    print_table(f"Through ROS on {name}, median ms", ("", "library", "ROS", "more"), lines)


def ros_rows():
    """Times are medians, unless a row says otherwise."""
    small, medium = list(workloads.the_maps().items())[:2]
    yield from start_up(small[1])
    yield from topic_and_action(*small)
    yield from topic_and_action(*medium)
    yield from sensor_rows(*medium)
    with SideBySide(small[1]) as pair:
        print_features(pair, small[0])
    with SideBySide(workloads.big_office()) as pair:
        print_features(pair, "the large map")
        if nav2_actions is not None:
            yield acceptance(pair)


if __name__ == "__main__":
    print("", *ros_rows(), sep="\n")

"""What ROS adds to the library's times, between two processes: `python -m benchmarks.ros_rows`.

Without ASTAR_PLANNER_MAPS the maps are generated.
"""

import os
import re
import sys
from pathlib import Path
from time import sleep, time

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

from benchmarks.ros_features import feature_times
from benchmarks.ros_twins import Twins, timed

# isort: split
from nav_msgs.msg import Path as PathMessage
from rclpy.serialization import deserialize_message, serialize_message
from ros_harness import wait_for
from std_srvs.srv import Trigger

from astar_planner import Grid, load_map
from astar_planner.ros.optional import nav2_actions

# Each public map, and the size of the generated one that stands in for it.
MAPS = {
    "nav2_depot": ("ros/nav2_depot/depot.yaml", 500),
    "nav2_warehouse": ("ros/nav2_warehouse/warehouse.yaml", 1300),
    "big_office": ("formats/big_office.yaml", 4600),
}
# The first line that the node logs once its kernels are loaded, and its time.
READY_LINE = r"\[([\d.]+)\].*: (Waiting|Found)"


def named_map(name):
    file, size = MAPS[name]
    if folder := os.environ.get("ASTAR_PLANNER_MAPS"):
        return name, load_map(Path(folder) / file)
    data, random = np.zeros((size, size), np.int8), np.random.default_rng(size)
    for row, col in np.ndindex(size // 100, size // 100):  # Rooms of 5 m, with two doors each.
        room = data[100 * row : 100 * row + 100, 100 * col : 100 * col + 100]
        for wall, door in zip((room[0], room[:, 0]), random.integers(5, 70, 2), strict=True):
            wall[:door] = wall[door + 24 :] = 100
    return f"generated {size} x {size}", Grid(data, 0.05)


def show(work, figure, unit, target=None):
    verdict = "" if target is None else f"<= {target:g} {'met' if figure <= target else 'MISSED'}"
    print(f"{work:<76}{figure:9.2f} {unit:<3} {verdict}", flush=True)


def start_up(name, grid):
    """Two processes, of any kind, may not find each other until DDS announces them again."""
    seconds = []
    for _ in range(3):
        with Twins(grid) as twins:
            (goal,) = twins.goals(1)
            began = time()
            twins.launch()
            found = time()
            twins.race_to(goal)
            ended = time()
            loaded = float(wait_for(lambda: re.search(READY_LINE, twins.process.output))[1])
            seconds.append((ended - began, ended - began - max(found - loaded, 0)))
    whole, own = np.median(seconds, axis=0)
    show(f"Node start to first path, {name} (median)", whole, "s", 2)
    show("  without the wait, once ready, for DDS to discover the node", own, "s", 2)


def topic_and_action(name, grid):
    with Twins(grid) as twins:
        twins.launch()
        twins.settle()
        library, node = np.transpose([twins.race_to(goal) for goal in twins.goals(100)])
        more = 1e3 * np.median(node - library)
        show(f"Goal to Path message, more than the library, {name} (median)", more, "ms", 3)
        before = twins.cpu_seconds()
        sleep(4)
        show("  CPU while that path stands", 100 * (twins.cpu_seconds() - before) / 4, "%")
        if nav2_actions is None:
            return
        twins.call(Trigger, "cancel")
        races = [action_race(twins, goal) for goal in twins.goals(40)]
        more, decoding, floor = 1e3 * np.transpose(races)
        show(f"Action result, more than the library, {name} (median)", np.median(more), "ms", 5)
        show("  without this Python client's decoding of it", np.median(more - decoding), "ms", 5)
        show("  for scale, the round trip of a goal that is refused", np.median(floor), "ms")


def send_action_goal(twins, goal, **fields):
    kind = nav2_actions.ComputePathToPose
    client = twins.action(kind, "compute_path_to_pose")
    request = kind.Goal(goal=twins.stamped(*goal), **fields)
    return lambda: client.send_goal_async(request)


def action_race(twins, goal):
    """Return seconds: more than the library, to decode the path here, and for no path at all."""
    library, _ = timed(twins.library.plan, twins.start, goal)
    node, reply = action_result(twins, send_action_goal(twins, goal))
    floor, _ = action_result(twins, send_action_goal(twins, goal, planner_id="another"))
    assert reply.result.path.poses
    decoding, _ = timed(deserialize_message, serialize_message(reply.result.path), PathMessage)
    return node - library, decoding, floor


def action_result(twins, send):
    async def round_trip():
        return await (await send()).get_result_async()

    sleep(0.2)  # Each change of a goal's state sends the client those of all recent goals.
    return twins.until_done(lambda: twins.node.executor.create_task(round_trip))


def acceptance(twins, name):
    """Each goal preempts a search that is far from done."""
    assert twins.set_parameters(algorithm="dijkstra").successful
    far = sorted(twins.goals(6), key=lambda goal: -np.hypot(*np.subtract(goal, twins.start)[:2]))
    seconds = []
    for i in range(300):
        seconds.append(twins.until_done(send_action_goal(twins, far[i % 2]))[0])
        sleep(0.01)
    worst = 1e3 * np.percentile(seconds[1:], 99)
    show(f"Action accepted during a long search, {name} (99th percentile)", worst, "ms", 10)


def features(name, grid, *, then=None):
    with Twins(grid) as twins:
        twins.launch()
        twins.settle()
        print(f"\n{name + ', median ms':<52}{'library':>10}{'ROS':>10}{'more':>10}")
        for work, times in feature_times(twins):
            library, node = 1e3 * np.median(times, axis=0)
            print(f"  {work:<50}{library:10.2f}{node:10.2f}{node - library:10.2f}", flush=True)
        if then is not None and nav2_actions is not None:
            print()
            then(twins, name)


def main():
    small, medium, large = map(named_map, MAPS)
    start_up(*small)
    topic_and_action(*small)
    topic_and_action(*medium)
    features(*small)
    features(*large, then=acceptance)


if __name__ == "__main__":
    main()

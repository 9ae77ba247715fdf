"""Each feature, timed through the library and through ROS."""

import time
from array import array

import numpy as np
from nav_msgs.msg import OccupancyGrid
from nav_msgs.srv import GetPlan
from std_srvs.srv import Trigger

from astar_planner import Grid, Status
from astar_planner.ros.cdr import read_grid
from astar_planner.ros.message_conversions import to_grid_msg, to_path_msg
from astar_planner.ros.optional_packages import map_msgs, nav2_services
from astar_planner.ros.qos import LATCHED
from benchmarks.report import timed

SEARCHES = (
    {},
    {"weight": 2.0},
    {"heuristic": "octile"},
    {"heuristic": "euclidean"},
    {"heuristic": "manhattan"},
    {"heuristic": "chebyshev"},
    {"algorithm": "dijkstra"},
    {"algorithm": "greedy"},
    {"algorithm": "jps"},
    {"connectivity": 4},
)
REPEATS = 5


def feature_times(pair):
    """Yield each feature's name, and pairs of the library's and the node's seconds."""
    goals = pair.goals(REPEATS, within=30.0)
    yield "get_plan", [get_plan(pair, goal) for goal in goals]
    if nav2_services is not None:
        yield "is_path_valid", [is_path_valid(pair, goal) for goal in goals]
    yield "a moved goal", [pair.time_goal(beside_a_wall(pair, goal)) for goal in goals]
    yield "~/costmap", [view(pair, "costmap", pair.library.cost_grid)]
    yield "~/explored", [view(pair, "explored", pair.library.explored_grid)]
    changes = {"patch": patch} if map_msgs is not None else {}
    changes |= {"re-sent map": resend, "keepout mask": mask, "resized map": grow}
    for name, change in changes.items():
        yield f"detour: {name}", [detour(pair, goal, change) for goal in goals]
    defaults = pair.library.settings
    for search in SEARCHES:
        pair.call(Trigger, "cancel")
        settings = defaults.updated(search)
        pair.library.configure(settings)
        names = ("algorithm", "heuristic", "weight", "connectivity")
        assert pair.set_parameters(**{name: getattr(settings, name) for name in names}).successful
        name = ", ".join(f"{name}: {value}" for name, value in search.items()) or "a new goal"
        yield name, [pair.time_goal(goal) for goal in goals]
    pair.call(Trigger, "cancel")


def get_plan(pair, goal):
    client = pair.client(GetPlan, "get_plan")
    call = GetPlan.Request(start=pair.stamped(*pair.start), goal=pair.stamped(*goal))
    node, reply = pair.until_done(lambda: client.call_async(call))
    assert reply.plan.poses
    return timed(pair.library.plan_aside, pair.start, goal)[0], node


def is_path_valid(pair, goal):
    poses = pair.library.plan_aside(pair.start, goal).poses
    client = pair.client(nav2_services.IsPathValid, "is_path_valid")
    call = nav2_services.IsPathValid.Request(path=to_path_msg(poses, pair.header()))
    node, reply = pair.until_done(lambda: client.call_async(call))
    assert reply.is_valid
    return timed(pair.library.first_invalid_pose, poses)[0], node


def beside_a_wall(pair, goal):
    """Walk from `goal` to the first place that is too near an obstacle."""
    for heading in np.arange(0, 6.2, 0.5):
        ray = goal + np.outer(np.arange(0, 8, 0.02), (np.cos(heading), np.sin(heading), 0))
        costs = pair.library.cell_costs(ray)
        place = tuple(ray[np.argmax(costs >= 253)])
        if 253 in costs and pair.library.plan_aside(pair.start, place).status is Status.OK:
            return place
    raise AssertionError(f"no wall near {goal}")


def view(pair, name, draw):
    """The node stamps a grid before it draws it, so the wait for its timer is left out."""
    subscriptions = []

    def receive(message):
        pair.note_arrival([time.time(), message])

    def subscribe():
        topic = f"astar_planner/{name}"
        subscriptions.append(
            pair.node.create_subscription(OccupancyGrid, topic, receive, LATCHED, raw=True)
        )

    _, (arrived, message) = pair.until(subscribe, lambda arrival: isinstance(arrival, list))
    pair.on_executor(pair.node.destroy_subscription, subscriptions[0])
    return timed(draw)[0], arrived - read_grid(message, name).stamp


def detour(pair, goal, change):
    """Drop a small obstacle on the path, where there is most room, and time the way round."""
    pair.time_goal(goal)
    middle = pair.plan.poses[20:-20]
    place = middle[np.argmin(pair.library.cell_costs(middle)), :2]
    row, col = map(int, pair.grid.to_cells(*place))
    topic, message, apply = change(pair, row, col)
    pair.publisher(type(message), topic, LATCHED)

    def repair():
        apply()
        return pair.library.plan(pair.start, goal)

    library, plan = timed(repair)
    assert plan.status is Status.OK, plan.message

    def avoids_it(path):
        return len(path) and np.hypot(*(path - place).T).min() > 0.1

    return library, pair.until_path(topic, message, avoids_it)


def patch(pair, row, col):
    pair.grid.data[row, col] = 100
    message = map_msgs.OccupancyGridUpdate(x=col, y=row, width=1, height=1, data=array("b", [100]))
    return "map_updates", message, lambda: pair.library.patch_map(row, col, [[100]])


def resend(pair, row, col):
    pair.grid.data[row, col] = 100
    message = to_grid_msg(pair.grid, pair.header())
    return "map", message, lambda: pair.library.set_map(pair.grid)


def grow(pair, row, col):
    data = np.pad(pair.grid.data, ((0, 1), (0, 0)), constant_values=-1)
    pair.grid = Grid(data, pair.grid.resolution, pair.grid.origin)
    return resend(pair, row, col)


def mask(pair, row, col):
    origin = (*pair.grid.to_world(float(row), float(col)), pair.grid.origin[2])
    keepout = Grid([[100]], pair.grid.resolution, origin)
    message = to_grid_msg(keepout, pair.header())
    return "keepout_mask", message, lambda: pair.library.set_keepout(keepout)

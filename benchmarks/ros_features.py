"""Each feature, timed through the library and through ROS."""

import time
from array import array

import numpy as np
from nav_msgs.msg import OccupancyGrid
from nav_msgs.srv import GetPlan
from std_srvs.srv import Trigger

from astar_planner import Grid, Status
from astar_planner.ros.conversions import grid_message, path_message
from astar_planner.ros.optional import map_msgs, nav2_services
from astar_planner.ros.qos import LATCHED
from astar_planner.ros.wire import read_grid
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


def feature_times(twins):
    """Yield each feature's name, and pairs of the library's and the node's seconds."""
    goals = twins.goals(REPEATS, within=30.0)
    yield "get_plan", [get_plan(twins, goal) for goal in goals]
    if nav2_services is not None:
        yield "is_path_valid", [is_path_valid(twins, goal) for goal in goals]
    yield "a moved goal", [twins.race_to(beside_a_wall(twins, goal)) for goal in goals]
    yield "~/costmap", [view(twins, "costmap", twins.library.cost_grid)]
    yield "~/explored", [view(twins, "explored", twins.library.explored_grid)]
    changes = {"patch": patch} if map_msgs is not None else {}
    changes |= {"re-sent map": resend, "keepout mask": mask, "resized map": grow}
    for name, change in changes.items():
        yield f"detour: {name}", [detour(twins, goal, change) for goal in goals]
    defaults = twins.library.settings
    for search in SEARCHES:
        twins.call(Trigger, "cancel")
        settings = defaults.updated(search)
        twins.library.configure(settings)
        names = ("algorithm", "heuristic", "weight", "connectivity")
        assert twins.set_parameters(**{name: getattr(settings, name) for name in names}).successful
        name = ", ".join(f"{name}: {value}" for name, value in search.items()) or "a new goal"
        yield name, [twins.race_to(goal) for goal in goals]
    twins.call(Trigger, "cancel")


def get_plan(twins, goal):
    client = twins.client(GetPlan, "get_plan")
    call = GetPlan.Request(start=twins.stamped(*twins.start), goal=twins.stamped(*goal))
    node, reply = twins.until_done(lambda: client.call_async(call))
    assert reply.plan.poses
    return timed(twins.library.plan_aside, twins.start, goal)[0], node


def is_path_valid(twins, goal):
    poses = twins.library.plan_aside(twins.start, goal).poses
    client = twins.client(nav2_services.IsPathValid, "is_path_valid")
    call = nav2_services.IsPathValid.Request(path=path_message(poses, twins.header()))
    node, reply = twins.until_done(lambda: client.call_async(call))
    assert reply.is_valid
    return timed(twins.library.first_invalid_pose, poses)[0], node


def beside_a_wall(twins, goal):
    """Walk from `goal` to the first place that is too near an obstacle."""
    for heading in np.arange(0, 6.2, 0.5):
        ray = goal + np.outer(np.arange(0, 8, 0.02), (np.cos(heading), np.sin(heading), 0))
        costs = twins.library.cell_costs(ray)
        place = tuple(ray[np.argmax(costs >= 253)])
        if 253 in costs and twins.library.plan_aside(twins.start, place).status is Status.OK:
            return place
    raise AssertionError(f"no wall near {goal}")


def view(twins, name, draw):
    """The node stamps a grid before it draws it, so the wait for its timer is left out."""
    subscriptions = []

    def receive(message):
        twins.note_arrival([time.time(), message])

    def subscribe():
        topic = f"astar_planner/{name}"
        subscriptions.append(
            twins.node.create_subscription(OccupancyGrid, topic, receive, LATCHED, raw=True)
        )

    _, (arrived, message) = twins.until(subscribe, lambda arrival: isinstance(arrival, list))
    twins.on_executor(twins.node.destroy_subscription, subscriptions[0])
    return timed(draw)[0], arrived - read_grid(message, name).stamp


def detour(twins, goal, change):
    """Drop a small obstacle on the path, where there is most room, and time the way round."""
    twins.race_to(goal)
    middle = twins.plan.poses[20:-20]
    place = middle[np.argmin(twins.library.cell_costs(middle)), :2]
    row, col = map(int, twins.grid.to_cells(*place))
    topic, message, apply = change(twins, row, col)
    twins.publisher(type(message), topic, LATCHED)

    def repair():
        apply()
        return twins.library.plan(twins.start, goal)

    library, plan = timed(repair)
    assert plan.status is Status.OK, plan.message

    def avoids_it(path):
        return len(path) and np.hypot(*(path - place).T).min() > 0.1

    return library, twins.until_path(topic, message, avoids_it)


def patch(twins, row, col):
    twins.grid.data[row, col] = 100
    message = map_msgs.OccupancyGridUpdate(x=col, y=row, width=1, height=1, data=array("b", [100]))
    return "map_updates", message, lambda: twins.library.patch_map(row, col, [[100]])


def resend(twins, row, col):
    twins.grid.data[row, col] = 100
    message = grid_message(twins.grid, twins.header())
    return "map", message, lambda: twins.library.set_map(twins.grid)


def grow(twins, row, col):
    data = np.pad(twins.grid.data, ((0, 1), (0, 0)), constant_values=-1)
    twins.grid = Grid(data, twins.grid.resolution, twins.grid.origin)
    return resend(twins, row, col)


def mask(twins, row, col):
    origin = (*twins.grid.to_world(float(row), float(col)), twins.grid.origin[2])
    keepout = Grid([[100]], twins.grid.resolution, origin)
    message = grid_message(keepout, twins.header())
    return "keepout_mask", message, lambda: twins.library.set_keepout(keepout)

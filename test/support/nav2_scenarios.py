"""What goes wrong on a real floor, played on Nav2's depot map with this planner or with NavFn.

Each scenario returns whether it ended well, or a time.
"""

from contextlib import contextmanager
from math import dist, pi
from time import monotonic, sleep

import numpy as np
from nav2_harness import NAVFN, OURS, ROOT, Nav2Rig, sample_parameters, wait_for
from nav_msgs.msg import Path

from astar_planner.files.parameter_file import read_node_parameters
from astar_planner.ros.message_conversions import poses_from_msg

START, AHEAD, FAR_END = (2.0, 8.5, 0.0), (6.0, 8.5, 0.0), (28.0, 8.5, 0.0)
ON_A_WALL, BY_THE_WALL = (14.78, 3.2, 0.0), (12.0, 5.0, 0.0)
_SECONDS_TO_MARK = 2.2  # Two updates of the global costmap.


@contextmanager
def navigating(depot, is_ours, start=START):
    """Our planner has our trees, and NavFn has Nav2's."""
    with Nav2Rig(depot, start) as rig:
        if is_ours:
            rig.start_ours()
        rig.start_nav2(sample_parameters(), our_trees=is_ours)
        yield rig


def is_detour(poses, metres=0.3):
    return len(poses) > 0 and np.ptp(poses[:, 1]) > metres


def restart_after_a_wall_was_marked(depot, is_ours):
    parameters = sample_parameters()
    parameters["global_costmap"]["always_send_full_costmap"] = False
    with Nav2Rig(depot, START) as rig:
        rig.start_nav2(parameters, ["planner_server"])
        wait_for(lambda: len(rig.compute_path(NAVFN, *AHEAD)))
        rig.put_box(3.5, START[1], 0.1, 2.0)
        sleep(_SECONDS_TO_MARK)
        rig.laser_range = 0.1  # So no later patch shows the wall.
        sleep(_SECONDS_TO_MARK)
        if is_ours:
            rig.start_ours()
        paths = (rig.compute_path(OURS if is_ours else NAVFN, *AHEAD) for _ in range(30))
        return is_detour(next(filter(len, paths)), 1.0)


def seconds_behind_navfn(depot, boxes=5):
    """For each box that appears, how much later our first detour comes than NavFn's."""
    with Nav2Rig(depot, START) as rig:
        rig.laser_range = 35.0  # It reaches the far wall, so a box that has gone is cleared.
        rig.start_ours()
        rig.start_nav2(sample_parameters(), ["planner_server"])
        for _ in range(boxes):
            wait_for(lambda: all(_is_straight(rig, server) for server in (OURS, NAVFN)))
            sleep(0.37)  # So each box comes at another moment between two updates.
            seen = {}
            with rig.box_ahead(1.3):
                while len(seen) < 2:
                    for server in {OURS, NAVFN} - set(seen):
                        if is_detour(rig.compute_path(server, *AHEAD)):
                            seen[server] = monotonic()
            yield seen[OURS] - seen[NAVFN]


def _is_straight(rig, server):
    path = rig.compute_path(server, *AHEAD)
    return len(path) and not is_detour(path)


def seconds_to_the_detour(depot, is_ours):
    """A box appears 1.3 m ahead of the moving robot. When does the tree have a way round?"""
    with navigating(depot, is_ours) as rig:
        paths = rig.listen(Path, "astar_planner/requested_plan" if is_ours else "plan")
        navigation = rig.navigate(*AHEAD)
        wait_for(lambda: rig.base.odometer > 0.6)
        with rig.box_ahead(1.3):
            began = monotonic()
            wait_for(lambda: paths and is_detour(poses_from_msg(paths[-1])))
            seconds = monotonic() - began
            return seconds if rig.succeeds(navigation) else np.inf


def goal_on_a_wall(depot, is_ours):
    with navigating(depot, is_ours, BY_THE_WALL) as rig:
        return rig.succeeds(rig.navigate(*ON_A_WALL)) and _is_at(rig, ON_A_WALL, 1.0)


def goal_under_a_passing_box(depot, is_ours):
    with navigating(depot, is_ours) as rig:
        goal = _cover_a_goal(rig)
        navigation = rig.navigate(*goal)
        sleep(1.5)
        rig.remove_boxes()
        return rig.succeeds(navigation) and _is_at(rig, goal)


def goal_under_stale_marks(depot, is_ours):
    with navigating(depot, is_ours) as rig:
        goal = _cover_a_goal(rig)
        rig.laser_range = 1.0  # Nav2 clears nothing along a beam that has no return.
        rig.remove_boxes()
        return rig.succeeds(rig.navigate(*goal)) and _is_at(rig, goal)


def _cover_a_goal(rig):
    """A wide box comes closer, and leaves marks on all the floor that it hides."""
    x, y, _ = START
    for ahead in (2.3, 1.9, 1.5, 1.1):
        rig.put_box(x + ahead, y, 0.1, 1.6)
        sleep(1.2)
    sleep(1.0)
    return x + 1.7, y, 0.0


def eight_boxes_on_a_long_drive(depot, is_ours):
    with navigating(depot, is_ours) as rig:
        navigation = rig.navigate(*FAR_END)
        for x in np.linspace(4.0, 25.0, 8):
            wait_for(lambda x=x: rig.base.pose[0] > x or navigation.done(), rig.logs, 90)
            with rig.box_ahead(0.75):
                sleep(1.5)
        return rig.succeeds(navigation) and _is_at(rig, FAR_END)


def someone_crosses(depot, is_ours):
    """Our node drives the controller itself, with follow_path. NavFn needs the tree for that."""
    with Nav2Rig(depot, START) as rig:
        if is_ours:
            rig.start_nav2(sample_parameters(), ["controller_server"])
            rig.start_process("-p", "follow_path:=true", "-p", "scan_topics:=['']")
            rig.wait_for_state("IDLE")
            rig.send_goal(*AHEAD)
        else:
            rig.start_nav2(sample_parameters())
            navigation = rig.navigate(*AHEAD)
        wait_for(lambda: rig.base.odometer > 1.0)
        with rig.box_ahead(0.75):
            sleep(1.5)
        if not is_ours:
            return rig.succeeds(navigation)
        rig.wait_for_state("GOAL_REACHED")
        was_aborted = any("aborted" in status.message for status in rig.statuses)
        return was_aborted and _is_at(rig, AHEAD) and not rig.collided


def a_body_reaches_its_goals(depot, name, controller="pursuit"):
    """The robot of config/NAME.yaml. The planner takes its footprint from the costmap."""
    robot = read_node_parameters(str(ROOT / f"config/{name}.yaml"), "", {})
    parameters, radius = sample_parameters(controller), robot.get("minimum_turning_radius", 0.0)
    for costmap in ("local_costmap", "global_costmap"):
        parameters[costmap]["footprint"] = robot["footprint"]
        parameters[costmap]["inflation_layer"]["inflation_radius"] = 1.3
    parameters["local_costmap"] |= {"width": 5, "height": 5}
    follow = parameters["controller_server"]["FollowPath"]
    if controller == "pursuit":
        follow |= {"allow_reversing": bool(radius), "use_rotate_to_heading": not radius}
    else:
        follow |= {"enforce_path_inversion": True, "visualize": False}
        follow["critics"].remove("PreferForwardCritic")
        follow["PathAngleCritic"]["mode"] = 2
        follow["PathAlignCritic"]["use_path_orientations"] = True
        follow["CostCritic"]["consider_footprint"] = True
        if radius:
            follow["motion_model"] = "Ackermann"
            follow["AckermannConstraints"]["min_turning_r"] = radius
    with Nav2Rig(depot, (4.0, 8.5, 0.0), robot) as rig:
        # A car's paths are wider than its tightest turn, so that a controller can correct.
        steering = f"minimum_turning_radius:={1.25 * radius}", f"allow_reversing:={radius > 0}"
        rig.start_ours("motion_model:=lattice", *steering)
        rig.start_nav2(parameters, our_trees=True)
        goals = (9.0, 9.0, pi / 2), (9.0, 6.5, pi / 2), (4.0, 8.5, pi)  # The second is behind it.
        return all(rig.succeeds(rig.navigate(*goal)) and _is_at(rig, goal) for goal in goals)


def _is_at(rig, goal, metres=0.35):
    return dist(rig.base.pose[:2], goal[:2]) < metres

"""Drive the BARN worlds in IR-SIM with a blank map: all directly, and ten through the two nodes."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from time import perf_counter, sleep

import numpy as np
from driving import TICKS_PER_SCAN, Drive

from astar_planner import Planner, Settings
from astar_planner.control.velocity import CONTROL_PERIOD
from benchmarks import workloads
from benchmarks.barn_world import GOAL, SECONDS, SETTINGS, BarnWorld, blank_map, read_layouts
from benchmarks.report import Row


def directly(layout):
    world = BarnWorld(layout)
    drive = Drive(world, Settings(**SETTINGS), blank_map())
    drive.navigator.set_goal(GOAL)
    drive.run(SECONDS, lambda: world.arrived or world.collided)
    return outcome(layout, world, drive.now)


def through_the_nodes(layout):
    """Each node is a process. Their clock is the simulator's, which never outruns the real one."""
    from ros_harness import Rig

    # isort: split
    from builtin_interfaces.msg import Time
    from geometry_msgs.msg import Twist
    from rclpy.parameter import Parameter
    from rosgraph_msgs.msg import Clock

    world, ticks, began = BarnWorld(layout), 0, None
    given = {"use_sim_time": "true"} | SETTINGS | {"footprint": f"'{SETTINGS['footprint']}'"}
    with Rig() as rig:
        rig.node.set_parameters([Parameter("use_sim_time", value=True)])
        commands = rig.listen(Twist, "cmd_vel")
        for node in ("planner", "follower"):
            arguments = [
                word for name, value in given.items() for word in ("-p", f"{name}:={value}")
            ]
            rig.start_process(*arguments, python=("-m", f"astar_planner.ros.{node}_main"))
        clock = rig.publisher(Clock, "clock", subscribers=3)
        rig.send_map(blank_map())
        while not (
            world.arrived or world.collided or ticks - (began or 0) > SECONDS / CONTROL_PERIOD
        ):
            due, ticks = perf_counter() + CONTROL_PERIOD, ticks + 1
            sec, nanosec = divmod(round((10 + ticks * CONTROL_PERIOD) * 1e9), 10**9)
            clock.publish(Clock(clock=(stamp := Time(sec=sec, nanosec=nanosec))))
            rig.send_odometry(*world.pose, stamp=stamp)
            if ticks % TICKS_PER_SCAN == 0:
                rig.send_scan(world.scan()._asdict(), stamp=stamp)
            if began is None and ticks > 3 / CONTROL_PERIOD and rig.status.startswith("IDLE"):
                began = ticks
                rig.send_goal(*GOAL)
            sleep(max(due - perf_counter(), 0))
            world.step((commands[-1].linear.x, commands[-1].angular.z) if commands else None)
    return outcome(layout, world, (ticks - (began or 0)) * CONTROL_PERIOD)


def outcome(layout, world, seconds):
    arrived = world.arrived and not world.collided
    score = layout.score(seconds) * arrived
    ending = "arrived" if arrived else "COLLIDED" if world.collided else "did not arrive"
    print(f"world {layout.number}: {ending} after {seconds:.1f} s, score {score:.2f}", flush=True)
    return world.collided, arrived, score


def rows(way, outcomes):
    collided, arrived, scores = np.transpose(outcomes)
    work = f"BARN, {len(outcomes)} worlds {way}"
    yield Row(f"{work}: collisions", f"{collided.sum():.0f}", "0", not collided.any())
    yield Row("  arrived", f"{arrived.mean():.0%}", ">= 98%", arrived.mean() >= 0.98)
    yield Row("  mean score", f"{scores.mean():.3f}", ">= 0.47", scores.mean() >= 0.47)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.barn", description=__doc__)
    parser.add_argument("--only", choices=("directly", "nodes"))
    parser.add_argument("--jobs", type=int, default=2, help="processes (default: %(default)s)")
    options, file = parser.parse_args(), workloads.PUBLIC and workloads.PUBLIC / "barn/worlds.txt"
    if not (file and file.exists()):
        parser.error(
            "set ASTAR_PLANNER_MAPS to the folder of public maps that holds barn/worlds.txt"
        )
    layouts, found = read_layouts(file), []
    planner = Planner(Settings(**SETTINGS))  # Compile here, once.
    planner.set_map(blank_map())
    planner.add_scan((0, 0, 0), **BarnWorld(layouts[0]).scan()._asdict())
    if options.only != "nodes":
        with ProcessPoolExecutor(options.jobs) as pool:
            found += rows("directly", list(pool.map(directly, layouts)))
    if options.only != "directly":
        found += rows("through the nodes", [through_the_nodes(each) for each in layouts[9::10]])
    print("", *found, sep="\n")


if __name__ == "__main__":
    main()

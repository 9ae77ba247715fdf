"""Run the planner and the follower under random inputs, on this machine. A fault exits with 1."""

import argparse
import sys
import time
from random import Random
from traceback import format_exc

from ros_harness import Rig

from astar_planner import Planner, Settings
from astar_planner.maps.marks import load_marks_kernels
from soak.checks import FOLLOWER, PLANNER, Checks
from soak.link import Link
from soak.memory_checker import resident_megabytes
from soak.random_inputs import RandomInputs
from soak.tunings import AT_START
from soak.world import TICK, World

# The sensors are silent meanwhile, and on a machine that is so busy the nodes are late too.
_STALL_SECONDS = 0.5
_MODULES = {PLANNER: "astar_planner.ros.planner_main", FOLLOWER: "astar_planner.ros.follower_main"}


def start_nodes(rig):
    Planner(Settings(**AT_START))  # Compile now, if need be, and not while a goal waits.
    load_marks_kernels()
    values = (AT_START | {"use_sim_time": True}).items()
    arguments = [word for name, value in values for word in ("-p", f"{name}:={value!r}")]
    nodes = {
        name: rig.start_process(*arguments, python=("-m", module))
        for name, module in _MODULES.items()
    }
    rig.wait_for_state("WAITING_FOR_MAP", "Waiting for a map")
    return nodes


def soak(seconds, checks, random):
    """Return how often each event took place, and the times at which the soak itself stalled."""
    with Rig() as rig:
        nodes, stalls = start_nodes(rig), []
        link = Link(rig)
        world = World(link, checks, random)
        inputs = RandomInputs(world, random)
        while (now := link.now()) < seconds and all(n.popen.poll() is None for n in nodes.values()):
            for name, node in nodes.items():
                checks.memory[name].add(now, resident_megabytes(node.popen.pid))
            world.send_streams()
            try:
                inputs.tick()
            except AssertionError:  # A node did not reply, or replied wrongly. Report all the same.
                checks.failures.append(f"{now:.1f} s: the run ended early:\n{format_exc()}")
                break
            world.take_answers()
            time.sleep(max(0.0, now + TICK - link.now()))
            if link.now() - now > _STALL_SECONDS:
                stalls.append(f"{now:.1f}-{link.now():.1f} s")
        for name, node in nodes.items():
            checks.take_exit(name, node.stop(), node.output)
    return inputs.counts, stalls


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10.0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--lateness", type=float, default=1.0, help="seconds for a node to react")
    options = parser.parse_args()
    print(f"Soaking for {options.minutes:g} min", flush=True)

    checks = Checks(options.lateness)
    events, stalls = soak(60 * options.minutes, checks, Random(options.seed))
    for title, counts in (("Events", events), ("Checked", checks.checked)):
        print(f"{title}:", *(f"{n:7} x {what}" for what, n in counts.most_common()), sep="\n")
    print(f"The slowest answer to a goal took {checks.paths.slowest_answer:.2f} s")
    print(*checks.memory.values(), sep="\n")
    faults = checks.faults
    if faults and stalls:
        print("The soak itself stalled, as it also does over a bad path:", ", ".join(stalls))
    print(*(f"FAULT {fault}" for fault in faults), f"{len(faults)} faults", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())

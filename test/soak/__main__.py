"""Run planner_node under random inputs, on this machine only. Exits with 1 on any fault."""

import argparse
import re
import sys
import time
from pathlib import Path
from random import Random
from statistics import median

from ros_harness import Rig

from astar_planner import Planner, Settings
from soak.checker import Checker
from soak.random_inputs import TICK, RandomInputs

MOST_GROWTH = 0.05


def soak(seconds, checker, seed):
    """Return how often each event took place, and the node's (time, resident MB) at each tick."""
    Planner(Settings(algorithm="jps"))  # Compile now, if need be, and not while a goal waits.
    with Rig() as rig:
        node = rig.start_process("-p", "use_sim_time:=true")
        rig.wait_for_state("WAITING_FOR_MAP", "Waiting for a map")
        inputs, memory = RandomInputs(rig, checker, Random(seed)), []
        while inputs.now() < seconds and node.popen.poll() is None:
            memory.append((inputs.now(), resident_megabytes(node.popen.pid)))
            inputs.tick()
            time.sleep(max(0.0, len(memory) * TICK - inputs.now()))
        if node.stop() != 0 or "Traceback" in node.output or "INTERNAL_ERROR" in node.output:
            from_first_traceback = node.output[node.output.find("Traceback") :][:3000]
            checker.faults.append(f"the node failed ({node.popen}):\n{from_first_traceback}")
    return inputs.counts, memory


def resident_megabytes(pid):
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def typical(memory, until):
    """The maps change size, so one reading says little: take the median of ten seconds."""
    return median(megabytes for at, megabytes in memory if until - 10 <= at <= until)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10.0)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print(f"Soaking for {options.minutes:g} min", flush=True)

    checker = Checker(lateness=1.0)
    counts, memory = soak(60 * options.minutes, checker, options.seed)
    end = memory[-1][0]
    settled = min(60.0, end / 2)
    early, late = typical(memory, settled), typical(memory, end)
    if late > early * (1 + MOST_GROWTH):
        checker.faults.append(f"memory grew by more than {MOST_GROWTH:.0%}")
    if not checker.answers:
        checker.faults.append("no goal was answered")

    for event, count in counts.most_common():
        print(f"{count:7} x {event}")
    print(f"Paths checked: {checker.paths}; withdrawals: {checker.withdrawals}")
    print(
        f"Newest goals answered: {checker.answers}, the slowest in {checker.slowest_answer:.2f} s"
    )
    print(f"Memory: {early:.0f} MB at {settled:.0f} s, {late:.0f} MB at the end", end=" ")
    print(f"({late / early - 1:+.1%})")
    print(
        *(f"FAULT {fault}" for fault in checker.faults), f"{len(checker.faults)} faults", sep="\n"
    )
    return 1 if checker.faults else 0


if __name__ == "__main__":
    sys.exit(main())

"""Planning with headings, beside the times that Nav2's Smac planners took on the same queries."""

import csv
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from body_oracle import BodyOracle
from oracle import Oracle

from astar_planner import Grid, Planner, Settings, Status
from benchmarks import peers, workloads
from benchmarks.report import Row, print_table, timed

FOOTPRINT = [[0.45, 0.3], [0.45, -0.3], [-0.45, -0.3], [-0.45, 0.3]]
ROBOTS = {
    "spot": (0.0, False),
    "reverse_0.4": (0.4, True),
    "reverse_1": (1.0, True),
    "forward_0.4": (0.4, False),
    "forward_1": (1.0, False),
}


def planner_for(grid, robot, **changes):
    radius, reverses = ROBOTS[robot]
    settings = Settings(
        footprint=FOOTPRINT, minimum_turning_radius=radius, allow_reversing=reverses
    )
    planner = Planner(settings.updated(changes))
    planner.set_map(grid)
    return planner


def ends_of(row):
    return [tuple(float(row[end + part]) for part in ("x", "y", "yaw")) for end in "sg"]


def machine_factor(grid, rows):
    """How much slower pyastar2d is here than on the machine that timed Smac."""
    search = peers.pyastar2d_on(
        Oracle(grid, Settings(robot_radius=0.3, inflation_radius=0.7)).weights
    )
    cells = [[tuple(map(int, grid.to_cells(x, y))) for x, y, _ in ends_of(row)] for row in rows]
    here = sum(min(timed(search, *query)[0] for _ in range(3)) for query in cells)
    return here * 1e3, sum(float(row["pyastar2d_ms"]) for row in rows)


def is_trapped(grid, robot, start):
    """Whether, by Shapely, a car with our padding must hit an obstacle within 2 m of `start`.

    It tries all steerings in steps of 2 cm, and keeps one pose in each 5 mm and half a degree.
    """
    radius, reverses = ROBOTS[robot]
    oracle = BodyOracle(grid, Settings(footprint=FOOTPRINT))
    if reverses or not radius:
        return False
    poses, turns = np.array([start]), np.linspace(-1, 1, 5) * 0.02 / radius
    for _ in range(100):
        along = poses[:, 2:] + turns / 2
        steps = np.stack((0.02 * np.cos(along), 0.02 * np.sin(along), turns + 0 * along), axis=-1)
        poses = (poses[:, None] + steps).reshape(-1, 3)
        poses = poses[
            np.unique(np.rint(poses / (0.005, 0.005, 0.009)), axis=0, return_index=True)[1]
        ]
        poses = poses[~oracle.touches(poses)]
        if not 0 < len(poses) < 200_000:
            break
    return not len(poses)


def against_smac():
    table = workloads.PUBLIC and workloads.PUBLIC.parent / "nav2/headings.tsv"
    if not (table and table.exists()):
        yield Row("Headings against Smac", "skipped: no nav2/headings.tsv")
        return
    with table.open() as file:
        all_rows = list(csv.DictReader(file, delimiter="\t"))
    maps = {name: workloads.public_map(name) for name in dict.fromkeys(r["map"] for r in all_rows)}
    rows_of = {name: [row for row in all_rows if row["map"] == name] for name in maps}
    here, there = np.sum([machine_factor(maps[name], rows_of[name]) for name in maps], axis=0)
    lines, lengths, first_calls, unexplained, trapped, beyond = [], [], [], 0, 0, 0
    for name, grid in maps.items():
        for robot in ROBOTS:
            planner, hurried = planner_for(grid, robot, deadline=0), planner_for(grid, robot)
            oracle, solved = BodyOracle(grid, planner.settings), []
            runs = [(row, *timed(planner.plan, *ends_of(row))) for row in rows_of[name]]
            for row, seconds, plan in runs:
                if plan.status is Status.OK:
                    oracle.assert_plan(plan, *ends_of(row))
                if not row[f"{robot}_ms"]:
                    beyond += plan.status is Status.OK
                elif plan.status is Status.OK:
                    smac = float(row[f"{robot}_ms"]) * here / there, float(row[f"{robot}_m"])
                    solved.append((seconds * 1e3, plan.length, *smac))
                    first_calls.append(hurried.plan(*ends_of(row)).status is Status.OK)
                elif is_trapped(grid, robot, ends_of(row)[0]):
                    trapped += 1
                else:
                    unexplained += 1
            ms, metres, smac_ms, smac_metres = np.mean(solved, axis=0)
            lines.append(
                [
                    f"{name[5:]} {robot}",
                    len(solved),
                    ms,
                    smac_ms,
                    smac_ms / ms,
                    f"{metres / smac_metres:.3f}",
                ]
            )
            lengths.append((metres * len(solved), smac_metres * len(solved)))
    title = f"Headings: mean ms, with Smac's scaled by {here / there:.2f} to this machine"
    print_table(title, ["", "queries", "ours", "Smac", "faster", "length"], lines)
    ratios, longer = [line[4] for line in lines], np.divide(*np.sum(lengths, axis=0))
    mean, answered = geometric_mean(ratios), np.mean(first_calls)
    figure = f"{mean:.1f}x, worst row {min(ratios):.1f}x"
    yield Row(
        "Headings against Smac", figure, ">= 10x, worst >= 3x", mean >= 10 and min(ratios) >= 3
    )
    yield Row("  Length against Smac's", f"{longer:.3f}", "<= 1", longer <= 1)
    figure = f"{unexplained}, and {trapped} that need less padding"
    yield Row("  Queries that only Smac solved", figure, "0", unexplained == 0)
    yield Row("  Queries that only we solved", str(beyond))
    yield Row("  Answered by the first call", f"{answered:.1%}", ">= 95%", answered >= 0.95)
    for ms in (2, 5, 100):
        seconds = [
            timed(planner.plan, *ends_of(row))[0]
            for name, grid in maps.items()
            for planner in (planner_for(grid, robot, deadline=ms / 1e3) for robot in ROBOTS)
            for row in rows_of[name]
        ]
        yield _overrun_row(f"  Overrun of {ms} ms, 99th percentile", seconds, ms)


def _overrun_row(work, seconds, deadline_ms):
    overrun = max(np.percentile(seconds, 99) * 1e3 - deadline_ms, 0)
    return Row(work, f"{overrun:.2f} ms", "<= 2 ms", overrun <= 2)


def hopeless_hall():
    """2000 x 2000 cells, split by a wall whose passage has corners that the body cannot take."""
    data = np.zeros((2000, 2000), np.int8)
    data[:, 980:1020] = 100
    data[1000:1014, 980:1007] = data[1000:1080, 993:1007] = data[1066:1080, 993:1020] = 0
    return Grid(data), (20.0, 50.0, 0.0), (80.0, 50.0, 0.0)


def _peak_megabytes(motion_model):
    grid, start, goal = hopeless_hall()
    Planner(Settings(motion_model="lattice"))  # Both processes hold the same code.
    planner = planner_for(grid, "spot", motion_model=motion_model, deadline=0)
    seconds, plan = timed(planner.plan, start, goal)
    # getrusage would give the parent's peak, which a new process inherits.
    kilobytes = Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
    return int(kilobytes) / 1024, seconds, plan.message


def limits():
    room = np.pad(np.zeros((118, 198), np.int8), 1, constant_values=100)
    times = []
    for robot in ("forward_0.4", "forward_1"):
        planner = planner_for(Grid(room), robot)
        for y in np.linspace(1, 5, 9):
            seconds, plan = timed(planner.plan, (7, 3, 0), (0.55, y, 0))
            assert plan.status is Status.NO_PATH
            times.append(seconds * 1e3)
    figure = f"{np.median(times):.1f} ms, worst {max(times):.1f} ms"
    yield Row("An impossible goal heading is refused", figure, "<= 20 ms", max(times) <= 20)

    peaks = []
    for motion_model in ("grid", "lattice"):
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh_process:
            peaks.append(fresh_process.submit(_peak_megabytes, motion_model).result())
    (on_grid, _, _), (peak, seconds, message) = peaks
    assert "memory limit" in message
    figure = f"{peak - on_grid:.0f} MB, for {seconds:.1f} s"
    work = "A hopeless search on 2000 x 2000: memory beyond the grid's"
    yield Row(work, figure, "< 200 MB", peak - on_grid < 200)

    grid, start, goal = hopeless_hall()
    planner, seconds = planner_for(grid, "spot"), []
    while not seconds or planner.unfinished:
        seconds.append(timed(planner.plan, start, goal)[0])
    yield _overrun_row("  Overrun of 100 ms, 99th percentile", seconds, 100)

"""Taking in maps, and goals that a map cuts off."""

import numpy as np
from scipy.ndimage import distance_transform_edt

from astar_planner import Grid, Planner, Status
from benchmarks import peers, workloads
from benchmarks.report import print_table, ratio_row, timed
from benchmarks.workloads import SETTINGS, centre, obstacle_at, planner_on


def intake():
    grid = workloads.map_of_2000()
    first = [
        (
            timed(distance_transform_edt, grid.data < 65)[0],
            timed(Planner(SETTINGS).set_map, grid)[0],
        )
        for _ in range(10)
    ]
    runs = {"first map": first}
    runs["obstacle 2 m ahead"] = _resend(
        grid, lambda cells: min(round(2 / grid.resolution), cells // 2)
    )
    runs["obstacle halfway"] = _resend(grid, lambda cells: cells // 2)
    lines = [[name, *map(float, np.mean(times, axis=0) * 1e3)] for name, times in runs.items()]
    print_table("A 2000 x 2000 map", ["mean ms", "peers", "ours"], lines)
    yield ratio_row("Taking in a first map, against SciPy's EDT", [lines[0][1] / lines[0][2]], 12)
    for name, peer, ours in lines[1:]:
        yield ratio_row(f"Map re-sent, {name}, against EDT + pyastar2d", [peer / ours], 100)


def _resend(grid, place_along):
    planner, times = planner_on(grid), []
    for start, goal in workloads.random_queries(grid, 150)[::5]:
        ends = centre(grid, start), centre(grid, goal)
        planner.set_map(grid)
        cells = planner.plan(*ends).cells
        changed = grid.copy()
        row, col, block = obstacle_at(grid, cells[place_along(len(cells))])
        changed.data[row : row + len(block), col : col + len(block)] = block
        transform, distance = timed(distance_transform_edt, changed.data < 65)
        search, _ = timed(peers.pyastar2d_on(_weights(distance, grid.resolution)), start, goal)
        (taking, _), (planning, plan) = timed(planner.set_map, changed), timed(planner.plan, *ends)
        assert planner.first_invalid_pose(plan.poses) is None
        times.append((transform + search, taking + planning))
    return times


def _weights(distance, resolution):
    beyond = distance * resolution - SETTINGS.robot_radius
    band = np.where(
        distance * resolution <= SETTINGS.effective_inflation_radius, 2 * np.exp(-3 * beyond), 0
    )
    return np.where(beyond <= 0, np.inf, 1 + band)


def unreachable():
    lines = []
    for name, grid in workloads.the_maps().items():
        queries = workloads.random_queries(grid, 20)
        walled, goal = _with_ring(grid, queries[0][1]), queries[0][1]
        oracle = workloads.oracle_on(walled)
        pyastar2d, fresh, prepared = (
            peers.pyastar2d_on(oracle.weights),
            planner_on(walled),
            planner_on(walled),
        )
        prepared.prepare()
        runs = []
        for _, start in queries:
            if (
                not oracle.blocked[start]
                and np.abs(np.subtract(start, goal)).max() * grid.resolution > 1.2
            ):
                ends = centre(grid, start), centre(grid, goal)
                # Ours searches from the goal, so its hard case is a start inside the ring.
                results = [
                    timed(pyastar2d, start, goal),
                    timed(prepared.plan, *ends),
                    timed(fresh.plan, *ends[::-1]),
                ]
                assert results[0][1] is None
                assert results[1][1].status is results[2][1].status is Status.NO_PATH
                runs.append([seconds for seconds, _ in results])
        lines.append([name, *map(float, np.mean(runs, axis=0) * 1e3)])
    print_table("No path", ["mean ms", "pyastar2d", "prepared", "unprepared"], lines)
    yield ratio_row(
        "Unreachable goal after prepare(), against pyastar2d",
        [line[1] / line[2] for line in lines],
        100,
    )


def _with_ring(grid, cell):
    data = grid.data.copy()
    for metres, value in ((2.2, 100), (2.0, 0)):
        row, col, block = obstacle_at(grid, cell, metres)
        data[row : row + len(block), col : col + len(block)] = value
    return Grid(data, grid.resolution, grid.origin)

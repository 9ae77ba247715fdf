"""What a straight line costs, by the cells under it."""

from math import ceil, inf

from astar_planner.core.cell_geometry import Polyline, distance, point_in
from astar_planner.core.jit import inlined, kernel
from astar_planner.core.types import Point
from astar_planner.maps.weight_grid import BLOCKED, UNIT, WeightGrid, on_map, unpacked, weight_at


@inlined
def weight_on(weights: WeightGrid, line: Polyline, i: int) -> int:
    return weight_at(weights, int(line[i, 0]), int(line[i, 1]))


@inlined
def line_weights(weights: WeightGrid, a: Point, b: Point, ceiling: int) -> tuple[float, int]:
    """Return the mean weight, and the greatest as it is stored, from `a` to `b`.

    Both must be on the map. It gives up at the first weight above `ceiling`.
    """
    steps = max(ceil(max(abs(b[0] - a[0]), abs(b[1] - a[1]))), 1)
    down, across = (b[0] - a[0]) / steps, (b[1] - a[1]) / steps
    heaviest = weight = weight_at(weights, int(a[0]), int(a[1]))
    first = total = unpacked(weight)
    for step in range(1, steps + 1):
        weight = weight_at(weights, int(a[0] + step * down), int(a[1] + step * across))
        total, heaviest = total + unpacked(weight), max(heaviest, weight)
        if heaviest > ceiling:
            break
    return (total - (first + unpacked(weight)) / 2) / steps, heaviest


@kernel
def polyline_cost(weights: WeightGrid, line: Polyline, heaviest: int) -> float:
    """In cells; infinite off the map. A segment through blocked cells counts at `heaviest`."""
    for i in range(len(line)):
        if not on_map(weights, point_in(line, i)):
            return inf
    total = 0.0
    for i in range(1, len(line)):
        a, b = point_in(line, i - 1), point_in(line, i)
        mean, greatest = line_weights(weights, a, b, BLOCKED)
        total += (heaviest if greatest >= BLOCKED else mean) / UNIT * distance(a, b)
    return total

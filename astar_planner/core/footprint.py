"""A robot's outline: reading it as Nav2 writes it, checking it, and measuring it."""

from ast import literal_eval
from functools import lru_cache
from itertools import combinations, islice
from math import hypot
from typing import Any

from astar_planner.core.limits import MAX_FOOTPRINT_CORNERS, MAX_FOOTPRINT_METRES

Corner = tuple[float, float]
Outline = tuple[Corner, ...]
"""The corners of a simple polygon, anticlockwise, in metres in the robot's frame."""

_EXAMPLE = "[[0.5, 0.3], [0.5, -0.3], [-0.5, -0.3], [-0.5, 0.3]]"
_LONGEST_TEXT = 100 * MAX_FOOTPRINT_CORNERS
_LEAST_AREA = 1e-12


def footprint_text(value: Any) -> str:
    """Return a footprint, given as text or as pairs, as checked text. No footprint is ""."""
    text = value if isinstance(value, str) else str([[*pair] for pair in _pairs(value)])
    return text if outline_of(text) else ""


@lru_cache(maxsize=16)
def outline_of(text: str) -> Outline:
    """Return the corners in `text`, or raise `ValueError` if they are no simple polygon."""
    if len(text) > _LONGEST_TEXT:
        raise ValueError(f"footprint has {len(text):,} characters; the limit is {_LONGEST_TEXT:,}")
    try:
        value = literal_eval(text.strip() or "[]")
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        raise _malformed(text) from None
    if not (pairs := _pairs(value)):
        return ()
    # Many programs close a polygon by repeating its first corner.
    corners = [a for a, b in edges_of(pairs) if a != b]
    if len(corners) < 3:
        raise ValueError(f"footprint needs at least 3 different corners, but has {len(set(pairs))}")
    if all(abs(cross(corners[0], *edge)) < _LEAST_AREA for edge in edges_of(corners)):
        raise ValueError("footprint has no area: its corners lie on one line")
    _refuse_crossing_edges(corners)
    is_anticlockwise = sum(cross(corners[0], *edge) for edge in edges_of(corners)) > 0
    return tuple(corners if is_anticlockwise else corners[::-1])


@lru_cache(maxsize=16)
def radii_of(text: str) -> tuple[float, float]:
    """Return the radii of the largest disc inside the footprint and the smallest one round it.

    Both are centred on the robot's frame. If that lies outside, the first is minus the distance.
    """
    origin, corners = (0.0, 0.0), outline_of(text)
    nearest = min(_distance_to_edge(origin, *edge) for edge in edges_of(corners))
    crossings = sum(
        (a[1] > 0) != (b[1] > 0) and (cross(origin, a, b) > 0) == (b[1] > 0)
        for a, b in edges_of(corners)
    )
    return nearest if crossings % 2 else -nearest, max(hypot(*corner) for corner in corners)


def edges_of(corners: Outline | list[Corner]) -> list[tuple[Corner, Corner]]:
    return list(zip(corners, [*corners[1:], corners[0]], strict=True))


def cross(a: Corner, b: Corner, c: Corner) -> float:
    """Twice the triangle's area: positive if the way from `a` through `b` to `c` turns left."""
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def _pairs(value: Any) -> list[Corner]:
    try:
        pairs = [(x + 0.0, y + 0.0) for x, y in islice(value, MAX_FOOTPRINT_CORNERS + 1)]
        pairs = [(float(x), float(y)) for x, y in pairs]
    except (TypeError, ValueError, OverflowError):
        raise _malformed(value) from None
    if len(pairs) > MAX_FOOTPRINT_CORNERS:
        raise ValueError(f"footprint has too many corners; the limit is {MAX_FOOTPRINT_CORNERS}")
    for pair in pairs:
        if not hypot(*pair) <= MAX_FOOTPRINT_METRES:
            raise ValueError(
                f"footprint's corners must be finite and within {MAX_FOOTPRINT_METRES:g} m, "
                f"not {list(pair)}"
            )
    return pairs


def _malformed(value: Any) -> ValueError:
    return ValueError(
        f"footprint must be [x, y] pairs of finite numbers, such as {_EXAMPLE}, not {value!r:.80}"
    )


def _refuse_crossing_edges(corners: list[Corner]) -> None:
    edges = edges_of(corners)
    for (i, (a, b)), (j, (c, d)) in combinations(enumerate(edges), 2):
        crosses = cross(a, b, c) * cross(a, b, d) < 0 and cross(c, d, a) * cross(c, d, b) < 0
        shared = {b} if j == i + 1 else {a} if j - i == len(edges) - 1 else set()
        touches = any(
            corner not in shared and _distance_to_edge(corner, *edge) < _LEAST_AREA
            for corner, edge in ((a, (c, d)), (b, (c, d)), (c, (a, b)), (d, (a, b)))
        )
        if touches or (crosses and not shared):
            raise ValueError(
                f"footprint's edges cross: {list(a)} to {list(b)}, and {list(c)} to {list(d)}. "
                "List the corners in their order round the robot"
            )


def _distance_to_edge(point: Corner, a: Corner, b: Corner) -> float:
    dx, dy, x, y = b[0] - a[0], b[1] - a[1], point[0] - a[0], point[1] - a[1]
    share = min(max((x * dx + y * dy) / (dx * dx + dy * dy or 1.0), 0.0), 1.0)
    return hypot(x - share * dx, y - share * dy)

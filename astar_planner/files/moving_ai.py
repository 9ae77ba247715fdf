"""Read the files of Sturtevant's Moving AI benchmarks: `.map` grids and `.scen` queries."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from math import isclose
from pathlib import Path, PureWindowsPath

import numpy as np

from astar_planner.core.limits import MAX_CELLS
from astar_planner.core.settings import Settings
from astar_planner.files.errors import FileName, naming_errors
from astar_planner.files.text_values import as_number, keep_once
from astar_planner.maps.grid import FREE, OCCUPIED, Grid, check_size

SCENARIO_SETTINGS = Settings(robot_radius=0, inflation_radius=0, goal_tolerance=0, deadline=0)
"""What the published lengths assume: a point robot, no clearance cost, and no deadline."""

_MAX_FILE_BYTES = 3 * MAX_CELLS
_PASSABLE, _BLOCKED = ".GS", "@OTW"
_NOT_TERRAIN = re.compile(f"[^{_PASSABLE}{_BLOCKED}]")
_VALUES = bytes(FREE if chr(code) in _PASSABLE else OCCUPIED for code in range(256))
_HEADER = re.compile(r"(type)\s+octile|(height|width)\s+(\d{1,30})", re.IGNORECASE)
_COLUMNS = "bucket, map, width, height, start x, start y, goal x, goal y, length"


@dataclass(frozen=True)
class Query:
    """One line of a scenario. `start` and `goal` are cell centres, as `Planner.plan` takes them."""

    line: int
    start: tuple[float, float]
    goal: tuple[float, float]
    length: float

    def matches(self, length: float) -> bool:
        """Whether `length` is the published one, which the oldest files round to two decimals."""
        return isclose(length, self.length, rel_tol=1e-4, abs_tol=0.006)


@dataclass(frozen=True)
class Scenario:
    grid: Grid
    queries: list[Query]


def read_moving_ai_map(path: Path) -> Grid:
    """Return the grid at resolution 1 and origin 0. The file's top row is the grid's last."""
    lines = _lines(path)
    rows, cols = _read_size(lines)
    check_size(rows, cols, "the map")
    cells = bytearray()
    for number, line in lines:
        row = line.upper()
        if stray := _NOT_TERRAIN.search(row):
            raise ValueError(
                f"line {number} holds {stray[0]!r}; cells are {_PASSABLE} (free) or {_BLOCKED}"
            )
        if len(row) != cols:
            raise ValueError(f"line {number} has {len(row)} cells, but the width is {cols}")
        if len(cells) == rows * cols:
            raise ValueError(f"line {number} is one row too many: the height is {rows}")
        cells += row.encode().translate(_VALUES)
    if len(cells) < rows * cols:
        raise ValueError(f"it is cut off: it has {len(cells) // cols} of its {rows} rows")
    return Grid(np.frombuffer(cells, np.int8).reshape(rows, cols)[::-1].copy(), resolution=1.0)


def _read_size(lines: Iterator[tuple[int, str]]) -> tuple[int, int]:
    """Read up to the line `map`, and return the height and the width."""
    header: dict[str, int] = {}
    for number, line in lines:
        if line.lower() == "map":
            break
        match = _HEADER.fullmatch(line)
        if not match:
            raise ValueError(
                f"line {number} must be 'type octile', 'height N', 'width N' or 'map', "
                f"not {line[:40]!r}"
            )
        if match[2]:
            keep_once(header, match[2].lower(), int(match[3]))
    if missing := [key for key in ("height", "width") if key not in header]:
        raise ValueError(f"it is empty, or its header has no {' and no '.join(missing)}")
    return header["height"], header["width"]


def load_scenario(path: FileName) -> Scenario:
    """Read a `.scen` file and the map that it names. Malformed input raises `ValueError`."""
    with naming_errors(path) as file:
        grid, map_name, queries = None, "", []
        for number, line in _lines(file):
            if line.lower().startswith("version"):
                continue
            name, numbers, length = _split_query(number, line)
            if grid is None:
                with naming_errors(_find_map(file, name)) as map_file:
                    grid, map_name = read_moving_ai_map(map_file), name
            if name != map_name:
                raise ValueError(f"line {number} names a second map, {name!r}; use one per file")
            queries.append(_query(number, numbers, length, grid))
        if grid is None:
            raise ValueError("it holds no queries")
        return Scenario(grid, queries)


def _split_query(number: int, line: str) -> tuple[str, list[int], float]:
    """Return the map's name, which may hold spaces, the six whole numbers, and the length."""
    head, *numbers = line.rsplit(maxsplit=7)
    bucket, *name = head.split(maxsplit=1)
    if not name or not all(word.isdecimal() for word in (bucket, *numbers[:-1])):
        raise ValueError(f"line {number} must hold {_COLUMNS}, not {line[:80]!r}")
    length = as_number(numbers[-1], f"the length in line {number}")
    if not 0 <= length < np.inf:
        raise ValueError(f"the length in line {number} must be 0 or more and finite, not {length}")
    return name[0], [int(word) for word in numbers[:-1]], length


def _query(number: int, numbers: list[int], length: float, grid: Grid) -> Query:
    width, height, start_x, start_y, goal_x, goal_y = numbers
    rows, cols = grid.data.shape
    if (height, width) != (rows, cols):
        raise ValueError(f"line {number} is for {width} x {height} cells, not {cols} x {rows}")
    if max(start_x, goal_x) >= cols or max(start_y, goal_y) >= rows:
        raise ValueError(f"line {number} has a start or goal outside the {cols} x {rows} cells")
    start, goal = (start_x + 0.5, rows - start_y - 0.5), (goal_x + 0.5, rows - goal_y - 0.5)
    return Query(number, start, goal, length)


def _find_map(scenario: Path, name: str) -> Path:
    """Return the map's path. Published scenarios often name a missing folder, so try their own."""
    written = PureWindowsPath(name)  # Takes either slash.
    in_folder = scenario.parent / written.as_posix()
    return in_folder if in_folder.is_file() else scenario.parent / written.name


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    """Yield each line that is not blank, stripped, with its number."""
    if path.stat().st_size > _MAX_FILE_BYTES:
        raise ValueError(f"it is too large; the limit is {_MAX_FILE_BYTES:,} bytes")
    with path.open(encoding="utf-8-sig") as file:
        for number, line in enumerate(file, 1):
            if text := line.strip():
                yield number, text

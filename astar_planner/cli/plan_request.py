"""Read and check the inputs of `plan` and `compare`, before the kernels are loaded."""

from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from astar_planner.core.settings import Settings
from astar_planner.files.errors import naming_errors
from astar_planner.files.map_server import image_path, load_map
from astar_planner.files.parameter_file import read_parameters, typed_value
from astar_planner.maps.grid import Grid, checked_pose

_PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".pdf")


@dataclass(frozen=True)
class PlanRequest:
    """The map, endpoints, settings and picture file that the arguments name."""

    grid: Grid
    start: list[float]
    goal: list[float]
    settings: Settings
    picture: Path | None


def read_request(arguments: Namespace, **overrides: Any) -> PlanRequest:
    """Settings come from `--params`, then `overrides`, then `--set`; the last one wins."""
    checked_pose(arguments.start, "--start")
    checked_pose(arguments.goal, "--goal")
    if arguments.params is None and arguments.node is not None:
        raise ValueError("--node chooses a section of --params, which is missing")
    values = overrides | settings_from_set(arguments)
    if arguments.params is not None:
        values = read_parameters(arguments.params, arguments.node, values)
    # No robot is waiting here, so there is no deadline unless one is asked for.
    settings = Settings(deadline=0).updated(values)
    grid = load_map(arguments.map)
    picture = None if arguments.picture is None else _picture_path(arguments.picture, arguments.map)
    return PlanRequest(grid, arguments.start, arguments.goal, settings, picture)


def settings_from_set(arguments: Namespace) -> dict[str, Any]:
    """Return the values of `--set`. ROS's NAME:=VALUE is understood too."""
    values: dict[str, Any] = {}
    for assignment in arguments.set:
        spelling, equals, text = assignment.partition("=")
        if not equals:
            raise ValueError(f"--set takes NAME=VALUE, not {assignment!r}")
        name = spelling.strip().removesuffix(":").lower()
        values[name] = typed_value(name, text.strip())
    return values


def _picture_path(name: str, map_name: str) -> Path:
    image = image_path(map_name)
    with naming_errors(name) as path:
        if path.suffix.lower() not in _PICTURE_SUFFIXES:
            raise ValueError(f"a picture's name must end in {', '.join(_PICTURE_SUFFIXES)}")
        if not path.parent.is_dir():
            raise ValueError("its folder does not exist")
        if image and path.exists() and path.samefile(image):
            raise ValueError("that is the map's own image; give the picture another name")
        return path

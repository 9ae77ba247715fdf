"""Read and check the inputs of `plan`, `compare` and `costs`, before the kernels are loaded."""

import logging
from argparse import Namespace
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from astar_planner.core.settings import Settings
from astar_planner.files.errors import naming_errors
from astar_planner.files.map_server import image_path, is_bare_image, load_map
from astar_planner.files.parameter_file import read_parameters, typed_value
from astar_planner.maps.grid import OCCUPIED, Grid, checked_pose
from astar_planner.planner import Planner

_PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".pdf")
_NOT_INFLATED = "%s: map_type is costmap, but %s is not inflated, so the planner inflates it."


@dataclass(frozen=True)
class World:
    """The map, masks and settings that the arguments name."""

    grid: Grid
    keepout: Grid | None
    cost_mask: Grid | None
    settings: Settings

    def planner(self, settings: Settings | None = None) -> Planner:
        planner = Planner(settings or self.settings)
        planner.set_keepout(self.keepout)
        planner.set_cost_mask(self.cost_mask)
        planner.set_map(self.grid)
        return planner


@dataclass(frozen=True)
class PlanRequest:
    """The world, the endpoints and the picture file that the arguments name."""

    world: World
    start: list[float]
    via: list[list[float]]
    goal: list[float]
    picture: Path | None


def read_request(arguments: Namespace, **overrides: Any) -> PlanRequest:
    checked_pose(arguments.start, "--start")
    checked_pose(arguments.goal, "--goal")
    for waypoint in arguments.via:
        checked_pose(waypoint, "--via")
    world = read_world(arguments, **overrides)
    picture = None if arguments.picture is None else _picture_path(arguments)
    return PlanRequest(world, arguments.start, arguments.via, arguments.goal, picture)


def read_world(arguments: Namespace, **overrides: Any) -> World:
    """Settings come from `--params`, then `overrides`, then `--set`; the last one wins."""
    if arguments.params is None and arguments.node is not None:
        raise ValueError("--node chooses a section of --params, which is missing")
    values = asked = overrides | settings_from_set(arguments)
    if arguments.params is not None:
        values = read_parameters(arguments.params, arguments.node, values)
    # No robot is waiting here, so there is no deadline unless one is asked for.
    settings = Settings(deadline=0).updated(values)
    grid = load_map(arguments.map, arguments.resolution)
    if settings.map_type == "costmap" and "map_type" not in asked and not _is_inflated(grid):
        logging.getLogger("astar_planner").warning(_NOT_INFLATED, arguments.params, arguments.map)
        settings = replace(settings, map_type="occupancy")
    keepout = _read_mask(arguments.keepout, grid, "trinary")
    return World(grid, keepout, _read_mask(arguments.cost_mask, grid, "scale"), settings)


def _is_inflated(grid: Grid) -> bool:
    """A costmap has a ring of 99 round each obstacle, where the robot's centre may not go."""
    return bool((grid.data == OCCUPIED - 1).any())


def _read_mask(name: str | None, grid: Grid, mode: str) -> Grid | None:
    """A bare image is taken to be painted over the map, pixel for cell."""
    if name is None or not is_bare_image(name):
        return None if name is None else load_map(name)
    mask = load_map(name, grid.resolution, origin=grid.origin, mode=mode)
    if mask.data.shape != grid.data.shape:
        (rows, cols), (height, width) = grid.data.shape, mask.data.shape
        raise ValueError(
            f"{name}: it has {width} x {height} pixels, but the map has {cols} x {rows} cells; "
            "give a mask of another size by its YAML file"
        )
    return mask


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


def _picture_path(arguments: Namespace) -> Path:
    inputs = {"map": arguments.map, "keepout": arguments.keepout, "cost mask": arguments.cost_mask}
    images = {kind: image_path(name) for kind, name in inputs.items() if name is not None}
    with naming_errors(arguments.picture) as path:
        if path.suffix.lower() not in _PICTURE_SUFFIXES:
            raise ValueError(f"a picture's name must end in {', '.join(_PICTURE_SUFFIXES)}")
        if not path.parent.is_dir():
            raise ValueError("its folder does not exist")
        for kind, image in images.items():
            if image and path.exists() and path.samefile(image):
                raise ValueError(f"that is the {kind}'s own image; give the picture another name")
        return path

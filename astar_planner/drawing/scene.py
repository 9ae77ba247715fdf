"""What a picture shows, and how each part of it looks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import cos, sin
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw

from astar_planner.core.settings import Settings
from astar_planner.drawing.view import Pixel, View
from astar_planner.maps.grid import OCCUPIED, UNKNOWN, Grid

OVERSAMPLING = 2
"""Pillow draws jagged lines, so pictures are made this many times too large, then reduced."""
PAPER, INK = "#f4f5f7", "#232a34"

_TOO_NEAR_VALUE = 99  # On Nav2's published scale.


@dataclass(frozen=True, eq=False)
class Scene:
    """A map and whatever lies on it, in metres. Parts left at None are not drawn."""

    grid: Grid
    costs: Grid | None = None
    """`Planner.cost_grid()`."""
    explored: Grid | None = None
    """`Planner.explored_grid()`."""
    hidden: Grid | None = None
    """The true world. Obstacles that `grid` lacks are drawn pale."""
    path: ArrayLike | None = None
    old_path: ArrayLike | None = None
    trail: ArrayLike | None = None
    start: Sequence[float] | None = None
    goal: Sequence[float] | None = None
    robot: Sequence[float] | None = None
    robot_radius: float = Settings.robot_radius
    title: str | None = None
    caption: str | None = None


class Style(NamedTuple):
    label: str
    colour: str
    shape: Literal["area", "line", "dot"]
    opacity: int = 255


FLOOR = Style("free", "#ffffff", "area")
UNMAPPED = Style("unknown", "#ccd2d9", "area")
COST = Style("clearance cost", "#f7c65c", "area", 170)
TOO_NEAR = Style("too near", "#eeab7c", "area")
EXPLORED = Style("explored", "#3fa7e0", "area", 105)
HIDDEN = Style("not yet seen", "#c3b2e0", "area")
OBSTACLE = Style("obstacle", INK, "area")
OLD_PATH = Style("previous path", "#eeb0bd", "line")
TRAIL = Style("driven", "#7c8796", "line")
PATH = Style("path", "#d81b4a", "line")
START = Style("start", "#12a150", "dot")
GOAL = Style("goal", "#7b2fd1", "dot")
ROBOT = Style("robot", "#1565d8", "dot")


def styles(scene: Scene) -> list[Style]:
    """Return what the legend explains. It ignores the data, so that frames of a film match."""
    parts = [
        (OBSTACLE, scene.grid),
        (UNMAPPED, scene.grid),
        (HIDDEN, scene.hidden),
        (TOO_NEAR, scene.costs),
        (COST, scene.costs),
        (EXPLORED, scene.explored),
        *_lines(scene),
        (START, scene.start),
        (GOAL, scene.goal),
        (ROBOT, scene.robot),
    ]
    return [style for style, part in parts if part is not None]


def paint(scene: Scene, view: View) -> Image.Image:
    """Return the map with everything on it, and nothing round it."""
    image = Image.new("RGB", view.size, PAPER)
    for style, grid, opacity in _areas(scene):
        image.paste(style.colour, mask=view.mask(grid, opacity))
    pen = ImageDraw.Draw(image)
    for style, points in _lines(scene):
        if points is not None and (pixels := view.pixels(points)):
            pen.line(pixels, style.colour, round(2.5 * OVERSAMPLING), joint="curve")
    dot = 6.0 * OVERSAMPLING
    body = max(scene.robot_radius * view.pixels_per_metre, dot / 2)
    markers = [(START, scene.start, dot), (GOAL, scene.goal, dot), (ROBOT, scene.robot, body)]
    for style, pose, radius in markers:
        if pose is not None:
            _marker(pen, view.pixels([pose])[0], radius, style, pose[2] if len(pose) > 2 else None)
    return image


def _lines(scene: Scene) -> list[tuple[Style, ArrayLike | None]]:
    return [(OLD_PATH, scene.old_path), (TRAIL, scene.trail), (PATH, scene.path)]


def _areas(scene: Scene) -> Iterator[tuple[Style, Grid, NDArray[np.uint8]]]:
    """Yield the layers from the bottom up, each with an opacity for every cell."""

    def layer(
        style: Style, grid: Grid, where: NDArray[np.bool_]
    ) -> tuple[Style, Grid, NDArray[np.uint8]]:
        return style, grid, where.view(np.uint8) * np.uint8(style.opacity)

    grid, costs = scene.grid, scene.costs
    yield layer(FLOOR, grid, np.ones(grid.data.shape, bool))
    yield layer(UNMAPPED, grid, grid.data == UNKNOWN)
    if costs is not None:
        fade = np.linspace(0, COST.opacity, OCCUPIED + 1).astype(np.uint8)
        yield COST, costs, fade[costs.data.clip(0).astype(np.uint8)]
        yield layer(TOO_NEAR, costs, costs.data == _TOO_NEAR_VALUE)
    if scene.explored is not None:
        yield layer(EXPLORED, scene.explored, scene.explored.data > 0)
    if scene.hidden is not None:
        yield layer(HIDDEN, scene.hidden, scene.hidden.data >= Settings.occupied_threshold)
    if costs is not None:  # It knows the threshold in use, and the keepout zones.
        yield layer(OBSTACLE, costs, costs.data == OCCUPIED)
    else:
        yield layer(OBSTACLE, grid, grid.data >= Settings.occupied_threshold)


def _marker(
    pen: ImageDraw.ImageDraw, centre: Pixel, radius: float, style: Style, yaw: float | None
) -> None:
    """Draw a disc, with a notch toward `yaw`."""
    x, y = centre
    box = (x - radius, y - radius, x + radius, y + radius)
    pen.ellipse(box, style.colour, FLOOR.colour, OVERSAMPLING)
    if yaw is not None:
        tip = (x + radius * cos(yaw), y - radius * sin(yaw))
        pen.line([centre, tip], FLOOR.colour, round(1.5 * OVERSAMPLING))

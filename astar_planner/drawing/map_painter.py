"""Paint a scene's map, costs, paths and markers into an image."""

from collections.abc import Iterator
from math import cos, isfinite, sin

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw

from astar_planner.core.settings import Settings
from astar_planner.drawing.body_painter import paint_outlines, paint_reverse_legs, paint_robot
from astar_planner.drawing.scene import Scene
from astar_planner.drawing.styles import (
    BACKGROUND,
    BODY,
    BOTTLENECK,
    COST,
    EXPLORED,
    FREE_SPACE,
    GOAL,
    HIDDEN,
    INSCRIBED,
    OBSTACLE,
    OLD_PATH,
    PATH,
    PERSON,
    REVERSE,
    ROBOT,
    START,
    SUPERSAMPLING,
    TRAIL,
    UNKNOWN_SPACE,
    WAYPOINT,
    Style,
)
from astar_planner.drawing.viewport import Pixel, Viewport
from astar_planner.maps.grid import OCCUPIED, UNKNOWN, Grid

# In a published Nav2 costmap, this value marks a cell within the robot's radius of an obstacle.
_INSCRIBED_VALUE = 99


def legend_styles(scene: Scene) -> list[Style]:
    """Return the legend's entries.

    They depend on which parts the scene has and not on their contents, so that all frames of an
    animation get the same legend.
    """
    parts = [
        (OBSTACLE, scene.grid),
        (UNKNOWN_SPACE, scene.grid),
        (HIDDEN, scene.hidden),
        (INSCRIBED, scene.costs),
        (COST, scene.costs),
        (EXPLORED, scene.explored),
        *_lines(scene),
        (REVERSE, scene.body if scene.body and scene.body.allow_reversing else None),
        (BODY, scene.body),
        (START, scene.start),
        (WAYPOINT, scene.waypoints),
        (GOAL, scene.goal),
        (BOTTLENECK, scene.bottleneck),
        (PERSON, scene.person),
        (ROBOT, scene.robot),
    ]
    return [style for style, part in parts if part is not None]


def paint(scene: Scene, view: Viewport) -> Image.Image:
    """Return the scene's map with its paths and markers, without axes or a legend."""
    image = Image.new("RGB", view.size, BACKGROUND)
    for style, grid, opacity in _areas(scene):
        image.paste(style.colour, mask=view.mask(grid, opacity))
    pen = ImageDraw.Draw(image)
    paint_outlines(pen, scene, view)
    for style, points in _lines(scene):
        if points is not None and (pixels := view.pixels(points)):
            pen.line(pixels, style.colour, round(2.5 * SUPERSAMPLING), joint="curve")
    paint_reverse_legs(pen, scene, view)
    dot = 6.0 * SUPERSAMPLING
    for centre in view.pixels([] if scene.waypoints is None else scene.waypoints):
        _marker(pen, centre, 0.8 * dot, WAYPOINT, None)
    if scene.bottleneck is not None and isfinite(radius := scene.bottleneck[2]):
        _ring(pen, view.pixels([scene.bottleneck])[0], radius * view.pixels_per_metre, 2 * dot)
    body = max(scene.robot_radius * view.pixels_per_metre, dot / 2)
    paint_robot(pen, scene, view)
    markers = [(START, scene.start, dot), (GOAL, scene.goal, dot), (PERSON, scene.person, dot)]
    markers.append((ROBOT, scene.robot, body))
    for style, pose, radius in markers:
        if pose is not None:
            centre, yaw = view.pixels([pose])[0], pose[2] if len(pose) > 2 else None
            if scene.body is not None and yaw is not None and style is not ROBOT:
                _arrow(pen, centre, 4 * dot, style, yaw)
            _marker(pen, centre, radius, style, yaw)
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
    yield layer(FREE_SPACE, grid, np.ones(grid.data.shape, bool))
    yield layer(UNKNOWN_SPACE, grid, grid.data == UNKNOWN)
    if costs is not None:
        fade = np.linspace(0, COST.opacity, OCCUPIED + 1).astype(np.uint8)
        yield COST, costs, fade[costs.data.clip(0).astype(np.uint8)]
        yield layer(INSCRIBED, costs, costs.data == _INSCRIBED_VALUE)
    if scene.explored is not None:
        yield layer(EXPLORED, scene.explored, scene.explored.data > 0)
    if scene.hidden is not None:
        yield layer(HIDDEN, scene.hidden, scene.hidden.data >= Settings.occupied_threshold)
    if costs is not None:  # The costs also reflect occupied_threshold and the keepout zones.
        yield layer(OBSTACLE, costs, costs.data == OCCUPIED)
    else:
        yield layer(OBSTACLE, grid, grid.data >= Settings.occupied_threshold)


def _arrow(pen: ImageDraw.ImageDraw, tail: Pixel, length: float, style: Style, yaw: float) -> None:
    def at(share: float, turn: float = 0.0) -> Pixel:
        reach = share * length
        return tail[0] + reach * cos(yaw + turn), tail[1] - reach * sin(yaw + turn)

    pen.line([tail, at(0.7)], style.colour, 3 * SUPERSAMPLING)
    pen.polygon([at(1), at(0.62, 0.4), at(0.62, -0.4)], style.colour)


def _ring(pen: ImageDraw.ImageDraw, centre: Pixel, radius: float, margin: float) -> None:
    """Draw the disc that fits, and a ring round it that shows on a large map too."""
    x, y = centre
    for reach, fill in ((radius, BOTTLENECK.colour), (radius + margin, None)):
        box = (x - reach, y - reach, x + reach, y + reach)
        pen.ellipse(box, fill, BOTTLENECK.colour, 2 * SUPERSAMPLING)


def _marker(
    pen: ImageDraw.ImageDraw, centre: Pixel, radius: float, style: Style, yaw: float | None
) -> None:
    """Draw a disc, with a line from its centre in the direction of `yaw`."""
    x, y = centre
    box = (x - radius, y - radius, x + radius, y + radius)
    pen.ellipse(box, style.colour, FREE_SPACE.colour, SUPERSAMPLING)
    if yaw is not None:
        tip = (x + radius * cos(yaw), y - radius * sin(yaw))
        pen.line([centre, tip], FREE_SPACE.colour, round(1.5 * SUPERSAMPLING))

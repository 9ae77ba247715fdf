"""Paint the robot's outline along a scene's path, and the legs that it drives in reverse."""

from collections.abc import Sequence
from itertools import pairwise
from math import cos, sin

import numpy as np
from PIL import ImageDraw

from astar_planner.core.body_along_path import closed_outline, poses_to_show
from astar_planner.core.gears import gears_of, leg_ends, with_yaws
from astar_planner.core.types import NO_POSES, Poses
from astar_planner.drawing.scene import Scene
from astar_planner.drawing.styles import BODY, GOAL, REVERSE, ROBOT, START, SUPERSAMPLING
from astar_planner.drawing.viewport import Viewport


def paint_outlines(pen: ImageDraw.ImageDraw, scene: Scene, view: Viewport) -> None:
    """The start and the goal get theirs even with no path, which shows why one is blocked."""
    if scene.body is None:
        return
    outline = closed_outline(scene.body)
    shown = [(BODY, 1, pose) for pose in poses_to_show(_poses_of(scene), scene.body).tolist()]
    for style, pose in ((START, scene.start), (GOAL, scene.goal)):
        if pose is not None and len(pose) > 2:
            shown.append((style, 2, pose))
    for style, width, pose in shown:
        corners = view.pixels(_placed(outline, pose))
        pen.line(corners, style.colour, width * SUPERSAMPLING, joint="curve")


def paint_robot(pen: ImageDraw.ImageDraw, scene: Scene, view: Viewport) -> None:
    if scene.body is not None and scene.robot is not None and len(scene.robot) > 2:
        corners = view.pixels(_placed(closed_outline(scene.body), scene.robot))
        if len(corners) > 2:
            pen.polygon(corners, ROBOT.colour)


def paint_reverse_legs(pen: ImageDraw.ImageDraw, scene: Scene, view: Viewport) -> None:
    if scene.body is None or not scene.body.has_headings or len(poses := _poses_of(scene)) < 2:
        return
    gears = gears_of(poses)
    for first, last in pairwise([0, *leg_ends(poses)]):
        if gears[first] < 0:
            pixels = view.pixels(poses[first : last + 1])
            pen.line(pixels, REVERSE.colour, 4 * SUPERSAMPLING, joint="curve")


def _placed(outline: Poses, pose: Sequence[float]) -> Poses:
    x, y, yaw = pose
    return np.asarray(outline @ np.array([[cos(yaw), sin(yaw)], [-sin(yaw), cos(yaw)]]) + (x, y))


def _poses_of(scene: Scene) -> Poses:
    path = NO_POSES if scene.path is None else np.asarray(scene.path, float)
    return with_yaws(path) if path.size else NO_POSES

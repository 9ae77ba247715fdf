"""Turn the snapshots of a drive into an animated GIF."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import ceil
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from astar_planner.core.polyline import project_onto_path
from astar_planner.core.readings import Scan
from astar_planner.core.settings import Settings
from astar_planner.core.types import Point, Pose
from astar_planner.drawing import Scene, draw
from astar_planner.maps.grid import UNKNOWN, Grid
from astar_planner.planner import Planner

_MOST_FRAMES = 90
_FRAME_MS, _LAST_FRAME_MS = 120, 2000


@dataclass(frozen=True)
class Snapshot:
    """What a viewer could see at one time."""

    stamp: float
    robot: Pose
    scan: Scan
    person: Point | None
    map: Grid
    truth: Grid
    path: NDArray[np.float64]
    caption: str


def save_gif(
    snapshots: Sequence[Snapshot], goal: Pose, settings: Settings, file: Path, size: int
) -> None:
    """Write a GIF, with `size` pixels along the map's longer side."""
    pictures = [draw(scene, size) for scene in _scenes(snapshots, goal, Planner(settings))]
    # With one palette for all frames, a GIF stores only the pixels that change.
    palette = _palette(pictures[:: ceil(len(pictures) / 4)])
    first, *rest = (p.quantize(palette=palette, dither=Image.Dither.NONE) for p in pictures)
    durations = [_FRAME_MS] * len(rest) + [_LAST_FRAME_MS]
    first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)


def _scenes(snapshots: Sequence[Snapshot], goal: Pose, planner: Planner) -> Iterator[Scene]:
    """A planner of the film's own takes every scan, to show the marks as the node has them."""
    trail, settings = np.array([snapshot.robot for snapshot in snapshots]), planner.settings
    shown = np.linspace(0, len(snapshots) - 1, min(len(snapshots), _MOST_FRAMES), dtype=int)
    for before, index in pairwise([-1, *shown]):
        snapshot = snapshots[index]
        planner.set_map(known := _spread_over(snapshot.truth, snapshot.map))
        for each in snapshots[before + 1 : index + 1]:
            planner.add_scan(each.robot, **each.scan._asdict(), stamp=each.stamp)
        yield Scene(
            known,
            costs=planner.cost_grid(),
            hidden=snapshot.truth,
            path=_ahead_of(snapshot.robot, snapshot.path),
            trail=trail[: index + 1],
            goal=goal,
            robot=snapshot.robot,
            robot_radius=settings.robot_radius,
            body=settings if settings.has_headings else None,
            person=snapshot.person,
            caption=snapshot.caption,
        )


def _ahead_of(robot: Pose, path: NDArray[np.float64]) -> NDArray[np.float64]:
    """The planner trims its path only once a second."""
    return path[project_onto_path(path, robot[:2]).segment :] if len(path) else path


def _spread_over(world: Grid, known: Grid) -> Grid:
    """Pad a growing map to the world's size, as the frames of a film must match."""
    row, col = (round(at) for at in world.to_cells(*known.origin[:2]))
    rows, cols = known.data.shape
    data = np.full(world.data.shape, UNKNOWN, np.int8)
    data[row : row + rows, col : col + cols] = known.data
    return replace(world, data=data)


def _palette(samples: Sequence[Image.Image]) -> Image.Image:
    strip = Image.fromarray(np.concatenate([np.asarray(sample) for sample in samples]))
    return strip.quantize(128, Image.Quantize.MAXCOVERAGE)

"""An animation of a drive."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import ceil
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from astar_planner.core.settings import Settings
from astar_planner.core.types import Pose
from astar_planner.drawing import Scene, draw
from astar_planner.maps.grid import UNKNOWN, Grid
from astar_planner.planner import Planner

_MOST_FRAMES = 90
_FRAME_MS, _LAST_FRAME_MS = 120, 2000


@dataclass(frozen=True)
class Moment:
    """What a viewer could see at one time."""

    robot: Pose
    map: Grid
    truth: Grid
    path: NDArray[np.float64]
    old_path: NDArray[np.float64]
    caption: str


def save_film(
    moments: Sequence[Moment], goal: Pose, settings: Settings, file: Path, size: int
) -> None:
    """Write a GIF, with `size` pixels along the map's longer side."""
    pictures = [draw(scene, size) for scene in _scenes(moments, goal, Planner(settings))]
    # With one palette for all frames, a GIF stores only the pixels that change.
    palette = _palette(pictures[:: ceil(len(pictures) / 4)])
    first, *rest = (p.quantize(palette=palette, dither=Image.Dither.NONE) for p in pictures)
    durations = [_FRAME_MS] * len(rest) + [_LAST_FRAME_MS]
    first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)


def _scenes(moments: Sequence[Moment], goal: Pose, planner: Planner) -> Iterator[Scene]:
    trail = np.array([moment.robot for moment in moments])
    for index in np.linspace(0, len(moments) - 1, min(len(moments), _MOST_FRAMES), dtype=int):
        moment = moments[index]
        known = _spread_over(moment.truth, moment.map)
        if planner.set_map(known):
            costs = planner.cost_grid()
        yield Scene(
            known,
            costs=costs,
            hidden=moment.truth,
            path=moment.path,
            old_path=moment.old_path,
            trail=trail[: index + 1],
            goal=goal,
            robot=moment.robot,
            caption=moment.caption,
        )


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

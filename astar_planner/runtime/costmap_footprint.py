"""The footprint that a Nav2 costmap publishes, for settings that ask for headings but give none."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from astar_planner.core.footprint import footprint_text, outline_of
from astar_planner.core.settings import Settings
from astar_planner.runtime.frame_transformer import TransformTree

# Each message is rounded differently, and a new footprint would throw the search away.
_LEAST_CHANGE_METRES = 0.005
_DECIMALS = 3


class CostmapFootprint:
    def __init__(self, tree: TransformTree) -> None:
        self.is_published = False
        self._tree, self._footprint, self._cause = tree, "", "none has arrived yet"

    def put(
        self, corners: Sequence[Sequence[float]], frame: str, stamp: float, settings: Settings
    ) -> None:
        """The corners are in `frame`, round the robot as it stood at `stamp`."""
        self.is_published = True
        if not _is_wanted(settings):
            self._footprint = ""
            return
        base = settings.robot_base_frame.strip("/ ")
        if (into_base := self._tree.at(base, frame, stamp)) is None:
            self._cause = f"TF has no transform from {frame!r} to {base!r} at its stamp"
            return
        placed = np.reshape(corners, (-1, 3)) @ into_base[:2, :3].T + into_base[:2, 3]
        footprint = footprint_text(placed.round(_DECIMALS).tolist())
        if not footprint:
            raise ValueError("it has no corners")
        if not self._footprint or _differ(footprint, self._footprint):
            self._footprint = footprint

    def added_to(self, settings: Settings) -> Settings:
        if not (_is_wanted(settings) and self._footprint):
            return settings
        return replace(settings, footprint=self._footprint, footprint_padding=0.0)  # Nav2 pads it.

    def missing(self, settings: Settings) -> str:
        """Say why planning must wait, or nothing. A path for a disc could hit a wall."""
        if not (_is_wanted(settings) and self.is_published) or self._footprint:
            return ""
        return f"Waiting for the costmap's published_footprint: {self._cause}."


def _is_wanted(settings: Settings) -> bool:
    return settings.map_type == "costmap" and settings.has_headings and not settings.footprint


def _differ(one: str, other: str) -> bool:
    new, old = np.array(outline_of(one)), np.array(outline_of(other))
    return new.shape != old.shape or bool(abs(new - old).max() > _LEAST_CHANGE_METRES)

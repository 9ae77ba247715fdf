"""The newest map, keepout mask and settings: callbacks put them here, and the worker takes them."""

from collections.abc import Callable
from dataclasses import replace
from math import cos, sin
from threading import Lock
from typing import NamedTuple

from astar_planner.core.settings import Settings
from astar_planner.core.types import Poses
from astar_planner.maps.cost_model import cost_model
from astar_planner.maps.grid import Grid
from astar_planner.navigation.map_inbox import MapChanges, MapInbox, Patch, StampedGrid
from astar_planner.navigation.path_checks import is_blocked_on
from astar_planner.navigation.report import State, Unavailable
from astar_planner.ros.conversions import Located, matrix_from
from astar_planner.ros.transforms import Transforms


class Delivery(NamedTuple):
    version: int
    settings: Settings
    changes: MapChanges
    from_scratch: bool
    """Whether the planner must forget the map that it has."""


class Inputs:
    """Each `put` raises `ValueError` for what the planner could not take, and then does nothing."""

    def __init__(
        self, settings: Settings, transforms: Transforms, on_change: Callable[[], None]
    ) -> None:
        self.settings = settings
        self.version = 0
        self._transforms = transforms
        self._on_change = on_change
        self._lock = Lock()
        self._maps = MapInbox()
        self._mask: StampedGrid | None = None
        self._placed_mask: tuple[StampedGrid, str, Grid] | None = None
        self._from_scratch = False

    @property
    def frame(self) -> str:
        """The newest map's frame; empty before any map."""
        newest = self._maps.newest
        return "" if newest is None else newest.frame

    def put_map(self, whole: StampedGrid) -> None:
        newest = self._maps.newest
        if newest is None or newest.grid.resolution != whole.grid.resolution:
            cost_model(self.settings, whole.grid.resolution)  # Refuses too wide a radius in cells.
        with self._lock:
            self._maps.put_map(whole._replace(frame=whole.frame or "map"))
            self.version += 1
        self._on_change()

    def put_patch(self, patch: Patch) -> None:
        with self._lock:
            self._maps.put_patch(patch)
            self.version += 1
        self._on_change()

    def put_mask(self, mask: StampedGrid) -> None:
        with self._lock:
            self._mask = mask
            self.version += 1
        self._on_change()

    def put_settings(self, settings: Settings) -> None:
        if (newest := self._maps.newest) is not None:
            cost_model(settings, newest.grid.resolution)
        with self._lock:
            self.settings = settings
            self.version += 1
        self._on_change()

    def clock_jumped_back(self) -> None:
        with self._lock:
            self._maps.forget_stamps()

    def clear(self) -> None:
        with self._lock:
            self._maps, self._mask, self._placed_mask = MapInbox(), None, None
        self.deliver_again()
        self._on_change()

    def deliver_again(self) -> None:
        with self._lock:
            self._maps.start_over()
            self._from_scratch = True
            self.version += 1

    def take(self) -> Delivery:
        with self._lock:
            from_scratch, self._from_scratch = self._from_scratch, False
            return Delivery(self.version, self.settings, self._maps.take(), from_scratch)

    def mask_in(self, frame: str) -> Grid | None:
        """Return the same object until the mask changes; raise `Unavailable` without its TF."""
        mask, placed = self._mask, self._placed_mask
        if mask is None or mask.frame in ("", frame):
            return None if mask is None else mask.grid
        if placed is None or placed[0] is not mask or placed[1] != frame:
            x, y, yaw = mask.grid.origin
            corner = matrix_from((x, y, 0.0), (0.0, 0.0, sin(yaw / 2), cos(yaw / 2)), "the mask")
            try:
                origin = self._transforms.into(frame, Located(corner, mask.frame)).pose
            except Unavailable as failure:
                message = f"The keepout mask cannot be placed. {failure}"
                raise Unavailable(State.TF_ERROR, message) from None
            self._placed_mask = placed = mask, frame, replace(mask.grid, origin=origin)
        return placed[2]

    def blocks(self, poses: Poses, frame: str) -> bool:
        """Whether a path is invalid on the newest inputs, which the worker may not have yet."""
        newest = self._maps.newest
        if newest is None or newest.frame != frame:
            return True
        try:
            return is_blocked_on(newest.grid, self.mask_in(frame), self.settings, poses)
        except Unavailable:
            return True

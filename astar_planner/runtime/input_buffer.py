"""The newest map, masks, marks and settings. Other threads put them here for the worker."""

from collections.abc import Callable
from threading import Lock
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.settings import Settings
from astar_planner.core.types import Poses
from astar_planner.maps.cost_model import cost_model
from astar_planner.maps.grid import Grid, refuse_zeros_and_ones
from astar_planner.maps.keepout_layer import COST_MASK, KEEPOUT_MASK
from astar_planner.maps.marks import NO_MARKS
from astar_planner.navigation.status_report import Unavailable
from astar_planner.runtime.frame_transformer import FrameTransformer
from astar_planner.runtime.kernel_loader import KernelLoader
from astar_planner.runtime.map_buffer import MapBuffer, MapChanges, Patch, StampedGrid
from astar_planner.runtime.mask_placement import MaskPlacement
from astar_planner.spaces.watchdog_path_check import is_blocked_on


class InputChanges(NamedTuple):
    """What the planner needs in order to match one version of the inputs."""

    version: int
    settings: Settings
    why_waiting: str
    map: MapChanges
    from_scratch: bool
    """Whether the planner must forget the map that it has."""


class InputBuffer:
    """Safe to call from any thread.

    Each `put` raises `ValueError` for what the planner could not use, and then changes nothing.
    """

    def __init__(
        self, settings: Settings, transformer: FrameTransformer, on_change: Callable[[], None]
    ) -> None:
        self.settings = settings
        self.why_waiting = ""
        """Says what the settings still lack, if nothing may be planned without it."""
        self.version = 0
        """Rises with each input, so that the worker can tell whether it has taken them all."""
        self.kernels = KernelLoader()
        self._transformer = transformer
        self._on_change = on_change
        self._lock = Lock()
        self._maps = MapBuffer()
        self._masks: dict[str, MaskPlacement] = {}
        self._marks = NO_MARKS, ""
        self._from_scratch = False

    @property
    def frame(self) -> str:
        """The newest map's frame. It is empty before any map has arrived."""
        newest = self._maps.newest
        return "" if newest is None else newest.frame

    @property
    def newest_map(self) -> StampedGrid | None:
        return self._maps.newest

    @property
    def mask_needs_tf(self) -> bool:
        """Whether a mask is in another frame than the map, and so can move with no message."""
        return any(mask.needs_tf(self.frame) for mask in self._masks_in_use().values())

    def put_map(self, whole: StampedGrid) -> None:
        if self.settings.map_type != "costmap":
            refuse_zeros_and_ones(whole.grid.data, "the map")
        newest = self._maps.newest
        if newest is None or newest.grid.resolution != whole.grid.resolution:
            cost_model(self.settings, whole.grid.resolution)  # Refuses a radius of too many cells.
        with self._lock:
            self._maps.put_map(whole._replace(frame=whole.frame or "map"))
            self.version += 1
        self._on_change()

    def put_patch(self, patch: Patch) -> None:
        with self._lock:
            self._maps.put_patch(patch)
            self.version += 1
        self._on_change()

    def put_mask(self, mask: StampedGrid, name: str = KEEPOUT_MASK) -> None:
        refuse_zeros_and_ones(mask.grid.data, "the mask")
        with self._lock:
            self._masks = self._masks | {name: MaskPlacement(name, mask, self._transformer)}
            self.version += 1
        self._on_change()

    def put_marks(self, points: NDArray[np.float64], frame: str) -> None:
        with self._lock:
            self._marks = points, frame
            self.version += 1
        self._on_change()

    def put_settings(self, settings: Settings, why_waiting: str = "") -> None:
        if (newest := self._maps.newest) is not None:
            cost_model(settings, newest.grid.resolution)
        with self._lock:
            if settings.plan_beyond_map != self.settings.plan_beyond_map:
                self._maps.start_over()
            self.settings, self.why_waiting = settings, why_waiting
            self.version += 1
        self._on_change()

    def forget_stamps(self) -> None:
        with self._lock:
            self._maps.forget_stamps(self._transformer.tree.now)

    def clear(self) -> None:
        """Forget the map and the masks."""
        with self._lock:
            self._maps, self._masks = MapBuffer(), {}
        self.start_over()
        self._on_change()

    def start_over(self) -> None:
        """Make the next `take` give all that a new planner needs."""
        with self._lock:
            self._maps.start_over()
            self._from_scratch = True
            self.version += 1

    def take(self) -> InputChanges:
        with self._lock:
            from_scratch, self._from_scratch = self._from_scratch, False
            maps = self._maps.take()
            return InputChanges(self.version, self.settings, self.why_waiting, maps, from_scratch)

    def masks_in(self, frame: str) -> dict[str, Grid]:
        """Each is the same object until it changes or moves. May raise `Unavailable`."""
        return {name: mask.grid_in(frame) for name, mask in self._masks_in_use().items()}

    def _masks_in_use(self) -> dict[str, MaskPlacement]:
        """Nav2's costmap has the cost mask in it already."""
        is_raw = self.settings.map_type != "costmap"
        return {name: mask for name, mask in self._masks.items() if is_raw or name != COST_MASK}

    def marks_in(self, frame: str) -> NDArray[np.float64]:
        """Return the same object until the marks change."""
        points, own_frame = self._marks
        return points if own_frame == frame else NO_MARKS

    def blocks(self, poses: Poses, frame: str) -> bool:
        """Whether a path is invalid on the newest inputs, which the worker may not have yet."""
        newest, settings = self._maps.newest, self.settings
        # Waiting for kernels would leave the path out, unchecked, for as long as they compile.
        if newest is None or newest.frame != frame or not self.kernels.is_ready_for(settings):
            return True
        try:
            masks, marks = self.masks_in(frame), self.marks_in(frame)
            return is_blocked_on(newest.grid, masks, settings, poses, marks)
        except Unavailable:
            return True

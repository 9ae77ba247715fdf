"""Keep a mask in its place on the map while the transform between their frames changes."""

from dataclasses import replace
from math import dist
from threading import Lock

from astar_planner.core.rigid_transforms import matrix_from_pose
from astar_planner.core.types import Pose
from astar_planner.maps.grid import Grid
from astar_planner.navigation.status_report import NodeState, Unavailable
from astar_planner.runtime.frame_transformer import FrameTransformer, StampedPose
from astar_planner.runtime.map_buffer import StampedGrid

# Each new place makes the planner inflate the mask again, which jitter in TF is not worth.
_LEAST_MOVE_METRES = 0.005


class MaskPlacement:
    """One mask message. Safe to call from any thread."""

    def __init__(self, name: str, mask: StampedGrid, transformer: FrameTransformer) -> None:
        self._name, self._mask, self._transformer = name, mask, transformer
        self._origin = StampedPose(matrix_from_pose(mask.grid.origin), mask.frame)
        self._lock = Lock()
        self._placed = mask.grid

    def needs_tf(self, frame: str) -> bool:
        return self._mask.frame not in ("", frame)

    def grid_in(self, frame: str) -> Grid:
        """Return the same object until the mask moves. Raise `Unavailable` if TF cannot tell."""
        if not self.needs_tf(frame):
            return self._mask.grid
        with self._lock:
            try:
                origin = self._transformer.into(frame, self._origin).planar
            except Unavailable as failure:
                message = f"The {self._name} cannot be placed. {failure}"
                raise Unavailable(NodeState.TF_ERROR, message) from None
            if _farthest_move(self._placed, origin) > _LEAST_MOVE_METRES:
                self._placed = replace(self._mask.grid, origin=origin)
            return self._placed


def _farthest_move(grid: Grid, origin: Pose) -> float:
    """Return how far any corner of `grid` moves if it is given a new origin."""
    rows, cols = grid.data.shape
    # One cell stands in for the moved grid, because making a grid checks all its cells.
    moved = Grid(grid.data[:1, :1], grid.resolution, origin)
    corners = ((row, col) for row in (0.0, float(rows)) for col in (0.0, float(cols)))
    return max(dist(grid.to_world(*corner), moved.to_world(*corner)) for corner in corners)

"""The half of `Planner` that keeps the map, its masks and the sensors' marks."""

from abc import ABC, abstractmethod
from math import inf
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from astar_planner.core.readings import Reading, checked_scan
from astar_planner.core.settings import Settings
from astar_planner.maps import nav2_scale
from astar_planner.maps.costmap import Costmap
from astar_planner.maps.grid import (
    Grid,
    checked_poses,
    refuse_zeros_and_ones,
)
from astar_planner.maps.keepout_layer import COST_MASK, KEEPOUT_MASK, MASK_LAYERS
from astar_planner.maps.layers import Layer
from astar_planner.maps.marks import Marks
from astar_planner.maps.obstacle_layer import OBSTACLES, ObstacleLayer
from astar_planner.maps.planar_readings import cloud_reading, scan_reading
from astar_planner.maps.weight_grid import Box

Kind = TypeVar("Kind")

NO_MAP = "the planner has no map yet: call set_map first"


class PlannerMap(ABC):
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._costmap: Costmap | None = None
        self._layers: dict[str, Layer] = {}
        self._marks = Marks()

    @property
    def settings(self) -> Settings:
        return self._settings

    @property
    def grid(self) -> Grid | None:
        """The planner's own copy of the map, read-only."""
        return None if self._costmap is None else self._costmap.grid

    def set_map(self, grid: Grid, *, allow_ones: bool = False) -> bool:
        """Take a new or changed map. Return whether any cost changed.

        A raw map whose highest value is 1 is refused as a likely mistake, unless `allow_ones`.
        """
        checked_type(grid, Grid)
        if not allow_ones and self._settings.map_type != "costmap":
            refuse_zeros_and_ones(grid.data, "the map")
        if self._costmap is not None and self._costmap.lines_up_with(grid):
            return self._note(self._costmap.patch(0, 0, grid.data, "the map"))
        self._use(Costmap(grid, self._settings, self._layers), self._settings)
        return True

    def patch_map(self, row: int, col: int, values: ArrayLike) -> bool:
        """Write a rectangle of values from (row, col) on. Return whether any cost changed."""
        return self._note(self._map.patch(row, col, values, "the patch"))

    def set_keepout(self, mask: Grid | None) -> bool:
        """Keep the robot out of the mask's obstacles. Return whether any cost changed."""
        return self._set_mask(KEEPOUT_MASK, mask)

    def set_cost_mask(self, mask: Grid | None) -> bool:
        """As `set_keepout`, by Nav2's filter rule: 1 to 99 is a cost, and only 100 is a keepout."""
        return self._set_mask(COST_MASK, mask)

    def add_scan(
        self,
        pose: Any,
        ranges: ArrayLike,
        *,
        angle_min: float,
        angle_increment: float,
        range_min: float = 0.0,
        range_max: float = inf,
        robot: Any = None,
        stamp: float | None = None,
    ) -> bool:
        """Mark and clear by a laser at (x, y, yaw). Return whether any cost changed.

        `robot` is the robot's pose if that is not the laser's, and `stamp` is in seconds.
        """
        scan = checked_scan(ranges, angle_min, angle_increment, range_min, range_max)
        return self._add(scan_reading(scan, pose, robot, stamp))

    def add_points(
        self, origin: Any, points: ArrayLike, *, robot: Any = None, stamp: float | None = None
    ) -> bool:
        """As `add_scan`, for N x 3 points in the map's frame that were seen from (x, y, z)."""
        return self._add(cloud_reading(points, origin, robot, stamp))

    def clear_obstacles(self) -> bool:
        """Forget what the sensors have marked. Return whether any cost changed."""
        self._marks.clear()
        return self.show_marks(self._marks.points)

    def show_marks(self, points: NDArray[np.float64]) -> bool:
        """Lay the points of `Marks` on the map, for a caller that keeps its own, like the node."""
        layer = self._layers.get(OBSTACLES)
        if isinstance(layer, ObstacleLayer):
            return self._note(self._map.move_marks(layer, points))
        return bool(len(points)) and self._set_layer(OBSTACLES, ObstacleLayer(points))

    def cell_costs(self, poses: ArrayLike) -> NDArray[np.uint8]:
        """Return Nav2's cost under each pose: 0..252, 253 too near, 254 obstacle, 255 unknown."""
        return nav2_scale.raw_costs(
            self._map, self._settings, self._map.grid.points_of(checked_poses(poses))
        )

    def cost_grid(self) -> Grid:
        """Return the costs as Nav2 publishes a costmap: 0, 1..98, 99, 100 and -1."""
        return nav2_scale.published_grid(self._map, self._settings)

    @abstractmethod
    def _use(self, costmap: Costmap, settings: Settings) -> None:
        """Take a new costmap, and drop all that was worked out on the old one."""

    @abstractmethod
    def _note(self, boxes: list[Box]) -> bool:
        """Tell the searches that weights changed in `boxes`. Return whether there are any."""

    @property
    def _map(self) -> Costmap:
        if self._costmap is None:
            raise ValueError(NO_MAP)
        return self._costmap

    def _add(self, reading: Reading) -> bool:
        if self._settings.map_type == "costmap":
            raise ValueError("map_type is costmap, and Nav2's costmap reads the sensors itself")
        changed = self._marks.add(reading, self._map.grid, self._settings)
        return changed and self.show_marks(self._marks.points)

    def _set_mask(self, name: str, mask: Grid | None) -> bool:
        if mask is None:
            return self._set_layer(name, None)
        refuse_zeros_and_ones(checked_type(mask, Grid).data, "the mask")
        return self._set_layer(name, MASK_LAYERS[name](mask.copy()))

    def _set_layer(self, name: str, layer: Layer | None) -> bool:
        boxes = [] if self._costmap is None else self._costmap.set_layer(name, layer)
        if layer is None:
            self._layers.pop(name, None)
        else:
            self._layers[name] = layer
        return self._note(boxes)


def checked_type(value: Any, kind: type[Kind]) -> Kind:
    if not isinstance(value, kind):
        raise ValueError(f"expected a {kind.__name__}, not {type(value).__name__}")
    return value

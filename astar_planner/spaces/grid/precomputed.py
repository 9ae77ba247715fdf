"""What is worked out from a map ahead of its searches: tiles, regions, landmarks and jumps."""

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.deadline import Deadline
from astar_planner.core.settings import Settings
from astar_planner.maps.costmap import Costmap
from astar_planner.maps.regions import Regions
from astar_planner.maps.weight_grid import Box, whole
from astar_planner.spaces.grid.coarse.corner_space import CornerSpace
from astar_planner.spaces.grid.coarse.tiles import Tiles, tile_bits_for
from astar_planner.spaces.grid.heuristics import NO_HEURISTIC
from astar_planner.spaces.grid.jump_table import NO_JUMPS, new_jump_table, update_jump_table
from astar_planner.spaces.grid.landmarks import LandmarkKeeper
from astar_planner.spaces.grid.moves import costliest_step
from astar_planner.spaces.grid.step_space import StepSpace

_MOST_RESTARTS = 8


class Precomputed:
    """Shared by all searches on one costmap. Nothing out of date is ever handed out."""

    def __init__(self, costmap: Costmap, settings: Settings) -> None:
        self.weights = weights = costmap.weights
        diagonals, step = settings.connectivity == 8, costliest_step(costmap.heaviest)
        self.jumps = new_jump_table(weights) if settings.algorithm == "jps" else NO_JUMPS
        self._regions = Regions(weights, whole(weights))
        self._landmarks = LandmarkKeeper(
            weights,
            step,
            lambda on: StepSpace(on, diagonals, diagonals, NO_HEURISTIC.target, NO_HEURISTIC),
        )
        self.tiles: Tiles | None = None
        self._tiles_serve = False
        if settings.algorithm == "astar":
            radius = settings.disc_radius / costmap.grid.resolution
            self.tiles = tiles = Tiles(weights, tile_bits_for(radius))
            self._tiles_serve = radius + 1 >= 1 << tiles.bits or tiles.show_the_walls()
            self._corner_landmarks = LandmarkKeeper(
                tiles.least,
                step << tiles.bits,
                lambda on: CornerSpace(
                    on, tiles.bits, diagonals, NO_HEURISTIC.target, NO_HEURISTIC
                ),
            )

    def heuristic_for(self, heuristic: str) -> str:
        """Return what `auto` stands for on this map. Only A* can use `hierarchical`."""
        if heuristic == "auto" or (heuristic == "hierarchical" and self.tiles is None):
            return "hierarchical" if self._tiles_serve else "landmarks"
        return heuristic

    def note(self, boxes: list[Box]) -> list[Box]:
        """Take note that weights changed in `boxes`. Return boxes round the tiles that changed."""
        self._regions.note(boxes)
        self._landmarks.note(boxes)
        if len(self.jumps):
            update_jump_table(self.weights, self.jumps, boxes)
        if self.tiles is None:
            return []
        changed_tiles = [*filter(None, map(self.tiles.update, boxes))]
        self._corner_landmarks.note(changed_tiles)
        return changed_tiles

    @property
    def regions(self) -> Regions | None:
        """The whole map's regions, if they are known."""
        return self._regions if self._regions.complete else None

    @property
    def landmarks(self) -> NDArray[np.uint32]:
        return self._landmarks.table

    @property
    def corner_landmarks(self) -> NDArray[np.uint32]:
        return self._corner_landmarks.table

    def advance_regions(self) -> None:
        self._regions.advance()

    def find_regions(self, deadline: Deadline) -> Regions:
        while not self._regions.complete:
            deadline.next_slice()
            self._regions.advance()
        return self._regions

    def insist_on_regions(self, deadline: Deadline) -> Regions:
        """Like `find_regions`, but overrun the deadline if changes keep undoing the work."""
        if self._regions.restarts >= _MOST_RESTARTS:
            return self._regions.finished()
        return self.find_regions(deadline)

    def prepare(self, settings: Settings, deadline: Deadline) -> None:
        """Find the regions, and the landmarks that the settings can use. May raise `NoPlan`."""
        self.find_regions(deadline)
        heuristic = self.heuristic_for(settings.heuristic)
        if heuristic == "hierarchical":
            self._corner_landmarks.build(deadline)
        elif heuristic == "landmarks" and settings.algorithm != "dijkstra":
            self._landmarks.build(deadline)

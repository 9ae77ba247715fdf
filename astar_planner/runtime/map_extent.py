"""With `plan_beyond_map`, give the planner unknown space round the map, out to the goal."""

from collections.abc import Sequence

from astar_planner.core.limits import MAX_CELLS, MAX_CELLS_BEYOND_MAP
from astar_planner.core.plan import Status
from astar_planner.core.settings import Settings
from astar_planner.core.types import Pose
from astar_planner.maps.beyond_map import box_round, window
from astar_planner.maps.grid import Grid
from astar_planner.maps.weight_grid import Box
from astar_planner.navigation.status_report import Unavailable


class MapExtent:
    """One map message, and the window on it that the planner has."""

    def __init__(self) -> None:
        self.box = Box(0, 0, 0, 0)
        """The planner's map, in the cells of the message."""
        self._places: dict[str, list[tuple[float, float]]] = {}

    def for_new_map(self, grid: Grid, settings: Settings) -> Grid:
        self._grid, self.box = grid, Box(0, 0, *grid.data.shape)
        places = [place for places in self._places.values() for place in places]
        if settings.plan_beyond_map and self._fits(box := self._round(places, settings)):
            self.box = box
            return window(grid, box)
        return grid

    def grown(
        self, own: Grid, settings: Settings, purpose: str, poses: Sequence[Pose]
    ) -> Grid | None:
        """Return the planner's `own` map with room for a start and goals, or None if it has that.

        The next map has room for them too, until other poses are given for the same purpose.
        """
        places, old = [pose[:2] for pose in poses], self.box
        needed = self._round(places, settings)
        box = Box(*map(min, old[:2], needed[:2]), *map(max, old[2:], needed[2:]))
        box = box if self._fits(box) else needed
        if not self._fits(box):
            is_goal = self._fits(self._round(places[:1], settings))
            raise Unavailable(
                Status.GOAL_OUTSIDE_MAP if is_goal else Status.START_OUTSIDE_MAP,
                f"The {'goal' if is_goal else 'start'} is too far from the map "
                f"({self._grid.describe_bounds()}): plan_beyond_map adds at most "
                f"{MAX_CELLS_BEYOND_MAP:,} cells.",
            )
        self._places[purpose], self.box = places, box
        if box == old:
            return None
        top, left, bottom, right = box
        return window(own, Box(top - old.top, left - old.left, bottom - old.top, right - old.left))

    def _round(self, places: list[tuple[float, float]], settings: Settings) -> Box:
        """The margin lets the robot go round the end of a wall, and turn."""
        turning = 2 * (settings.circumscribed_radius + settings.minimum_turning_radius)
        return box_round(self._grid, places, turning + settings.effective_inflation_radius)

    def _fits(self, box: Box) -> bool:
        return box.area <= min(self._grid.data.size + MAX_CELLS_BEYOND_MAP, MAX_CELLS)

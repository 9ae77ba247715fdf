"""Work out why a query has no path: how narrow the widest way is, and what alone closes it."""

from contextlib import suppress
from copy import copy
from math import floor, inf, log10
from typing import NamedTuple

from astar_planner.core.deadline import Deadline, stop_after
from astar_planner.core.plan import Bottleneck, NoPlan, Status
from astar_planner.core.settings import Settings
from astar_planner.core.types import OptionalYawPose
from astar_planner.maps.costmap import Costmap
from astar_planner.maps.grid import Grid
from astar_planner.maps.keepout_layer import COST_MASK, KEEPOUT_MASK
from astar_planner.maps.layers import Layer
from astar_planner.maps.obstacle_layer import OBSTACLES
from astar_planner.maps.weight_grid import centre
from astar_planner.queries.bottleneck import Work, find_bottleneck
from astar_planner.spaces.grid.endpoints import endpoint_on, way_out
from astar_planner.spaces.model_choice import motion_model_for

_UNKNOWN_SPACE = "unknown space"
_WITHOUT = {
    _UNKNOWN_SPACE: "through unknown space, with allow_unknown on",
    KEEPOUT_MASK: "without the keepout mask",
    COST_MASK: "without the cost mask",
    OBSTACLES: "without the sensors' marks",
}
_SLICE_SECONDS = 0.005


class Explanation(NamedTuple):
    message: str
    """One or two sentences for a person."""
    bottleneck: Bottleneck | None


class NoPathInquiry:
    """Takes its own copy of the map, which may therefore change while the work is paused."""

    def __init__(
        self,
        grid: Grid,
        layers: dict[str, Layer],
        settings: Settings,
        start: OptionalYawPose,
        goal: OptionalYawPose,
    ) -> None:
        self._grid, self._settings, self._ends = grid.copy(), settings, (start, goal)
        self._layers = {name: copy(layer) for name, layer in layers.items()}

    def explain(self) -> Work[Explanation]:
        try:
            bottleneck = yield from self._bottleneck()
        except NoPlan as off_the_map:
            return Explanation(str(off_the_map), None)
        suspects = [name for name in _WITHOUT if name in self._layers]
        if not self._settings.allow_unknown:
            suspects.insert(0, _UNKNOWN_SPACE)
        remedies = []
        for name in suspects:
            if (yield from self._has_path_without([name])):
                remedies.append(_WITHOUT[name])
        remedy = ", or ".join(remedies)
        if not remedy and len(suspects) > 1 and (yield from self._has_path_without(suspects)):
            for name in list(suspects):  # Name only those that matter.
                others = [other for other in suspects if other != name]
                if len(others) > 1 and (yield from self._has_path_without(others)):
                    suspects = others
            remedy = " and ".join(_WITHOUT[name] for name in suspects)
        message = _describe(bottleneck, self._settings)
        return Explanation(f"{message} There is a way {remedy}." if remedy else message, bottleneck)

    def _bottleneck(self) -> Work[Bottleneck | None]:
        """An end that lies near a wall is not the cause, so the ends move as they do for a plan."""
        settings = self._settings
        costmap = Costmap(self._grid, settings, self._layers)
        yield
        own = endpoint_on(costmap, self._ends[0], "start", Status.START_OUTSIDE_MAP)
        goal = endpoint_on(costmap, self._ends[1], "goal", Status.GOAL_OUTSIDE_MAP).point
        start = own.point
        with suppress(NoPlan):
            start = centre(way_out(own, own, costmap, settings).cells[-1])
        return (yield from find_bottleneck(costmap, settings, start, goal, settings.goal_tolerance))

    def _has_path_without(self, names: list[str]) -> Work[bool]:
        changes = {"weight": 2.0, "algorithm": "astar", "heuristic": "auto"}  # Any path will do.
        if _UNKNOWN_SPACE in names:
            changes["allow_unknown"] = True
        settings = self._settings.updated(changes)
        layers = {name: layer for name, layer in self._layers.items() if name not in names}
        planner = motion_model_for(Costmap(self._grid, settings, layers), settings).new_planner(
            settings
        )
        while True:
            yield
            try:
                pause = Deadline(0.0, stop_after(_SLICE_SECONDS))
                planner.find_path(*self._ends, settings.goal_tolerance, pause)
            except NoPlan as failure:
                if not failure.unfinished:
                    return False
            else:
                return True


def _describe(bottleneck: Bottleneck | None, settings: Settings) -> str:
    if bottleneck is None:
        return "There is no gap for a robot of any size."
    x, y, radius = bottleneck
    if radius == inf:
        return "Nothing narrows the way."
    decimals = max(2, -floor(log10(radius)))
    passing = f"{floor(radius * 10**decimals) / 10**decimals:.{decimals}f}"
    narrows = f"The widest way narrows to {2 * radius:.{decimals}f} m at ({x:.2f}, {y:.2f})"
    if settings.has_headings and radius >= settings.disc_radius:
        return f"{narrows}; the robot is narrower than that, so it probably lacks room to turn."
    if settings.footprint or settings.map_type == "costmap":
        return f"{narrows}; a disc of radius {passing} would pass."
    return f"{narrows}; a robot_radius of {passing} would pass."

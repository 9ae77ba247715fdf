"""Whether a new path saves enough to replace the one that the robot is following."""

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.polyline import distances_along, positions_at
from astar_planner.core.types import Poses
from astar_planner.planner import Planner

# A near miss costs the same on any route, so it is weighed against a stretch of this many metres.
_STRETCH_METRES = 10.0


def is_clearly_cheaper(planner: Planner, new: Poses, kept: Poses, offset: float) -> bool:
    """Both paths begin at the robot, which is `offset` metres beside the route that it has kept.

    The new path must save `switch_margin` of the whole cost. If it avoids an obstacle or another
    costly place on one stretch, it need only save that share of the stretch.
    """
    margin, kept_cost = planner.settings.switch_margin, planner.path_cost(kept)
    # A sidestep lengthens one route and shortens another, and says nothing about either.
    saving = kept_cost - planner.path_cost(new) - 2 * offset
    if saving > margin * kept_cost:
        return True
    if not saving > margin * _STRETCH_METRES:
        return False
    # Each stretch overlaps the next by half, so that one of them holds all of a near miss.
    longest = max(distances_along(path)[-1] for path in (kept, new))
    marks = np.arange(0.0, longest + 1.5 * _STRETCH_METRES, _STRETCH_METRES / 2)
    saved = _penalties(planner, kept, marks) - _penalties(planner, new, marks)
    return bool((saved[:-1] + saved[1:]).max() > margin * _STRETCH_METRES)


def _penalties(planner: Planner, poses: Poses, marks: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return what the path costs beyond its length, from each distance in `marks` to the next."""
    along = distances_along(poses)
    marks = np.minimum(marks, along[-1])
    ends, cuts = positions_at(marks, along, poses), np.searchsorted(along, marks)
    costs = [
        planner.path_cost(np.vstack((ends[i], poses[cuts[i] : cuts[i + 1], :2], ends[i + 1])))
        for i in range(len(marks) - 1)
    ]
    return np.asarray(costs - np.diff(marks))

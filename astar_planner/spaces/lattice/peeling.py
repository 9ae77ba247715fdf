"""Peel a body away from a wall that it stands close beside.

Even the search's least turn would swing the tail into that wall. But a far gentler one gains a
little room, which allows a sharper one, and so on.
"""

from math import inf, pi

import numpy as np

from astar_planner.collision.body.sweep import HITS, sweep
from astar_planner.core.jit import kernel
from astar_planner.core.types import Pose
from astar_planner.spaces.lattice.shortcuts import rounding_radius
from astar_planner.spaces.lattice.track import COLUMNS, Track, priced, put_row, rewound
from astar_planner.spaces.lattice.vehicle import Vehicle, moved

_MOST_STEPS, _HALVINGS = 60, 14


def peeled_from(vehicle: Vehicle, pose: Pose, backward: bool) -> list[Track]:
    """Return a priced track for each side and gear. `backward` ones are undone, from a goal."""
    gears, tracks = (1, -1) if vehicle.steering.reverse_factor < inf else (1,), []
    for gear in gears:
        length = gear * (-1 if backward else 1) * vehicle.step / 2
        for side in (1, -1):
            track = np.empty((_MOST_STEPS + 1, COLUMNS))
            rows = _peel(vehicle, pose, length, side * length / rounding_radius(vehicle), track)
            if backward:
                tracks.append(rewound(priced(vehicle, rewound(track[:rows]))))
            else:
                tracks.append(priced(vehicle, track[:rows]))
    return [track for track in tracks if np.isfinite(track).all()]


@kernel
def _peel(vehicle: Vehicle, pose: Pose, length: float, sharpest: float, track: Track) -> int:
    """Turn as sharply as there is room for at each step, up to a right angle. Return the rows."""
    rows, first_yaw = 0, pose[2]
    while rows < _MOST_STEPS and abs(pose[2] - first_yaw) < pi / 2:
        for halvings in range(_HALVINGS + 1):
            turn = sharpest / (1 << halvings) if halvings < _HALVINGS else 0.0
            after = moved(pose, length, turn)
            if sweep(vehicle.body, vehicle.solid, pose, after, turn, vehicle.body.margin) != HITS:
                put_row(track, rows, pose, length, turn)
                rows, pose = rows + 1, after
                break
        else:
            break
    put_row(track, rows, pose, 0.0, 0.0)
    return rows + 1

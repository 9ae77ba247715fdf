"""The robot model with headings: a body of any shape, on one costmap."""

from math import inf, pi, tau

import numpy as np

from astar_planner.collision.body.escape_rules import EscapeRules, escape_rules, first_illegal
from astar_planner.collision.body.sweep import VALID, first_free, first_invalid, pose_in, wrapped
from astar_planner.core.gears import gears_of, leg_ends, pin_turns_on_the_spot, with_yaws
from astar_planner.core.jit import kernel
from astar_planner.core.polyline import distances_along
from astar_planner.core.settings import Settings
from astar_planner.core.types import NO_POSES, Pose, Poses
from astar_planner.maps.costmap import Costmap
from astar_planner.maps.obstacle_bits import ObstacleBits
from astar_planner.maps.weight_grid import UNIT
from astar_planner.spaces.lattice.curves import effort
from astar_planner.spaces.lattice.rejoining import ways_to_rejoin
from astar_planner.spaces.lattice.sampling import sampled
from astar_planner.spaces.lattice.start_escape import ways_out
from astar_planner.spaces.lattice.track import Track, length_of, pose_of
from astar_planner.spaces.lattice.vehicle import Vehicle, drive, resting, vehicles

# Steps by which a way out of a keepout may be longer than the planner's own.
_KEEPOUT_SLACK = 0.5


class BodyRobot:
    def __init__(self, costmap: Costmap, bits: ObstacleBits, settings: Settings) -> None:
        self.costmap, self.bits, self.settings = costmap, bits, settings
        self.building, self.checking = vehicles(costmap, bits, settings)
        self.resting = resting(self.building)

    def in_cells(self, poses: Poses) -> Poses:
        grid = self.costmap.grid
        rows, cols = grid.to_cells(poses[:, 0], poses[:, 1])
        return np.column_stack((cols, rows, poses[:, 2] - grid.origin[2]))

    def in_metres(self, poses: Poses) -> Poses:
        grid = self.costmap.grid
        yaws = pi - (pi - poses[:, 2] - grid.origin[2]) % tau
        return np.column_stack((*grid.to_world(poses[:, 1], poses[:, 0]), yaws))

    def sampled(self, track: Track, *, at_every_joint: bool = False) -> Poses:
        spacing, resolution = self.settings.pose_spacing, self.costmap.grid.resolution
        return sampled(track, spacing, resolution, at_every_joint=at_every_joint)

    def first_invalid_pose(self, poses: Poses) -> int | None:
        if not len(poses):
            return 0
        poses, vehicle = self.in_cells(with_yaws(poses)), self.checking
        index = first_invalid(vehicle.body, vehicle.solid, poses)
        if index == VALID:
            return None
        is_blocked = first_free(self.resting, vehicle.solid, poses[:1]) != 0
        if is_blocked and self.costmap.weights.holds((poses[0, 1], poses[0, 0])):
            return self._first_invalid_from_blocked_start(poses)
        return index

    def path_cost(self, poses: Poses) -> float:
        poses = with_yaws(poses)
        lengths = np.diff(distances_along(poses)) * gears_of(poses) / self.costmap.grid.resolution
        reverse_factor = self.settings.reverse_penalty  # Also if this robot does not reverse.
        steering = self.checking.steering._replace(reverse_factor=reverse_factor)
        cost = _cost(self.checking._replace(steering=steering), self.in_cells(poses), lengths)
        return cost * self.costmap.grid.resolution

    def rejoin(self, route: Poses, progress: float, robot: Pose) -> Poses:
        """The robot is on the route's first leg."""
        cell, pose = self.costmap.grid.resolution, pose_of(self.in_cells(np.array([robot])), 0)
        ways = ways_to_rejoin(
            self.building, self.settings, cell, self.in_cells(route), progress / cell, pose
        )
        for lead_in, join in ways:
            poses = self.in_metres(self.sampled(lead_in))
            if pose_of(lead_in, 0) == pose:
                poses[0] = robot
            way = np.concatenate((poses[:-1], route[join:]))
            pin_turns_on_the_spot(way)
            if self.first_invalid_pose(way) is None and self._can_turn_at(robot, way):
                return way
        return NO_POSES

    def escape_rules(self, start: Pose) -> EscapeRules:
        margin = self.resting.margin
        return escape_rules(self.costmap, self.settings, self.checking.body, margin, start)

    def ways_out(self, start: Pose, rules: EscapeRules) -> list[Track]:
        return ways_out(self.building, rules, start, self.sampled)

    def _can_turn_at(self, robot: Pose, way: Poses) -> bool:
        """A path may begin beside the robot, but a turn on the spot is made where it stands."""
        turn = way[: leg_ends(way)[0] + 1].copy()
        if len(turn) == 1 or gears_of(turn[:2])[0]:
            return True
        turn[:, :2] = robot[:2]
        return self.first_invalid_pose(turn) is None

    def _first_invalid_from_blocked_start(self, poses: Poses) -> int | None:
        body, solid, start = self.checking.body, self.checking.solid, pose_of(poses, 0)
        rules, out = self.escape_rules(start), first_free(self.resting, solid, poses)
        if rules.must_be_shortest:
            shortest = min(map(length_of, self.ways_out(start, rules)), default=-inf)
            rules = rules._replace(longest=shortest + _KEEPOUT_SLACK * self.checking.step)
        if (illegal := first_illegal(rules, poses[: out + 1])) != VALID:
            return illegal
        if out == len(poses):  # It may still end in a pose that is free, if only just.
            return None if first_invalid(body, solid, poses[-1:]) == VALID else out - 1
        index = first_invalid(body, solid, poses[out:])
        return None if index == VALID else out + index


@kernel
def _cost(vehicle: Vehicle, poses: Poses, lengths: Poses) -> float:
    """A step that is blocked counts at the highest known weight. Off the map it is infinite."""
    total, weights = 0.0, vehicle.weights
    for i in range(len(poses)):
        a, (x, y, yaw) = pose_in(poses, max(i - 1, 0)), pose_in(poses, i)
        if not (0 <= x < weights.cols and 0 <= y < weights.rows):
            return inf
        if i:
            turn, length = wrapped(yaw - a[2]), lengths[i - 1]
            cost, _ = drive(vehicle, a, (x, y, a[2] + turn), length)
            heaviest = vehicle.heaviest_known / UNIT + vehicle.near_miss_cost / 2
            total += cost if cost < inf else effort(vehicle.steering, length, turn) * heaviest
    return total

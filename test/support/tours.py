"""The planner and the follower drive to random goals, among boxes that the map lacks."""

from pathlib import Path

import numpy as np
from body_oracle import BodyOracle
from driving import Drive, GridWorld
from scipy import ndimage

from astar_planner import Grid, Planner, Settings, Status
from astar_planner.core.polyline import distances_along
from astar_planner.files.parameter_file import read_parameters

NOISE, DELAY, SPEED = 0.02, 0.1, 1.0
_CONFIG = Path(__file__).parents[2] / "config"
_BOX_SIDES, _SPARE = (0.3, 0.7), 0.1


def settings_of(robot):
    given = {} if robot == "round" else read_parameters(_CONFIG / f"{robot}.yaml")
    return Settings(**given, max_linear_vel=SPEED, deadline=0.0)


class Tour:
    """A goal counts as reachable if a robot 0.1 m larger all round has a known way to it."""

    def __init__(self, known, settings, seed=0, farthest=25.0):
        self._known, self._settings, self._farthest = known, settings, farthest
        self._rng = np.random.default_rng(seed)
        self._judge = Planner(
            settings.updated(
                {
                    "robot_radius": settings.robot_radius + _SPARE,
                    "footprint_padding": _SPARE,
                    "allow_unknown": False,
                    "goal_tolerance": 0.0,
                    "deadline": 0.5,
                }
            )
        )
        self._judge.set_map(known)
        clearance = ndimage.distance_transform_edt(known.data == 0) * known.resolution
        regions, _ = ndimage.label(clearance > settings.disc_radius + 2 * _SPARE)
        largest = regions == np.bincount(regions.ravel())[1:].argmax() + 1
        self._places = np.argwhere(
            largest & (clearance > 0.8 * settings.circumscribed_radius + 0.2)
        )
        self.floor, self._boxes = Grid(known.data.copy(), known.resolution, known.origin), []
        self.drive = None

    def _random_pose(self):
        row, col = self._rng.choice(self._places) + 0.5
        return *self._known.to_world(float(row), float(col)), self._rng.uniform(-np.pi, np.pi)

    def random_query(self):
        for _ in range(2000):
            start, goal = (
                self.drive.world.pose if self.drive else self._random_pose(),
                self._random_pose(),
            )
            if np.hypot(*np.subtract(start, goal)[:2]) > self._farthest:
                continue
            plan = self._judge.plan(start, goal)
            if 3 < plan.length < 1.5 * self._farthest and plan.status is Status.OK:
                return start, goal, plan
        raise RuntimeError(f"no goal can be reached from {start}")

    def next_goal(self):
        """Return a reachable goal, with up to three new boxes on the way to it."""
        for row, col, cells in self._boxes:
            self._put(row, col, cells)
        start, goal, plan = self.random_query()
        self._boxes = []
        for share in (0.25, 0.5, 0.75):
            along = distances_along(plan.poses)
            place = plan.poses[np.searchsorted(along, share * along[-1]), :2]
            if min(np.hypot(*(place - end[:2])) for end in (start, goal)) > 2.0:
                plan = self._try_box(place, start, goal) or plan
        if self.drive is None:
            world = GridWorld(self.floor, start, self._settings)
            self.drive = Drive(world, self._settings, self._known, noise=NOISE, delay=DELAY)
        self.drive.navigator.planner.clear_obstacles()  # The last goal's boxes have gone.
        return goal, plan.length

    def _try_box(self, place, start, goal):
        height, width = (self._rng.uniform(*_BOX_SIDES, 2) / self.floor.resolution).astype(int)
        row, col = (int(at) for at in self.floor.to_cells(*place))
        row, col = max(row - height // 2, 0), max(col - width // 2, 0)
        before = self.floor.data[row : row + height, col : col + width].copy()
        self._put(row, col, np.full_like(before, 100))
        plan = self._judge.plan(start, goal)
        if plan.status is Status.OK and plan.length < 2 * self._farthest:
            self._boxes.insert(0, (row, col, before))
            return plan
        self._put(row, col, before)
        return None

    def _put(self, row, col, cells):
        self.floor.data[row : row + len(cells), col : col + cells.shape[1]] = cells
        self._judge.patch_map(row, col, cells)

    def visit(self):
        """Drive to one more goal. Return whether it arrived, its least gap, and the boxes."""
        goal, length = self.next_goal()
        first = self.drive.ticks
        arrived = self.drive.go_to(goal, 60 + 8 * length / SPEED)
        trail = np.array(self.drive.trail[first:])
        near = np.zeros(self.floor.data.shape, bool)
        points, reach = self.floor.points_of(trail).astype(int), int(2 / self.floor.resolution)
        for row, col in points[::10]:
            near[max(row - reach, 0) : row + reach, max(col - reach, 0) : col + reach] = True
        bare = self._settings.updated({"footprint_padding": 0.0})
        oracle = BodyOracle(self.floor, bare, near & (self.floor.data > 50))
        is_there = np.hypot(*(trail[-1, :2] - goal[:2])) < 0.3
        return arrived and is_there, oracle.gaps(trail, 0.3).min(), len(self._boxes)

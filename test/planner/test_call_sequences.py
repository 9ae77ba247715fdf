"""Random sequences of good and bad calls: whatever came before, each plan equals the oracle's."""

import os
from itertools import count

import numpy as np
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule
from oracle import Oracle
from sketches import POINT_ROBOT
from test_bad_input import BAD_CALLS, assert_refused

from astar_planner import Grid, Planner, Status

CHOICES = {
    "algorithm": ["astar", "astar", "dijkstra", "greedy", "jps"],
    "heuristic": [
        "auto",
        "auto",
        "octile",
        "euclidean",
        "manhattan",
        "chebyshev",
        "landmarks",
        *["hierarchical"] * 3,
    ],
    "weight": [1, 1, 1.3, 3],
    "incremental": [True, True, False],
    "connectivity": [8, 4],
    "map_type": ["occupancy", "costmap"],
    "occupied_threshold": [65, 30, 100],
    "allow_unknown": [True, False],
    "unknown_cost": [252, 0, 40],
    "robot_radius": [0, 0.05, 0.12, 0.22],
    "inflation_radius": [0, 0.3, 0.7],
    "cost_scaling_factor": [3, 0, 20],
    "cost_travel_multiplier": [2, 0, 100],
    "goal_tolerance": [0, 0.25, 1],
    "smooth": [True, False],
    "pose_spacing": [0.05, 0.02, 0.4],
}
VALUES = [100, 100, 100, 0, 0, -1, 40, 70, 99]

# Hypothesis picks the calls; a seed spreads each call's numbers more evenly than it would.
randoms = st.integers(0, 2**32).map(np.random.default_rng)


def pick(random, options):
    return options[random.integers(len(options))]


def rectangle(random, shape):
    row, col = random.integers(shape)
    height, width = pick(random, [(1, 1), (2, 3), (1, 12), (12, 1), (5, 5)])
    return np.s_[row : row + height, col : col + width]


def after(polls):
    calls = count()
    return lambda: next(calls) >= polls


class Calls(RuleBasedStateMachine):
    @initialize(random=randoms)
    def begin(self, random):
        self.settings, self.keepout = POINT_ROBOT, None
        self.planner = Planner(self.settings)
        self.configure(random, 8)
        self.new_map(random)

    def somewhere(self, random):
        return self.grid.to_world(*random.uniform(-0.1, np.add(self.grid.data.shape, 0.1)))

    @rule(random=randoms)
    def new_map(self, random):
        data = np.zeros(random.integers(3, 30, 2), np.int8)
        for _ in range(data.size // 60):
            data[rectangle(random, data.shape)] = pick(random, VALUES)
        origin = (*random.uniform(-9, 9, 2), pick(random, [0, random.uniform(-4, 4)]))
        self.grid = Grid(data, pick(random, [0.1, float(np.float32(0.1)), 0.25]), origin)
        self.keepout = None
        self.planner.set_keepout(None)
        self.planner.set_map(self.grid)
        self.start, self.goal = self.somewhere(random), self.somewhere(random)

    @rule(random=randoms, whole=st.booleans(), times=st.integers(1, 3))
    def edit_map(self, random, whole, times):
        for _ in range(times):
            rows, cols = where = rectangle(random, self.grid.data.shape)
            self.grid.data[where] = pick(random, VALUES)
            if whole:
                self.planner.set_map(self.grid)
            else:
                self.planner.patch_map(rows.start, cols.start, self.grid.data[where])

    @rule(random=randoms)
    def set_keepout(self, random):
        self.keepout = np.zeros(self.grid.data.shape, bool)
        rows, cols = where = rectangle(random, self.keepout.shape)
        self.keepout[where] = True
        origin = (*self.grid.to_world(rows.start, cols.start), self.grid.origin[2])
        self.planner.set_keepout(Grid(self.keepout[where] * 100, self.grid.resolution, origin))

    @rule(random=randoms, how_many=st.integers(1, 3))
    def configure(self, random, how_many):
        names = random.choice(list(CHOICES), how_many).tolist()
        changes = {name: pick(random, CHOICES[name]) for name in names}
        if changes.get("algorithm", self.settings.algorithm) == "jps":
            changes["connectivity"] = 8
        self.settings = self.settings.updated(changes)
        self.planner.configure(self.settings)

    @rule(polls=st.sampled_from([0, 1, 3, 10**9]))
    def prepare(self, polls):
        self.planner.prepare(after(polls))

    @rule(random=randoms)
    def move(self, random):
        self.start = self.somewhere(random)

    @rule(random=randoms)
    def new_goal(self, random):
        self.goal = self.somewhere(random)

    @rule(random=randoms, polls=st.integers(0, 2))
    def change_and_interrupt(self, random, polls):
        self.edit_map(random, False, 1)
        self.planner.plan(self.somewhere(random), self.goal, stop=after(polls))
        self.edit_map(random, False, 1)

    @rule(random=randoms)
    def plan_aside(self, random):
        self.check(self.planner.plan_aside, self.somewhere(random), self.goal)

    @rule(call=st.sampled_from(BAD_CALLS))
    def bad_call(self, call):
        assert_refused(self.planner, *call)

    @invariant()
    def plans_equal_the_oracles(self):
        self.check(self.planner.plan, self.start, self.goal)

    def check(self, method, start, goal):
        plan = method(start, goal)
        oracle = Oracle(self.grid, self.settings, self.keepout)
        assert np.array_equal(self.planner.grid.data, self.grid.data)
        assert plan.status in self.possible(oracle, *oracle.points([start, goal]))
        if plan.status is not Status.OK:
            return
        oracle.assert_plan(plan)
        assert self.planner.first_invalid_pose(plan.poses) is None
        assert tuple(plan.poses[0, :2]) == start
        moved = np.linalg.norm(plan.poses[-1, :2] - goal)
        may_move = moved > 0 and oracle.cost(plan.cells[-1], oracle.cell(goal)) == np.inf
        assert moved <= may_move * (self.settings.goal_tolerance + 1e-6)
        if self.settings.algorithm != "greedy" and self.settings.heuristic != "manhattan":
            assert plan.bound <= self.settings.weight

    @staticmethod
    def possible(oracle, point, goal_point):
        start, goal = (tuple(np.floor(each).astype(int)) for each in (point, goal_point))
        for cell, status in [(start, Status.START_OUTSIDE_MAP), (goal, Status.GOAL_OUTSIDE_MAP)]:
            if not all(0 <= i < size for i, size in zip(cell, oracle.blocked.shape, strict=True)):
                return {status}
        if (oracle.obstacles & ~oracle.ignored_from(point))[start]:
            return {Status.START_OCCUPIED}
        if not oracle.blocked[start] and not oracle.blocked[goal]:
            reachable = np.argwhere(oracle.costs_from(start) < np.inf)
            offsets = np.hypot(*(reachable + 0.5 - goal_point).T) * oracle.grid.resolution
            is_near = offsets.min() <= oracle.settings.goal_tolerance + 1e-6
            return {Status.OK if is_near or oracle.cost(start, goal) < np.inf else Status.NO_PATH}
        ends = [(start, Status.START_OCCUPIED), (goal, Status.GOAL_OCCUPIED)]
        return {Status.OK, Status.NO_PATH} | {why for cell, why in ends if oracle.blocked[cell]}


TestCalls = Calls.TestCase
TestCalls.settings = settings(
    max_examples=20 if os.environ.get("NUMBA_DISABLE_JIT") else 200,
    stateful_step_count=40,
    phases=[Phase.generate],  # Shrinking a failure would take many minutes.
)

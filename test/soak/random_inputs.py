"""What happens by chance: changes to the yard, goals, settings, restarts and bad messages."""

from collections import Counter
from math import dist

import ros_harness  # noqa: F401

# isort: split
from nav_msgs.srv import GetPlan
from std_srvs.srv import Trigger

from astar_planner import Settings
from astar_planner.ros.message_conversions import to_grid_msg
from astar_planner.ros.optional_packages import map_msgs
from astar_planner.ros.qos import LATCHED
from soak import bad_messages
from soak.changing_map import cells_of
from soak.errand import Errand
from soak.path_checker import NO_HITS
from soak.tunings import AT_START, BAD_TUNINGS, BODIES, TUNINGS

_RESTARTED = "map", "odom", "scan", "points", "goal_pose", "waypoints"


class RandomInputs:
    def __init__(self, world, random):
        self.world, self.random, self.counts = world, random, Counter()
        self.link, self.map, self.robot = world.link, world.map, world.robot
        self.checks, self.paths = world.checks, world.checks.paths
        self._gate_opens = self._gate_may_close = self._rests_until = 0.0
        self._note_settings(Settings(**AT_START))
        self._chances = {
            self.move_a_crate: 0.4,
            self.resize_the_map: 0.1,
            self.put_down_a_box: 0.1,
            self.take_away_a_box: 0.04,
            self.send_a_cost_mask: 0.03,
            self.send_a_burst_of_goals: 0.025,
            self.send_waypoints: 0.015,
            self.cancel_and_rest: 0.005,
            self.change_parameters: 0.05,
            self.switch_the_body: 0.02,
            self.send_a_bad_message: 0.15,
            self.ask_for_a_plan: 0.03,
            self.restart_a_publisher: 0.02,
            self.jump_the_clock: 0.01,
            self.close_the_gate: 0.02,
        }

    def tick(self):
        if self.link.now() > self._gate_opens:
            self.map.gate = None
        for event, chance in self._chances.items():
            if self.random.random() < chance and event() is not False:
                self.counts[event.__name__.replace("_", " ")] += 1

    # Events. One that returns False did not take place.

    def move_a_crate(self):
        """The next map shows it too, but a patch brings it sooner."""
        outline = self.map.move_a_crate(self.robot.pose, self.world.path)
        if map_msgs is not None:
            grid = self.world.sent_map.copy()
            rows, cols = cells_of(grid, outline)
            grid.data[rows, cols] = 100
            self.world.note_map(grid)
            self.link.rig.send_patch(
                rows.start, cols.start, grid.data[rows, cols], header=self.link.header()
            )

    def resize_the_map(self):
        self.map.resize()

    def put_down_a_box(self):
        return self.world.boxes.put_one_down(self.robot.pose, self.world.path)

    def take_away_a_box(self):
        return self.world.boxes.take_one_away()

    def send_a_cost_mask(self):
        mask = self.map.new_cost_mask(self.robot.pose, self.world.path)
        self.paths.masks.add(self.link.now(), mask)
        self.link.send("keepout_filter_mask", to_grid_msg(mask, self.link.header()))

    def send_a_burst_of_goals(self):
        if self._is_busy:
            return False
        for _ in range(self.random.randint(1, 8)):
            goal = self._far_crossing()
            self._note_errand(goal)
            self.link.send("goal_pose", self.link.stamped(goal))
        return True

    def send_waypoints(self):
        """The first is near, so that the robot sometimes passes it."""
        if self._is_busy:
            return False
        near = self._crossing(lambda place: dist(place[:2], self.robot.pose[:2]) < 3.0)
        more = [self.map.crossing() for _ in range(self.random.randint(0, 2))]
        places = near, *more, self._far_crossing()
        self._note_errand(*places)
        self.link.send("waypoints", self.link.pose_array(places))
        return True

    def cancel_and_rest(self):
        """The path stays empty for long enough to see that the follower stops."""
        if self._is_busy:
            return False
        self.paths.errands.add(self.link.now(), None)
        self.link.rig.call(Trigger, "cancel")
        self._rests_until = self.link.now() + 3 * self.paths.lateness
        return True

    def change_parameters(self):
        names = self.random.sample(sorted(TUNINGS), 3)
        self._change({name: self.random.choice(TUNINGS[name]) for name in names})
        bad = self.random.choice(BAD_TUNINGS)
        assert not any(self.link.set_parameters(bad)), bad

    def switch_the_body(self):
        others = [body for body in BODIES if self._settings.updated(body) != self._settings]
        self._change(self.random.choice(others))

    def send_a_bad_message(self):
        bad_messages.send_one(self.link, self.random, self.checks.refusals, self.world.sent_map)

    def ask_for_a_plan(self):
        start, goal = (self.link.stamped(self.map.crossing()) for _ in range(2))
        client = self.link.rig.client(GetPlan, "get_plan")
        self.link.rig.on_executor(client.call_async, GetPlan.Request(start=start, goal=goal))

    def restart_a_publisher(self):
        topic = self.random.choice(_RESTARTED)
        if topic in ("goal_pose", "waypoints") and self.paths.is_waiting:
            return False  # The goal might be lost with its publisher.
        self.link.advertise(topic, self.random.choice([LATCHED, 10]) if topic == "map" else 10)
        return True

    def jump_the_clock(self):
        self.link.set_the_clock(self.random.uniform(1.0, 2000.0))
        self.link.tick_the_clock()
        for history in self.paths.hits.values():  # A jump back makes the node forget its marks.
            history.add(self.link.now(), NO_HITS)

    def close_the_gate(self):
        if self.link.now() < self._gate_may_close:
            return False
        self.map.close_gate(self.robot.pose)
        self._gate_opens, self._gate_may_close = self.link.now() + 1.5, self.link.now() + 8.0
        return True

    # Plumbing.

    @property
    def _is_busy(self):
        return self.paths.is_waiting or self.link.now() < self._rests_until

    def _note_errand(self, *places):
        errand = Errand(*places)
        self.paths.errands.add(self.link.now(), errand)
        self.paths.expect_answer(self.link.now(), errand)

    def _change(self, changes):
        self._note_settings(self._settings.updated(changes))
        assert all(self.link.set_parameters(changes)), changes

    def _note_settings(self, settings):
        self._settings = settings
        self.paths.bodies.add(self.link.now(), settings)
        self.checks.commands.settings.add(self.link.now(), settings)

    def _far_crossing(self):
        """A goal that the robot already stands on would be reached without a path."""
        return self._crossing(lambda place: abs(place[0] - self.robot.pose[0]) > 3.0)

    def _crossing(self, condition):
        return next(filter(condition, (self.map.crossing() for _ in range(10_000))))

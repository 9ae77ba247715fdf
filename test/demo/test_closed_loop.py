"""The planner and the follower drive the demo's robot, with no ROS and no waiting between steps."""

from math import dist
from pathlib import Path

import pytest
from driving import Drive

from astar_planner import Settings
from astar_planner.control.velocity import CONTROL_PERIOD
from astar_planner.demo.map_and_endpoints import load_scenario
from astar_planner.demo.simulation import Simulation
from astar_planner.files.parameter_file import read_parameters

# No deadline, so that a loaded machine drives the same route.
BRISK = {"deadline": 0.0, "max_linear_vel": 1.0, "max_angular_vel": 1.5}


class DemoDrive(Drive):
    """It is its own world, which passes each change of the map on to the planner."""

    def __init__(self, settings, **options):
        floor, start, self.goal = load_scenario("", settings)
        self.simulation = Simulation(floor, start, settings, **options)
        self.simulation.set_goal(self.goal)
        self.scan = self.simulation.scan
        super().__init__(self, settings, self.simulation.world.map())

    @property
    def pose(self):
        return self.simulation.base.pose

    def step(self, command):
        if command is not None:
            self.simulation.base.command(*command)
        if self.simulation.step(CONTROL_PERIOD):
            self.navigator.planner.set_map(self.simulation.world.map())
            self.navigator.map_changed()
        assert not self.simulation.collided, self.pose


def test_it_reaches_its_goal_on_a_growing_map():
    drive = DemoDrive(Settings(**BRISK), explore=True)
    known = (drive.simulation.world.map().data >= 0).sum()
    assert drive.go_to(drive.goal, 120)
    assert dist(drive.pose[:2], drive.goal[:2]) <= Settings.xy_goal_tolerance
    assert (drive.simulation.world.map().data >= 0).sum() > 3 * known
    assert len(drive.simulation.hidden.boxes) >= 3


def test_the_forklift_backs_into_its_bay():
    forklift = read_parameters(Path(__file__).parents[2] / "config/forklift.yaml")
    drive = DemoDrive(Settings(**BRISK, **forklift), surprises=1, person=False)
    assert drive.go_to(drive.goal, 90)
    assert drive.pose == pytest.approx(drive.goal, abs=0.2)
    assert all(command.linear <= 0 for command in drive.commands[-40:] if command)

"""The navigator drives the simulated robot, with no ROS and no waiting between steps."""

from math import dist

import pytest

from astar_planner import Planner, Settings, load_map
from astar_planner.demo.map_and_endpoints import open_places
from astar_planner.demo.office_map import office
from astar_planner.demo.robot_in_world import Simulation
from astar_planner.navigation.navigator import Navigator

STEP = 0.4  # Seconds, and metres at the robot's speed.
MOST_STEPS = 2000


def drive_to(goal, simulation, navigator):
    simulation.set_goal(*goal[:2])
    navigator.set_goal(goal)
    map_changed = True
    for _ in range(MOST_STEPS):
        if map_changed:
            navigator.planner.set_map(simulation.world.map())
            navigator.map_changed()
        report = navigator.update(simulation.robot.pose)
        if report.state.name == "GOAL_REACHED":
            assert dist(simulation.robot.pose[:2], goal[:2]) <= Settings.xy_goal_tolerance
            return
        assert len(navigator.path), f"stopped at {simulation.robot.pose}: {report}"
        simulation.follow(navigator.path)
        map_changed = simulation.step(STEP)
        assert not simulation.collided, f"collided at {simulation.robot.pose}"
    pytest.fail(f"still on the way to {goal}, at {simulation.robot.pose}")


def tour(floor, goals, explore, seed=0):
    """Visit random goals. Return how many surprises the robot met, and its map's sizes."""
    start, *places = open_places(floor, Settings.robot_radius, 1 + goals, seed)
    simulation = Simulation(floor, start, surprises=3, explore=explore)
    # No deadline, so that a loaded machine drives the same route.
    navigator = Navigator(Planner(Settings(deadline=0.0)))
    surprises, sizes = 0, [simulation.world.map().data.size]
    for goal in places:
        drive_to(goal, simulation, navigator)
        surprises += simulation.hidden_obstacles.seen
        sizes.append(simulation.world.map().data.size)
    return surprises, sizes


@pytest.mark.heavy
@pytest.mark.parametrize("explore", [False, True], ids=["known", "growing"])
@pytest.mark.parametrize(
    "name", ["nav2_depot/depot.yaml", "nav2_warehouse/warehouse.yaml", "willow_0.05_pal/map.yaml"]
)
def test_twenty_goals_on_a_public_map(shared_maps, name, explore):
    surprises, sizes = tour(load_map(shared_maps / "ros" / name), 20, explore)
    assert surprises >= 10
    assert (sizes[-1] > 2 * sizes[0]) == explore


@pytest.mark.heavy
@pytest.mark.parametrize("explore", [False, True], ids=["known", "growing"])
def test_goals_in_the_office(explore):
    surprises, _ = tour(office(), 5, explore)
    assert surprises >= 5

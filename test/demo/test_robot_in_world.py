from math import dist, pi
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from astar_planner import Grid, Planner, Settings, Status, load_map
from astar_planner.demo.animation import Snapshot, save_gif
from astar_planner.demo.map_and_endpoints import distant_start_and_goal, open_places
from astar_planner.demo.office_map import office
from astar_planner.demo.robot import Robot
from astar_planner.demo.robot_in_world import Simulation
from astar_planner.demo.world import World

NO_PATH = np.empty((0, 3))


def hall(width, length=12.0):
    """An empty floor in cells of 0.2 m, with a wall along each long side."""
    data = np.zeros((round(width / 0.2) + 2, round(length / 0.2)), np.int8)
    data[[0, -1]] = 100
    return Grid(data, 0.2, (0.0, -0.2 - width / 2, 0.0))


def straight(start, end, yaw=0.0):
    return np.linspace((*start, yaw), (*end, yaw), round(dist(start, end) / 0.05) + 1)


def test_the_sample_map_file_is_the_built_in_office():
    saved = load_map(Path(__file__).parents[2] / "examples/maps/office.yaml")
    assert np.array_equal(saved.data, office().data)
    assert (saved.resolution, saved.origin) == (office().resolution, office().origin)


def test_the_robot_keeps_to_its_speed_and_ends_on_the_last_pose():
    robot = Robot((0.0, 0.0, 0.0), speed=0.5)
    robot.follow(straight((0, 0), (2, 0), yaw=-2.0))
    list(robot.drive(1.0))
    assert robot.pose == pytest.approx((0.5, 0.0, 0.0))
    list(robot.drive(60.0))
    assert robot.pose == pytest.approx((2.0, 0.0, -2.0))


def test_the_robot_joins_a_late_path_without_going_back_and_stops_on_an_empty_one():
    robot = Robot((1.0, 0.0, 0.0), speed=1.0)
    robot.follow(straight((0, 0), (3, 0)))
    assert min(x for x, _ in robot.drive(0.5)) > 1.0
    robot.follow(NO_PATH)
    assert not list(robot.drive(1.0))


@pytest.mark.parametrize(
    ("place", "collides"),
    [((2.5, 1.79), True), ((2.5, 1.77), False), ((1.85, 1.85), True), ((1.84, 1.84), False)],
)
def test_a_collision_is_the_disc_on_an_obstacle_cell(place, collides):
    data = np.zeros((5, 5), np.int8)
    data[2, 2] = 100
    assert World(Grid(data, 1.0), sensor_range=1.0).collides(*place, 0.22) == collides


def test_a_robot_that_ignores_a_surprise_hits_it_and_stays_there():
    simulation = Simulation(hall(4.0), (1.0, 0.0, 0.0), surprises=1)
    assert simulation.follow(straight((1, 0), (11, 0)))
    assert np.array_equal(simulation.world.map().data, hall(4.0).data)
    assert simulation.hidden_obstacles.seen == 0
    for _ in range(30):
        simulation.step(0.5)
    assert simulation.collided
    assert simulation.hidden_obstacles.seen == 1
    assert 5.0 < simulation.robot.x < 6.0

    simulation.set_goal(1.0, 0.0)
    assert np.array_equal(simulation.world.map().data, hall(4.0).data)


def test_no_surprise_cuts_the_goal_off():
    simulation = Simulation(hall(1.6), (1.0, 0.0, 0.0))
    assert not simulation.follow(straight((1, 0), (11, 0)))
    assert np.array_equal(simulation.world.truth.data, hall(1.6).data)


def test_an_explored_map_starts_small_and_grows_in_place():
    floor = Grid(hall(4.0, 20.0).data, 0.2, (3.0, 1.0, pi / 2))
    world = World(floor, sensor_range=3.0, explore=True)
    assert world.sense(1.0, 19.0)
    assert not world.sense(1.0, 19.0)
    small = world.map()
    assert world.sense(1.0, 11.0)
    large = world.map()

    assert small.data.size < large.data.size < floor.data.size
    assert set(np.unique(large.data)) == {-1, 0, 100}
    rows, cols = np.nonzero(large.data >= 0)
    on_floor = np.floor(floor.to_cells(*large.to_world(rows + 0.5, cols + 0.5))).astype(int)
    assert np.array_equal(floor.data[tuple(on_floor)], large.data[rows, cols])


def test_a_scenario_is_long_and_possible_though_the_map_has_a_closed_room():
    floor = hall(2.0, 10.0)
    floor.data[:, 12] = 100
    start, goal = distant_start_and_goal(floor, Settings.robot_radius)
    planner = Planner(Settings(deadline=0.0))
    planner.set_map(floor)
    plan = planner.plan(start, goal)
    assert plan.status is Status.OK
    assert plan.length > 5.0


def test_a_map_with_no_room_is_refused():
    with pytest.raises(ValueError, match="no room for a robot"):
        open_places(hall(0.4), Settings.robot_radius, 1)


def test_the_film_has_a_frame_for_each_moment_while_the_map_grows(tmp_path):
    floor, path = hall(2.0), straight((1, 0), (11, 0))
    world, snapshots = World(floor, sensor_range=1.0, explore=True), []
    for x in (9.0, 5.0, 1.0):
        world.sense(x, 0.0)
        snapshots.append(Snapshot((x, 0.0, 0.0), world.map(), floor, path, NO_PATH, "OK"))
    save_gif(snapshots, (11.0, 0.0, 0.0), Settings(), tmp_path / "film.gif", size=200)
    with Image.open(tmp_path / "film.gif") as film:
        assert film.n_frames == 3

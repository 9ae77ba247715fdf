from math import dist, pi
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from sensors import scan

from astar_planner import Grid, Planner, Settings, Status, load_map
from astar_planner.demo.animation import Snapshot, save_gif
from astar_planner.demo.base import Base
from astar_planner.demo.laser import laser_scan
from astar_planner.demo.map_and_endpoints import distant_start_and_goal, open_places
from astar_planner.demo.office_map import office
from astar_planner.demo.person import Person
from astar_planner.demo.simulation import Simulation
from astar_planner.demo.true_body import TrueBody
from astar_planner.demo.world import World

FORKS = "[[1.2, 0.25], [1.2, -0.25], [-0.3, -0.35], [-0.3, 0.35]]"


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


def test_the_base_keeps_its_limits_and_stops_when_commands_do():
    base = Base((0.0, 0.0, 0.0), Settings(max_linear_accel=1.0, minimum_turning_radius=2.0))
    base.command(5.0, 5.0)
    for _ in range(4):
        base.step(0.1)
    assert (base.linear, base.angular) == pytest.approx((0.4, 0.2))
    for _ in range(8):
        base.step(0.1)
    assert (base.linear, base.angular) == (0, 0)


def test_the_laser_agrees_with_plain_geometry_and_meets_the_near_side_of_a_person():
    data, pose = np.zeros((8, 8), np.int8), (1.3, 2.4, 0.7)
    data[4, 3:5] = 100
    seen = laser_scan(Grid(data, 1.0), pose, 360, 6.0)
    assert seen.ranges == pytest.approx(scan(pose, [(3, 4, 5, 5)])["ranges"])
    ahead = (1.3 + np.cos(0.7), 2.4 + np.sin(0.7))
    ranges = Person(ahead, ahead).added_to(seen, pose).ranges
    assert (ranges[180], ranges[0]) == pytest.approx((0.8, np.inf))


@pytest.mark.parametrize(
    ("footprint", "pose", "touches"),
    [
        ("", (2.5, 1.79, 0), True),
        ("", (2.5, 1.77, 0), False),
        ("", (1.85, 1.85, 0), True),
        ("", (1.84, 1.84, 0), False),
        (FORKS, (2.5, 0.81, pi / 2), True),
        (FORKS, (2.5, 0.795, pi / 2), False),
        (FORKS, (2.5, 1.69, -pi / 2), False),
    ],
)
def test_a_collision_is_the_unpadded_body_on_an_obstacle_cell(footprint, pose, touches):
    data = np.zeros((5, 5), np.int8)
    data[2, 2] = 100
    assert TrueBody(Settings(footprint=footprint)).touches(Grid(data, 1.0), pose) == touches


@pytest.mark.parametrize("surprises", [0, 1], ids=["person", "box"])
def test_a_robot_that_ignores_its_laser_collides_and_stays_there(surprises):
    simulation = Simulation(hall(4.0), (1, 0, 0), Settings(), surprises=surprises)
    simulation.set_goal((11, 0, 0))
    # This person stands still.
    simulation.hidden.person = None if surprises else Person((6.0, 0.0), (6.0, 0.0))
    assert 4.4 < simulation.scan().ranges[180] < 5
    for _ in range(200):
        simulation.base.command(1.0, 0.0)
        simulation.step(0.05)
    assert simulation.collided
    assert 5.0 < simulation.base.pose[0] < 6.0
    assert np.array_equal(simulation.world.map().data, hall(4.0).data)


def test_the_person_crosses_the_route_but_never_walks_into_the_robot():
    simulation = Simulation(hall(4.0), (1, 0, 0), Settings(), surprises=0)
    simulation.set_goal((11, 0, 0))
    person = simulation.hidden.person

    def walk():
        return [simulation.step(0.1) or person.place[1] for _ in range(160)]

    assert np.ptp(walk()) > 3
    simulation.base.pose = (person.place[0], -np.sign(person.place[1]), 0.0)
    assert abs(np.subtract(walk(), simulation.base.pose[1])).min() > 1
    assert not simulation.collided


def test_no_box_cuts_the_goal_off_and_a_new_goal_clears_them_away():
    for width, has_boxes in ((1.6, False), (4.0, True)):
        simulation = Simulation(hall(width), (1, 0, 0), Settings())
        simulation.set_goal((11, 0, 0))
        assert (simulation.world.truth.data != hall(width).data).any() == has_boxes
    simulation.set_goal((-50, 0, 0))
    assert np.array_equal(simulation.world.truth.data, hall(4.0).data)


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
        seen = laser_scan(floor, (x, 0, 0), 90, 3.0)
        snapshots.append(Snapshot(10 - x, (x, 0, 0), seen, (6, 0), world.map(), floor, path, "OK"))
    save_gif(snapshots, (11.0, 0.0, 0.0), Settings(), tmp_path / "film.gif", size=200)
    with Image.open(tmp_path / "film.gif") as film:
        assert film.n_frames == 3

"""What scans and clouds mark and clear."""

import pickle
from copy import deepcopy
from math import inf, nan, pi, radians

import numpy as np
import pytest
from oracle import Oracle
from rooms import CELL, fill, planner_on, walled_room
from sensors import cloud, scan, walls

from astar_planner import Grid, Planner, Status
from astar_planner.core.limits import MAX_BEAMS, MAX_CLOUD_POINTS

ROBOT, CAMERA = (2.01, 3.01, 0.0), (2.01, 3.01, 0.8)
WALLS = walls(0.04, 0.04, 9.96, 5.96)
TROLLEY = "[[0.5, 0.3], [0.5, -0.3], [-0.5, -0.3], [-0.5, 0.3]]"


def marks(planner):
    """The centres of the obstacle cells that the map does not have."""
    grid = planner.grid
    rows, cols = np.nonzero((planner.cost_grid().data == 100) & (grid.data < 100))
    return np.column_stack(grid.to_world(rows + 0.5, cols + 0.5))


def is_marked(planner, x, y):
    return planner.cell_costs([(x, y)])[0] == 254


def beam(planner, length, pose=ROBOT, others=inf, **keywords):
    """A scan whose middle beam points ahead."""
    ranges = np.full(181, others, float)
    ranges[90] = length
    fan = {"angle_min": -pi / 2, "angle_increment": radians(1), "range_min": 0.1, "range_max": 8}
    return planner.add_scan(pose, ranges, **fan, **keywords)


@pytest.mark.parametrize("others", [inf, nan])
@pytest.mark.parametrize(
    ("then", "clears"),
    [(inf, True), (8.0, True), (3.0, True), (nan, False), (0.0, False), (-inf, False)],
)
def test_a_beam_clears_a_mark_only_if_it_measured_something(then, clears, others):
    planner = planner_on(walled_room())
    assert beam(planner, 2.0, others=others)
    assert marks(planner) == pytest.approx(np.array([(4.025, 3.025)]))
    assert beam(planner, then, others=others) == clears
    assert is_marked(planner, 4.01, 3.01) != clears


def test_the_maps_own_walls_and_unknown_cells_always_stay():
    grid = fill(fill(walled_room(), (3, 3.2), (2, 4)), (3.5, 4.5), (2, 4), -1)
    planner = planner_on(grid)
    before = planner.cost_grid().data
    assert not beam(planner, 1.1)
    assert beam(planner, 2.0)
    assert is_marked(planner, 4.01, 3.01)
    assert beam(planner, inf)
    assert np.array_equal(planner.cost_grid().data, before)
    assert np.array_equal(planner.grid.data, grid.data)


def test_marking_and_clearing_end_at_their_ranges():
    planner = planner_on(walled_room())
    assert not beam(planner, 4.1)
    assert beam(planner, 3.9)
    assert not beam(planner, inf, (0.8, 3.01, 0.0))
    assert not beam(planner, inf, (5.85, 3.01, 0.0), robot=ROBOT)  # Nearer than range_min.
    assert beam(planner, inf, (1.0, 3.01, 0.0))


def test_a_negative_increment_and_a_laser_that_faces_the_rear():
    planner, laser = planner_on(walled_room()), (4.71, 3.01, pi)
    fan = {"angle_min": pi / 2, "angle_increment": -pi / 2, "robot": (5.01, 3.01, 0.0)}
    planner.add_scan(laser, [1.0, 2.0, nan], **fan)
    assert marks(planner) == pytest.approx(np.array([(4.725, 2.025), (2.725, 3.025)]))
    planner.add_scan(laser, [inf, nan, inf], **fan)
    assert marks(planner) == pytest.approx(np.array([(2.725, 3.025)]))


@pytest.mark.parametrize(("body", "edge"), [({}, 0.22), ({"footprint": TROLLEY}, 0.5)])
def test_a_beam_that_ends_in_the_body_is_ignored_and_one_in_the_padding_counts(body, edge):
    planner = planner_on(walled_room(), footprint_padding=0.05, **body)
    assert not beam(planner, edge - 0.005)
    assert beam(planner, edge + 0.005)
    assert is_marked(planner, ROBOT[0] + edge + 0.005, ROBOT[1])
    assert not beam(planner, edge - 0.1)  # Nor does it clear what lies behind.
    assert beam(planner, nan, (2.1, 3.01, 0.0))  # The robot now stands on the mark.
    assert not len(marks(planner))


@pytest.mark.parametrize("body", [{}, {"footprint": TROLLEY}])
def test_a_mark_counts_at_a_blocked_start_where_a_speck_of_the_map_does_not(body):
    start, goal = (4.11, 3.01, 0.0), (8.0, 3.0, 0.0)
    planner = planner_on(fill(walled_room(), (4, 4.05), (3, 3.05)), **body)
    through = np.linspace(start, (3.2, 3.01, 0.0), 40)
    assert planner.plan(start, goal).status is Status.OK
    assert planner.first_invalid_pose(through) is None
    beam(planner, 2.0)
    assert planner.first_invalid_pose(through) is not None


@pytest.mark.parametrize("beams", [120, 360, 1080])
def test_a_person_who_walks_across_leaves_no_trail(beams):
    planner, most = planner_on(walled_room()), 0
    for step, y in enumerate(np.arange(0.5, 5.2, 0.1)):
        pose = (2.01 + 0.003 * step, 3.01, 0.013 * step)
        planner.add_scan(pose, **scan(pose, [*WALLS, (5.0, y, 5.4, y + 0.4)], beams))
        most = max(most, len(marks(planner)))
        assert (np.abs(marks(planner)[:, 1] - y - 0.2) < 0.65).all()
    assert most >= 3
    planner.add_scan(ROBOT, **scan(ROBOT, WALLS, beams))
    assert not len(marks(planner))


def test_a_laser_does_not_clear_a_low_box_that_a_cloud_saw():
    planner, box = planner_on(walled_room()), (4.0, 2.8, 0.0, 4.3, 3.2, 0.12)
    assert planner.add_points(CAMERA, cloud(CAMERA, 0.0, [box]))
    seen = marks(planner)
    assert (np.abs(seen - (4.15, 3.0)) < (0.2, 0.25)).all()
    assert not planner.add_scan(ROBOT, **scan(ROBOT, WALLS))
    # Nor does the camera, once it is so near that it looks over the box.
    near = (3.7, 3.01, 0.8)
    assert not planner.add_points(near, cloud(near, 0.0, [box]))
    assert planner.add_points(CAMERA, cloud(CAMERA, 0.0, []))
    assert not len(marks(planner))


def test_a_cloud_keeps_a_table_top_and_clears_a_person():
    planner, camera = planner_on(walled_room()), (2.01, 3.01, 0.5)
    table, person = (4.0, 3.5, 0.7, 4.8, 4.3, 0.74), (3.5, 2.0, 0.0, 3.8, 2.4, 1.8)
    planner.add_points(camera, cloud(camera, 0.0, [table, person]))
    seen = marks(planner)
    assert (seen[:, 1] < 3).any()
    camera = (2.1, 3.05, 0.5)
    planner.add_points(camera, cloud(camera, 0.05, [table]))
    assert (marks(planner)[:, 1] > 3).all()
    assert all(is_marked(planner, x, y) for x, y in seen if y > 3)


def test_the_floor_the_ceiling_and_points_that_are_not_finite_leave_no_marks():
    planner = planner_on(walled_room())
    odd = [(4, 3, 2.1), (nan, 3, 1), (4, inf, 1), (4, 3, -inf), (1e300, 1e300, 1), CAMERA]
    assert not planner.add_points(CAMERA, np.vstack((cloud(CAMERA, 0.0, []), odd)))
    assert not planner.add_points(CAMERA, [])
    assert planner.add_points(CAMERA, [*odd, (4.01, 3.01, 1.9)])
    assert len(marks(planner)) == 1


def test_a_door_that_a_jump_of_the_pose_closed_opens_at_the_next_look():
    grid = fill(fill(walled_room(), (5, 5.1), (0, 2.65)), (5, 5.1), (3.35, 6))
    world, robot = [*WALLS, (5.01, 0, 5.09, 2.64), (5.01, 3.36, 5.09, 6)], (3.0, 3.0, 0.0)
    planner = planner_on(grid)
    planner.add_scan((3.0, 3.3, 0.0), **scan(robot, world))
    assert planner.plan(robot, (8, 3)).status is Status.NO_PATH
    planner.add_scan(robot, **scan(robot, world))
    assert planner.plan(robot, (8, 3)).status is Status.OK


def test_a_wall_that_a_small_jump_thickened_is_thin_again_after_some_seconds():
    planner = planner_on(walled_room())
    planner.add_scan((2.01, 3.07, 0.0), **scan(ROBOT, WALLS), stamp=0.0)
    planner.add_scan(ROBOT, **scan(ROBOT, WALLS), stamp=1.0)
    before = len(marks(planner))
    planner.add_scan(ROBOT, **scan(ROBOT, WALLS), stamp=11.0)
    assert len(marks(planner)) < before / 10


def test_the_marks_stay_in_the_world_when_the_map_is_sent_again_grows_or_shifts():
    planner = planner_on(walled_room(5.0))
    beam(planner, 2.0)
    assert not beam(planner, 3.5, (2.01, 4.01, 0.0), nan)  # It lies beyond the map's edge.
    assert not planner.set_map(walled_room(5.0))
    for origin in [(0, 0, 0), (-1.013, -0.527, 0), (0.5, -1.0, 0.2), (0, 0, 0)]:
        planner.set_map(Grid(walled_room().data, CELL, origin))
        planner.configure(planner.settings.updated({"robot_radius": 0.2 + origin[2]}))
        assert len(marks(planner)) == 2
        assert is_marked(planner, 4.01, 3.01)
        assert is_marked(planner, 5.51, 4.01)


@pytest.mark.parametrize("copy", [deepcopy, lambda planner: pickle.loads(pickle.dumps(planner))])
def test_a_copy_has_marks_of_its_own(copy):
    planner = planner_on(walled_room())
    beam(planner, 2.0)
    other = copy(planner)
    assert not beam(other, 2.0)
    assert beam(other, inf)
    assert is_marked(planner, 4.01, 3.01)
    assert [planner.clear_obstacles(), planner.clear_obstacles()] == [True, False]


@pytest.mark.parametrize(("lifetime", "left"), [(60, 2), (0, 3)])
def test_a_mark_grows_old_unless_it_is_seen_or_near_the_body(lifetime, left):
    planner = planner_on(walled_room(), obstacle_lifetime=lifetime, footprint=TROLLEY)
    fan = {"angle_min": 0.0, "angle_increment": pi / 2}
    planner.add_scan(ROBOT, [1.45, 1.45, 1.7], **fan, stamp=100.0)
    assert not planner.add_scan(ROBOT, [nan, nan, 1.7], **fan, stamp=159.0)
    planner.add_scan(ROBOT, [], **fan, stamp=161.0)
    assert len(marks(planner)) == left
    assert is_marked(planner, 3.46, 3.01)


@pytest.mark.parametrize(("range_noise", "pose_noise"), [(0.005, 0.0), (0.005, 0.02)])
def test_noise_does_not_make_a_wall_flicker(range_noise, pose_noise):
    planner, rng = planner_on(walled_room()), np.random.default_rng(0)
    seen, changes = scan(ROBOT, walls(0.5, 1.0, 5.0, 5.0), 1080), []
    for i in range(400):
        pose = (*(ROBOT[:2] + rng.normal(0, pose_noise, 2)), 0.0)
        noisy = seen | {"ranges": seen["ranges"] + rng.normal(0, range_noise, 1080)}
        changes.append(planner.add_scan(pose, **noisy, stamp=i / 10))
    assert np.mean(changes[100:]) < (0.15 if pose_noise else 0.05)


@pytest.mark.parametrize("beams", [360, 1080])
def test_grazing_rays_wear_away_neither_a_wall_nor_a_thin_post(beams):
    planner, rng = planner_on(walled_room()), np.random.default_rng(1)
    world = [(3.0, 3.4, 7.0, 3.45), (5.0, 2.4, 5.15, 2.55)]
    way_in = [(x, 1.5, 0.0) for x in np.arange(7.0, 2.0, -0.1)]
    for i, pose in enumerate([*way_in, *[(2.0, 3.1, 0.0)] * 80]):
        seen = scan(pose, world, beams)
        seen["ranges"] += rng.normal(0, 0.005, beams)
        planner.add_scan(np.add(pose, (*rng.normal(0, 0.02, 2), 0)), **seen, stamp=i / 10)
        x, y = marks(planner).T
        assert (np.hypot(x - 5.075, y - 2.475) < 0.15).any()
    assert np.diff([3.0, *np.sort(x[y > 3]), 7.0]).max() < 0.21


def test_plans_after_scans_are_repairs_and_are_optimal_on_the_marked_map():
    planner, rng, repaired = planner_on(walled_room()), np.random.default_rng(2), []
    planner.plan(ROBOT, (9, 3))
    for x, y in rng.uniform((3, 2), (5, 3.5), (8, 2)):
        assert planner.add_scan(ROBOT, **scan(ROBOT, [*WALLS, (x, y, x + 0.4, y + 0.6)]))
        plan = planner.plan(ROBOT, (9, 3))
        marked = Grid(planner.cost_grid().data == 100, CELL)
        assert np.array_equal(planner_on(marked).cost_grid().data, planner.cost_grid().data)
        Oracle(marked, planner.settings).assert_plan(plan)
        repaired.append(plan.repaired)
    assert any(repaired)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"pose": (1, 2)}, "x, y, yaw"),
        ({"robot": (nan, 0, 0)}, "robot's pose"),
        ({"ranges": [[1.0]]}, "one row"),
        ({"ranges": ["far"]}, "numbers"),
        ({"ranges": np.ones(MAX_BEAMS + 1)}, "limit is 100,000"),
        ({"angle_min": nan}, "angle_min"),
        ({"angle_increment": 0.0}, "angle_increment"),
        ({"angle_increment": 1.0}, "radians"),
        ({"range_max": 0.0}, "range_max"),
        ({"range_max": nan}, "range_max"),
        ({"range_max": np.ones(2)}, "range_max"),
        ({"range_min": -1.0}, "range_min"),
        ({"stamp": "now"}, "stamp"),
    ],
)
def test_a_bad_scan_is_refused_and_changes_nothing(changes, words):
    planner = planner_on(walled_room())
    beam(planner, 2.0)
    with pytest.raises(ValueError, match=words):
        planner.add_scan(**{"pose": ROBOT} | scan(ROBOT, []) | changes)
    assert len(marks(planner)) == 1


@pytest.mark.filterwarnings("error")
def test_readings_that_are_empty_or_vast_mark_nothing():
    planner, vast = planner_on(walled_room()), [1e308, -1e308, np.inf, nan]
    for ranges, least in (([], 0.0), (vast, 0.0), (np.float32([2.0]), 1e300)):
        planner.add_scan(ROBOT, ranges, angle_min=0.0, angle_increment=0.1, range_min=least)
    for points in ([], [(number, number, 1.0) for number in vast]):
        planner.add_points(CAMERA, points)
    assert not len(marks(planner))


def test_bad_clouds_and_readings_with_no_raw_map_are_refused():
    planner = planner_on(walled_room())
    for points, words in [
        (np.ones((5, 2)), "N x 3"),
        (np.broadcast_to(1.0, (MAX_CLOUD_POINTS + 1, 3)), "limit is 5,000,000"),
    ]:
        with pytest.raises(ValueError, match=words):
            planner.add_points(CAMERA, points)
    with pytest.raises(ValueError, match="no map"):
        beam(Planner(), 2.0)
    with pytest.raises(ValueError, match="costmap"):
        beam(planner_on(walled_room(), map_type="costmap"), 2.0)

"""Under default settings, a path avoids unknown space and keeps a margin."""

import copy
import pickle

import numpy as np
import pytest
from oracle import Oracle
from rooms import checked_plan, fill, least_gap, planner_on, walled_room
from scipy import ndimage

from astar_planner import Grid, Planner, Settings, Status, load_map

ACROSS = (3.0, 1.0), (7.0, 1.0)


@pytest.mark.parametrize("map_type", ["occupancy", "costmap"])
def test_a_wall_that_the_map_shows_as_unknown_is_not_crossed(map_type):
    plan = checked_plan(fill(walled_room(), (5, 5.2), (0, 4.5), -1), *ACROSS, map_type=map_type)
    assert plan.poses[:, 1].max() > 4.5
    assert plan.unknown_length == 0
    assert "unknown" not in plan.message


def test_a_way_outdoors_is_a_last_resort_and_says_so():
    grid = fill(walled_room(floor=-1), (1, 9), (0, 3))
    fill(fill(grid, (1.1, 4.9), (0.1, 2.9), 0), (5.1, 8.9), (0.1, 2.9), 0)
    fill(fill(grid, (2, 3), (2.9, 3), 0), (7, 8), (2.9, 3), 0)
    plan = checked_plan(grid, *ACROSS)
    assert 4 < plan.unknown_length < 7
    assert f"{plan.unknown_length:.2f} m of it lie in unknown space" in plan.message
    assert checked_plan(fill(grid, (4.9, 5.1), (1.5, 2.5), 0), *ACROSS).unknown_length == 0


@pytest.mark.parametrize("allow_unknown", [True, False])
def test_one_free_row_through_unknown_space_is_no_corridor(allow_unknown):
    grid = fill(fill(walled_room(), (3, 7), (0, 6), -1), (3, 7), (1, 1.05), 0)
    ends = (1.0, 1.025), (9.0, 1.025)
    plan = checked_plan(grid, *ends, allow_unknown=allow_unknown)
    assert plan.status is (Status.OK if allow_unknown else Status.NO_PATH)
    assert "unknown" in plan.message
    plan = checked_plan(fill(grid, (3, 7), (4, 5.5), 0), *ends, allow_unknown=allow_unknown)
    assert plan.poses[:, 1].max() > 4.5


def test_unknown_specks_do_not_close_a_corridor():
    grid = fill(fill(walled_room(), (4, 6), (0, 2.5)), (4, 6), (3.5, 6))
    grid.data[52:68:3, 85:115:3] = -1
    assert checked_plan(grid, (1, 3), (9, 3), allow_unknown=False).status is Status.OK
    assert checked_plan(grid, (1, 3), (9, 3)).unknown_length == 0


@pytest.mark.parametrize("unknown_cost", [252, 251, 100, 0])
@pytest.mark.parametrize("multiplier", [2, 50])
def test_unknown_space_hides_no_clearance_cost(unknown_cost, multiplier):
    gaps = []
    for floor in (0, -1):
        grid = fill(Grid(np.full((120, 200), floor, np.int8)), (4.75, 5.25), (0, 2.5))
        settings = {"unknown_cost": unknown_cost, "cost_travel_multiplier": multiplier}
        gaps.append(least_gap(grid, checked_plan(grid, (1, 1), (9, 1), **settings)))
    assert gaps[1] == pytest.approx(gaps[0], abs=0.03)
    assert gaps[1] > 0.4


def test_nor_does_it_in_a_costmap_which_nav2_leaves_uninflated_there():
    grid = fill(Grid(np.full((120, 200), -1, np.int8)), (4.55, 5.45), (0, 2.7), 99)
    fill(grid, (4.75, 5.25), (0, 2.5))
    assert least_gap(grid, checked_plan(grid, (1, 1), (9, 1), map_type="costmap")) > 0.4


def test_the_robot_stays_on_a_map_that_has_no_outer_walls():
    grid = fill(Grid(np.zeros((120, 200), np.int8)), (5, 5.2), (0.3, 6))
    plan = checked_plan(fill(grid, (5, 5.2), (4, 5.5), 0), *ACROSS)
    assert plan.poses[:, 1].max() > 4.4
    assert "edge" in checked_plan(fill(grid, (5, 5.2), (4, 5.5)), *ACROSS).message


@pytest.mark.parametrize("value", [55, 64])
def test_a_wall_that_is_more_likely_there_than_not(value):
    grid = fill(walled_room(), (5, 5.2), (0, 6), value)
    assert checked_plan(grid, *ACROSS).status is Status.NO_PATH
    planner = planner_on(walled_room())
    planner.set_keepout(grid)
    assert planner.plan(*ACROSS).status is Status.NO_PATH


def test_arrays_of_zeros_and_ones_booleans_and_masked_cells():
    walls = fill(walled_room(), (5, 5.2), (0, 6)).data > 0
    planner = planner_on(Grid(walls))
    assert planner.plan(*ACROSS).status is Status.NO_PATH
    for take in (planner.set_map, planner.set_keepout):
        with pytest.raises(ValueError, match="True is an obstacle"):
            take(Grid(walls.astype(int)))
    assert planner.plan(*ACROSS).status is Status.NO_PATH
    planner.patch_map(10, 100, np.zeros((30, 4), bool))
    assert planner.plan(*ACROSS).status is Status.OK
    for kind in (bool, np.uint8, float):
        masked = np.ma.masked_array(np.zeros(walls.shape, kind), walls)
        assert np.array_equal(Grid(masked).data, np.where(walls, -1, 0))


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda p: pickle.loads(pickle.dumps(p))]
)
def test_a_copy_of_a_planner_is_an_independent_one_on_the_same_map(clone):
    assert clone(Planner(Settings(weight=2))).settings.weight == 2
    original = planner_on(walled_room())
    original.set_keepout(fill(walled_room(), (4, 4.2), (0, 3)))
    original.prepare()
    before = original.plan(*ACROSS)
    twin = clone(original)
    assert twin.plan(*ACROSS).cost == before.cost
    twin.patch_map(0, 100, np.full((120, 2), 100))
    twin.configure(twin.settings.updated({"robot_radius": 0.3}))
    assert twin.plan(*ACROSS).status is Status.NO_PATH
    twin.set_map(walled_room(12, 8))
    original.patch_map(0, 0, [[0]])
    assert original.plan(*ACROSS).cost == before.cost


def test_a_stopped_search_returns_the_whole_path_that_it_has():
    planner = planner_on(fill(walled_room(), (5, 5.2), (0, 4.5)))
    row, col = planner.plan(*ACROSS).cells[20]
    on_the_way = planner.grid.to_world(row + 0.5, col + 0.5)
    stopped = planner.plan(on_the_way, ACROSS[1], stop=lambda: True)
    assert (stopped.status, stopped.unfinished) == (Status.OK, True)
    assert stopped.cost <= stopped.bound * planner.plan(on_the_way, ACROSS[1]).cost


@pytest.mark.parametrize("radius", [0.1, 0.22, 0.5, 0.7, 0.9])
def test_a_robot_of_any_size_keeps_a_margin_in_the_warehouse(shared_maps, radius):
    grid = load_map(shared_maps / "ros/nav2_warehouse/warehouse.yaml")
    planner = planner_on(grid, robot_radius=radius)
    oracle = Oracle(grid, planner.settings)
    drivable, _ = ndimage.label(~oracle.blocked & ~oracle.off_known_way)
    roomy = np.argwhere(
        (drivable == np.bincount(drivable.ravel())[1:].argmax() + 1)
        & (oracle.clearance >= radius + 0.5)
    )
    ends = roomy[np.random.default_rng(0).integers(len(roomy), size=(40, 2))]
    queries = [((-12, -22), (12, 20)), *(map(oracle.centre, pair) for pair in ends)]
    paths = [oracle.points(planner.plan(*query).poses) for query in queries]
    gaps = [oracle.point_clearance(path).min() - radius for path in paths]
    print(f"radius {radius}: first gap {gaps[0]:.2f} m, median {np.median(gaps):.3f} m")
    assert np.median(gaps) >= 0.4
    assert radius > 0.7 or gaps[0] > 0.3


def test_on_public_maps_no_path_enters_unknown_space_to_save_under_20_metres(shared_maps):
    for path in sorted(shared_maps.glob("ros/*/*.yaml")):
        grid = load_map(path)
        if not (grid.data < 0).any():
            continue
        planner = planner_on(grid)
        # Every known way, at no cost but its length.
        known = Oracle(grid, Settings(allow_unknown=False, cost_travel_multiplier=0))
        cells = np.argwhere(~known.blocked)
        if not len(cells):
            continue
        labels, entered = ndimage.label(~known.blocked)[0], 0
        for start, goal in cells[np.random.default_rng(0).integers(len(cells), size=(100, 2))]:
            plan = planner.plan(known.centre(start), known.centre(goal))
            if labels[tuple(start)] != labels[tuple(goal)]:
                continue  # No known way exists.
            if known.patches[tuple(known.samples(plan.poses).astype(int).T)].any():
                entered += 1
                assert known.cost(start, goal) >= plan.length + 20, (path, start, goal)
        print(f"{path.parent.name}: {entered} paths entered unknown space beside a known way")

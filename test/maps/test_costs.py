import numpy as np
import pytest
from oracle import Oracle
from random_worlds import PLAIN, random_block, random_grid, random_settings

from astar_planner import Grid, Planner, Settings
from astar_planner.maps.costmap import Costmap
from astar_planner.maps.keepout_layer import KeepoutLayer
from astar_planner.maps.weight_grid import BLOCKED, UNIT, unpack_all


def weights_of(costmap):
    return costmap.weights.unpadded(costmap.weights.flat).copy()


def assert_follows_the_model(costmap, oracle):
    weights = weights_of(costmap)
    np.testing.assert_array_equal(weights >= BLOCKED, oracle.blocked)
    free = ~oracle.blocked
    actual, plain = (
        unpack_all(weights.astype(int)) / UNIT,
        free & (oracle.weights < 99) & ~oracle.off_known_way,
    )
    np.testing.assert_allclose(actual[plain], oracle.weights[plain], atol=0.501 / UNIT)
    np.testing.assert_allclose(actual[free], oracle.weights[free], rtol=0.005)


@pytest.mark.parametrize("seed", range(120))
def test_weights_follow_the_cost_model_through_every_kind_of_change(seed):
    rng = np.random.default_rng(seed)
    grid = random_grid(rng)
    settings = random_settings(rng, grid)
    costmap, keepout = Costmap(grid, settings, {}), np.zeros(grid.data.shape, bool)
    for _ in range(6):
        before = weights_of(costmap)
        row, col, values = random_block(rng, grid.data.shape)
        part = slice(row, row + len(values)), slice(col, col + values.shape[1])
        if rng.random() < 0.3:
            keepout[:], keepout[part] = False, True
            origin = (*grid.to_world(float(row), float(col)), grid.origin[2])
            boxes = costmap.set_layer(
                "mask", KeepoutLayer(Grid(np.full_like(values, 100), grid.resolution, origin))
            )
        else:
            grid.data[part] = values
            boxes = costmap.patch(row, col, values, "the patch")
        assert_follows_the_model(costmap, Oracle(grid, settings, keepout))
        unreported = weights_of(costmap) != before
        for box in boxes:
            unreported[box.slices] = False
        assert not unreported.any()


@pytest.mark.parametrize("radius", [0.7, 4.0])
def test_tiles_leave_no_seams(radius):
    rng = np.random.default_rng(0)
    settings, blank = Settings(inflation_radius=radius), Grid(np.zeros((700, 600), np.int8))
    grid = Grid(np.where(rng.random(blank.data.shape) < 1e-4, 100, 0))
    for row, col in [
        *rng.integers(0, 598, (30, 2)),
        (127, 255),
        (126, 400),
        (300, 254),
        (255, 511),
    ]:
        grid.data[row : row + 2, col : col + 2] = -1
    changed = Costmap(blank, settings, {})
    changed.patch(0, 0, grid.data, "the map")
    for costmap in (Costmap(grid, settings, {}), changed):
        assert_follows_the_model(costmap, Oracle(grid, settings))


def test_a_change_that_costs_nothing_is_reported_as_none():
    planner, data = Planner(), np.zeros((30, 30), np.int8)
    data[15, 15] = 100
    assert planner.set_map(Grid(data))
    assert not planner.set_map(Grid(data))
    assert not planner.patch_map(15, 16, [[20]])
    assert planner.patch_map(0, 0, [[20]])


def test_the_planners_own_map_cannot_be_edited_behind_its_back():
    planner = Planner()
    planner.set_map(Grid(np.zeros((3, 3), np.int8)))
    with pytest.raises(ValueError, match="read-only"):
        planner.grid.data[0, 0] = 100


def test_costs_on_nav2s_scales():
    planner = Planner(Settings(**PLAIN, map_type="costmap"))
    planner.set_map(Grid([[0, 1, 98, 99, 100, -1]], 1.0))
    assert planner.cost_grid().data.tolist() == [[0, 1, 98, 99, 100, -1]]
    poses = [(col + 0.5, 0.5) for col in range(7)]
    assert planner.cell_costs(poses).tolist() == [0, 1, 252, 253, 254, 255, 254]
    assert planner.path_cost([(0.5, 0.5), (2.5, 0.5)]) == pytest.approx(3.0, abs=0.01)
    assert planner.path_cost(poses) == np.inf


def test_nothing_is_explored_before_the_first_plan():
    planner = Planner(Settings(**PLAIN))
    planner.set_map(Grid([[0, 0, 100, 0]], 1.0))
    assert not planner.explored_grid().data.any()
    planner.plan((0.5, 0.5), (1.5, 0.5))
    assert planner.explored_grid().data.tolist() == [[100, 100, 0, 0]]


def test_a_view_of_the_planners_own_map_is_read_before_it_is_overwritten():
    planner, data = Planner(Settings(**PLAIN)), np.zeros((300, 3), np.int8)
    data[:20] = 100
    planner.set_map(Grid(data))
    planner.set_map(Grid(np.flipud(planner.grid.data)))
    np.testing.assert_array_equal(planner.grid.data, np.flipud(data))


@pytest.mark.parametrize("yaw", [0.0, 0.3, np.pi / 4, 2.0])
def test_a_turned_keepout_blocks_the_cells_that_it_overlaps_and_no_others(yaw):
    planner, mask = Planner(Settings(**PLAIN)), Grid([[100]], 10.0, (20.3, 20.4, yaw))
    planner.set_map(Grid(np.zeros((40, 40), np.int8), 1.0))
    planner.set_keepout(mask)
    x, y = mask.to_world(*np.meshgrid(*[np.linspace(0, 1, 2000)] * 2))
    covered = np.zeros((40, 40), bool)
    covered[y.astype(int), x.astype(int)] = True
    np.testing.assert_array_equal(planner.cost_grid().data == 100, covered)


@pytest.mark.parametrize(("gap", "passes"), [(0.05, False), (0.55, True)])
def test_the_robots_body_stays_out_of_a_keepout_just_off_the_map(gap, passes):
    planner = Planner(Settings(robot_radius=0.4, deadline=0))
    planner.set_map(Grid(np.zeros((3, 60), np.int8), 0.1))
    planner.set_keepout(Grid([[100]], 1.0, (2.5, 0.3 + gap, 0.0)))
    assert (len(planner.plan((0.5, 0.15), (5.5, 0.15)).poses) > 0) == passes

import numpy as np
import pytest
from floors import GOAL, START, room

from astar_planner import Grid, Planner, Settings
from astar_planner.spaces.watchdog_path_check import is_blocked_on

LINE = np.linspace(START, GOAL, 161)


def planner_on(grid, **settings):
    planner = Planner(Settings(deadline=0.0, **settings))
    planner.set_map(grid)
    return planner


@pytest.mark.parametrize("map_type", ["occupancy", "costmap"])
def test_checking_piece_by_piece_agrees_with_the_whole_map(map_type):
    random, verdicts = np.random.default_rng(3), []
    data = np.where(random.random((80, 700)) < 0.002, 100, 0).astype(np.int8)
    data[:, :20] = data[:, -20:] = 0
    data[40, 8] = 100  # The path begins with a way out.
    grid = Grid(data, 0.1, (3.0, -2.0, 0.7))
    planner = planner_on(grid, map_type=map_type)
    poses = planner.plan(grid.to_world(40.5, 10.3), grid.to_world(30.2, 690.7)).poses
    for x, y, _ in poses[random.integers(len(poses), size=60)]:
        row, col = np.array(grid.to_cells(x, y)).astype(int) + random.integers(-4, 5, 2)
        changed = grid.copy()
        changed.data[np.clip(row, 0, 79), col - 1 : col + 2] = 100
        planner.set_map(changed)
        verdicts.append(planner.first_invalid_pose(poses) is not None)
        assert is_blocked_on(changed, {}, planner.settings, poses) == verdicts[-1]
    assert 5 < sum(verdicts) < 55


@pytest.mark.parametrize(
    ("grid", "mask", "blocked"),
    [
        (room(), None, False),
        (room(shape=(60, 50)), None, True),
        (room(origin=(500.0, 0.0, 0.0)), None, True),
        (room(), Grid([[0, 100]], 1.0, (5.0, 1.2, 1.0)), True),
        (room(), Grid([[100]], 1.0, (5.0, 1.0, 0.0)), False),
        (room(), Grid([[100]], 1.0, (-50.0, 1.0, 0.0)), False),
    ],
)
def test_the_maps_edge_and_a_mask_block_a_path_too(grid, mask, blocked):
    masks = {"keepout mask": mask} if mask else {}
    assert is_blocked_on(grid, masks, Settings(), LINE) == blocked

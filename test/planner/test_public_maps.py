import numpy as np
import pytest
from oracle import Oracle
from scipy import ndimage

from astar_planner import Planner, Settings, load_map
from astar_planner.files.moving_ai import SCENARIO_SETTINGS, load_scenario


def turning(points):
    steps = np.diff(points, axis=0)
    return np.abs(np.diff(np.unwrap(np.arctan2(steps[:, 1], steps[:, 0])))).sum()


def test_paths_on_ros_maps_are_optimal_valid_and_smooth(shared_maps):
    turns = np.zeros(2)
    for path in sorted(shared_maps.glob("ros/*/*.yaml")):
        grid, settings = load_map(path), Settings(deadline=0)
        oracle, planner, rng = Oracle(grid, settings), Planner(settings), np.random.default_rng(0)
        labels = ndimage.label(~oracle.blocked)[0][grid.data >= 0]
        if not labels.any() or not oracle.obstacles.any():
            continue  # A mask, or too small for the robot.
        cells = np.argwhere(grid.data >= 0)[labels == np.bincount(labels)[1:].argmax() + 1]
        planner.set_map(grid)
        lengths = np.zeros(2)
        for i, (start, goal) in enumerate(cells[rng.integers(len(cells), size=(100, 2))]):
            if i == 1:
                planner.prepare()
            plan = planner.plan(oracle.centre(start), oracle.centre(goal))
            assert plan.bound == 1
            # The oracle's search is slow; the other paths are checked against their own cost.
            oracle.assert_plan(plan, None if i < 2 else oracle.cells_cost(plan.cells))
            assert planner.first_invalid_pose(plan.poses) is None
            points = oracle.points(plan.poses)
            least = oracle.clearance[tuple(plan.cells.T)].min()
            assert oracle.point_clearance(points).min() >= least - grid.resolution
            assert oracle.clearance[tuple(points.astype(int).T)].min() >= least - grid.resolution
            steps = np.linalg.norm(np.diff(plan.cells, axis=0), axis=1)
            lengths += plan.length, steps.sum() * grid.resolution
            turns += turning(points), turning(plan.cells)
        assert lengths[0] < lengths[1] or np.isclose(*lengths), path  # One map is a straight lane.
    assert 0 < turns[0] <= turns[1] / 3


@pytest.mark.parametrize("algorithm", ["astar", "jps"])
def test_moving_ai_lengths_equal_the_published_ones(shared_maps, algorithm):
    scenarios = sorted(shared_maps.glob("movingai/*.scen"))
    assert scenarios
    for path in scenarios:
        scenario = load_scenario(path)
        planner = Planner(SCENARIO_SETTINGS.updated({"algorithm": algorithm, "pose_spacing": 1}))
        planner.set_map(scenario.grid)
        for prepared in (0, 1):
            for query in scenario.queries[prepared :: len(scenario.queries) // 20]:
                plan = planner.plan(query.start, query.goal)
                assert query.matches(plan.cost), (path, query)
                assert planner.first_invalid_pose(plan.poses) is None
            planner.prepare()

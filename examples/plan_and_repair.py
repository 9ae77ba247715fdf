"""Plan across a map file, drop a box on the path, and repair the plan."""

from pathlib import Path

import numpy as np

from astar_planner import Planner, Settings, load_map

grid = load_map(Path(__file__).parent / "maps/office.yaml")
planner = Planner(Settings(robot_radius=0.22, deadline=0))
planner.set_map(grid)

goal = (18.5, 10.5, 1.57)
plan = planner.plan((1.5, 1.5), goal)
print(f"first plan: {plan.status.name}, cost {plan.cost:.2f}, {plan.expansions} expansions")

# The robot drives 4 m, and then sees a box of 6 x 6 cells 2 m ahead.
robot, box = plan.poses[80], plan.poses[120]
row, col = grid.to_cells(box[0], box[1])
planner.patch_map(int(row) - 3, int(col) - 3, np.full((6, 6), 100))
print(f"the old path is blocked from pose {planner.first_invalid_pose(plan.poses)}")

plan = planner.plan(robot, goal)
how = "repair" if plan.repaired else "new search"
print(f"{how}: {plan.status.name}, cost {plan.cost:.2f}, {plan.expansions} expansions")

"""Seeded robots of any shape, and worlds for them."""

import numpy as np
from body_oracle import BodyOracle, between, bodies_at, shapely, squares_of

from astar_planner import Grid, Settings


def random_outline(rng):
    """A rectangle or a star-shaped polygon, mostly concave, that need not hold the origin."""
    if rng.random() < 0.3:
        back, front, side = rng.uniform(0.05, 0.5), rng.uniform(0.15, 0.9), rng.uniform(0.1, 0.35)
        return [[front, side], [front, -side], [-back, -side], [-back, side]]
    count = rng.integers(3, 10)
    angles = (np.arange(count) + rng.uniform(0, 0.45, count)) * 2 * np.pi / count
    corners = rng.uniform(0.12, 0.55, (count, 1)) * np.column_stack(
        (np.cos(angles), np.sin(angles))
    )
    return (corners + rng.normal(0, 0.12, 2))[:: rng.choice([1, -1])].tolist()


def random_robot(rng, **changes):
    settings = {
        "footprint": random_outline(rng) if rng.random() < 0.85 else "",
        "robot_radius": rng.uniform(0.05, 0.4),
        "footprint_padding": rng.choice([0.0, 0.01, 0.05]),
        "minimum_turning_radius": rng.choice([0.0, rng.uniform(0.1, 1.2), rng.uniform(0.1, 1.2)]),
        "allow_reversing": bool(rng.random() < 0.5),
        "reverse_penalty": rng.choice([1.0, 2.0, 4.0]),
        "turn_cost": rng.choice([0.0, 0.2, 0.2, 1.0]),
        "pose_spacing": rng.choice([0.05, 0.05, 0.2]),
        "motion_model": "lattice",
        "deadline": 0.0,
    }
    return Settings(**settings | changes)


def cluttered_floor(rng, side=8.0):
    """Boxes, thin walls and single cells, on a map that may be turned."""
    resolution = rng.choice([0.04, 0.05, 0.1])
    cells = round(side / resolution)
    data = np.zeros((cells, cells + 11), np.int8)
    for _ in range(rng.integers(4, 14)):
        row, col = rng.integers(0, cells, 2)
        height, width = rng.permutation([rng.uniform(0, 0.4), rng.uniform(0, 2.5)]) / resolution
        data[row : row + int(height) + 1, col : col + int(width) + 1] = rng.choice(
            [100, 100, 100, -1, 30]
        )
    data[tuple(rng.integers(0, cells, (2, 6)))] = 100
    return Grid(data, resolution, (*rng.uniform(-50, 50, 2), rng.choice([0.0, rng.uniform(-3, 3)])))


def free_poses(rng, grid, settings, count):
    rows, cols = (rng.uniform(0.05, 0.95, 8 * count) * size for size in grid.data.shape)
    poses = np.column_stack((*grid.to_world(rows, cols), rng.uniform(-np.pi, np.pi, 8 * count)))
    origin = BodyOracle(grid, Settings(robot_radius=2 * grid.resolution))
    is_free = ~BodyOracle(grid, settings).touches(poses, 0.03) & ~origin.touches(poses)
    return [tuple(pose) for pose in poses[is_free][:count].tolist()]


def random_drive(rng, settings, motions=5):
    """Return the poses of a drive that the robot is capable of, from (0, 0)."""
    poses = [np.array([0.0, 0.0, rng.uniform(-np.pi, np.pi)])]
    for _ in range(motions):
        length = rng.uniform(0.5, 2) * (
            -1 if settings.allow_reversing and rng.random() < 0.3 else 1
        )
        turn = length * rng.uniform(-0.8, 0.8) / max(settings.minimum_turning_radius, 0.6)
        if settings.minimum_turning_radius == 0 and rng.random() < 0.3:
            length = 0.0
        for _ in range(40):
            along = poses[-1][2] + turn / 80
            poses.append(
                poses[-1] + np.array([length * np.cos(along), length * np.sin(along), turn]) / 40
            )
    return np.array(poses)


def tunnel_round(poses, settings, spare):
    """Return solid rock, but for what the robot sweeps along `poses` and `spare` metres more."""
    low, high = poses[:, :2].min(axis=0) - 1.5, poses[:, :2].max(axis=0) + 1.5
    cols, rows = np.ceil((high - low) / 0.05).astype(int)
    grid = Grid(np.full((rows, cols), 100, np.int8), 0.05, (*low, 0.0))
    squares, poses = shapely.STRtree(squares_of(grid, grid.data > 0)), between(poses, 1)
    for shapes, padding in (bodies_at(poses, settings), (shapely.points(poses[:, :2]), 0.03)):
        grid.data.flat[squares.query(shapes, "dwithin", distance=padding + spare)[1]] = 0
    return grid

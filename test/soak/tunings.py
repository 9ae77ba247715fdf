"""The settings that both nodes start with, and those that the soak changes."""

from math import nan

from soak.lidars import FRAME_HEIGHT

_FOOTPRINT = "[[0.24, 0.14], [0.24, -0.14], [-0.18, -0.16], [-0.18, 0.16]]"
BODIES = [
    {"footprint": "", "minimum_turning_radius": 0.0, "allow_reversing": False},
    {"footprint": _FOOTPRINT, "minimum_turning_radius": 0.0, "allow_reversing": False},
    {"footprint": _FOOTPRINT, "minimum_turning_radius": 0.3, "allow_reversing": True},
]
AT_START = {
    **BODIES[1],
    "algorithm": "jps",  # With this and a footprint, the planner loads all its kernels at once.
    "cloud_topics": ["points"],
    "min_obstacle_height": 0.05 - FRAME_HEIGHT,
    "max_linear_vel": 1.0,
    "max_angular_vel": 2.0,
    "max_linear_accel": 4.0,
    "max_angular_accel": 8.0,
}
TUNINGS = {
    "algorithm": ["astar", "astar", "dijkstra", "greedy", "jps"],
    "heuristic": ["auto", "octile", "euclidean", "manhattan"],
    "weight": [1.0, 1.5, 3.0],
    "deadline": [0.005, 0.02, 0.1],
    "incremental": [True, True, False],
    "smooth": [True, True, False],
    "robot_radius": [0.15, 0.22, 0.3],
    "max_linear_vel": [0.5, 1.0],
    "max_angular_vel": [1.0, 2.0],
}
BAD_TUNINGS = [
    {"weight": 0.0},
    {"heuristic": "octil"},
    {"robot_radius": nan},
    {"wieght": 2.0},
    {"footprint": "[[0, 0], [1, 1], [1, 0], [0, 1]]"},
    {"footprint": "[[0, 0], [1, nan], [1, 0]]"},
    {"minimum_turning_radius": -1.0},
    {"max_linear_vel": nan},
    {"cloud_topics": ["scan"]},
    {"scan_topics": ["my scan"]},
]

"""The settings that describe the simulated robot.

`demo.launch.py` imports this on the system's Python, so it must not need Numba.
"""

ROBOT_SETTINGS = (
    "robot_radius",
    "footprint",
    "minimum_turning_radius",
    "allow_reversing",
    "max_linear_accel",
    "max_angular_accel",
)

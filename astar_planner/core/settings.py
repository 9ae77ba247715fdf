"""Every setting, once: its default, its meaning and its range.

The ROS parameters and the command line's `--set` are derived from this dataclass.
"""

from collections.abc import Mapping, Sequence
from dataclasses import Field, dataclass, field, fields, replace
from math import pi, sqrt
from numbers import Real
from typing import Any

from astar_planner.core.footprint import footprint_text, radii_of
from astar_planner.core.spelling import suggestion
from astar_planner.core.topic_names import topic_names

AUTOMATIC = -1.0
"""As `inflation_radius`, it stands for the larger of these two, in metres."""
_LEAST_INFLATION_RADIUS, _INFLATION_BEYOND_ROBOT = 0.7, 0.48


def _setting(default: Any, description: str, **allowed: tuple[Any, ...]) -> Any:
    """Declare a field; `allowed` is `range=(least, most)` or `choices=(...)`."""
    return field(default=default, metadata={"description": description, **allowed})


@dataclass(frozen=True, kw_only=True)
class SearchSettings:
    """Which search runs, and for how long."""

    algorithm: str = _setting(
        "astar", "The search to run.", choices=("astar", "dijkstra", "greedy", "jps")
    )
    heuristic: str = _setting(
        "auto",
        "The estimate of the cost to go; auto is the tightest admissible one at hand.",
        choices=(
            "auto",
            "octile",
            "euclidean",
            "manhattan",
            "chebyshev",
            "landmarks",
            "hierarchical",
        ),
    )
    weight: float = _setting(
        1.0,
        "The path may cost this many times the least. 1 is optimal; 1.1 is faster.",
        range=(1.0, 1000.0),
    )
    deadline: float = _setting(
        0.1, "Seconds of wall time for one planning call; 0 is no limit.", range=(0.0, 86400.0)
    )
    incremental: bool = _setting(True, "Repair with D* Lite instead of searching again.")
    connectivity: int = _setting(8, "Neighbours of a cell.", choices=(4, 8))
    lattice_weight: float = _setting(
        1.2,
        "With headings, the search's weight is the larger of this and weight.",
        range=(1.0, 1000.0),
    )


@dataclass(frozen=True, kw_only=True)
class RobotSettings:
    """The robot's shape, and how it moves."""

    robot_radius: float = _setting(0.22, "The robot's radius in metres.", range=(0.0, 1000.0))
    footprint: str = _setting(
        "", "The robot's outline as [[x, y], ...] in metres. It replaces robot_radius."
    )
    footprint_padding: float = _setting(
        0.01, "Metres that are added all round the footprint.", range=(0.0, 1000.0)
    )
    minimum_turning_radius: float = _setting(
        0.0, "The radius of the tightest turn in metres; 0 turns on the spot.", range=(0.0, 1000.0)
    )
    allow_reversing: bool = _setting(False, "With headings, whether the robot may drive backward.")
    reverse_penalty: float = _setting(
        2.0, "The factor on a distance that is driven backward.", range=(1.0, 1000.0)
    )
    turn_cost: float = _setting(
        0.2, "With headings, the metres that one radian of turning is worth.", range=(0.0, 1000.0)
    )
    motion_model: str = _setting(
        "auto",
        "lattice plans with headings; auto does so if there is a footprint or a turning radius.",
        choices=("auto", "grid", "lattice"),
    )

    @property
    def has_headings(self) -> bool:
        """Whether the search is over position and heading, and not over cells."""
        if self.motion_model == "auto":
            return bool(self.footprint or self.minimum_turning_radius)
        return self.motion_model == "lattice"

    @property
    def circumscribed_radius(self) -> float:
        """Of the smallest disc round the robot's frame that holds all of the padded body."""
        if not self.footprint:
            return self.robot_radius
        return radii_of(self.footprint)[1] + self.footprint_padding

    @property
    def disc_radius(self) -> float:
        """The map is inflated for this disc: inside the body with headings, else round it."""
        if self.footprint and self.has_headings:
            return max(radii_of(self.footprint)[0] + self.footprint_padding, 0.0)
        return self.circumscribed_radius

    def blocked_radius(self, resolution: float) -> float:
        """A cell is blocked if its centre is within this many metres of an obstacle.

        With headings the robot may be anywhere in a cell, so all of the cell must be too near.
        """
        return max(self.disc_radius - self.has_headings * resolution * sqrt(0.5), 0.0)


@dataclass(frozen=True, kw_only=True)
class CostSettings(RobotSettings):
    """What a cell costs. A change of any of these makes the planner inflate the map again."""

    map_type: str = _setting(
        "auto",
        "occupancy is inflated here; costmap is Nav2's, already inflated; auto goes by the topic.",
        choices=("auto", "occupancy", "costmap"),
    )
    occupied_threshold: int = _setting(
        51, "In raw maps and keepout masks, this value and above is an obstacle.", range=(1, 100)
    )
    allow_unknown: bool = _setting(True, "Whether unknown cells can be crossed.")
    unknown_cost: float = _setting(
        252.0,
        "The cost of an unknown cell; 252 makes unknown space a last resort.",
        range=(0.0, 252.0),
    )
    inflation_radius: float = _setting(
        AUTOMATIC,
        "Metres from an obstacle out to which cells cost more; -1 suits it to the robot's size.",
        range=(AUTOMATIC, 1000.0),
    )
    cost_scaling_factor: float = _setting(
        3.0, "How fast that cost decays, per metre.", range=(0.0, 1000.0)
    )
    cost_travel_multiplier: float = _setting(
        2.0, "How much cell cost matters against distance.", range=(0.0, 100.0)
    )

    @property
    def effective_inflation_radius(self) -> float:
        """`inflation_radius` in metres, also where it is left to the planner."""
        if self.inflation_radius != AUTOMATIC:
            return self.inflation_radius
        return max(_LEAST_INFLATION_RADIUS, self.disc_radius + _INFLATION_BEYOND_ROBOT)


@dataclass(frozen=True, kw_only=True)
class PathSettings:
    """How the search's cells become poses."""

    goal_tolerance: float = _setting(
        0.25, "Metres that a blocked or shut-in goal may be moved.", range=(0.0, 1000.0)
    )
    smooth: bool = _setting(True, "Remove the grid's zigzags and round the corners.")
    pose_spacing: float = _setting(0.05, "Metres between poses.", range=(0.001, 1000.0))


@dataclass(frozen=True, kw_only=True)
class NodeSettings:
    """What matters to the node alone."""

    xy_goal_tolerance: float = _setting(
        0.15, "Metres from the goal within which it is reached.", range=(0.0, 1000.0)
    )
    yaw_goal_tolerance: float = _setting(
        0.25, "Radians from the goal's yaw within which it is reached.", range=(0.0, 7.0)
    )
    switch_margin: float = _setting(
        0.05,
        "The share of cost that a new route must save; of 10 m only, to clear a near miss.",
        range=(0.0, 1.0),
    )
    pose_source: str = _setting(
        "auto",
        "Where the robot's pose comes from; auto takes the first of the others at hand.",
        choices=("auto", "tf", "odom", "initialpose"),
    )
    robot_base_frame: str = _setting("base_link", "The robot's frame in TF.")
    transform_tolerance: float = _setting(
        1.0, "Seconds after which a transform or odometry is stale.", range=(0.0, 86400.0)
    )
    max_planning_time: float = _setting(
        5.0, "Seconds for one service or action request; 0 is no limit.", range=(0.0, 86400.0)
    )
    goal_timeout: float = _setting(
        0.0,
        "Seconds without a path after which the goal is dropped; 0 is never.",
        range=(0.0, 86400.0),
    )
    planner_id: str = _setting("GridBased", "The name that action goals may ask for.")
    follow_path: bool = _setting(False, "Send the path to a Nav2 controller server.")
    controller_id: str = _setting("", "The controller to ask for; empty is the server's only one.")
    goal_checker_id: str = _setting("", "The goal checker to ask for, likewise.")
    progress_checker_id: str = _setting("", "The progress checker to ask for, likewise.")
    path_handler_id: str = _setting("", "The path handler to ask for, likewise; since Lyrical.")
    use_goal_pose: bool = _setting(True, "Take goals from goal_pose. Read at start-up only.")
    autostart: bool = _setting(True, "Configure and activate unasked. Read at start-up only.")


@dataclass(frozen=True, kw_only=True)
class SensorSettings:
    """Which sensors are read, and what they mark and clear."""

    scan_topics: tuple[str, ...] = _setting(("scan",), "The topics of LaserScan messages.")
    cloud_topics: tuple[str, ...] = _setting((), "The topics of PointCloud2 messages.")
    obstacle_max_range: float = _setting(
        4.0, "Metres out to which a sensor marks obstacles.", range=(0.0, 1000.0)
    )
    raytrace_max_range: float = _setting(
        5.0, "Metres out to which a sensor clears marks.", range=(0.0, 1000.0)
    )
    min_obstacle_height: float = _setting(
        0.05, "Metres above the robot's frame from which a cloud marks.", range=(-1000.0, 1000.0)
    )
    max_obstacle_height: float = _setting(
        2.0, "Metres above the robot's frame up to which a cloud marks.", range=(-1000.0, 1000.0)
    )
    obstacle_lifetime: float = _setting(
        60.0,
        "Seconds after which an unseen mark goes, unless it is near the robot; 0 is never.",
        range=(0.0, 86400.0),
    )
    sensor_timeout: float = _setting(
        1.0, "Seconds of silence from a sensor after which the robot stops.", range=(0.01, 86400.0)
    )
    plan_beyond_map: bool = _setting(
        False, "The node treats what lies past the map's edge as unknown space. For SLAM."
    )


@dataclass(frozen=True, kw_only=True)
class FollowerSettings:
    """What matters to the follower alone."""

    max_linear_vel: float = _setting(
        0.25, "The top speed in metres a second.", range=(0.001, 100.0)
    )
    max_angular_vel: float = _setting(
        1.0, "The fastest turn in radians a second.", range=(0.001, 100.0)
    )
    max_linear_accel: float = _setting(
        1.0, "Metres a second squared, for speeding up and for braking.", range=(0.001, 1000.0)
    )
    max_angular_accel: float = _setting(
        3.0, "Radians a second squared, likewise.", range=(0.001, 1000.0)
    )
    cmd_vel_type: str = _setting(
        "auto",
        "The message on cmd_vel; auto takes the type of whoever subscribes.",
        choices=("auto", "twist", "twist_stamped"),
    )


# A dataclass lists the fields of its last base first.
@dataclass(frozen=True, kw_only=True)
class Settings(
    FollowerSettings, SensorSettings, NodeSettings, PathSettings, CostSettings, SearchSettings
):
    """How to plan. A value of the wrong type or out of range raises `ValueError`."""

    def __post_init__(self) -> None:
        for setting in fields(self):
            object.__setattr__(self, setting.name, _checked(setting, getattr(self, setting.name)))
        if self.algorithm == "jps" and self.connectivity != 8:
            raise ValueError("algorithm jps needs connectivity 8, but connectivity is 4")
        if AUTOMATIC < self.inflation_radius < 0:
            raise ValueError(
                f"inflation_radius must be -1, or 0 or more, not {self.inflation_radius}"
            )
        if not self.robot_base_frame.strip("/ "):
            raise ValueError("robot_base_frame must name a frame, but it is empty")
        if self.min_obstacle_height > self.max_obstacle_height:
            raise ValueError(
                f"min_obstacle_height {self.min_obstacle_height:g} is above "
                f"max_obstacle_height {self.max_obstacle_height:g}"
            )
        if both := sorted({*self.scan_topics} & {*self.cloud_topics}):
            raise ValueError(f"{both[0]!r} is in both scan_topics and cloud_topics")

    def updated(self, changes: Mapping[str, Any]) -> "Settings":
        """Return a copy with all of `changes`, or raise `ValueError` for the first bad one."""
        for name in changes:
            if name not in _FIELDS:
                raise ValueError(f"{name!r} is not a setting{suggestion(name, _FIELDS)}")
        return replace(self, **changes)

    def node_goal(self, goal: tuple[float, ...]) -> tuple[float, ...]:
        """A goal in a message always has a yaw. Drop it if any heading is near enough."""
        return goal[:2] if self.has_headings and self.yaw_goal_tolerance >= pi else goal

    def node_waypoints(self, poses: Sequence[tuple[float, ...]]) -> list[tuple[float, ...]]:
        """The robot drives on through a waypoint of a message, so only the last yaw counts."""
        return [*(pose[:2] for pose in poses[:-1]), self.node_goal(poses[-1])]

    def overridden(self, name: str, value: float | None) -> float:
        """Return one call's own value for a setting, checked, or the setting if it gives none."""
        own: float = getattr(self, name) if value is None else _checked(_FIELDS[name], value)
        return own


_FIELDS = {setting.name: setting for setting in fields(Settings)}


def _checked(setting: Field[Any], value: Any) -> Any:
    """Return `value` as the setting's own type: 2 becomes 2.0, and 8.0 becomes 8."""
    name, allowed = setting.name, setting.metadata
    kind: Any = type(setting.default)
    if name == "footprint":
        return footprint_text(value)
    if kind is tuple:
        return topic_names(value, name)
    if getattr(value, "shape", None) == ():  # One of NumPy's scalars.
        value = value.item()
    if kind in (bool, str):
        if not isinstance(value, kind):
            wanted = "true or false" if kind is bool else "text"
            raise ValueError(f"{name} must be {wanted}, not {value!r}")
    elif isinstance(value, bool) or not isinstance(value, Real):
        raise ValueError(f"{name} must be a number, not {value!r}")
    if "choices" in allowed and value not in allowed["choices"]:
        choices = ", ".join(map(str, allowed["choices"]))
        hint = suggestion(value, allowed["choices"])
        raise ValueError(f"{name} must be one of {choices}, not {value!r}{hint}")
    if "range" in allowed:
        least, most = allowed["range"]
        if not least <= value <= most:
            raise ValueError(f"{name} must be from {least:g} to {most:g}, not {value!r}")
    if kind is int and value != int(value):
        raise ValueError(f"{name} must be a whole number, not {value!r}")
    return kind(value)

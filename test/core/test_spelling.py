from dataclasses import fields

import pytest

from astar_planner import Settings
from astar_planner.core.spelling import suggestion

NAMES = [setting.name for setting in fields(Settings)]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("wieght", "weight"),
        ("eight", "weight"),
        ("algoritm", "algorithm"),
        ("hueristic", "heuristic"),
        ("dead_line", "deadline"),
        ("RobotRadius", "robot_radius"),
        ("robot-raduis", "robot_radius"),
        ("robotraduis", "robot_radius"),
        ("rbot_radus", "robot_radius"),
        ("tobot_radius", "robot_radius"),
        ("gaol_tolerence", "goal_tolerance"),
        ("alow_unkown", "allow_unknown"),
        ("radius_robot", "robot_radius"),
        ("goal_tolerance_xy", "xy_goal_tolerance"),
        ("smoothing", "smooth"),
        ("inflation", "inflation_radius"),
        ("occupied_thresh", "occupied_threshold"),
        ("base_frame", "robot_base_frame"),
        ("robot_base_frame_id", "robot_base_frame"),
        ("cost_scaling", "cost_scaling_factor"),
        ("planning_time", "max_planning_time"),
    ],
)
def test_a_misspelt_or_shortened_setting_gets_its_name(typed, meant):
    assert suggestion(typed, NAMES) == f"; did you mean {meant!r}?"


def test_a_part_of_several_names_gets_the_shortest_of_them():
    assert suggestion("radius", NAMES).startswith(
        "; did you mean 'robot_radius' or 'inflation_radius'"
    )
    assert suggestion("tolerance", NAMES).startswith("; did you mean 'goal_tolerance' or ")


@pytest.mark.parametrize(
    "name",
    [
        *("max_vel_x", "use_astar", "wheel_separation", "wheel_radius", "width", "map_topic"),
        *("controller_frequency", "planner_plugins", "global_frame", "use_collision_detection"),
        *("min_planning_time", "max_iterations", "free_thresh", "use", "id", "", "_"),
    ],
)
def test_another_nodes_parameter_gets_no_suggestion(name):
    with pytest.raises(ValueError, match=r"is not a setting$"):
        Settings().updated({name: 1})


@pytest.mark.parametrize(
    ("setting", "typed", "ending"),
    [
        ("algorithm", "a_star", "did you mean 'astar'?"),
        ("algorithm", "djikstra", "did you mean 'dijkstra'?"),
        ("algorithm", "jsp", "did you mean 'jps'?"),
        ("heuristic", "euclidian", "did you mean 'euclidean'?"),
        ("pose_source", "odometry", "did you mean 'odom'?"),
        ("algorithm", "thetastar", "not 'thetastar'"),
        ("connectivity", 48, "not 48"),
    ],
)
def test_a_value_gets_a_suggestion_only_if_it_is_misspelt(setting, typed, ending):
    with pytest.raises(ValueError) as refusal:
        Settings().updated({setting: typed})
    assert str(refusal.value).endswith(ending)

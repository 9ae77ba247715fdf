import math
from dataclasses import fields

import pytest
from ros_harness import wait_for

# isort: split
from floors import PILLAR, room, steps
from rcl_interfaces.srv import DescribeParameters, SetParameters
from rclpy.parameter import Parameter

from astar_planner import Settings


def test_every_setting_is_a_parameter_with_its_description_and_range(rig):
    node = rig.start_planner(weight=2, robot_radius=1, heuristic="Octile", deadline="0.5")
    names = [setting.name for setting in fields(Settings)]
    described = rig.call(DescribeParameters, "describe_parameters", names=names).descriptors
    for setting, descriptor in zip(fields(Settings), described, strict=True):
        assert descriptor.description == setting.metadata["description"]
        limits = [*descriptor.floating_point_range, *descriptor.integer_range]
        ranges = [(limit.from_value, limit.to_value) for limit in limits] or [None]
        assert ranges == [setting.metadata.get("range")]
    values = [node.get_parameter(name).value for name in ("weight", "heuristic", "deadline")]
    assert repr(values) == "[2.0, 'octile', 0.5]"


def test_a_change_takes_effect_on_the_active_goal(rig):
    rig.start_driving(room(PILLAR))
    assert rig.set_parameters(pose_spacing=1, algorithm="dijkstra").successful
    rig.next_path(lambda path: len(path) and steps(path).max() > 0.5)


def test_a_bad_set_of_changes_is_refused_whole(rig):
    rig.start_driving(room())
    for bad, words in [
        ({"heuristic": "octil"}, ["heuristic", "'octile'"]),
        ({"wieght": 2.0}, ["wieght", "'weight'"]),
        ({"weight": 0.5}, ["weight", "0.5"]),
        ({"weight": 0}, ["weight", "from 1"]),
        ({"weight": math.nan}, ["weight", "nan"]),
        ({"deadline": math.inf}, ["deadline", "inf"]),
        ({"weight": "heavy"}, ["weight", "number"]),
        ({"weight": True}, ["weight", "number"]),
        ({"weight": [1.0, 2.0]}, ["weight", "number"]),
        ({"weight": None}, ["weight", "number"]),
        ({"connectivity": 6}, ["connectivity", "4, 8"]),
        ({"connectivity": 4, "algorithm": "jps"}, ["jps", "connectivity"]),
        ({"inflation_radius": 500.0}, ["inflation_radius", "limit"]),
        ({"autostart": False}, ["autostart", "read-only"]),
    ]:
        outcome = rig.set_parameters(pose_spacing=1.0, **bad)
        assert not outcome.successful
        assert all(word in outcome.reason for word in words), outcome.reason
    assert rig.planner.get_parameter("pose_spacing").value == 0.05
    assert rig.planner.runtime.inputs.settings == Settings()
    assert rig.set_parameters(use_sim_time=True, weight=3).successful
    wait_for(lambda: rig.planner.runtime.inputs.settings.weight == 3)


def test_the_service_behind_ros2_param_load_takes_its_changes_whole_too(rig):
    def load(**values):
        parameters = [Parameter(name, value=v).to_parameter_msg() for name, v in values.items()]
        results = rig.call(SetParameters, "set_parameters", parameters=parameters).results
        return [outcome.successful for outcome in results]

    inputs = rig.start_planner(connectivity=4).runtime.inputs
    assert load(robot_radius=0.1, heuristic="octil") == [False, False]
    assert load(robot_radius=0.1, autostart=False) == [False, False]
    assert inputs.settings == Settings(connectivity=4)
    assert load(algorithm="jps", autostart=True, connectivity=8) == [True, True, True]
    assert inputs.settings == Settings(algorithm="jps")


@pytest.mark.parametrize("name", ["radius", "wieght"])
def test_an_unknown_name_given_to_this_node_alone_is_refused(rig, name):
    with pytest.raises(ValueError, match=f"'{name}' is not a setting; did you mean"):
        rig.start_planner(**{name: 2.0})

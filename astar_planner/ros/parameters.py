"""Every setting as a ROS parameter."""

from collections.abc import Callable, Mapping
from dataclasses import Field, fields
from functools import partial
from typing import Any

from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rcl_interfaces.srv import SetParameters
from rclpy.node import Node
from rclpy.parameter import Parameter

from astar_planner.core.settings import Settings
from astar_planner.core.spelling import suggestion
from astar_planner.files.parameter_file import (
    belongs_to_ros,
    resembles_a_setting,
    ros_value,
    typed_value,
)

_NAMES = [setting.name for setting in fields(Settings)]
_READ_ONLY = ("autostart", "use_goal_pose")


def declare_settings(node: Any) -> Settings:
    """Declare the parameters, with the values given at start-up; raise ValueError for a bad one."""
    # rclpy has no public way to see the overrides that were never declared.
    given = {name: parameter.value for name, parameter in node._parameter_overrides.items()}
    given = {name: value for name, value in given.items() if not belongs_to_ros(name)}
    for name in _meant_for_others(node, [name for name in given if name.lower() not in _NAMES]):
        node.get_logger().warning(
            f"Ignored {name!r}, which is given to all nodes and is not a setting of this one"
            f"{suggestion(name, _NAMES)}"
        )
        del given[name]
    settings = Settings().updated(_typed({name.lower(): value for name, value in given.items()}))
    declarations = [
        (setting.name, ros_value(getattr(settings, setting.name)), _descriptor(setting))
        for setting in fields(Settings)
    ]
    node.declare_parameters("", declarations, ignore_override=True)
    return settings


def watch_settings(node: Any, settings: Settings, apply: Callable[[Settings], None]) -> None:
    """Call `apply` with each valid set of changes. It too may refuse one, with ValueError."""

    def on_set(parameters: list[Any]) -> Any:
        nonlocal settings
        changes = {p.name: p.value for p in parameters if not belongs_to_ros(p.name)}
        try:
            updated = settings.updated(_typed(changes))
            if updated != settings:
                apply(updated)
        except ValueError as error:
            return SetParametersResult(successful=False, reason=str(error))
        settings = updated
        return SetParametersResult(successful=True)

    node.add_on_set_parameters_callback(on_set)
    # rclpy's own service sets them one by one, so that `ros2 param load` could apply half a file.
    (service,) = (service for service in node.services if service.srv_type is SetParameters)
    service.callback = partial(_set_all_or_none, node)


def _set_all_or_none(node: Any, call: Any, response: Any) -> Any:
    given = map(Parameter.from_parameter_msg, call.parameters)
    # A whole file also repeats the read-only values.
    changes = [
        new
        for new in given
        if not (
            node.describe_parameter(new.name).read_only
            and new.value == node.get_parameter(new.name).value
        )
    ]
    response.results = [node.set_parameters_atomically(changes)] * len(call.parameters)
    return response


def _typed(values: Mapping[str, Any]) -> dict[str, Any]:
    """Read "0.3" and Octile as the command line does."""
    return {
        name: typed_value(name, value) if isinstance(value, str) else value
        for name, value in values.items()
    }


def _meant_for_others(node: Any, names: list[str]) -> list[str]:
    """Return the names that every node is given, as by `/**`, and that resemble no setting."""
    if not names:
        return []
    # A node of another name is given only the parameters that are meant for all nodes.
    other = Node(
        "other",
        context=node.context,
        cli_args=["--ros-args", "-r", "__node:=_astar_planner_other"],
        namespace=node.get_namespace(),
        enable_rosout=False,
        start_parameter_services=False,
    )
    shared = set(other._parameter_overrides)
    other.destroy_node()
    return [name for name in names if name in shared and not resembles_a_setting(name.lower())]


def _descriptor(setting: Field[Any]) -> Any:
    kind, allowed = type(setting.default), setting.metadata
    descriptor = ParameterDescriptor(
        description=allowed["description"],
        read_only=setting.name in _READ_ONLY,
        # Otherwise `ros2 param set ... weight 2` is refused for not being 2.0, and so is [].
        dynamic_typing=kind in (int, float, tuple) or setting.name == "footprint",
    )
    if "choices" in allowed:
        descriptor.additional_constraints = "One of: " + ", ".join(map(str, allowed["choices"]))
    if "range" in allowed:
        least, most = allowed["range"]
        if kind is int:
            descriptor.integer_range = [IntegerRange(from_value=least, to_value=most, step=1)]
        else:
            descriptor.floating_point_range = [FloatingPointRange(from_value=least, to_value=most)]
    return descriptor

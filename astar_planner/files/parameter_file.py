"""Read the planner's settings from a ROS 2 parameter file, without ROS."""

import logging
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from astar_planner.core.settings import Settings
from astar_planner.core.spelling import is_misspelling, suggestion
from astar_planner.core.topic_names import topic_names
from astar_planner.files.errors import FileName, naming_errors
from astar_planner.files.nav2_costmap_parameters import (
    COSTMAP,
    costmap_namespace,
    costmap_settings,
    find_costmap,
    gives_size,
)
from astar_planner.files.parameter_sections import (
    MARKER,
    Sections,
    absolute,
    is_for_all_nodes,
    parameters_in,
    read_sections,
    sections_for,
    split_name,
)
from astar_planner.files.text_values import as_boolean, as_number, keep_once
from astar_planner.files.yaml_footprint import as_footprint
from astar_planner.files.yaml_tree import as_text, entries

NODE_NAME = "astar_planner"
FOLLOWER_NAME = "astar_follower"

_WITHOUT_NAMESPACE = f"/{NODE_NAME}"
_ROS_OWN = ("use_sim_time", "start_type_description_service", "qos_overrides")
# Common nodes have these parameters, which only look like misspelt settings.
_OF_OTHER_NODES = ("scan_topic", "cloud_topic")
_TYPES: dict[str, type] = {setting.name: type(setting.default) for setting in fields(Settings)}
_CHOICES = {setting.name for setting in fields(Settings) if "choices" in setting.metadata}


class _Reading(NamedTuple):
    """What a file says to one planner, and the warnings that the user should get with it."""

    node: str
    settings: dict[str, Any]
    warnings: list[str]


def read_parameters(
    path: FileName, node: str | None = None, overrides: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """Return the settings that a parameter file gives the planner, for `Settings.updated`.

    `node` is the planner's full name. It is needed only if the planner was renamed, or if the
    file gives several robots different settings. `overrides` win over the file.
    """
    Settings().updated(overrides or {})  # Their faults are not the file's.
    with naming_errors(path) as file:
        sections = _read_some_sections(file)
        nodes = [absolute(node)] if node else _planner_names(sections)
        reading = _common_reading(sections, nodes, overrides or {})
    _warn(path, reading)
    return reading.settings | dict(overrides or {})


def read_node_parameters(
    path: FileName, namespace: str, overrides: Mapping[str, Any]
) -> dict[str, Any]:
    """Return the parameters for a planner node in `namespace`: its settings and ROS's own.

    Unlike in ROS, a file that describes one robot serves in any namespace. `overrides` are
    values for ROS's own parameters, such as `use_sim_time`, and win over the file.
    """
    with naming_errors(path) as file:
        sections = _read_some_sections(file)
        reading = _reading_in(namespace, sections)
        own = sections_for(sections, reading.node)
        parameters = _as_parameters(reading.settings, own, overrides)
    _warn(path, reading)
    return parameters


def read_follower_parameters(path: FileName, namespace: str) -> dict[str, Any]:
    """Return what the follower's own sections add to the parameters of the planner beside it."""
    with naming_errors(path) as file:
        sections = _read_some_sections(file)
        for _, last in map(split_name, sections):
            if last not in (FOLLOWER_NAME, NODE_NAME) and is_misspelling(last, FOLLOWER_NAME):
                raise ValueError(f"{last!r} is not {FOLLOWER_NAME!r}")
        planner = _reading_in(namespace, sections)
        own = _follower_sections(sections, "", split_name(planner.node)[0], namespace)
        settings, _ = _merged_settings(own)
        Settings().updated(planner.settings | settings)
        return _as_parameters(settings, own, {})


def ros_value(value: Any) -> Any:
    """Return a setting as a parameter. ROS cannot tell an empty list's type, so that is [""]."""
    return [*value] or [""] if isinstance(value, tuple) else value


def typed_value(name: str, text: str) -> Any:
    """Return `text` as the type of setting `name`. `Settings.updated` checks names and ranges."""
    kind = _TYPES.get(name)
    if kind is tuple:
        return topic_names(text, name)
    if kind is bool:
        return as_boolean(text, name)
    if kind in (int, float):
        number = as_number(text, name)
        return int(text) if text.isdecimal() else number
    if name == "footprint":
        return text.strip("\"'")  # ROS's own `-p` needs quotes inside the shell's.
    return text.lower() if name in _CHOICES else text


def belongs_to_ros(name: str) -> bool:
    """Whether this is a parameter that every ROS node has, and not a setting of the planner."""
    return name.split(".")[0] in _ROS_OWN


def resembles_a_setting(name: str) -> bool:
    """Whether `name` is a setting or a misspelt one, rather than another node's parameter."""
    return name not in _OF_OTHER_NODES and any(is_misspelling(name, known) for known in _TYPES)


def _read_some_sections(file: Path) -> Sections:
    if sections := read_sections(file):
        return sections
    raise ValueError(f"settings must stand under '{NODE_NAME}:' and then '{MARKER}:'")


def _reading_in(namespace: str, sections: Sections) -> _Reading:
    own_name = absolute(f"{namespace.strip('/')}/{NODE_NAME}")
    if _WITHOUT_NAMESPACE not in sections and _names_a_node(sections_for(sections, own_name)):
        return _reading_for(own_name, sections, {})
    return _reading_for_any_namespace(sections, own_name)


def _follower_sections(sections: Sections, *namespaces: str) -> Sections:
    names = (absolute(f"{namespace.strip('/')}/{FOLLOWER_NAME}") for namespace in namespaces)
    found = sections_for(sections, *names)
    return {pattern: found[pattern] for pattern in found if not is_for_all_nodes(pattern)}


def _as_parameters(
    settings: Mapping[str, Any], sections: Sections, overrides: Mapping[str, Any]
) -> dict[str, Any]:
    ros_own = {
        name: _typed_for_ros(as_text(value, name), name)
        for name, value in parameters_in(sections).items()
        if belongs_to_ros(name) and name not in overrides
    }
    return {name: ros_value(value) for name, value in settings.items()} | ros_own | {**overrides}


def _planner_names(sections: Sections) -> list[str]:
    """Return the full name of the planner of each robot that the file describes."""
    names = [split_name(pattern) for pattern in sections]
    namespaces = [namespace for namespace, last in names if last == NODE_NAME]
    if not namespaces:
        for _, last in names:
            if NODE_NAME in last or is_misspelling(last, NODE_NAME):
                raise ValueError(f"{last!r} is not {NODE_NAME!r}; if it is the planner, use --node")
        namespaces = [found for p in sections if (found := costmap_namespace(p)) is not None]
    for pattern in filter(is_for_all_nodes, sections):
        if costmap_namespace(pattern) is None and (namespace := split_name(pattern)[0]):
            namespaces.append(namespace)
    # A wildcard such as /**/astar_planner adds to the robots that are named; it is not another.
    robots = [n for n in namespaces if not set(n.split("/")) & {"*", "**"}] or namespaces or [""]
    return list(dict.fromkeys(f"{n.replace('/**', '')}/{NODE_NAME}" for n in robots))


def _reading_for_any_namespace(sections: Sections, own_name: str) -> _Reading:
    try:
        return _common_reading(sections, _planner_names(sections), {})
    except ValueError as error:
        try:  # The file may be valid, but describe several robots.
            return _reading_for(own_name, sections, {})
        except ValueError:
            raise error from None


def _common_reading(sections: Sections, nodes: list[str], overrides: Mapping[str, Any]) -> _Reading:
    first, *others = (_reading_for(node, sections, overrides) for node in nodes)
    if any(other.settings != first.settings for other in others):
        raise ValueError(f"its settings differ for {', '.join(nodes)}; choose one with --node")
    return first


def _reading_for(node: str, sections: Sections, overrides: Mapping[str, Any]) -> _Reading:
    own, costmap = sections_for(sections, node), find_costmap(sections, split_name(node)[0])
    if not (own or costmap or _follower_sections(sections, split_name(node)[0])):
        raise ValueError(
            f"it has no section for {node}, only for {', '.join(sections):.200}; "
            "if the planner has another name, give it with --node"
        )
    settings, ignored = _merged_settings(own)
    warnings = []
    if costmap and not _names_a_node(own):
        from_costmap, message = costmap_settings(costmap, {**settings, **overrides})
        settings |= from_costmap
        warnings.append(message)
    elif costmap and not gives_size({**settings, **overrides}):
        warnings.append(
            f"robot_radius stays {Settings.robot_radius:g}: the planner has its own section, "
            f"which sets neither it nor footprint, so {COSTMAP} is not read."
        )
    warnings += [
        f"Ignored {name!r}, which is given to all nodes and is not a setting of the planner"
        f"{suggestion(name, _TYPES) or '.'}"
        for name in ignored
    ]
    Settings().updated(settings)
    return _Reading(node, settings, warnings)


def _names_a_node(sections: Sections) -> bool:
    return not all(map(is_for_all_nodes, sections))


def _merged_settings(sections: Sections) -> tuple[dict[str, Any], list[str]]:
    """Return the settings, and the names meant for other nodes. As in ROS, later sections win."""
    settings: dict[str, Any] = {}
    ignored = []
    for pattern, blocks in sections.items():
        of_section: dict[str, Any] = {}
        for spelling, value in (entry for block in blocks for entry in entries(block, MARKER)):
            name = spelling.lower()
            if belongs_to_ros(name):
                continue
            if is_for_all_nodes(pattern) and not resembles_a_setting(name):
                ignored.append(spelling)
            else:
                keep_once(of_section, name, _value_of(name, value))
        settings |= of_section
    return settings, ignored


def _value_of(name: str, value: yaml.Node) -> Any:
    if name == "footprint":
        return as_footprint(value)
    if _TYPES.get(name) is tuple and isinstance(value, yaml.SequenceNode):
        return topic_names([as_text(item, f"each of {name}") for item in value.value], name)
    return typed_value(name, as_text(value, name))


def _typed_for_ros(text: str, name: str) -> bool | int | str:
    """Return one of ROS's own parameters. Those for QoS are words or counts; the rest are flags."""
    if not name.startswith("qos_overrides.") or name.endswith("avoid_ros_namespace_conventions"):
        return as_boolean(text, name)
    return int(text) if text.isdecimal() else text


def _warn(path: FileName, reading: _Reading) -> None:
    for warning in reading.warnings:
        logging.getLogger("astar_planner").warning("%s: %s", path, warning)

"""The node's parameter file, read without ROS, so that what is tuned offline carries over."""

import logging
import re
from collections.abc import Iterator
from dataclasses import fields
from difflib import get_close_matches
from typing import Any

import yaml

from astar_planner.core.settings import Settings
from astar_planner.files.parsing import (
    FileName,
    as_boolean,
    as_number,
    as_text,
    entries,
    keep_once,
    read_yaml,
    reading,
)

NODE_NAME = "astar_planner"

_MARKER = "ros__parameters"
_ROS_OWN = ("use_sim_time", "start_type_description_service", "qos_overrides")
_MISSPELLING_LIKENESS = 0.8
_WILDCARDS = {"*": r"/\w+", "**": r"(/\w+)*"}
_KINDS: dict[str, type] = {setting.name: type(setting.default) for setting in fields(Settings)}
_CHOICES = {setting.name for setting in fields(Settings) if "choices" in setting.metadata}

# For each node name or pattern, such as /r1/astar_planner or /**, its blocks of parameters.
_Sections = dict[str, list[yaml.Node]]


def read_parameters(path: FileName, node: str | None = None) -> dict[str, Any]:
    """Return the settings that a ROS 2 parameter file gives the planner, for `Settings.updated`.

    `node` is its full name. That is needed only if it was renamed, or if robots differ.
    """
    with reading(path) as file:
        sections: _Sections = {}
        for pattern, block in _blocks(read_yaml(file), "", set()):
            sections.setdefault(pattern, []).append(block)
        if not sections:
            raise ValueError(f"settings must stand under '{NODE_NAME}:' and then '{_MARKER}:'")
        names = [_absolute(node)] if node else _planner_names(sections)
        first, *others = (_values_for(name, sections) for name in names)
        if any(values != first for values in others):
            raise ValueError(f"its settings differ for {', '.join(names)}; choose one with --node")
        Settings().updated(first)
        return first


def typed_value(name: str, text: str) -> Any:
    """Return `text` as the type of setting `name`. `Settings.updated` judges names and ranges."""
    kind = _KINDS.get(name)
    if kind is bool:
        return as_boolean(text, name)
    if kind in (int, float):
        number = as_number(text, name)
        return int(text) if text.isdecimal() else number
    return text.lower() if name in _CHOICES else text


def belongs_to_ros(name: str) -> bool:
    """Whether every ROS node has this parameter, which is none of the planner's business."""
    return name.split(".")[0] in _ROS_OWN


def resembles_a_setting(name: str) -> bool:
    """Whether `name` is a setting or a misspelt one, rather than another node's parameter."""
    return bool(get_close_matches(name.lower(), _KINDS, cutoff=_MISSPELLING_LIKENESS))


def _blocks(tree: yaml.Node, prefix: str, seen: set[int]) -> Iterator[tuple[str, yaml.Node]]:
    """Yield each `ros__parameters` block, with the names that lead to it joined as ROS does."""
    if id(tree) in seen:  # Aliases of aliases would take for ever.
        raise ValueError(f"{prefix} is a YAML alias, which ROS does not read")
    seen.add(id(tree))
    for key, child in entries(tree, "a parameter file"):
        if key.lower() == _MARKER and prefix:
            yield prefix, child
        elif isinstance(child, yaml.MappingNode):
            yield from _blocks(child, prefix + _absolute(key), seen)
        else:
            raise ValueError(
                f"line {child.start_mark.line + 1}: {key!r} must be indented under a node's name "
                f"and then '{_MARKER}:'"
            )


def _planner_names(sections: _Sections) -> list[str]:
    """Return the full name of each planner that the file speaks to."""
    names: dict[str, None] = {}
    for pattern in sections:
        *spaces, last = pattern.split("/")
        namespace = "/".join(part for part in spaces if part not in _WILDCARDS)
        if last == NODE_NAME or (last in _WILDCARDS and namespace):
            names[f"{namespace}/{NODE_NAME}"] = None
    if not any(pattern.endswith(f"/{NODE_NAME}") for pattern in sections):
        nodes = [pattern.rsplit("/")[-1] for pattern in sections]
        for near in get_close_matches(NODE_NAME, nodes, n=1, cutoff=_MISSPELLING_LIKENESS):
            raise ValueError(f"{near!r} is not {NODE_NAME!r}; if it is the planner, use --node")
    # A section for the planner in any namespace does not make it a robot of its own.
    anywhere = f"/{NODE_NAME}"
    return [name for name in names if name != anywhere or name in sections] or [anywhere]


def _values_for(node: str, sections: _Sections) -> dict[str, Any]:
    """Merge the sections that match `node`. As in ROS, a later one overrides an earlier one."""
    matching = [pattern for pattern in sections if _matches(pattern, node)]
    if not matching:
        raise ValueError(
            f"it has no section for {node}, only for {', '.join(sections):.200}; "
            "if the planner has another name, give it with --node"
        )
    values: dict[str, Any] = {}
    for pattern in matching:
        values |= _section_values(pattern, sections[pattern])
    return values


def _section_values(pattern: str, blocks: list[yaml.Node]) -> dict[str, Any]:
    for_all_nodes = pattern.rsplit("/")[-1] in _WILDCARDS
    values: dict[str, Any] = {}
    for spelling, value in (entry for block in blocks for entry in entries(block, _MARKER)):
        name = spelling.lower()
        if belongs_to_ros(name):
            continue
        if for_all_nodes and not resembles_a_setting(name):
            logging.getLogger("astar_planner").warning(
                "Ignored %r under %s: it is not a setting of the planner.", spelling, pattern
            )
        else:
            keep_once(values, name, typed_value(name, as_text(value, name)))
    return values


def _matches(pattern: str, node: str) -> bool:
    parts = (_WILDCARDS.get(part, re.escape(f"/{part}")) for part in pattern.split("/")[1:])
    return re.fullmatch("".join(parts), node) is not None


def _absolute(name: str) -> str:
    return "/" + name.strip("/")

"""Find the sections of a ROS 2 parameter file, and the nodes to which each one applies."""

import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import yaml

from astar_planner.files.yaml_tree import entries, read_yaml

MARKER = "ros__parameters"
PLACEHOLDER = re.compile(r"<\w+>|\$\([^()]*\)|\$\{[^{}]*\}")
"""What a launch file fills in before ROS reads the file: `<robot_namespace>` or `$(var name)`."""

Sections = dict[str, list[yaml.Node]]
"""The `ros__parameters` blocks under each node name or pattern, such as /r1/amcl or /**."""

_WILDCARDS = {"*": "/[^/]+", "**": "(/[^/]+)*"}
# Aliases of aliases can make a small file take for ever to walk.
_MOST_PARAMETERS = 100_000


def read_sections(path: Path) -> Sections:
    sections: Sections = {}
    for pattern, block in _blocks(read_yaml(path), "", set()):
        sections.setdefault(pattern, []).append(block)
    return sections


def sections_for(sections: Sections, *nodes: str) -> Sections:
    """Return the sections that apply to any of these full node names, in the file's order."""
    return {
        pattern: blocks
        for pattern, blocks in sections.items()
        if any(_matches(pattern, node) for node in nodes)
    }


def split_name(pattern: str) -> tuple[str, str]:
    """Return the namespace and the last part: /r1/amcl gives /r1 and amcl."""
    namespace, _, last = pattern.rpartition("/")
    return namespace, last


def is_for_all_nodes(pattern: str) -> bool:
    return split_name(pattern)[1] in _WILDCARDS


def parameters_in(sections: Sections) -> dict[str, yaml.Node]:
    """Return every parameter under its dotted name. As in ROS, the last value given wins."""
    blocks = (block for blocks in sections.values() for block in blocks)
    visits = count()
    return {name: value for block in blocks for name, value in _flatten(block, "", visits)}


def absolute(name: str) -> str:
    return "/" + name.strip("/")


def _blocks(tree: yaml.Node, prefix: str, seen: set[int]) -> Iterator[tuple[str, yaml.Node]]:
    """Yield each `ros__parameters` block, with the names that lead to it joined as ROS does."""
    if id(tree) in seen:
        raise ValueError(f"{prefix} is a YAML alias, which ROS does not read")
    seen.add(id(tree))
    for key, child in entries(tree, "a parameter file"):
        if key.lower() == MARKER and prefix:
            yield prefix, child
        elif isinstance(child, yaml.MappingNode):
            # A placeholder in a node's name can become any namespace.
            yield from _blocks(child, prefix + absolute(PLACEHOLDER.sub("**", key)), seen)
        else:
            raise ValueError(
                f"line {child.start_mark.line + 1}: {key!r} must be indented under a node's name "
                f"and then '{MARKER}:'"
            )


def _flatten(
    tree: yaml.Node, prefix: str, visits: Iterator[int]
) -> Iterator[tuple[str, yaml.Node]]:
    # Nav2's launch files expand YAML's merge key. Its values come first, so the others win.
    for key, child in sorted(entries(tree, MARKER), key=lambda entry: entry[0] != "<<"):
        if next(visits) > _MOST_PARAMETERS:
            raise ValueError(f"its YAML aliases expand to over {_MOST_PARAMETERS:,} parameters")
        if key == "<<":
            for merged in child.value[::-1] if isinstance(child, yaml.SequenceNode) else [child]:
                yield from _flatten(merged, prefix, visits)
        elif isinstance(child, yaml.MappingNode):
            yield from _flatten(child, f"{prefix}{key}.", visits)
        else:
            yield prefix + key, child


def _matches(pattern: str, node: str) -> bool:
    parts = (_WILDCARDS.get(part, re.escape(f"/{part}")) for part in pattern.split("/")[1:])
    return re.fullmatch("".join(parts), node) is not None

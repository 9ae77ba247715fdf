"""A footprint in a parameter file: text, as ROS needs it, or nested lists without the quotes."""

import yaml

from astar_planner.core.footprint import footprint_text
from astar_planner.core.limits import MAX_FOOTPRINT_CORNERS
from astar_planner.files.text_values import as_number
from astar_planner.files.yaml_tree import as_items, as_text


def as_footprint(node: yaml.Node) -> str:
    """Return the footprint as checked text. No footprint is ""."""
    if not isinstance(node, yaml.SequenceNode):
        return footprint_text(as_text(node, "footprint"))
    # Counted first, because aliases can make a small file hold very many numbers.
    if len(node.value) > MAX_FOOTPRINT_CORNERS:
        raise ValueError(f"footprint has more than the limit of {MAX_FOOTPRINT_CORNERS} corners")
    return footprint_text([_corner(item) for item in node.value])


def _corner(node: yaml.Node) -> list[float]:
    name, parts = "each part of footprint", as_items(node, "each corner of footprint")
    if len(parts) != 2:
        raise ValueError(
            f"line {node.start_mark.line + 1}: each corner of footprint must be [x, y], "
            f"but one has {len(parts)} numbers"
        )
    return [as_number(as_text(part, name), name) for part in parts]

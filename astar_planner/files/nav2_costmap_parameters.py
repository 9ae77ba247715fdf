"""Take the robot's size and the inflation from the global costmap in a Nav2 parameter file."""

import re
from collections.abc import Mapping
from math import ceil, hypot, isfinite
from typing import Any

import yaml

from astar_planner.core.settings import Settings
from astar_planner.files.parameter_sections import (
    PLACEHOLDER,
    Sections,
    parameters_in,
    sections_for,
)
from astar_planner.files.text_values import as_boolean, as_number
from astar_planner.files.yaml_tree import as_text

COSTMAP = "global_costmap"
FOOTPRINT_PARAMETERS = ("footprint", "footprint_padding")

# Nav2's defaults.
_DEFAULT_PADDING, _DEFAULT_LAYER = 0.01, "inflation_layer"
# An inflation that reaches less than a usual cell past the robot keeps it off no wall.
_LEAST_MARGIN = 0.05
_PAIR = r"\[([^][,]+),([^][,]+)\]"

_Parameters = dict[str, yaml.Node]


def costmap_namespace(pattern: str) -> str | None:
    """Return the robot's namespace if `pattern` heads a global costmap's section, else None."""
    namespace, found, _ = f"{pattern}/".partition(f"/{COSTMAP}/")
    return namespace if found else None


def find_costmap(sections: Sections, namespace: str) -> Sections:
    """Return the sections that configure this robot's global costmap; empty if none names it."""
    # Nav2's launch files move sections that have no namespace into the robot's.
    for robot in (namespace, ""):
        found = sections_for(sections, f"{robot}/{COSTMAP}/{COSTMAP}", f"{robot}/{COSTMAP}")
        if any(costmap_namespace(pattern) is not None for pattern in found):
            return found
    return {}


def costmap_settings(costmap: Sections, given: Mapping[str, Any]) -> tuple[dict[str, float], str]:
    """Return the costmap's values for the settings that `given` lacks, and a message about them."""
    try:
        parameters = parameters_in(costmap)
        size, remarks = ({}, []) if "robot_radius" in given else _robot_size(parameters)
        values = size | _inflation(parameters, given)
    except ValueError as error:
        raise ValueError(f"{COSTMAP}: {error}") from None
    radius = {**values, **given}.get("robot_radius", Settings.robot_radius)
    if values.get("inflation_radius", float("inf")) < radius + _LEAST_MARGIN:
        remarks.append(
            f"Its inflation_radius of {values.pop('inflation_radius'):g} leaves no margin round a "
            f"robot of radius {radius:g}, so the planner chooses its own."
        )
    taken = ", ".join(f"{name} {value:g}" for name, value in values.items()) or "nothing"
    summary = f"there is no section for the planner, so it takes {taken} from {COSTMAP}."
    return values, " ".join([summary, *remarks])


def _robot_size(parameters: _Parameters) -> tuple[dict[str, float], list[str]]:
    """Return `robot_radius`, and remarks on how it was found. As in Nav2, a footprint wins."""
    padding = _number(parameters, "footprint_padding")
    if corners := _corners(parameters):
        padding = _DEFAULT_PADDING if padding is None else padding
        # Nav2 moves a corner outward along each axis, unless its coordinate there is 0.
        reach = max(hypot(*(abs(v) + padding if v else 0 for v in corner)) for corner in corners)
        return {"robot_radius": ceil(round(reach * 1000, 6)) / 1000}, [
            "That is the circumscribed radius of the footprint with its footprint_padding of "
            f"{padding:g}, because the planner treats the robot as a disc."
        ]
    radius = _number(parameters, "robot_radius")
    if radius is None:
        return {}, [f"It gives no size, so robot_radius stays {Settings.robot_radius:g}."]
    if padding:
        remark = f"That radius includes the footprint_padding of {padding:g}."
        return {"robot_radius": round(radius + padding, 9)}, [remark]
    return {"robot_radius": radius}, []


def _corners(parameters: _Parameters) -> list[tuple[float, float]]:
    if "footprint" not in parameters:
        return []
    node = parameters["footprint"]
    if isinstance(node, yaml.SequenceNode):  # The quotes were left out.
        pairs = (
            ",".join(_text(number, "footprint") for number in _items(pair, "a footprint's corner"))
            for pair in node.value
        )
        text = f"[{','.join(f'[{pair}]' for pair in pairs)}]"
    else:
        text = _text(node, "footprint")
    compact = re.sub(r"\s*([][,])\s*", r"\1", text)
    if compact in ("", "[]"):
        return []
    if not re.fullmatch(rf"\[{_PAIR}(,{_PAIR}){{2,}},?\]", compact):
        raise ValueError(f"footprint must be three or more [x, y] pairs, not {text!r:.80}")
    name = "each part of footprint"
    return [(_finite(x, name), _finite(y, name)) for x, y in re.findall(_PAIR, compact)]


def _inflation(parameters: _Parameters, given: Mapping[str, Any]) -> dict[str, float]:
    """Return what the widest enabled inflation layer sets, of the settings that `given` lacks."""
    names = [name for name in ("inflation_radius", "cost_scaling_factor") if name not in given]
    layers = [
        {
            name: value
            for name in names
            if (value := _number(parameters, f"{layer}.{name}")) is not None
        }
        for layer in _inflation_layers(parameters)
    ]
    return max(layers, key=lambda layer: layer.get("inflation_radius", 0), default={})


def _inflation_layers(parameters: _Parameters) -> list[str]:
    def text(name: str, default: str) -> str:
        return as_text(parameters[name], name) if name in parameters else default

    layers = [_DEFAULT_LAYER]
    if "plugins" in parameters:
        layers = [as_text(item, "a plugin") for item in _items(parameters["plugins"], "plugins")]
    return [
        layer
        for layer in layers
        if text(f"{layer}.plugin", layer).endswith(("InflationLayer", _DEFAULT_LAYER))
        and as_boolean(text(f"{layer}.enabled", "true"), f"{layer}.enabled")
    ]


def _items(node: yaml.Node, name: str) -> list[yaml.Node]:
    if not isinstance(node, yaml.SequenceNode):
        raise ValueError(f"line {node.start_mark.line + 1}: {name} must be a list")
    return list(node.value)


def _number(parameters: _Parameters, name: str) -> float | None:
    return _finite(_text(parameters[name], name), name) if name in parameters else None


def _finite(text: str, name: str) -> float:
    number = as_number(text, name)
    if not isfinite(number * 1e6):  # Larger numbers would overflow in the sums above.
        raise ValueError(f"{name} must be a finite number, not {text!r:.60}")
    return number


def _text(node: yaml.Node, name: str) -> str:
    text = as_text(node, name)
    if placeholder := PLACEHOLDER.search(text):
        raise ValueError(
            f"{name} holds the placeholder {placeholder[0]!r:.60}, which only Nav2's launch file "
            "can fill in; write the value, or give the planner's own setting"
        )
    return text

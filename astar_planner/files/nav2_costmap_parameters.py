"""Take the robot's size and the inflation from the global costmap in a Nav2 parameter file."""

from collections.abc import Mapping
from dataclasses import fields
from math import ceil, hypot, isfinite
from typing import Any

import yaml

from astar_planner.core.footprint import outline_of
from astar_planner.core.settings import RobotSettings, Settings
from astar_planner.files.parameter_sections import (
    PLACEHOLDER,
    Sections,
    parameters_in,
    sections_for,
)
from astar_planner.files.text_values import as_boolean, as_number
from astar_planner.files.yaml_footprint import as_footprint
from astar_planner.files.yaml_tree import as_items, as_text

COSTMAP = "global_costmap"

# Nav2's defaults.
_DEFAULT_PADDING, _DEFAULT_LAYER = 0.01, "inflation_layer"
# An inflation that reaches less than a usual cell past the robot keeps it off no wall.
_LEAST_MARGIN = 0.05
_ROBOT_SETTINGS = [setting.name for setting in fields(RobotSettings)]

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


def gives_size(settings: Mapping[str, Any]) -> bool:
    return "robot_radius" in settings or bool(_robot(settings).footprint)


def costmap_settings(costmap: Sections, given: Mapping[str, Any]) -> tuple[dict[str, Any], str]:
    """Return the costmap's values for the settings that `given` lacks, and a message about them."""
    has_size = gives_size(given)
    try:
        parameters = parameters_in(costmap)
        size, remarks = ({}, []) if has_size else _robot_size(parameters, given)
        values = size | _inflation(parameters, given)
        radius = _robot({**values, **given}).disc_radius
    except ValueError as error:
        raise ValueError(f"{COSTMAP}: {error}") from None
    if values.get("inflation_radius", float("inf")) < radius + _LEAST_MARGIN:
        remarks.append(
            f"Its inflation_radius of {values.pop('inflation_radius'):g} leaves no margin round a "
            f"robot of radius {radius:g}, so the planner chooses its own."
        )
    taken = ", ".join(
        f"{name} {value}" if name == "footprint" else f"{name} {value:g}"
        for name, value in values.items()
    )
    summary = f"there is no section for the planner, so it takes {taken or 'nothing'}"
    return values, " ".join([f"{summary} from {COSTMAP}.", *remarks])


def _robot(settings: Mapping[str, Any]) -> RobotSettings:
    return Settings().updated(
        {name: settings[name] for name in _ROBOT_SETTINGS if name in settings}
    )


def _robot_size(
    parameters: _Parameters, given: Mapping[str, Any]
) -> tuple[dict[str, Any], list[str]]:
    """Return the settings for the size, and remarks on them. As in Nav2, a footprint wins."""
    padding = given.get("footprint_padding")
    if padding is None:
        padding = _number(parameters, "footprint_padding")
    if footprint := _footprint(parameters):
        padding = _DEFAULT_PADDING if padding is None else padding
        if _robot(given).has_headings and "footprint" not in given:
            remark = "The footprint itself is used, because the settings ask for headings."
            return {"footprint": footprint, "footprint_padding": padding}, [remark]
        return {"robot_radius": _circumscribed_radius(footprint, padding)}, [
            "That is the circumscribed radius of the footprint with its footprint_padding of "
            f"{padding:g}. To plan for the footprint itself, set motion_model to lattice."
        ]
    radius = _number(parameters, "robot_radius")
    if radius is None:
        return {}, [f"It gives no size, so robot_radius stays {Settings.robot_radius:g}."]
    if padding:
        remark = f"That radius includes the footprint_padding of {padding:g}."
        return {"robot_radius": round(radius + padding, 9)}, [remark]
    return {"robot_radius": radius}, []


def _footprint(parameters: _Parameters) -> str:
    if (node := parameters.get("footprint")) is None:
        return ""
    if isinstance(node, yaml.ScalarNode):
        _text(node, "footprint")  # Names a placeholder as the cause.
    return as_footprint(node)


def _circumscribed_radius(footprint: str, padding: float) -> float:
    """Nav2 moves a corner outward along each axis, unless its coordinate there is 0."""
    padded = ([abs(v) + padding if v else 0 for v in corner] for corner in outline_of(footprint))
    return ceil(round(max(hypot(*corner) for corner in padded) * 1000, 6)) / 1000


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
        layers = [as_text(item, "a plugin") for item in as_items(parameters["plugins"], "plugins")]
    return [
        layer
        for layer in layers
        if text(f"{layer}.plugin", layer).endswith(("InflationLayer", _DEFAULT_LAYER))
        and as_boolean(text(f"{layer}.enabled", "true"), f"{layer}.enabled")
    ]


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

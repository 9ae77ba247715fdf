"""`load_map`, which reads a map in the format of Nav2's map_server: a YAML file and an image."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from numpy.typing import NDArray

from astar_planner.core.spelling import suggestion
from astar_planner.files.errors import FileName, naming_errors
from astar_planner.files.map_image import IMAGE_SUFFIXES, UNKNOWN_GREY, read_cells
from astar_planner.files.moving_ai import read_moving_ai_map
from astar_planner.files.text_values import as_boolean, as_number, keep_once
from astar_planner.files.yaml_tree import as_text, entries, read_yaml
from astar_planner.maps.grid import FREE, OCCUPIED, UNKNOWN, Grid

_MODES = ("trinary", "scale", "raw")
# The thresholds for a bare image. map_saver's keep its grey unknown, and a scale spans all greys.
_SAVED_THRESHOLDS, _SCALE_THRESHOLDS = (0.196, 0.65), (0.0, 1.0)


def load_map(
    path: FileName,
    resolution: float | None = None,
    *,
    origin: Sequence[float] | None = None,
    mode: str | None = None,
) -> Grid:
    """Read a map_server YAML file, a Moving AI `.map`, or a bare image.

    The other arguments are for a bare image, and stand in for the keys of a YAML file.
    A missing or malformed file raises a `ValueError` that names the file and the cause.
    """
    with naming_errors(path) as file:
        if is_bare_image(file):
            keys = _keys_of_bare_image(resolution, origin, mode)
            data, _ = read_cells(file, _value_of_each_grey(keys), keys["mode"] != "raw")
            return Grid(data, keys["resolution"], keys["origin"])
        if not (resolution is None and origin is None and mode is None):
            raise ValueError("only a bare image takes a resolution, an origin or a mode")
        if _is_moving_ai(file):
            return read_moving_ai_map(file)
        keys = _read_keys(file)
        with naming_errors(file.parent / keys["image"]) as image:
            data, freed = read_cells(image, _value_of_each_grey(keys), keys["mode"] != "raw")
        grid = Grid(data, keys["resolution"], keys["origin"])
    if freed and not keys["negate"]:
        logging.getLogger("astar_planner").warning(
            f"{path}: free_thresh is {keys['free_thresh']:g}, so {freed:,} cells of grey "
            f"{UNKNOWN_GREY}, which map_saver uses for unknown space, are read as free. "
            "Set free_thresh to 0.196 to keep them unknown."
        )
    return grid


def image_path(path: FileName) -> Path | None:
    """Return the image that a map is read from, or None for a Moving AI map."""
    with naming_errors(path) as file:
        if is_bare_image(file):
            return file
        return None if _is_moving_ai(file) else file.parent / str(_read_keys(file)["image"])


def is_bare_image(path: FileName) -> bool:
    return Path(path).suffix.lower() in IMAGE_SUFFIXES


def _keys_of_bare_image(
    resolution: float | None, origin: Sequence[float] | None, mode: str | None
) -> dict[str, Any]:
    if resolution is None:
        raise ValueError(
            "an image has no resolution; give the metres per pixel as the resolution, "
            "or give the map's YAML file"
        )
    mode = _checked_mode("trinary" if mode is None else mode)
    free, occupied = _SCALE_THRESHOLDS if mode == "scale" else _SAVED_THRESHOLDS
    return {
        "resolution": resolution,
        "origin": (0.0, 0.0, 0.0) if origin is None else origin,
        "mode": mode,
        "negate": False,
        "free_thresh": free,
        "occupied_thresh": occupied,
    }


def _is_moving_ai(file: Path) -> bool:
    return file.suffix.lower() == ".map"


def _image_name(node: yaml.Node, key: str) -> str:
    name = as_text(node, key)
    if len(name.splitlines()) != 1:
        raise ValueError(f"image must name the map's image file, not {name!r:.80}")
    return name


def _number(node: yaml.Node, key: str) -> float:
    return as_number(as_text(node, key), key)


def _origin(node: yaml.Node, key: str) -> list[float]:
    if not isinstance(node, yaml.SequenceNode) or len(node.value) != 3:
        raise ValueError("origin must be a list of three numbers: [x, y, yaw]")
    return [_number(item, f"each part of {key}") for item in node.value]


def _threshold(node: yaml.Node, key: str) -> float:
    value = _number(node, key)
    if not 0 <= value <= 1:  # A percentage, such as 65, would hide every wall.
        raise ValueError(f"{key} must be from 0 to 1, not {value:g}")
    return value


def _checked_mode(mode: str) -> str:
    if mode not in _MODES:
        hint = suggestion(mode, _MODES)
        raise ValueError(f"mode must be one of {', '.join(_MODES)}, not {mode!r:.60}{hint}")
    return mode


_PARSERS: dict[str, Callable[[yaml.Node, str], Any]] = {
    "image": _image_name,
    "resolution": _number,
    "origin": _origin,
    "negate": lambda node, key: as_boolean(as_text(node, key), key),
    "occupied_thresh": _threshold,
    "free_thresh": _threshold,
    "mode": lambda node, key: _checked_mode(as_text(node, key).lower()),
}


def _read_keys(path: Path) -> dict[str, Any]:
    """Return map_server's keys, parsed. Other keys are ignored, as in map_server."""
    keys: dict[str, Any] = {}
    for spelling, node in entries(read_yaml(path), "a map's YAML file"):
        key = spelling.lower()
        if key in _PARSERS:
            keep_once(keys, key, _PARSERS[key](node, key))
    keys.setdefault("mode", "trinary")
    if missing := [key for key in _PARSERS if key not in keys]:
        raise ValueError(f"missing key: {', '.join(missing)}")
    if keys["mode"] != "raw" and keys["free_thresh"] > keys["occupied_thresh"]:
        raise ValueError(
            f"free_thresh ({keys['free_thresh']:g}) is above occupied_thresh "
            f"({keys['occupied_thresh']:g}), so a grey between them is both free and occupied"
        )
    return keys


def _value_of_each_grey(keys: dict[str, Any]) -> NDArray[np.int8]:
    """Return the cell value of greys 0 to 255.

    The arithmetic is in 32 bits, as in map_server, so that a grey that lies exactly on a
    threshold gets the same value in both.
    """
    grey = np.arange(256, dtype=np.float32)
    if keys["mode"] == "raw":
        return np.where(grey <= OCCUPIED, grey, UNKNOWN).astype(np.int8)
    occupancy = grey / 255 if keys["negate"] else 1 - grey / 255
    free, occupied = np.float32(keys["free_thresh"]), np.float32(keys["occupied_thresh"])
    values = np.full(256, UNKNOWN, np.int8)
    if keys["mode"] == "scale":
        between = (occupancy > free) & (occupancy < occupied)
        span = np.float32(keys["occupied_thresh"] - keys["free_thresh"])
        percent = (occupancy[between] - free) / span * 100
        values[between] = np.floor(percent.astype(float) + 0.5)  # Halves round up, as in C++.
    values[occupancy >= occupied] = OCCUPIED
    values[occupancy <= free] = FREE
    return values

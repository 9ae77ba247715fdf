"""Map files: `load_map`, and the YAML and image that Nav2's map_server reads."""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from numpy.typing import NDArray
from PIL import Image, ImageFile, UnidentifiedImageError

from astar_planner.core.limits import MAX_CELLS
from astar_planner.core.spelling import suggestion
from astar_planner.files.moving_ai import read_moving_ai_map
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
from astar_planner.maps.grid import FREE, OCCUPIED, UNKNOWN, Grid, check_size

_MODES = ("trinary", "scale", "raw")
_IMAGE_FORMATS = ("PPM", "PNG", "BMP", "JPEG")
_IMAGE_SUFFIXES = (".pgm", ".pbm", ".ppm", ".pnm", ".png", ".bmp", ".jpg", ".jpeg")
# Converting a strip at a time keeps the peak memory at one image and one grid.
_STRIP_CELLS = 1 << 18


def load_map(path: FileName) -> Grid:
    """Read a map_server YAML file, or a Moving AI `.map`.

    Any fault, a missing file too, raises a `ValueError` that names the file and the cause.
    """
    with reading(path) as file:
        if _is_moving_ai(file):
            return read_moving_ai_map(file)
        if file.suffix.lower() in _IMAGE_SUFFIXES:
            raise ValueError("an image has no resolution or origin; give the map's YAML file")
        keys = _read_keys(file)
        with reading(file.parent / keys["image"]) as image:
            data = _read_image(image, _value_of_each_grey(keys), keys["mode"] != "raw")
        return Grid(data, keys["resolution"], keys["origin"])


def image_of(path: FileName) -> Path | None:
    """Return the image that a map's YAML file names, or None for a Moving AI map."""
    with reading(path) as file:
        return None if _is_moving_ai(file) else file.parent / str(_read_keys(file)["image"])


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
    if not 0 <= value <= 1:  # As a percentage it would make every wall free.
        raise ValueError(f"{key} must be from 0 to 1, not {value:g}")
    return value


def _mode(node: yaml.Node, key: str) -> str:
    mode = as_text(node, key).lower()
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
    "mode": _mode,
}


def _read_keys(path: Path) -> dict[str, Any]:
    """Return map_server's keys, parsed. Like map_server, pass over any others."""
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

    The arithmetic is in 32 bits, as map_server's is: that decides a grey right on a threshold.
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


def _read_image(path: Path, values: NDArray[np.int8], use_alpha: bool) -> NDArray[np.int8]:
    """Return the image's cells, bottom row first."""
    with path.open("rb") as file, warnings.catch_warnings():
        # Pillow warns of sizes that are within our own limit.
        warnings.simplefilter("ignore", Image.DecompressionBombWarning)
        try:
            image = Image.open(file, formats=_IMAGE_FORMATS)
        except Image.DecompressionBombError:
            raise ValueError(f"the image is too large; the limit is {MAX_CELLS:,} cells") from None
        except UnidentifiedImageError:
            raise ValueError("it is not a PGM, PNG, BMP or JPEG image, or it is empty") from None
        cols, rows = image.size
        check_size(rows, cols, "the image")
        _stretch_transparent_grey(image)
        try:
            image.load()
        except Exception as error:  # Pillow's decoders fail in many ways.
            raise ValueError(f"the image is cut off or damaged ({error})") from None
        data = np.empty((rows, cols), np.int8)
        step = max(1, _STRIP_CELLS // cols)
        for top in range(0, rows, step):
            strip = image.crop((0, top, cols, min(top + step, rows)))
            grey, opaque = _grey_and_opaque(strip)
            cells = values.take(grey)
            if use_alpha and opaque is not None:
                cells[~opaque] = UNKNOWN
            data[::-1][top : top + step] = cells
    return data


def _stretch_transparent_grey(image: ImageFile.ImageFile) -> None:
    """Pillow stretches a 2- or 4-bit PNG's greys to 8 bits, but not the one that is transparent."""
    white = {"L;2": 3, "L;4": 15}.get(str(image.tile[0][3])) if image.tile else None
    if white and image.info.get("transparency", 255) <= white:
        image.info["transparency"] *= 255 // white


def _grey_and_opaque(image: Image.Image) -> tuple[NDArray[Any], NDArray[np.bool_] | None]:
    """Return 8-bit greys and, if the image has transparency, which pixels are fully opaque."""
    transparent = image.info.get("transparency")
    if image.mode.startswith("I"):  # 16 bits, which Pillow would clip rather than scale.
        deep = np.asarray(image)
        return deep // 257, None if transparent is None else deep != transparent
    if transparent is None and "A" not in image.getbands():
        return np.asarray(image.convert("L")), None
    image = image.convert("RGBA")
    return np.asarray(image.convert("L")), np.asarray(image.getchannel("A")) == 255

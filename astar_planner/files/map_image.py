"""Decode a map's PGM, PNG, BMP or JPEG image into cell values."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile, UnidentifiedImageError

from astar_planner.core.limits import MAX_CELLS
from astar_planner.maps.grid import FREE, UNKNOWN, check_size

IMAGE_SUFFIXES = (".pgm", ".pbm", ".ppm", ".pnm", ".png", ".bmp", ".jpg", ".jpeg")
UNKNOWN_GREY = 205
"""The grey in which map_saver draws unknown cells."""

_IMAGE_FORMATS = ("PPM", "PNG", "BMP", "JPEG")
# Converting a strip at a time keeps the peak memory at one image and one grid.
_STRIP_CELLS = 1 << 18


def read_cells(
    path: Path, values: NDArray[np.int8], use_alpha: bool
) -> tuple[NDArray[np.int8], int]:
    """Return the image's cells, bottom row first, and how many of them are `UNKNOWN_GREY` yet free.

    `values` holds the cell value of each of the 256 greys.
    """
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
        freed = 0
        step = max(1, _STRIP_CELLS // cols)
        for top in range(0, rows, step):
            strip = image.crop((0, top, cols, min(top + step, rows)))
            grey, opaque = _grey_and_opaque(strip)
            cells = values.take(grey)
            if use_alpha and opaque is not None:
                cells[~opaque] = UNKNOWN
            if values[UNKNOWN_GREY] == FREE:
                freed += int(np.count_nonzero((grey == UNKNOWN_GREY) & (cells == FREE)))
            data[::-1][top : top + step] = cells
    return data, freed


def _stretch_transparent_grey(image: ImageFile.ImageFile) -> None:
    """Scale a 2- or 4-bit PNG's transparent grey to 8 bits. Pillow scales only the pixels."""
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

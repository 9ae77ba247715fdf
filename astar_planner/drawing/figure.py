"""Lay out a figure: one panel for each scene, with titles, axes, a scale bar and a legend."""

from collections.abc import Sequence
from functools import cache
from math import ceil, floor, log10
from numbers import Integral

from PIL import Image, ImageColor, ImageDraw, ImageFont

from astar_planner.drawing.map_painter import legend_styles, paint
from astar_planner.drawing.scene import Scene
from astar_planner.drawing.styles import BACKGROUND, FOREGROUND, SUPERSAMPLING, Style
from astar_planner.drawing.viewport import Viewport

_GREY, _LARGEST_SIZE = "#66707d", 8000
# Lengths are in pixels of the supersampled picture.
_GAP, _LINE, _TICK = 12 * SUPERSAMPLING, 20 * SUPERSAMPLING, 4 * SUPERSAMPLING
_TITLE, _TEXT, _SMALL = 16 * SUPERSAMPLING, 13 * SUPERSAMPLING, 11 * SUPERSAMPLING
_TICK_SPACING = 60 * SUPERSAMPLING
_NARROWEST_PANEL = 340 * SUPERSAMPLING


def draw(scene: Scene, size: int = 800) -> Image.Image:
    """Return a picture of `scene`, with `size` pixels along the map's longer side."""
    if not (isinstance(size, Integral) and 1 <= size <= _LARGEST_SIZE):
        raise ValueError(f"size must be a whole number from 1 to {_LARGEST_SIZE:,}, not {size!r}")
    return side_by_side([scene], size)


def side_by_side(scenes: Sequence[Scene], size: int = 400, columns: int = 3) -> Image.Image:
    """Return a picture with a panel for each scene, and one legend."""
    panels = [_panel(scene, Viewport(scene.grid, size * SUPERSAMPLING)) for scene in scenes]
    width, height = max(panel.width for panel in panels), max(panel.height for panel in panels)
    columns = min(columns, len(panels))
    rows = ceil(len(panels) / columns)
    shown = dict.fromkeys(style for scene in scenes for style in legend_styles(scene))
    legend = _legend(list(shown), columns * width)
    page = Image.new("RGB", (columns * width, rows * height + legend.height), BACKGROUND)
    for index, panel in enumerate(panels):
        page.paste(panel, (index % columns * width, index // columns * height))
    page.paste(legend, (0, rows * height))
    return page.reduce(SUPERSAMPLING)


def _panel(scene: Scene, view: Viewport) -> Image.Image:
    step = _tick_step(_TICK_SPACING / view.pixels_per_metre)
    y_ticks = _ticks(view.bottom, view.top, step)
    left = _GAP + _TICK + max((_width(label, _SMALL) for _, label in y_ticks), default=0)
    headings = [(scene.title, _TITLE, FOREGROUND), (scene.caption, _TEXT, _GREY)]
    top = _GAP + _LINE * sum(text is not None for text, _, _ in headings) + _TICK
    right, bottom = left + view.size[0], top + view.size[1]
    image = Image.new("RGB", (max(right + _GAP, _NARROWEST_PANEL), bottom + 2 * _LINE), BACKGROUND)
    image.paste(paint(scene, view), (left, top))
    pen = ImageDraw.Draw(image)

    y: float = _GAP
    for text, font_size, colour in headings:
        if text is not None:
            text = _shortened(text, font_size, image.width - left - _GAP)
            pen.text((left, y), text, colour, _font(font_size))
            y += _LINE
    pen.rectangle((left - 1, top - 1, right, bottom), outline=_GREY)
    for metres, label in _ticks(view.left, view.right, step):
        x = left + (metres - view.left) * view.pixels_per_metre
        pen.line((x, bottom, x, bottom + _TICK), _GREY, SUPERSAMPLING)
        pen.text((x, bottom + _TICK), label, _GREY, _font(_SMALL), "ma")
    for metres, label in y_ticks:
        y = top + (view.top - metres) * view.pixels_per_metre
        pen.line((left - _TICK, y, left, y), _GREY, SUPERSAMPLING)
        pen.text((left - 1.5 * _TICK, y), label, _GREY, _font(_SMALL), "rm")

    end, y = left + step * view.pixels_per_metre, bottom + 1.4 * _LINE
    pen.line([(left, y - _TICK), (left, y), (end, y), (end, y - _TICK)], FOREGROUND, SUPERSAMPLING)
    pen.text((end + 1.5 * _TICK, y), f"{step:g} m", FOREGROUND, _font(_SMALL), "ls")
    return image


def _legend(shown: list[Style], width: int) -> Image.Image:
    """Return a strip of swatches and their labels, on as many lines as `width` needs."""
    swatch, places = _GAP, []
    x, y = _GAP, _LINE // 2
    for style in shown:
        needed = swatch + _TICK + _width(style.label, _TEXT) + _GAP
        if x + needed > width:
            x, y = _GAP, y + _LINE
        places.append((x, y))
        x += needed
    image = Image.new("RGB", (width, y + _LINE), BACKGROUND)
    pen = ImageDraw.Draw(image, "RGBA")
    for style, (x, y) in zip(shown, places, strict=True):
        colour = (*ImageColor.getrgb(style.colour), style.opacity)
        half = swatch / 8 if style.shape == "line" else swatch / 2
        shape = pen.ellipse if style.shape == "dot" else pen.rectangle
        shape((x, y - half, x + swatch, y + half), colour)
        pen.text((x + swatch + _TICK, y), style.label, FOREGROUND, _font(_TEXT), "lm")
    return image


def _tick_step(at_least: float) -> float:
    """Return the least length from `at_least` up that is 1, 2 or 5 times a power of ten."""
    power = 10.0 ** floor(log10(at_least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= at_least)


def _ticks(low: float, high: float, step: float) -> list[tuple[float, str]]:
    multiples = range(ceil(low / step), floor(high / step) + 1)
    return [(n * step, f"{n * step:.12g}") for n in multiples]


def _shortened(text: str, font_size: int, room: int) -> str:
    """Return `text` on one line, cut to fit."""
    text = " ".join(text.split())
    while _width(text, font_size) > room and len(text) > len("..."):
        text = text[:-4] + "..."
    return text


def _width(text: str, font_size: int) -> int:
    return ceil(_font(font_size).getlength(text))


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)

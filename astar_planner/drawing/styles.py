"""The colour and the legend's label of each part of a picture."""

from typing import Literal, NamedTuple

SUPERSAMPLING = 2
"""Pillow draws jagged lines, so pictures are made this many times too large, then reduced."""
BACKGROUND, FOREGROUND = "#f4f5f7", "#232a34"


class Style(NamedTuple):
    label: str
    colour: str
    shape: Literal["area", "line", "dot"]
    opacity: int = 255


FREE_SPACE = Style("free", "#ffffff", "area")
UNKNOWN_SPACE = Style("unknown", "#ccd2d9", "area")
COST = Style("clearance cost", "#f7c65c", "area", 170)
INSCRIBED = Style("too near", "#eeab7c", "area")
EXPLORED = Style("explored", "#3fa7e0", "area", 105)
HIDDEN = Style("not on the map", "#c3b2e0", "area")
OBSTACLE = Style("obstacle", FOREGROUND, "area")
OLD_PATH = Style("previous path", "#eeb0bd", "line")
TRAIL = Style("driven", "#7c8796", "line")
PATH = Style("path", "#d81b4a", "line")
REVERSE = Style("in reverse", "#00838f", "line")
BODY = Style("body", "#5b6b82", "line")
START = Style("start", "#12a150", "dot")
GOAL = Style("goal", "#7b2fd1", "dot")
WAYPOINT = Style("waypoint", "#b07be8", "dot")
BOTTLENECK = Style("bottleneck", "#e65100", "dot")
PERSON = Style("person", "#12a150", "dot")
ROBOT = Style("robot", "#1565d8", "dot")

"""Read named places from a CSV file, as people type it or a spreadsheet saves it."""

import csv
import re
from io import StringIO
from math import dist
from typing import NamedTuple
from unicodedata import normalize

from astar_planner.core.limits import MAX_COORDINATE
from astar_planner.files.errors import FileName, naming_errors

_LARGEST_BYTES, _MOST_LINES = 2_000_000, 20_000
_DELIMITERS, _USUAL_COLUMNS = ",;\t|", [0, 1, 2]
# A heading may name its unit, as in "X (m)". Any other unit is refused.
_HEADING = re.compile(r"(?P<axis>[xy])(?:[\s_]*[(\[]?(?P<unit>[a-z]*)[)\]]?)")
_METRES = ("", "m", "metres", "meters")
_OTHER_UNITS = ("mm", "cm", "km", "ft", "in", "px", "feet", "pixels", "cells")
_NAME_HEADINGS = ("name", "place", "label", "id")
_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")

_Row = tuple[int, list[str]]
"""A line's number and its cells."""


class NamedPlace(NamedTuple):
    name: str
    x: float
    y: float


def read_places(path: FileName, limit: int) -> list[NamedPlace]:
    """The columns are name, x and y, unless a header gives another order or adds others."""
    with naming_errors(path) as file:
        with file.open("rb") as stream:
            content = stream.read(_LARGEST_BYTES + 1)
        if len(content) > _LARGEST_BYTES:
            raise ValueError(f"it is larger than the limit of {_LARGEST_BYTES:,} bytes")
        if (lines := len(content.splitlines())) > _MOST_LINES:
            raise ValueError(f"it has {lines:,} lines; the limit is {_MOST_LINES:,}")
        columns, width, rows = _table_in(content.decode("utf-8-sig"))
        if len(rows) > limit:
            raise ValueError(f"it has {len(rows):,} places; the limit is {limit:,}")
        cells = [(line, _cells_of(line, row, columns, width)) for line, row in rows]
        _refuse_unclear_commas([(line, text) for line, (_, *xy) in cells for text in xy])
        places = [
            NamedPlace(name, _number(x, line, "x"), _number(y, line, "y"))
            for line, (name, x, y) in cells
        ]
        if not places:
            raise ValueError("it has no places; each line needs a name, x and y")
        if _is_total(places[-1], places[:-1]):
            raise ValueError(f"line {rows[-1][0]} adds up the others and is no place; delete it")
        return places


def _table_in(text: str) -> tuple[list[int], int, list[_Row]]:
    """Return the columns of name, x and y, the number of columns, and the rows of the places."""
    tables = [_rows(text, delimiter) for delimiter in _DELIMITERS]
    for rows in tables:
        for at, (line, cells) in enumerate(rows):  # Titles may stand above the header.
            if columns := _columns_in(line, cells):
                places = [row for row in rows[at + 1 :] if row[1] != cells]
                return columns, len(cells), _without_comments(places, columns)
    # With no header, the delimiter is the one that makes the most rows a name and two numbers.
    rows = max(
        tables,
        key=lambda rows: sum(len(c) == 3 and _has_numbers(c, _USUAL_COLUMNS) for _, c in rows),
    )
    return _USUAL_COLUMNS, 3, _without_comments(rows, _USUAL_COLUMNS)


def _rows(text: str, delimiter: str) -> list[_Row]:
    """Return the rows that are not empty, without empty columns and empty cells at the end."""
    reader = csv.reader(StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    rows = []
    try:
        for row in reader:
            cells = [cell.strip("\0").strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells and not cells[0].lower().startswith("sep="):  # That is a hint for Excel.
                rows.append((reader.line_num, cells))
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num}: {error}") from None
    used = {at for _, cells in rows for at, cell in enumerate(cells) if cell}
    return [(line, [cell for at, cell in enumerate(cells) if at in used]) for line, cells in rows]


def _columns_in(line: int, cells: list[str]) -> list[int] | None:
    """Return the columns of name, x and y, if this row is a header."""
    headings = [cell.lower().lstrip("# ") for cell in cells]
    axes = [
        (match["axis"], match["unit"], at)
        for at, heading in enumerate(headings)
        if (match := _HEADING.fullmatch(heading)) and match["unit"] in (*_METRES, *_OTHER_UNITS)
    ]
    if {axis for axis, _, _ in axes} != {"x", "y"}:
        return None
    if len(axes) > 2:
        raise ValueError(f"line {line}: the header has more than one column for x or for y")
    if unit := next((unit for _, unit, _ in axes if unit not in _METRES), None):
        raise ValueError(f"line {line}: x and y must be in metres, not {unit}")
    x, y = (at for _, _, at in sorted(axes))
    others = [at for at, heading in enumerate(headings) if at not in (x, y)]
    named = [
        at for name in _NAME_HEADINGS for at in others if name in re.split(r"[\W_]", headings[at])
    ]
    if not others:
        raise ValueError(f"line {line}: the header has no column for the name")
    return [(named or [at for at in others if headings[at]] or others)[0], x, y]


def _has_numbers(cells: list[str], columns: list[int]) -> bool:
    return all(at < len(cells) and _NUMBER.fullmatch(_plain(cells[at])) for at in columns[1:])


def _without_comments(rows: list[_Row], columns: list[int]) -> list[_Row]:
    """A place may be called "#1", so only a line without coordinates is a comment."""
    return [row for row in rows if not row[1][0].startswith("#") or _has_numbers(row[1], columns)]


def _cells_of(line: int, cells: list[str], columns: list[int], width: int) -> list[str]:
    if len(cells) > width:
        raise ValueError(
            f"line {line} has {len(cells)} columns, not {width}; put a name or a number that has a "
            "comma in quotes, and give further columns a header"
        )
    chosen = [cells[at] if at < len(cells) else "" for at in columns]
    if not all(chosen):
        missing = ("name", "x", "y")[chosen.index("")]
        raise ValueError(f"line {line} has no {missing}: {', '.join(cells)!r:.80}")
    return chosen


def _refuse_unclear_commas(numbers: list[tuple[int, str]]) -> None:
    """1,250 is 1.25 or 1250. Only the file's other numbers can say which."""
    marks = {
        mark
        for _, text in numbers
        for mark in ".,"
        if mark in text and not _MAYBE_THOUSANDS.fullmatch(_plain(text))
    }
    for line, text in numbers:
        is_unclear = marks != {","} if "," in text else marks == {","}
        if is_unclear and _MAYBE_THOUSANDS.fullmatch(_plain(text)):
            raise ValueError(
                f"line {line}: {text!r} may have decimals or thousands; "
                "write decimals with a point, and thousands with no separator"
            )


def _is_total(last: NamedPlace, others: list[NamedPlace]) -> bool:
    sums = sum(place.x for place in others), sum(place.y for place in others)
    return bool(re.search(r"\b(total|sum)", last.name.lower())) and dist(last[1:], sums) < 0.1


def _plain(text: str) -> str:
    return normalize("NFKC", text).replace("\N{MINUS SIGN}", "-")


def _number(text: str, line: int, name: str) -> float:
    value = float(_plain(text).replace(",", ".")) if _NUMBER.fullmatch(_plain(text)) else None
    if value is None or abs(value) > MAX_COORDINATE:
        raise ValueError(
            f"line {line}: {name} must be a number of metres within {MAX_COORDINATE:g}, "
            f"not {text!r:.60}"
        )
    return value

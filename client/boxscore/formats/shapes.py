"""The xyxy box that encloses each other shape. Every reader gets such boxes from here.

Each function raises BadBox for a shape that is not well formed.
"""

import math
from collections.abc import Sequence
from functools import reduce
from typing import Any, TypeGuard

import numpy as np

from boxscore.formats import limits
from boxscore.formats.errors import BadBox, counted, shown
from boxscore.formats.source import Source
from boxscore.formats.values import Floats, Indices, finite_numbers

Corners = list[float]

# COCO's compressed run lengths: five bits a character, the lowest first.
_FIRST_CHARACTER = 48
_DIGIT_BITS = 5
_DIGIT, _SIGN, _MORE = 0x1F, 0x10, 0x20
_LONGEST_RUN_BITS = 65


def note_enclosed(source: Source, count: int, shape: str) -> None:
    if count and source.geometry == "box":
        source.note(f"the enclosing boxes of {counted(count, shape)} in {source} are scored")


def polygon_box(coordinates: Sequence[Any]) -> Corners:
    """From x1, y1, x2, y2, ..."""
    if len(coordinates) < 4 or len(coordinates) % 2:
        raise BadBox("a shape needs two or more points, each an x and a y")
    values = finite_numbers(coordinates)
    xs, ys = values[::2], values[1::2]
    return [min(xs), min(ys), max(xs), max(ys)]


def points_box(points: Any) -> Corners:
    """From [[x1, y1], [x2, y2], ...]."""
    if not isinstance(points, list) or not all(type(p) is list and len(p) == 2 for p in points):
        raise BadBox('"points" must be a list of [x, y] pairs')
    return polygon_box([value for point in points for value in point])


def polygon_boxes(points: Floats, counts: Indices) -> Floats:
    """Many polygons at once: (n, 2) points, and how many belong to each."""
    if not len(counts):
        return np.empty((0, 4))
    starts = np.cumsum(counts) - counts
    return np.hstack([np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)])


def quadrilateral_boxes(corners: Floats) -> Floats:
    """Of (n, 8) corners. Column by column, which numpy does faster than short rows."""
    xs, ys = corners.T[::2], corners.T[1::2]
    return np.column_stack(
        [reduce(pick, axis) for pick in (np.minimum, np.maximum) for axis in (xs, ys)]
    )


def turned_box(x: float, y: float, width: float, height: float, radians: float) -> Corners:
    """A rectangle turned about its centre (x, y)."""
    cos, sin = abs(math.cos(radians)), abs(math.sin(radians))
    return _around(x, y, (width * cos + height * sin) / 2, (width * sin + height * cos) / 2)


def ellipse_box(x: float, y: float, radius_x: float, radius_y: float, radians: float) -> Corners:
    cos, sin = math.cos(radians), math.sin(radians)
    reach_x = math.hypot(radius_x * cos, radius_y * sin)
    return _around(x, y, reach_x, math.hypot(radius_x * sin, radius_y * cos))


def _around(x: float, y: float, reach_x: float, reach_y: float) -> Corners:
    return [x - reach_x, y - reach_y, x + reach_x, y + reach_y]


def _run_lengths(mask: dict[str, Any]) -> Indices:
    """COCO's, which go down each column and start with background."""
    size, counts = mask.get("size"), mask.get("counts")
    runs = _decompress(counts) if isinstance(counts, str) else counts
    if not (
        _are_counts(size) and len(size) == 2 and 0 < min(size) <= max(size) <= limits.IMAGE_SIDE
    ):
        raise BadBox(f'the mask\'s "size" is {shown(size)}; it must be [height, width]')
    height, width = size
    if not _are_counts(runs) or sum(runs) != height * width:
        raise BadBox(f"the mask's run lengths do not add up to its size, {height} x {width}")
    return np.array(runs, np.int64)


def mask_area(mask: dict[str, Any]) -> int:
    return int(_run_lengths(mask)[1::2].sum())


def mask_box(mask: dict[str, Any]) -> Corners:
    lengths = _run_lengths(mask)
    height, _ = mask["size"]
    filled = lengths[1::2] > 0
    if not filled.any():
        return [0, 0, 0, 0]
    ends = np.cumsum(lengths)[1::2][filled]
    first_column, first_row = np.divmod(ends - lengths[1::2][filled], height)
    last_column, last_row = np.divmod(ends - 1, height)
    wraps = (first_column != last_column).any()
    top, bottom = (0, height) if wraps else (int(first_row.min()), int(last_row.max()) + 1)
    return [int(first_column[0]), top, int(last_column[-1]) + 1, bottom]


def _are_counts(values: Any) -> TypeGuard[list[int]]:
    return isinstance(values, list) and all(type(n) is int and n >= 0 for n in values)


def _decompress(text: str) -> list[int]:
    runs: list[int] = []
    run = bits = 0
    for character in text:
        code = ord(character) - _FIRST_CHARACTER
        run |= (code & _DIGIT) << bits
        bits += _DIGIT_BITS
        if bits > _LONGEST_RUN_BITS:
            raise BadBox("the mask's run lengths are not in COCO's compressed form")
        if not code & _MORE:
            run -= (1 << bits) if code & _SIGN else 0
            # From the fourth on, a run is stored as its difference from the last of its kind.
            runs.append(run + runs[-2] if len(runs) > 2 else run)
            run = bits = 0
    return runs

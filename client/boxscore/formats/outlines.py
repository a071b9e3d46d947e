"""The real shapes of rows, where more than their boxes is asked for.

A reader gives each row's shape as plain data: a mask as `Masks.of` takes it, a pose as x, y and a
flag for each point, and an oriented box as its four corners.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from boxscore.formats.errors import BadBox, FormatError
from boxscore.formats.source import Source
from boxscore.formats.values import Floats, Indices
from boxscore.model.errors import InvalidArgument
from boxscore.model.masks import Masks
from boxscore.model.ragged import Ragged
from boxscore.model.shapes import NUMBERS_PER_KEYPOINT

Outlines = Masks | Ragged | Floats
NOUNS = {"mask": "masks", "keypoints": "keypoints", "oriented": "oriented boxes"}
CORNER_NUMBERS = 8
_ELLIPSE_VERTICES = 180
_UNIT_RECTANGLE = ((-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5))


def column_of(source: Source, rows: Sequence[Any]) -> Outlines:
    if source.geometry == "keypoints":
        return Ragged.of_rows(rows, np.float64)
    if source.geometry == "oriented":
        return np.array(rows, np.float64).reshape(-1, CORNER_NUMBERS)
    try:
        return Masks.of(rows, "annotations")
    except InvalidArgument as error:
        raise FormatError(f"{source}: {error}") from None


def of_polygon(geometry: str, ring: list[float]) -> Any:
    if geometry == "mask":
        return [ring]
    if geometry == "keypoints":
        raise BadBox("this shape has no keypoints")
    if ring[CORNER_NUMBERS:] == ring[:2]:  # Some tools end a ring with its first point.
        ring = ring[:CORNER_NUMBERS]
    if len(ring) != CORNER_NUMBERS:
        raise BadBox(f"an oriented box has 4 corners, and this shape has {len(ring) // 2}")
    return ring


def _placed(
    unit: Any, x: float, y: float, width: float, height: float, radians: float
) -> list[float]:
    cos, sin = math.cos(radians), math.sin(radians)
    points = np.multiply(unit, (width, height)) @ [[cos, sin], [-sin, cos]] + (x, y)
    ring: list[float] = points.ravel().tolist()
    return ring


def rectangle(x: float, y: float, width: float, height: float, radians: float) -> list[float]:
    """Turned clockwise about its centre (x, y)."""
    return _placed(_UNIT_RECTANGLE, x, y, width, height, radians)


def upright(left: float, top: float, right: float, bottom: float) -> list[float]:
    return [left, top, right, top, right, bottom, left, bottom]


def ellipse(x: float, y: float, radius_x: float, radius_y: float, radians: float) -> list[float]:
    turns = np.linspace(0, 2 * math.pi, _ELLIPSE_VERTICES, endpoint=False)
    return _placed(
        np.column_stack([np.cos(turns), np.sin(turns)]), x, y, radius_x, radius_y, radians
    )


def pasted(patch: Any, left: int, top: int, size: tuple[float, float] | None) -> dict[str, Any]:
    """The run lengths of a whole image, from the pixels of a part of it."""
    if size is None or min(left, top) < 0:
        raise BadBox("a painted mask must lie in an image whose size the file gives")
    width, height = map(int, size)
    rows, columns = np.nonzero(patch[: max(height - top, 0), : max(width - left, 0)].T)[::-1]
    inside = (columns + left) * height + rows + top
    edges = np.setxor1d(inside, inside + 1, assume_unique=True)
    return {"size": [height, width], "counts": np.diff(edges, prepend=0, append=height * width)}


def united(masks: list[Any]) -> Any:
    """One object's mask from its parts, which are all polygons or all `pasted`."""
    if not any(isinstance(mask, dict) for mask in masks):
        return [ring for rings in masks for ring in rings]
    if not all(isinstance(mask, dict) for mask in masks):
        raise BadBox("a painted mask cannot share its group with shapes of another kind")
    runs = [np.cumsum(mask["counts"][:-1]).reshape(-1, 2) for mask in masks]
    starts, stops = np.sort(np.concatenate(runs), axis=0).T
    gaps = np.flatnonzero(starts[1:] > stops[:-1])
    edges = np.sort(np.concatenate([starts[:1], stops[gaps], starts[gaps + 1], stops[-1:]]))
    size = masks[0]["size"]
    return {"size": size, "counts": np.diff(edges, prepend=0, append=math.prod(size))}


def scaled(outlines: Outlines, sizes: Floats, operation: np.ufunc = np.multiply) -> Outlines:
    """From fractions to pixels, or back with np.divide. `sizes` has each row's width and height."""

    def scaled_points(rows: Ragged, per_point: int) -> Ragged:
        points = rows.values.reshape(-1, per_point).astype(np.float64)
        operation(points[:, :2], sizes.repeat(rows.lengths // per_point, axis=0), out=points[:, :2])
        return Ragged(points.ravel(), rows.bounds)

    if isinstance(outlines, Masks):
        polygons = scaled_points(outlines.parts["polygons"], 2)
        return Masks(outlines.sizes, **outlines.parts | {"polygons": polygons})
    if isinstance(outlines, Ragged):
        return scaled_points(outlines, NUMBERS_PER_KEYPOINT)
    corners: Floats = operation(outlines, np.tile(sizes, CORNER_NUMBERS // 2))
    return corners


def taken(outlines: Outlines, rows: Indices) -> Outlines:
    return outlines.take(rows, axis=0) if isinstance(outlines, np.ndarray) else outlines[rows]


def corners_of(boxes: Floats, box_format: str) -> Floats:
    """Oriented boxes in either format as (n, 8)."""
    rows = [rectangle(*box) for box in boxes.tolist()] if box_format == "cxcywhr" else boxes
    return np.asarray(rows, np.float64).reshape(-1, CORNER_NUMBERS)

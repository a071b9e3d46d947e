"""YOLO rows that hold more than a box: polygons, oriented boxes, poses and tracks."""

from typing import NamedTuple

import numpy as np

from boxscore.formats import outlines, shapes
from boxscore.formats.readers.text_rows import TextRows, ranges
from boxscore.formats.source import Source, are_strays
from boxscore.formats.values import Floats, Indices, Mask
from boxscore.model.box_formats import convert
from boxscore.model.masks import Masks
from boxscore.model.ragged import Ragged, bounds_of

_BOX = 4
_VISIBILITIES = (0, 1, 2)
_LARGEST_FRACTION = 2
# Where numbers alone must tell poses from polygons: enough rows, and the share that must agree.
_ENOUGH_ROWS = 15
_NEARLY_ALL = 0.9
_MARGIN = 0.05  # of the image


class LongRows(NamedTuple):
    values: Floats  # each row's cxcywh box, then its score if it has one
    wrong: Mask  # the rows that are no known shape
    polygons: int
    holds: str | None  # the geometry of most
    fitting: Mask  # the rows that have the geometry that is read
    numbers: Ragged  # and their polygons or poses


def read_long_rows(source: Source, rows: TextRows, are_all: bool) -> LongRows:
    """With `are_all`, these rows stand for the side, and may show poses."""
    counts = rows.counts - 1
    numbers = rows.numbers(ranges(rows.starts + 1, rows.stops)).values
    starts = np.cumsum(counts) - counts
    last = numbers[starts + counts - 1]
    boxes = numbers[starts[:, np.newaxis] + np.arange(_BOX)]
    geometry = counts - source.scored

    may_be_poses = source.geometry in ("box", "keypoints")
    if source.keypoints is None and are_all and len(counts) and may_be_poses:
        source.keypoints = _keypoints_shown(source, numbers, starts, geometry)
    sizes = [_BOX + n * (source.keypoints or 0) for n in (0, 2, 3)]
    is_pose = np.isin(geometry, sizes[1:])
    # A tracker adds its id after the score.
    has_id = source.scored & ~is_pose & (last >= 1) & (last == last.round())
    has_id &= numbers[starts + counts - 2] <= 1
    is_tracked_box = has_id & np.isin(geometry - 1, sizes)
    # A polygon that lacks its score has as many numbers, and may end in a 1.
    is_odd = (geometry % 2 == 1) & (not source.keypoints)
    are_ids = has_id[is_odd].all() and (last[is_odd] > 1).any()
    is_tracked = is_tracked_box | (has_id & is_odd & are_ids)
    lengths = geometry - is_tracked
    is_polygon = ~is_tracked_box & (lengths % 2 == 0) & (not source.keypoints)

    points = numbers[ranges(starts[is_polygon], (starts + lengths)[is_polygon])].reshape(-1, 2)
    corners = shapes.polygon_boxes(points, lengths[is_polygon] // 2)
    readable = (np.abs(corners) <= _LARGEST_FRACTION).all(axis=1)
    is_polygon[is_polygon] = readable
    boxes[is_polygon] = convert(corners[readable], "xyxy", "cxcywh")

    if source.scored:
        boxes = np.column_stack([boxes, numbers[starts + counts - 1 - is_tracked]])
    kinds = {
        "box": np.zeros(len(counts), np.bool_),
        "keypoints": np.isin(lengths, sizes[1:]) & bool(source.keypoints),
        "oriented": is_polygon & (lengths == outlines.CORNER_NUMBERS),
        "mask": is_polygon,
    }
    holds = max(kinds, key=lambda kind: kinds[kind].sum())
    fitting, skipped = kinds[source.geometry], _BOX * (source.geometry == "keypoints")
    first, stop = starts[fitting] + skipped, (starts + lengths)[fitting]
    own = Ragged(numbers[ranges(first, stop)], bounds_of(stop - first))
    wrong = ~(is_pose | is_tracked_box | is_polygon)
    return LongRows(
        boxes, wrong, int(is_polygon.sum()), None if holds == "box" else holds, fitting, own
    )


def outlines_of(source: Source, numbers: Ragged, fitting: Mask) -> outlines.Outlines:
    """A row for each of a side's rows; `numbers` has those in the mask."""
    if source.geometry == "oriented":
        corners = np.zeros((len(fitting), outlines.CORNER_NUMBERS))
        corners[fitting] = numbers.values.reshape(-1, outlines.CORNER_NUMBERS)
        return corners
    if source.geometry == "keypoints":
        numbers = _with_flags(numbers, source.keypoints or 0)
    every = Ragged(numbers.values, numbers.bounds[bounds_of(fitting)])
    sizes = np.zeros((len(fitting), 2), np.int32)
    return every if source.geometry == "keypoints" else Masks(sizes, polygons=every)


def _with_flags(poses: Ragged, keypoints: int) -> Ragged:
    """Where points have no third number, one with a negative coordinate is not labelled."""
    triples, is_flagged = np.empty((len(poses), keypoints, 3)), poses.lengths == 3 * keypoints
    triples[is_flagged] = poses[is_flagged].values.reshape(-1, keypoints, 3)
    pairs = poses[~is_flagged].values.reshape(-1, keypoints, 2)
    triples[~is_flagged] = np.concatenate([pairs, (pairs >= 0).all(axis=2, keepdims=True)], axis=2)
    return Ragged(triples.ravel(), np.arange(len(poses) + 1) * 3 * keypoints)


def _keypoints_shown(
    source: Source, numbers: Floats, starts: Indices, counts: Indices
) -> int | None:
    """With no kpt_shape: the number of keypoints, if the rows are clearly poses.

    Poses all have one length. They start with a box in the image, and their points lie in it.
    """
    count = int(np.bincount(counts).argmax())
    usual = counts == count
    if count < _BOX + 3 or not are_strays(int((~usual).sum()), int(usual.sum())):
        return None
    rows = numbers[starts[usual, np.newaxis] + np.arange(count)]
    rows = rows[(np.abs(rows) <= _LARGEST_FRACTION).all(axis=1)]
    for per_point in (3, 2):
        if len(rows) and (count - _BOX) % per_point == 0:
            points = rows[:, _BOX:].reshape(len(rows), -1, per_point)
            if _are_poses(source, rows[:, :_BOX], points, could_be_polygons=count % 2 == 0):
                source.note(
                    f"the rows of {source} are read as a box and {points.shape[1]} keypoints"
                )
                return int(points.shape[1])
    return None


def _are_poses(source: Source, boxes: Floats, points: Floats, could_be_polygons: bool) -> bool:
    third = points[:, :, 2:]
    flagged = third.size > 0 and bool(np.isin(third, _VISIBILITIES).all())
    if flagged and (not could_be_polygons or (third == 2).any()):
        return True
    if third.size and not flagged and not source.scored:
        return False  # Only predictions have a confidence there.
    corners = convert(boxes, "cxcywh", "xyxy")
    start, end = corners[:, np.newaxis, :2] - _MARGIN, corners[:, np.newaxis, 2:] + _MARGIN
    places = points[:, :, :2]
    inside = ((start <= places) & (places <= end)).all(axis=2) | (places == 0).all(axis=2)
    in_image = (np.abs(corners - 0.5) <= 0.5 + _MARGIN).all(axis=1) & (boxes[:, 2:] > 0).all(axis=1)
    fitting = in_image & (inside.mean(axis=1) >= 0.5)
    if could_be_polygons and not flagged:
        # A polygon's first two points may also make a box that holds the rest, but one that is
        # far larger than the polygon.
        vertices = np.hstack([boxes, points.reshape(len(boxes), -1)]).reshape(len(boxes), -1, 2)
        is_loose = boxes[:, 2:].prod(axis=1) > 2 * np.ptp(vertices, axis=1).prod(axis=1)
        if len(boxes) < _ENOUGH_ROWS or is_loose.mean() > 0.5:
            return False
    return bool(fitting.mean() >= _NEARLY_ALL)

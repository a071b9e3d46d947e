"""The overlap step: which of an image's objects does a detection overlap enough to match?

To reach IoU t, an object must start before the last t of the detection's width and end after the
first t, and likewise in height. Bit sets of the objects that start before, and end after, each
line of a coarse grid leave a few to measure, so no box-by-box matrix is built.
"""

from typing import NamedTuple

import numpy as np

from .compiler import step
from .geometry import box_at, overlap, padded, pixel_box, raw_box, scaled, size_buckets, to_xywh
from .layout import CROWD, Array, Rule, Scene
from .machine import clamp_to_int, lowest_bit, unsigned

CELLS = 32
STARTS_X, ENDS_X, STARTS_Y, ENDS_Y, OF_CLASS = (n * CELLS for n in range(5))
SETS = 5 * CELLS

Frame = tuple[float, float, float, float]  # the grid's origin, and its cells a pixel


class Grid(NamedTuple):
    """One image, laid out for the search."""

    objects: Array  # [object, 4]
    sets: Array  # [word of 64 objects, set]
    detections: Array  # [4, detection]
    places: Array  # by detection, a byte each: its four cells and its size buckets
    candidates: Array  # the latest detection's
    overlaps: Array  # by object: its IoU with that detection, if it is a candidate


def allocate_grid(objects: int, detections: int) -> Grid:
    return Grid(
        np.empty((objects, 4)),
        np.empty((objects // 64 + 1, SETS), np.int64),
        np.empty((4, detections)),
        np.empty(detections, np.int64),
        np.empty(objects + 1, np.int64),
        np.empty(objects),
    )


@step
def _cell(position: float, origin: float, density: float) -> int:
    return clamp_to_int((position - origin) * density, CELLS - 1.0)


@step
def _index_objects(scene: Scene, rule: Rule, image: int, grid: Grid) -> Frame:
    start, count = scene.truth.starts[image], scene.truth.counts[image]
    left, top, right, bottom = np.inf, np.inf, -np.inf, -np.inf
    boxes = grid.objects
    for n in range(count):
        box = padded(pixel_box(scene, scene.truth, image, start + n), rule.side_padding)
        x, y, width, height = box
        boxes[n, 0], boxes[n, 1], boxes[n, 2], boxes[n, 3] = box
        left, top = min(left, x), min(top, y)
        right, bottom = max(right, x + width), max(bottom, y + height)
    across, down = CELLS / (right - left), CELLS / (bottom - top)

    for word in range((count + 63) >> 6):
        sets = grid.sets[word]
        for index in range(SETS):
            sets[index] = 0
        for n in range(word * 64, min(count, word * 64 + 64)):
            if rule.drop_crowds and scene.truth.flags[start + n] & CROWD:
                continue
            x, y, width, height = box_at(boxes, n)
            bit = 1 << (n & 63)
            sets[STARTS_X + _cell(x, left, across)] |= bit
            sets[ENDS_X + _cell(x + width, left, across)] |= bit
            sets[STARTS_Y + _cell(y, top, down)] |= bit
            sets[ENDS_Y + _cell(y + height, top, down)] |= bit
            sets[OF_CLASS + (scene.truth_classes[start + n] & (CELLS - 1))] |= bit
        for cell in range(1, CELLS):
            sets[STARTS_X + cell] |= sets[STARTS_X + cell - 1]
            sets[STARTS_Y + cell] |= sets[STARTS_Y + cell - 1]
            sets[ENDS_X + CELLS - 1 - cell] |= sets[ENDS_X + CELLS - cell]
            sets[ENDS_Y + CELLS - 1 - cell] |= sets[ENDS_Y + CELLS - cell]
        if rule.across_classes:
            for index in range(OF_CLASS, SETS):
                sets[index] = -1
    return left, top, across, down


@step
def _place_detections(scene: Scene, rule: Rule, image: int, frame: Frame, grid: Grid) -> None:
    """Loops with no branch and one output each, which the compiler turns into vector code."""
    start, count = scene.detections.starts[image], scene.detections.counts[image]
    scale_x, scale_y = scene.scales[image, 0], scene.scales[image, 1]
    xs, ys, widths, heights = (
        grid.detections[0],
        grid.detections[1],
        grid.detections[2],
        grid.detections[3],
    )
    for n in range(count):
        box = to_xywh(raw_box(scene.detections, start + n), scene.box_format)
        xs[n], ys[n], widths[n], heights[n] = scaled(box, scale_x, scale_y)

    left, top, across, down = frame
    share = rule.levels[0] * 0.999  # room for rounding
    for n in range(count):
        x, y, width, height = padded((xs[n], ys[n], widths[n], heights[n]), rule.side_padding)
        grid.places[n] = (
            _cell(x + width - share * width, left, across)
            | _cell(x + share * width, left, across) << 8
            | _cell(y + height - share * height, top, down) << 16
            | _cell(y + share * height, top, down) << 24
            | size_buckets(widths[n] * heights[n]) << 32
        )


@step
def index_image(scene: Scene, rule: Rule, image: int, grid: Grid) -> None:
    _place_detections(scene, rule, image, _index_objects(scene, rule, image, grid), grid)


@step
def detection_buckets(rule: Rule, grid: Grid, detection: int) -> int:
    buckets: int = grid.places[unsigned(detection)] >> 32 if rule.size_buckets else 1
    return buckets


@step
def near_objects(grid: Grid, word: int, detection: int, label: int) -> int:
    """Those of 64 objects that the grid cannot rule out."""
    place, sets = grid.places[unsigned(detection)], grid.sets[unsigned(word)]
    across = sets[STARTS_X + (place & 255)] & sets[ENDS_X + (place >> 8 & 255)]
    down = sets[STARTS_Y + (place >> 16 & 255)] & sets[ENDS_Y + (place >> 24 & 255)]
    near: int = across & down & sets[OF_CLASS + (label & (CELLS - 1))]
    return near


@step
def find_candidates(
    scene: Scene, rule: Rule, image: int, grid: Grid, detection: int, label: int
) -> int:
    """List the objects at or over the rule's lowest IoU, in their order, and return how many."""
    start, count = scene.truth.starts[unsigned(image)], scene.truth.counts[unsigned(image)]
    at, columns = unsigned(detection), grid.detections
    box = padded(
        (columns[0, at], columns[1, at], columns[2, at], columns[3, at]), rule.side_padding
    )
    listed, candidates = 0, grid.candidates
    for word in range((count + 63) >> 6):
        near = near_objects(grid, word, detection, label)
        while True:  # two at a time, wanted or not: the loop then mostly runs once, as predicted
            for _ in range(2):
                candidates[unsigned(listed)] = word * 64 + lowest_bit(near)
                listed, near = listed + (near != 0), near & (near - 1)
            if not near:
                break
    found = 0
    for place in range(listed):
        n = candidates[place]
        own_class = scene.truth_classes[unsigned(start + n)] == label
        crowd = scene.truth.flags[unsigned(start + n)] & CROWD != 0
        iou = overlap(box, box_at(grid.objects, n), crowd)
        candidates[unsigned(found)], grid.overlaps[unsigned(n)] = n, iou
        found += (iou >= rule.levels[0]) & (own_class | rule.across_classes)
    return found

"""The overlap step: which of an image's objects does a detection overlap enough to match?

To reach IoU t, an object must start before the last t of the detection's width and end after the
first t, and likewise in height. Bit sets of the objects that start before, and end after, each
line of a coarse grid leave a few to measure, so no box-by-box matrix is built.
"""

from typing import NamedTuple

import numpy as np

from .compiler import step
from .geometry import Box, box_at, overlap, padded, pixel_box
from .layout import CROWD, Array, Rule, Scene
from .machine import lowest_bit, unsigned

CELLS = 32
STARTS_X, ENDS_X, STARTS_Y, ENDS_Y, OF_CLASS = (n * CELLS for n in range(5))
SETS = 5 * CELLS

Frame = tuple[float, float, float, float]  # the grid's origin, and its cells a pixel


class Objects(NamedTuple):
    """One image's objects, and the latest detection's candidates among them."""

    boxes: Array
    sets: Array  # [word of 64 objects, set]
    candidates: Array
    overlaps: Array


def allocate_objects(most: int) -> Objects:
    sets = np.empty((most // 64 + 1, SETS), np.int64)
    return Objects(np.empty((most, 4)), sets, np.empty(most, np.int64), np.empty(most))


@step
def _cell(position: float, origin: float, density: float) -> int:
    cell = (position - origin) * density
    cell = cell if cell > 0.0 else 0.0  # also catches the NaN of an overflow
    return int(cell if cell < CELLS - 1.0 else CELLS - 1.0)


@step
def index_objects(scene: Scene, rule: Rule, image: int, objects: Objects) -> Frame:
    start, count = scene.truth.starts[image], scene.truth.counts[image]
    left, top, right, bottom = np.inf, np.inf, -np.inf, -np.inf
    boxes = objects.boxes
    for n in range(count):
        box = padded(pixel_box(scene, scene.truth, image, start + n), rule.side_padding)
        x, y, width, height = box
        boxes[n, 0], boxes[n, 1], boxes[n, 2], boxes[n, 3] = box
        left, top = min(left, x), min(top, y)
        right, bottom = max(right, x + width), max(bottom, y + height)
    across, down = CELLS / (right - left), CELLS / (bottom - top)

    for word in range((count + 63) >> 6):
        sets = objects.sets[word]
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
    return left, top, across, down


@step
def find_candidates(
    scene: Scene, rule: Rule, image: int, objects: Objects, frame: Frame, box: Box, label: int
) -> int:
    """List the objects at or over the rule's lowest IoU, in their order, and return how many."""
    start, count = scene.truth.starts[unsigned(image)], scene.truth.counts[unsigned(image)]
    lowest = rule.levels[0]
    box = padded(box, rule.side_padding)
    x, y, width, height = box
    left, top, across, down = frame
    share = lowest * 0.999  # room for rounding
    starts_x = unsigned(STARTS_X + _cell(x + width - share * width, left, across))
    ends_x = unsigned(ENDS_X + _cell(x + share * width, left, across))
    starts_y = unsigned(STARTS_Y + _cell(y + height - share * height, top, down))
    ends_y = unsigned(ENDS_Y + _cell(y + share * height, top, down))
    of_class = unsigned(OF_CLASS + (label & (CELLS - 1)))

    found = 0
    for word in range((count + 63) >> 6):
        sets = objects.sets[word]
        near = sets[starts_x] & sets[ends_x] & sets[starts_y] & sets[ends_y]
        near &= -1 if rule.across_classes else sets[of_class]
        while near:
            n = word * 64 + lowest_bit(near)
            near &= near - 1
            own_class = scene.truth_classes[unsigned(start + n)] == label
            crowd = scene.truth.flags[unsigned(start + n)] & CROWD != 0
            iou = overlap(box, box_at(objects.boxes, n), crowd)
            if iou >= lowest and (own_class or rule.across_classes):
                objects.candidates[unsigned(found)] = n
                objects.overlaps[unsigned(found)] = iou
                found += 1
    return found

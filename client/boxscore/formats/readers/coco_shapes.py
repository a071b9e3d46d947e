"""The masks, keypoints and oriented boxes of COCO records."""

import math
import re
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np

from boxscore.formats import outlines, shapes
from boxscore.formats.errors import BadBox
from boxscore.formats.readers.json_documents import Record
from boxscore.formats.values import Floats, Mask, finite_numbers
from boxscore.model.masks import Masks
from boxscore.model.ragged import Ragged
from boxscore.model.shapes import NUMBERS_PER_KEYPOINT

_PEEK_BYTES = 1 << 14
_SIGNS = {
    "oriented": re.compile(rb'"(poly|rbox|obb)"\s*:\s*\[\s*[-\d]'),
    "keypoints": re.compile(rb'"keypoints"\s*:\s*\[\s*[-\d]'),
    "mask": re.compile(rb'"segmentation"\s*:\s*(\{\s*"|\[\s*\[\s*[-\d])'),
}
_FIRST_KEYPOINTS = re.compile(rb'"keypoints"\s*:\s*\[([^]]*)\]')
_BOXES_FOR_JOINING = 1_000


def geometry_shown(records: bytes | memoryview) -> str | None:
    """What the first records hold besides boxes."""
    return next((name for name, sign in _SIGNS.items() if sign.search(records[:_PEEK_BYTES])), None)


def outline_of(record: Record, geometry: str) -> Any:
    match geometry, record:
        case "mask", {"segmentation": dict(mask)} if mask:
            return mask
        case "mask", {"segmentation": [list(), *_] as rings} if all(type(r) is list for r in rings):
            if not any(rings) or any(len(ring) % 2 for ring in rings):
                raise BadBox("a polygon needs points, and an x and a y for each")
            return [finite_numbers(ring) for ring in rings]
        case "keypoints", {"keypoints": list(triples)} if triples and len(triples) % 3 == 0:
            return finite_numbers(triples)
        case "oriented", {"poly": list(ring)}:
            return outlines.of_polygon(geometry, finite_numbers(ring))
        case "oriented", {"rbox": [_, _, _, _, _] as turned} | {"obb": [_, _, _, _, _] as turned}:
            return outlines.rectangle(*finite_numbers(turned))
        case "oriented", {"segmentation": [list(ring)]}:
            return outlines.of_polygon(geometry, finite_numbers(ring))
        case "oriented", {"rotation": degrees, "bbox": [_, _, _, _] as box}:  # CVAT's
            x, y, width, height, degrees = finite_numbers([*box, degrees])
            centre = x + width / 2, y + height / 2
            return outlines.rectangle(*centre, width, height, math.radians(degrees))
    keys = {"mask": '"segmentation"', "keypoints": '"keypoints"', "oriented": '"poly" or "rbox"'}
    raise BadBox(f"there is no usable {keys[geometry]}, which --geometry {geometry} needs")


def keypoint_numbers(array: memoryview) -> int:
    """In the first record."""
    first = _FIRST_KEYPOINTS.search(array)
    if first is None or (count := first[1].count(b",") + 1) % NUMBERS_PER_KEYPOINT:
        raise BadBox("no keypoints")
    return count


def fill_boxes(boxes: Floats, boxless: Mask, column: Masks | Ragged) -> None:
    """Give rows without a box an xywh one, for the checks that join the sides. It is not scored.

    Reading a mask here is slow, and a sample serves those checks.
    """
    rows = np.flatnonzero(boxless)
    boxes[rows] = 0
    if isinstance(column, Ragged):
        points = np.asarray(column[rows]).reshape(len(rows), -1, NUMBERS_PER_KEYPOINT)[..., :2]
        boxes[rows] = np.hstack([points.min(axis=1), np.ptp(points, axis=1)])
        return
    rows = rows[:: len(rows) // _BOXES_FOR_JOINING + 1]
    for row, mask in zip(rows.tolist(), column[rows], strict=True):
        with suppress(BadBox):  # the core says what is wrong with it
            is_runs = isinstance(mask, dict)
            corners = shapes.mask_box(mask) if is_runs else shapes.polygon_box([*chain(*mask)])
            left, top, right, bottom = corners
            boxes[row] = left, top, right - left, bottom - top

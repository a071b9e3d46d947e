"""Boxes and their overlap, in float64 and in pycocotools' order of operations."""

from .compiler import kernel, step
from .layout import CXCYWH, XYXY, Array, Rows, Scene
from .machine import unsigned

Box = tuple[float, float, float, float]


@step
def raw_box(side: Rows, row: int) -> Box:
    at = unsigned(row)
    if len(side.wide_boxes):
        wide = side.wide_boxes
        return wide[at, 0], wide[at, 1], wide[at, 2], wide[at, 3]
    narrow = side.narrow_boxes
    # Adding a float64 widens; numba's float() would not.
    return narrow[at, 0] + 0.0, narrow[at, 1] + 0.0, narrow[at, 2] + 0.0, narrow[at, 3] + 0.0


@step
def to_xywh(box: Box, box_format: int) -> Box:
    a, b, c, d = box
    # Factors in place of branches, so that loops over boxes vectorise. All are exact.
    corners, centred = 1.0 * (box_format == XYXY), 0.5 * (box_format == CXCYWH)
    return a - c * centred, b - d * centred, c - a * corners, d - b * corners


@step
def scaled(box: Box, across: float, down: float) -> Box:
    x, y, width, height = box
    return x * across, y * down, width * across, height * down


@step
def pixel_box(scene: Scene, side: Rows, image: int, row: int) -> Box:
    across, down = scene.scales[unsigned(image), 0], scene.scales[unsigned(image), 1]
    return scaled(to_xywh(raw_box(side, row), scene.box_format), across, down)


@step
def padded(box: Box, padding: float) -> Box:
    """VOC's inclusive pixel sides. An inverted box stays inverted, so it overlaps nothing."""
    x, y, width, height = box
    return x, y, width + padding * (width >= 0), height + padding * (height >= 0)


@step
def overlap(detection: Box, other: Box, crowd: bool) -> float:
    """IoU; against a crowd region, the share of the detection that lies inside it."""
    x, y, width, height = detection
    other_x, other_y, other_width, other_height = other
    across = min(x + width, other_x + other_width) - max(x, other_x)
    down = min(y + height, other_y + other_height) - max(y, other_y)
    shared, area = across * down, width * height
    iou = shared / (area if crowd else area + other_width * other_height - shared)
    return iou if min(across, down) > 0 else 0.0


@step
def size_buckets(area: float) -> int:
    """A bit for each of COCO's ranges that holds the area. They include both their ends."""
    valid = (area >= 0.0) & (area <= 1e10)
    small, large = area <= 32.0**2, area >= 96.0**2
    medium = (area >= 32.0**2) & (area <= 96.0**2)
    return valid * (1 + 2 * small + 4 * medium + 8 * large)


@kernel
def gather_boxes(scene: Scene, side: Rows, images: Array, rows: Array, xywh: Array) -> None:
    for n in range(len(rows)):
        box = pixel_box(scene, side, images[n] + 0, rows[n] + 0)
        xywh[n, 0], xywh[n, 1], xywh[n, 2], xywh[n, 3] = box


@step
def box_at(boxes: Array, row: int) -> Box:
    at = unsigned(row)
    return boxes[at, 0], boxes[at, 1], boxes[at, 2], boxes[at, 3]


@kernel
def overlap_pairs(
    first: Array, second: Array, crowd: Array, box_format: int, padding: float, out: Array
) -> None:
    """out[i, j] for first[i] and second[i, j]; a `second` of one row serves every i."""
    for i in range(len(first)):
        box = padded(to_xywh(box_at(first, i), box_format), padding)
        others = second[min(i, len(second) - 1)]
        for j in range(len(others)):
            other = padded(to_xywh(box_at(others, j), box_format), padding)
            out[i, j] = overlap(box, other, crowd[j])

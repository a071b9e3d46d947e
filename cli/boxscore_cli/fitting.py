"""Change a data set's shapes between the layout and units of files and those of a session."""

from collections.abc import Iterator

import numpy as np

from boxscore import Detections, GroundTruth
from boxscore.formats import Dataset
from boxscore.formats.outlines import scaled
from boxscore.formats.values import Floats
from boxscore.model.inputs import ABSENT
from boxscore.model.masks import Masks
from boxscore.model.ragged import Ragged
from boxscore.model.results import SessionSettings

from .failures import Failure

# How many pixels a rectangle's corner may be out of place, since files round their numbers.
_CORNER_TOLERANCE = 0.02
_POLYGON_STEPS_A_PIXEL = 5  # COCO moves each vertex to this grid before it fills a polygon


def fit_to_session(data: Dataset, settings: SessionSettings) -> None:
    """`data` was read in the session's geometry, and in its box format if that is upright."""
    for side in (data.detections, data.truth):
        if side and settings.box_format is None:  # It takes masks or keypoints alone.
            side.boxes = None
    if settings.box_format == "cxcywhr":
        _to_turned_rectangles(data)
    if data.normalized == settings.normalized or not any(_sides_with_rows(data)):
        return
    if data.sizes is None or not data.sizes.all():  # as whenever files are left in fractions
        units = {True: "fractions of the image", False: "pixels"}
        raise Failure(
            f"the files hold {units[data.normalized]} and the session {units[settings.normalized]}"
            "; give the image sizes with --images, --sizes or --image-size"
        )
    _to_fractions(data, data.sizes)


def to_pixels(data: Dataset, image_sizes: Floats) -> None:
    """For a session's export, whose masks are run lengths and so in pixels already."""
    for side in _sides_with_rows(data):
        _rescale(side, data.box_format, image_sizes.repeat(side.counts, axis=0), np.multiply)
    data.normalized = False


def _to_fractions(data: Dataset, image_sizes: Floats) -> None:
    for side in _sides_with_rows(data):
        sizes = image_sizes.repeat(side.counts, axis=0)
        _rescale(side, data.box_format, sizes, np.divide)
        if side.masks is not None:
            side.masks = scaled(_on_the_grid(side.masks), sizes, np.divide)
    data.normalized = True


def _sides_with_rows(data: Dataset) -> Iterator[Detections | GroundTruth]:
    return (side for side in (data.detections, data.truth) if side and len(side.labels))


def _rescale(
    side: Detections | GroundTruth, box_format: str, sizes: Floats, operation: np.ufunc
) -> None:
    """The boxes and keypoints, by each row's width and height."""
    if side.keypoints is not None:
        side.keypoints = scaled(side.keypoints, sizes, operation)
    if side.boxes is not None:
        factors = np.tile(sizes, 4)[:, : side.boxes.shape[1]]
        if box_format == "cxcywhr":
            factors[:, -1] = 1
        if side.masks is not None or side.keypoints is not None:
            factors[(side.boxes == ABSENT).all(axis=1)] = 1
        side.boxes = operation(side.boxes, factors)


def _on_the_grid(masks: Masks) -> Masks:
    """The same masks, with no vertex midway between two steps of the grid. There, as at 10.1, the
    rounding of a fraction would decide which pixels are filled."""
    polygons = masks.parts["polygons"]
    steps = np.trunc(_POLYGON_STEPS_A_PIXEL * polygons.values + 0.5)
    steps -= steps < 0  # Truncating rounds these up.
    vertices = Ragged(steps / _POLYGON_STEPS_A_PIXEL, polygons.bounds)
    return Masks(masks.sizes, **masks.parts | {"polygons": vertices})


def _to_turned_rectangles(data: Dataset) -> None:
    for noun, side in (("an object", data.truth), ("a detection", data.detections)):
        if side is None:
            continue
        side.boxes, misfits = _rectangles(corners := side.boxes)
        if len(wrong := np.flatnonzero(misfits > _CORNER_TOLERANCE)):
            image = data.image_ids[int(np.cumsum(side.counts).searchsorted(wrong[0], "right"))]
            raise Failure(
                f"the session takes cxcywhr, and {noun} in the image {image!r} is not a rectangle: "
                f"{corners[wrong[0]].tolist()}; use a session whose box_format is corners"
            )
    data.box_format = "cxcywhr"


def _rectangles(corners: Floats) -> tuple[Floats, Floats]:
    """Quadrilaterals as cxcywhr, and about how far each one's corners are from a rectangle's."""
    a, b, c, d = (corners[:, ::2] + 1j * corners[:, 1::2]).T
    centre, across, down = (a + b + c + d) / 4, (b - a + c - d) / 2, (d - a + c - b) / 2
    # The longer side gives the more exact angle.
    angle = np.angle(np.where(abs(across) >= abs(down), across, down / 1j))
    # A rectangle's diagonals share their midpoint and their length.
    misfits = np.maximum(abs(a + c - b - d), abs(abs(c - a) - abs(d - b))) / 4
    return np.column_stack([centre.real, centre.imag, abs(across), abs(down), angle]), misfits

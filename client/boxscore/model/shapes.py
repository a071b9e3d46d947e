"""Keypoints and lists of labels, as callers hand them over."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from .checks import as_array, numbers, quoted, require
from .errors import InvalidArgument
from .inputs import Array
from .labels import has_text
from .ragged import Ragged

GEOMETRIES = ("box", "mask", "keypoints", "oriented")
BOX_FORMATS = ("xyxy", "xywh", "cxcywh")
ORIENTED_WIDTHS = {"cxcywhr": 5, "corners": 8}  # the numbers of a box in each format
NUMBERS_PER_KEYPOINT = 3  # x, y, and a flag or a confidence
# Nose; then eyes, ears, shoulders, elbows, wrists, hips, knees and ankles, left before right.
_TENFOLD_SIGMAS = (0.26, *np.repeat([0.25, 0.35, 0.79, 0.72, 0.62, 1.07, 0.87, 0.89], 2).tolist())
COCO_SIGMAS = tuple(sigma / 10.0 for sigma in _TENFOLD_SIGMAS)


def _is_list(given: Any) -> bool:
    return isinstance(given, Iterable) and not isinstance(given, (str, bytes))


def keypoint_rows(given: Any, field: str) -> Ragged:
    """From N x K x 3, N x K x 2 or N x 3K. The rows of a list may differ: the core judges them."""
    if isinstance(given, Ragged):
        return given
    require(_is_list(given), field, "N x K x 3", type(given).__name__)
    if not hasattr(given, "ndim"):
        rows = [_as_triples(as_array(row, field)[None], field)[0] for row in given]
        return Ragged.of_rows(rows, np.float64)
    if not len(given):
        return Ragged.empty(0, np.float32)
    table = _as_triples(as_array(given, field), field)
    return Ragged(table.reshape(-1), np.arange(len(table) + 1) * table.shape[1])


def _as_triples(points: Array, field: str) -> Array:
    if points.ndim == 3 and points.shape[2] == 2:
        points = np.concatenate([points, np.ones_like(points[..., :1])], 2)
    fits = points.ndim == 2 or (points.ndim == 3 and points.shape[2] == NUMBERS_PER_KEYPOINT)
    require(fits, field, "N x K x 3: x, y and a flag for each point", points.shape)
    return points.reshape(len(points), -1)


def _listed_labels(row: Any, declared: Mapping[str, int], field: str) -> Array:
    if not has_text(row):
        return numbers(row, None, field)
    for key in row:
        if isinstance(key, str) and key not in declared:
            raise InvalidArgument(f"{field}: {quoted(key)} is not among the declared classes")
    return numbers([declared[key] if isinstance(key, str) else key for key in row], None, field)


def label_lists(given: Any, images: int, declared: Mapping[str, int], field: str) -> Ragged:
    """A list of labels or declared names for each image. That of one image may stand alone."""
    if not isinstance(given, Ragged):
        require(_is_list(given), field, "a list of labels for each image", given)
        rows = given.tolist() if hasattr(given, "tolist") else list(given)
        if images == 1 and not any(map(_is_list, rows)):
            rows = [rows]
        given = Ragged.of_rows([_listed_labels(row, declared, field) for row in rows], np.float64)
    require(len(given) == images, field, f"a list for each of the {images} images", len(given))
    labels = given.values
    with np.errstate(invalid="ignore"):
        # The core refuses the image of a -1.
        return Ragged(
            np.where(labels.astype(np.int32) == labels, labels, -1).astype(np.int32), given.bounds
        )

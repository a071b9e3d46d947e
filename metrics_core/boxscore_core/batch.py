"""Arriving images as typed columns whose lengths are known to agree."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from numbers import Integral
from typing import Any

import numpy as np

from . import limits
from .arrays import bounds_of
from .errors import InvalidInput, quoted, require, require_at_most
from .kernels.layout import CROWD, DIFFICULT, Array, Rows

ABSENT = -1  # as a count, a timing or an area
ARRIVAL_STEP = 1e-6  # seconds between the images of a batch
SIDES = ("detections", "ground_truth")
NO_NARROW_BOXES, NO_WIDE_BOXES = np.empty((0, 4), np.float32), np.empty((0, 4))


@dataclass(slots=True)
class Detections:
    """`boxes` (n, 4), `scores` and `labels` of all images end to end; `counts` rows an image."""

    boxes: Any
    scores: Any
    labels: Any
    _: KW_ONLY
    counts: Any = None


@dataclass(slots=True)
class GroundTruth:
    """Objects, laid out like `Detections`. `area` is in square pixels."""

    boxes: Any
    labels: Any
    _: KW_ONLY
    crowd: Any = None
    area: Any = None
    difficult: Any = None
    counts: Any = None


@dataclass(slots=True)
class Side:
    boxes: Array  # float32 or float64; no rows in a classification session
    values: Array  # scores, or areas
    labels: Array  # int64
    flags: Array  # no rows for detections
    counts: Array  # ABSENT where the batch does not carry this side of an image
    bounds: Array
    classes: Array | None = None  # the labels as class numbers, if all have one already

    def rows_where(self, images: Array) -> Array | slice:
        """The rows of the images in a mask."""
        if not np.count_nonzero(self.counts[~images] > 0):
            return slice(None)
        return np.repeat(images, np.maximum(self.counts, 0))

    def rows(self) -> Rows:
        return side_rows(self.boxes, self.values, self.flags, self.bounds, self.counts)


@dataclass(slots=True)
class Batch:
    image_ids: list[str]
    sides: tuple[Side | None, Side | None]  # detections, ground truth
    sizes: Array | None  # (images, 2); 0 where unknown
    timestamps: Array | None  # 0 where unset
    timings: dict[str, Array]  # ABSENT where not measured
    tags: dict[str, list[str]]  # "" where unset

    def attributes(self) -> dict[tuple[str, str], Any]:
        """Every column with a value an image, by family and name."""
        columns: dict[tuple[str, str], Any] = {("tags", n): c for n, c in self.tags.items()}
        columns.update({("timings", name): column for name, column in self.timings.items()})
        if self.sizes is not None:
            columns["image", "width"], columns["image", "height"] = self.sizes.T
        if self.timestamps is not None:
            columns["image", "timestamp"] = self.timestamps
        return columns


def arrival_times(start: float, images: int) -> Array:
    """A microsecond apart, so that they keep the order within a batch."""
    return start + np.arange(1, images + 1) * ARRIVAL_STEP


def side_rows(boxes: Array, values: Array, flags: Array, starts: Array, counts: Array) -> Rows:
    if boxes.dtype == np.float32:
        return Rows(boxes, NO_WIDE_BOXES, values, flags, starts, counts)
    return Rows(NO_NARROW_BOXES, boxes, values, flags, starts, counts)


def make_batch(
    image_ids: Iterable[str | int],
    detections: Detections | None = None,
    ground_truth: GroundTruth | None = None,
    *,
    has_boxes: bool,
    sizes: Any = None,
    timestamps: Any = None,
    timings: Mapping[str, Any] | None = None,
    tags: Mapping[str, Any] | None = None,
) -> Batch:
    """Check the shapes. The values are judged image by image, in `admission`."""
    for name, side, column in zip(
        SIDES, (detections, ground_truth), ("scores", "crowd"), strict=True
    ):
        require(
            side is None or hasattr(side, column),
            name,
            f"a side with {column}",
            type(side).__name__,
        )
    ids = _image_ids(image_ids)
    images = len(ids)
    sides = (
        None if detections is None else _detections(detections, images, has_boxes),
        None if ground_truth is None else _ground_truth(ground_truth, images, has_boxes),
    )
    for field, names, limit in (("timings", timings, limits.STAGES), ("tags", tags, limits.TAGS)):
        require_at_most(limit, len(names or ()), f"{field}: names")
        for name in names or ():
            fits = isinstance(name, str) and 0 < len(name) <= limits.NAME_LENGTH
            require(fits, f"{field}: a name", f"1 to {limits.NAME_LENGTH} characters", name)
    return Batch(
        ids,
        sides,
        None if sizes is None else _table(sizes, 2, images, "sizes").astype(np.float64),
        None if timestamps is None else _column(timestamps, np.float64, images, "timestamps"),
        {
            name: _column(values, np.float64, images, f"timings[{quoted(name)}]")
            for name, values in (timings or {}).items()
        },
        {name: _tag_values(values, images, name) for name, values in (tags or {}).items()},
    )


def _image_ids(image_ids: Any) -> list[str]:
    require(not isinstance(image_ids, str), "image_ids", "a list", image_ids)
    ids = image_ids.tolist() if hasattr(image_ids, "tolist") else list(image_ids)
    kinds = set(map(type, ids))
    for kind in kinds:
        require(issubclass(kind, (str, Integral)), "image_ids", "strings or integers", kind)
    return ids if kinds == {str} else list(map(str, ids))


def _tag_values(values: Any, images: int, name: str) -> list[str]:
    is_column = (
        isinstance(values, Iterable)
        and not isinstance(values, str)
        and getattr(values, "ndim", 1) > 0
    )
    values = list(values) if is_column else [values] * images
    require(len(values) == images, f"tags[{quoted(name)}]", f"{images} values", len(values))
    return ["" if value is None else str(value) for value in values]


def _numbers(values: Any, field: str) -> Array:
    try:
        array = np.asarray(values)
    except (TypeError, ValueError) as error:
        raise InvalidInput(f"{field} is not an array of numbers: {error}") from None
    require(array.dtype.kind in "fiub", field, "numbers", array.dtype)
    return array


def _for_kernels(array: Array, dtype: Any) -> Array:
    # Any other layout would need the kernels compiled again.
    array = np.ascontiguousarray(array, dtype)
    return array if array.flags.behaved else array.copy()


def _column(values: Any, dtype: Any, length: int | None, field: str) -> Array:
    array = _numbers(values, field)
    if array.ndim != 1 or length not in (None, len(array)):
        wanted = "one dimension" if length is None else f"{length} values"
        raise InvalidInput(f"{field} must have {wanted}, not shape {array.shape}")
    if array.dtype.kind == "f" and dtype is np.int64:
        whole = (array == np.floor(array)) & (np.abs(array) < np.float64(2**62))
        require(whole.all(), field, "whole numbers", array[~whole][:1].tolist())
    return _for_kernels(array, dtype)


def _table(values: Any, width: int, length: int, field: str) -> Array:
    array = _numbers(values, field)
    if array.shape != (length, width) and (array.size or length):
        raise InvalidInput(f"{field} must have shape ({length}, {width}), not {array.shape}")
    return array.reshape(length, width)


def _side(
    given: Detections | GroundTruth,
    name: str,
    labels: Array,
    values: Array,
    flags: Array,
    images: int,
    has_boxes: bool,
) -> Side:
    rows = len(labels)
    if has_boxes:
        field = f"{name}.boxes (a row for each label)"
        boxes = _table(() if given.boxes is None else given.boxes, 4, rows, field)
        boxes = _for_kernels(boxes, np.float32 if boxes.dtype == np.float32 else np.float64)
    elif given.boxes is not None and len(given.boxes):
        raise InvalidInput(f"{name}.boxes must be left out in a classification session")
    else:
        boxes = NO_NARROW_BOXES

    if given.counts is None and images != 1 and rows:
        raise InvalidInput(f"{name}.counts is needed: how many rows each of {images} images has")
    counts = np.full(images, rows) if given.counts is None else given.counts
    counts = _column(counts, np.int64, images, f"{name}.counts")
    bounds = bounds_of(np.maximum(counts, 0))
    if np.count_nonzero((counts < ABSENT) | (counts > rows)):
        raise InvalidInput(
            f"{name}.counts must each be from 0 to the {rows} rows, or -1 for absent"
        )
    if bounds[-1] != rows:
        raise InvalidInput(f"{name}.counts add up to {bounds[-1]}, but there are {rows} labels")
    return Side(boxes, values, labels, flags, counts, bounds)


def _detections(given: Detections, images: int, has_boxes: bool) -> Side:
    labels = _column(given.labels, np.int64, None, "detections.labels")
    scores = _column(given.scores, np.float64, len(labels), "detections.scores")
    return _side(given, "detections", labels, scores, np.empty(0, np.uint8), images, has_boxes)


def _ground_truth(given: GroundTruth, images: int, has_boxes: bool) -> Side:
    labels = _column(given.labels, np.int64, None, "ground_truth.labels")
    rows = len(labels)
    area = np.full(rows, ABSENT) if given.area is None else given.area
    area = _column(area, np.float64, rows, "ground_truth.area")
    flags = np.zeros(rows, np.uint8)
    for name, flag in (("crowd", CROWD), ("difficult", DIFFICULT)):
        if (marks := getattr(given, name)) is not None:
            flags[_column(marks, np.bool_, rows, f"ground_truth.{name}")] |= flag
    return _side(given, "ground_truth", labels, area, flags, images, has_boxes)

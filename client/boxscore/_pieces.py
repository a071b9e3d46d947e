"""Copy what a caller hands over into pieces that can wait in a queue.

Shapes are checked here, at the call. Values are for the server to judge.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from datetime import datetime
from itertools import pairwise
from numbers import Integral
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ._errors import InvalidArgument
from ._inputs import Array, Batch, Detections, GroundTruth

Side = TypeVar("Side", Detections, GroundTruth)

PIECE_BYTES = 2 << 20
_BYTES_PER_ROW = 44  # at most, near enough
_BYTES_PER_IMAGE = 500  # in memory; it also keeps a request's images to a few thousand


class Piece(NamedTuple):
    batch: Batch
    nbytes: int


def seconds(moment: float | datetime) -> float:
    return moment.timestamp() if isinstance(moment, datetime) else float(moment)


def _copy(values: Any, field: str) -> Array:
    if type(values) is np.ndarray:
        array = values.copy()
    else:
        if hasattr(values, "detach"):  # a torch tensor
            values = values.detach().cpu()
            values = (values.float() if "bfloat" in str(values.dtype) else values).numpy()
        try:
            array = np.array(values, order="C")
        except (TypeError, ValueError, RuntimeError) as error:
            raise InvalidArgument(f"{field} is not an array of numbers: {error}") from None
    if array.dtype.kind not in "fiub":
        raise InvalidArgument(f"{field} must be numbers, not {array.ravel()[:1].tolist()}")
    return array


def _column(values: Any, length: int | None, field: str) -> Array:
    column = _copy(values, field)
    if column.ndim != 1 or (length is not None and len(column) != length):
        wanted = "one dimension" if length is None else f"{length} values"
        raise InvalidArgument(f"{field} must have {wanted}, not shape {column.shape}")
    return column


def _table(values: Any, length: int, width: int, field: str) -> Array:
    table = _copy(values, field)
    if table.shape != (length, width):
        if table.size or length:
            raise InvalidArgument(f"{field} must have shape ({length}, {width}), not {table.shape}")
        return table.reshape(0, width)
    return table


def _shared(
    side: Any, kind: type, name: str, images: int, has_boxes: bool
) -> tuple[Array, Array, list[int]]:
    """A side's boxes, labels and counts."""
    if not hasattr(side, "labels"):
        raise InvalidArgument(
            f"{name} must be a boxscore.{kind.__name__}, not {type(side).__name__}"
        )
    labels = _column(side.labels, None, name + ".labels")
    rows, boxes = len(labels), None
    if has_boxes:
        given = () if side.boxes is None else side.boxes
        boxes = _table(given, rows, 4, name + ".boxes (a row for each label)")
    elif side.boxes is not None and len(side.boxes):
        raise InvalidArgument(f"{name}.boxes must be None in a classification session")
    if side.counts is None:
        if images != 1 and rows:
            raise InvalidArgument(f"{name}.counts is needed: how many rows each image has")
        return boxes, labels, [rows] * images
    column = _column(side.counts, images, name + ".counts")
    counts = column.tolist()
    if (column.dtype.kind == "f" and images) or min(counts, default=0) < -1:
        raise InvalidArgument(f"{name}.counts must be integers: 0 or more, or -1 for absent")
    if (total := sum(counts) + counts.count(-1)) != rows:
        raise InvalidArgument(f"{name}.counts add up to {total}, but there are {rows} labels")
    return boxes, labels, counts


def _piece(
    ids: list[str], found: Detections | None, truth: GroundTruth | None, has_boxes: bool
) -> Piece:
    batch, rows = Batch(ids), 0
    if found is None and truth is None:
        raise InvalidArgument("give detections, ground truth or both")
    if isinstance(found, GroundTruth) or isinstance(truth, Detections):
        raise InvalidArgument("detections come first; pass ground truth alone as ground_truth=")
    if found is not None:
        boxes, labels, counts = _shared(found, Detections, "detections", len(ids), has_boxes)
        rows = len(labels)
        scores = _column(found.scores, rows, "detections.scores")
        batch.detections = Detections(boxes, scores, labels, counts=counts)
    if truth is not None:
        boxes, labels, counts = _shared(truth, GroundTruth, "ground_truth", len(ids), has_boxes)
        copy = batch.ground_truth = GroundTruth(boxes, labels, counts=counts)
        for name in ("crowd", "area", "difficult"):
            if (values := getattr(truth, name)) is not None:
                setattr(copy, name, _column(values, len(labels), "ground_truth." + name))
        rows += len(labels)
    return Piece(batch, rows * _BYTES_PER_ROW + len(ids) * _BYTES_PER_IMAGE)


def _text(value: Any, field: str) -> str:
    text = "" if value is None else str(value)
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            raise InvalidArgument(f"{field} {text!r} is not valid Unicode") from None
    return text


def image_id_text(image_id: Any) -> str:
    if type(image_id) is int:
        return str(image_id)
    if not isinstance(image_id, str):
        if hasattr(image_id, "reshape") and len(image_id.reshape(-1)) == 1:
            image_id = image_id.item()
        if not isinstance(image_id, (str, Integral)):
            raise InvalidArgument(f"an image id must be a string or an integer, not {image_id!r}")
    return _text(image_id, "the image id")


def one_image(
    has_boxes: bool,
    image_id: str | int,
    detections: Detections | None = None,
    ground_truth: GroundTruth | None = None,
    *,
    timings: Mapping[str, float] | None = None,
    tags: Mapping[str, object] | None = None,
    size: Sequence[float] | None = None,
    timestamp: float | datetime | None = None,
) -> list[Piece]:
    """Queue one image's detections, ground truth or both. The arrays are copied.

    `timings` are milliseconds by stage, and `size` is (width, height). An earlier image's error is
    raised here, after this image is queued.
    """
    piece = _piece([image_id_text(image_id)], detections, ground_truth, has_boxes)
    batch = piece.batch
    try:
        if timings:
            batch.timings = {_text(stage, "the stage"): [float(t)] for stage, t in timings.items()}
        if timestamp is not None:
            batch.timestamps = [seconds(timestamp)]
    except (TypeError, ValueError) as error:
        raise InvalidArgument(f"timings and timestamp must be numbers: {error}") from None
    if tags:
        batch.tags = {
            _text(name, "the tag"): [_text(value, "the tag")] for name, value in tags.items()
        }
    if size is not None:
        batch.sizes = _column(size, 2, "size (width, height)")[None]
    return [piece]


def many_images(
    has_boxes: bool,
    image_ids: Iterable[str | int],
    detections: Detections | None = None,
    ground_truth: GroundTruth | None = None,
    *,
    timings: Mapping[str, Array] | None = None,
    tags: Mapping[str, object] | None = None,
    sizes: Array = None,
    timestamps: Array = None,
) -> list[Piece]:
    """Queue many images: their columns end to end, with `counts` rows for each.

    Each timing, `sizes` and `timestamps` has a value an image. So has a tag, or else one for all.
    """
    if isinstance(image_ids, str) or not isinstance(image_ids, Iterable):
        raise InvalidArgument(f"image_ids must be a list, not {image_ids!r}")
    listed = image_ids.tolist() if hasattr(image_ids, "tolist") else image_ids
    ids = list(map(image_id_text, listed))
    piece = _piece(ids, detections, ground_truth, has_boxes)
    batch, images = piece.batch, len(ids)
    for stage, times in (timings or {}).items():
        batch.timings[_text(stage, "the stage")] = _column(times, images, f"timings[{stage!r}]")
    for name, given in (tags or {}).items():
        given = given.tolist() if hasattr(given, "tolist") else given
        values = list(given) if isinstance(given, (list, tuple)) else [given] * images
        if len(values) != images:
            raise InvalidArgument(f"tags[{name!r}] must have {images} values, not {len(values)}")
        batch.tags[_text(name, "the tag")] = [_text(value, "the tag") for value in values]
    if sizes is not None:
        batch.sizes = _table(sizes, images, 2, "sizes")
    if timestamps is not None:
        if isinstance(timestamps, (list, tuple)):
            timestamps = [seconds(t) if isinstance(t, datetime) else t for t in timestamps]
        batch.timestamps = _column(timestamps, images, "timestamps")
    return _split(batch) if piece.nbytes > PIECE_BYTES else [piece] if images else []


def _split(batch: Batch) -> list[Piece]:
    """Cut between images. One that is larger than a piece goes alone, so it can fail alone."""
    images = len(batch.image_ids)
    found_rows, truth_rows = (
        np.append(0, np.maximum(side.counts if side else np.zeros(images, int), 0).cumsum())
        for side in (batch.detections, batch.ground_truth)
    )
    ends = (found_rows + truth_rows) * _BYTES_PER_ROW + np.arange(images + 1) * _BYTES_PER_IMAGE
    cuts = [0]
    while (first := cuts[-1]) < images:
        cuts.append(max(first + 1, int(ends.searchsorted(ends[first] + PIECE_BYTES, "right")) - 1))

    def part(first: int, last: int) -> Batch:
        return Batch(
            batch.image_ids[first:last],
            _cut_side(batch.detections, found_rows, first, last),
            _cut_side(batch.ground_truth, truth_rows, first, last),
            _cut(batch.sizes, first, last),
            _cut(batch.timestamps, first, last),
            {stage: times[first:last] for stage, times in batch.timings.items()},
            {name: values[first:last] for name, values in batch.tags.items()},
        )

    return [
        Piece(part(first, last), int(ends[last] - ends[first])) for first, last in pairwise(cuts)
    ]


def _cut(column: Array, first: int, last: int) -> Array:
    return None if column is None else column[first:last]


def _cut_side(side: Side | None, rows: Array, first: int, last: int) -> Side | None:
    if side is None:
        return None
    columns = {f.name: _cut(getattr(side, f.name), rows[first], rows[last]) for f in fields(side)}
    return replace(side, **{**columns, "counts": side.counts[first:last]})

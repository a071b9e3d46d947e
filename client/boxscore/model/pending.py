"""`add` and `add_batch`: what a caller hands over, as pieces that can wait in a queue."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from operator import attrgetter
from os import PathLike
from typing import Any, cast

import numpy as np

from .adapters import read_side
from .batches import (
    checked_batch,
    checked_counts,
    join_batches,
    lists_of,
    side_columns,
    sides_of,
)
from .checks import image_id_text, image_id_texts, is_numbers, numbers, seconds, text
from .columns import KEYPOINTS, LABEL_LISTS, LABEL_NAMES, MASKS, SIDE_TYPES, Layout
from .errors import InvalidArgument
from .inputs import ABSENT, ArrayLike, Batch, Detections, GroundTruth
from .padding import is_padded, without_padding
from .pieces import BYTES_PER_ROW, BatchPiece, Piece, SmallCalls
from .shapes import label_lists

ModelOutput = Any  # whatever adapters.py reads

# For more, a copy costs more than the glue that it saves.
_SMALL_CALL_ROWS, _SMALL_CALL_IMAGES = 5_000, 1_000
_UNUSUAL = {
    side: attrgetter(*(column.name for column in (LABEL_NAMES, MASKS, KEYPOINTS, *lists)))
    for side, lists in LABEL_LISTS.items()
}


def _copy_plain_side(call: SmallCalls, side: Any, name: str, layout: Layout) -> bool:
    """The usual side, in one pass: boxes, and only numpy's numbers. False for any other."""
    if not (layout.has_only_boxes and type(side.labels) is np.ndarray and side.labels.ndim):
        return False
    for values in _UNUSUAL[name](side):
        if values is not None:
            return False
    rows, form, arrays = len(side.labels), [], []
    for column, _, row_shape, unset, _ in layout[name]:
        values = getattr(side, column)
        if values is None and unset is not None:
            continue
        if not is_numbers(values, (rows, *row_shape)):
            return False
        form.append((name, column, values.dtype, row_shape))
        arrays.append(values.tobytes())
    call.array_form += form
    call.arrays += arrays
    _count_rows(call, side, name, rows)
    return True


def _copy_any_side(call: SmallCalls, side: Any, name: str, layout: Layout) -> dict[str, Any]:
    """Returns the columns that are not plain numbers, which the call cannot hold."""
    columns, others = side_columns(side, name, layout), {}
    _count_rows(call, side, name, len(columns["labels"]))
    for column, values in columns.items():
        if type(values) is np.ndarray and column != LABEL_NAMES.name:
            call.array_form.append((name, column, values.dtype, values.shape[1:]))
            call.arrays.append(values.tobytes())
        else:
            others[column] = values
    for column, labels in lists_of(side, name).items():
        images, field = len(call.image_ids), f"{name}.{column}"
        others[column] = label_lists(labels, images, layout.declared_labels, field)
    return others


def _count_rows(call: SmallCalls, side: Any, name: str, rows: int) -> None:
    call.counts[name] = checked_counts(side.counts, rows, len(call.image_ids), name)
    call.nbytes += rows * BYTES_PER_ROW


def _with_sides(call: SmallCalls, sides: dict[str, Any], layout: Layout) -> Piece:
    others = {}
    for name, side in sides.items():
        if side is None or _copy_plain_side(call, side, name, layout):
            continue
        if columns := _copy_any_side(call, side, name, layout):
            others[name] = columns
    if not others:
        return call
    batch = call.batch()
    for name, columns in others.items():
        for column, values in columns.items():
            setattr(getattr(batch, name), column, values)
    return BatchPiece(batch)


def _is_small(side: Any, name: str) -> bool:
    return side is None or (
        type(side) is SIDE_TYPES[name]
        and getattr(side.labels, "ndim", 0) == 1
        and len(side.labels) < _SMALL_CALL_ROWS
    )


def _require_a_side(detections: object, ground_truth: object) -> None:
    if detections is None and ground_truth is None:
        raise InvalidArgument("give detections, ground truth or both")


def one_image(
    layout: Layout,
    /,
    image_id: str | int,
    detections: Detections | ModelOutput = None,
    ground_truth: GroundTruth | ModelOutput = None,
    *,
    timings: Mapping[str, float] | None = None,
    tags: Mapping[str, object] | None = None,
    size: Sequence[float] | None = None,
    timestamp: float | datetime | None = None,
    file_name: str | PathLike[str] | None = None,
) -> Piece:
    """Queue one image's detections, ground truth or both. The arrays are copied.

    A side may also be a dict of its columns, supervision's Detections or Ultralytics' Results.
    `timings` are milliseconds by stage, and `size` is (width, height). An earlier image's error is
    raised here, after this image is queued.
    """
    _require_a_side(detections, ground_truth)
    sides = {"detections": detections, "ground_truth": ground_truth}
    for name, side in sides.items():
        if side is not None and not isinstance(side, SIDE_TYPES[name]):
            sides[name], reading = read_side(side, name, layout, size)
            timings = reading.timings | dict(timings or {})
            file_name = file_name or reading.file_name
            size = reading.size if size is None else size

    attributes: dict[tuple[str, str | None], Any] = {}
    try:
        for stage, milliseconds in timings.items() if timings else ():
            attributes["timings", text(stage, "the stage")] = float(milliseconds)
        if timestamp is not None:
            attributes["timestamps", None] = seconds(timestamp)
    except (TypeError, ValueError) as error:
        raise InvalidArgument(f"timings and timestamp must be numbers: {error}") from None
    for tag, value in tags.items() if tags else ():
        attributes["tags", text(tag, "the tag")] = text(value, "the tag")
    if size is not None:
        attributes["sizes", None] = numbers(size, (2,), "size (width, height)").tolist()
    if file_name is not None:
        attributes["file_names", None] = text(file_name, "the file name")
    call = SmallCalls([image_id_text(image_id)])
    if attributes:
        call.attribute_form, call.attributes = list(attributes), list(attributes.values())
    return _with_sides(call, sides, layout)


def many_images(
    layout: Layout,
    /,
    image_ids: Iterable[str | int],
    detections: Detections | ModelOutput = None,
    ground_truth: GroundTruth | ModelOutput = None,
    *,
    timings: Mapping[str, ArrayLike] | None = None,
    tags: Mapping[str, object] | None = None,
    sizes: ArrayLike = None,
    timestamps: ArrayLike = None,
    file_names: Sequence[str | PathLike[str] | None] | None = None,
    arrivals: ArrayLike = None,
) -> Piece:
    """Queue many images: their columns end to end, with `counts` rows for each.

    The columns may instead be padded to images x rows. A side may also be a list, with whatever
    `add` takes for each image.

    Each timing, `sizes`, `timestamps` and `file_names` has a value an image. So has a tag, or else
    one for all. `arrivals` keeps the times of exported images.
    """
    _require_a_side(detections, ground_truth)
    ids = image_id_texts(image_ids)
    is_bare = not (timings or tags) and sizes is timestamps is file_names is arrivals is None
    is_small = _is_small(detections, "detections") and _is_small(ground_truth, "ground_truth")
    if is_bare and is_small and 0 < len(ids) < _SMALL_CALL_IMAGES:
        sides = {"detections": detections, "ground_truth": ground_truth}
        return _with_sides(SmallCalls(ids), sides, layout)
    given = Batch(
        ids,
        detections,
        ground_truth,
        sizes=sizes,
        timestamps=timestamps,
        timings=dict(timings or {}),
        tags=cast(Any, tags or {}),
        file_names=file_names,
        arrivals=arrivals,
    )
    lists = {}
    for name, side in sides_of(given).items():
        if isinstance(side, (list, tuple)):
            lists[name], side = side, None
        elif not isinstance(side, SIDE_TYPES[name]):
            side, _ = read_side(side, name, layout)
        if side is not None and is_padded(side):
            side = without_padding(side, name, len(given.image_ids))
        setattr(given, name, side)
    batch = checked_batch(given, layout)
    for name, images in lists.items():
        _fill_in(batch, _one_by_one(batch, name, images, layout))
    return BatchPiece(batch)


def _one_by_one(batch: Batch, name: str, images: Sequence[Any], layout: Layout) -> Batch:
    """One side of a batch's images from a list, in which None is an absent one."""
    if len(images) != len(ids := batch.image_ids):
        raise InvalidArgument(f"{name} lists {len(images)} images, but there are {len(ids)} ids")
    pieces: list[Piece] = []
    for n, (image_id, image) in enumerate(zip(ids, images, strict=True)):
        size = batch.sizes[n] if batch.sizes is not None and batch.sizes[n].any() else None
        piece: Piece = (
            BatchPiece(Batch([image_id]))
            if image is None
            else _listed(layout, name, n, image, size)
        )
        if not (pieces and pieces[-1].absorb(piece)):
            pieces.append(piece)
    return join_batches([piece.batch() for piece in pieces])


def _listed(layout: Layout, name: str, position: int, image: Any, size: Any) -> Piece:
    try:
        return one_image(layout, position, **{name: image}, size=size)
    except InvalidArgument as error:
        raise InvalidArgument(f"{name}[{position}]: {error}") from None


def _fill_in(batch: Batch, read: Batch) -> None:
    """Add the side that was read, and what it says of the images where the caller said nothing."""
    for name, side in sides_of(read).items():
        setattr(batch, name, side)
    if batch.sizes is not None and read.sizes is not None:
        read.sizes = np.where(batch.sizes, batch.sizes, read.sizes)
    batch.sizes = batch.sizes if read.sizes is None else read.sizes
    if read.file_names is not None:
        pairs = zip(batch.file_names or read.file_names, read.file_names, strict=True)
        batch.file_names = [given or found for given, found in pairs]
    for stage, times in read.timings.items():
        given = batch.timings.get(stage, times)
        batch.timings[stage] = np.where(given == ABSENT, times, given)

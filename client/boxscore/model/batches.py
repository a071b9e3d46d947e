"""Check, cut and join batches. Whether their values make sense is for the core to judge."""

from collections.abc import Iterable, Sequence
from copy import copy
from datetime import datetime
from itertools import chain
from typing import Any

import numpy as np

from . import limits
from .checks import is_numbers, numbers, require_at_most, seconds, text
from .columns import (
    EVERY_COLUMN,
    IMAGE_COLUMNS,
    LABEL_LISTS,
    LABELS,
    MASKS,
    NAMED_COLUMNS,
    SHAPES,
    SIDE_TYPES,
    SIDES,
    Column,
    Layout,
)
from .errors import InvalidArgument
from .inputs import ABSENT, Array, Batch
from .labels import label_columns
from .masks import Masks
from .ragged import Ragged
from .ragged import bounds_of as bounds_of
from .ragged import rows_of as rows_of
from .shapes import keypoint_rows, label_lists

_FEW_IMAGES = 100
_WRONG_SHAPE = {
    "boxes": "without a box_format, such as one for classification",
    "masks": 'whose geometry is not "mask"',
    "keypoints": 'whose geometry is not "keypoints"',
}


def new_side(name: str, columns: dict[str, Any], counts: Any) -> Any:
    return SIDE_TYPES[name](**{"boxes": None, **columns}, counts=counts)


def sides_of(batch: Batch) -> dict[str, Any]:
    """The sides that a batch carries, by name."""
    return {name: side for name in SIDES if (side := getattr(batch, name)) is not None}


def side_columns(side: Any, name: str, layout: Layout) -> dict[str, Any]:
    """The columns that a side was given, as arrays with a row for each label."""
    found: dict[str, Any] = label_columns(side, name)
    labels = found["labels"]
    for column in layout[name]:
        values = getattr(side, column.name)
        if column is LABELS or (values is None and column.unset is not None):
            continue
        if column.holder is np.ndarray:
            shape = labels.shape + column.row_shape
            if not is_numbers(values, shape):
                hint = " (a row for each label)" * bool(column.row_shape)
                values = numbers(values, shape, f"{name}.{column.name}{hint}")
            found[column.name] = values
            continue
        field, read = f"{name}.{column.name}", Masks.of if column is MASKS else keypoint_rows
        found[column.name] = read(() if values is None else values, field)
        if (rows := len(found[column.name])) != len(labels):
            raise InvalidArgument(
                f"{field} must have a row for each of {len(labels)} labels, not {rows}"
            )
    for column in SHAPES:
        values = getattr(side, column.name)
        if values is not None and column.name not in found and len(values):
            session = _WRONG_SHAPE[column.name]
            raise InvalidArgument(f"{name}.{column.name} must be None in a session {session}")
    return found


def lists_of(side: Any, name: str) -> dict[str, Any]:
    """The lists of labels that a side was given."""
    lists = ((column.name, getattr(side, column.name)) for column in LABEL_LISTS[name])
    return {column: given for column, given in lists if given is not None}


def checked_counts(values: Any, rows: int, images: int, name: str) -> list[int]:
    if values is None:
        if images != 1 and rows:
            raise InvalidArgument(f"{name}.counts is needed: how many rows each image has")
        return [rows] * images
    counts = numbers(values, (images,), f"{name}.counts")
    listed: list[int] = counts.tolist()
    if images and (counts.dtype.kind == "f" or min(listed) < ABSENT):
        raise InvalidArgument(f"{name}.counts must be integers: 0 or more, or -1 for absent")
    if (total := sum(listed) + listed.count(ABSENT)) != rows:
        raise InvalidArgument(f"{name}.counts add up to {total}, but there are {rows} labels")
    return listed


def _counts_column(values: Any, rows: int, images: int, name: str) -> Array:
    """A copy. Many are checked by numpy, if all is well with them."""
    are_many = images > _FEW_IMAGES and is_numbers(values, (images,)) and values.dtype.kind == "i"
    if not (are_many and 0 <= values.min() <= values.max() <= rows == values.sum()):
        values = checked_counts(values, rows, images, name)
    return np.array(values, np.int64)


def checked_batch(given: Batch, layout: Layout) -> Batch:
    """The batch as arrays whose lengths agree. Those of its sides may be the caller's own."""
    batch = Batch(given.image_ids)
    images = len(batch.image_ids)
    for name, side in sides_of(given).items():
        columns = side_columns(side, name, layout)
        counts = _counts_column(side.counts, len(columns["labels"]), images, name)
        for listed, labels in lists_of(side, name).items():
            columns[listed] = label_lists(
                labels, images, layout.declared_labels, f"{name}.{listed}"
            )
        setattr(batch, name, new_side(name, columns, counts))
    for column in IMAGE_COLUMNS:
        if (values := getattr(given, column.name)) is not None:
            setattr(batch, column.name, _image_column(values, column, images, column.name))
    for column in NAMED_COLUMNS:
        for name, values in getattr(given, column.name).items():
            checked = _image_column(values, column, images, f"{column.name}[{name!r:.62}]")
            getattr(batch, column.name)[text(name, f"{column.name}: the name")] = checked
    return batch


def _image_column(values: Any, column: Column, images: int, field: str) -> Any:
    """A copy: a list of text, or an array of numbers."""
    is_list = isinstance(values, Iterable) and not isinstance(values, (str, bytes))
    if column.dtype is object:
        is_column = is_list and getattr(values, "ndim", 1) > 0
        listed = list(values) if is_column else [values] * images
        if len(listed) != images:
            raise InvalidArgument(f"{field} must have {images} values, not {len(listed)}")
        is_plain = set(map(type, listed)) == {str} and "".join(listed).isascii()
        return listed if is_plain else [text(value, f"{field}: the value") for value in listed]
    holds_numbers = hasattr(values, "detach") or getattr(values, "dtype", object) == np.float64
    if column.name == "timestamps" and is_list and not holds_numbers:
        moments = (datetime, np.datetime64)
        values = [
            ABSENT if t is None else seconds(t) if isinstance(t, moments) else t for t in values
        ]
    return numbers(values, (images, *column.row_shape), field).astype(column.dtype)


def narrow_labels(batch: Batch) -> tuple[Batch, dict[int, str]]:
    """The batch with int32 labels. One that is not becomes -1, for which its image is refused.

    Also gives what was really wrong with those images, by position.
    """
    batch, problems = copy(batch), {}
    for name, side in sides_of(batch).items():
        if side.labels.dtype == np.int32:
            continue
        setattr(batch, name, side := copy(side))
        if side.labels.dtype == np.int64 and not np.bitwise_or.reduce(side.labels) >> 31:
            side.labels = side.labels.astype(np.int32)  # they all fit
            continue
        with np.errstate(invalid="ignore"):
            given, side.labels = side.labels, side.labels.astype(np.int32)
        if not len(rows := (side.labels != given).nonzero()[0][::-1]):
            continue
        side.labels[rows] = -1
        bounds = bounds_of(np.maximum(side.counts, 0))
        for row, image in zip(rows, (bounds.searchsorted(rows, "right") - 1).tolist(), strict=True):
            problems[image] = (
                f"image {batch.image_ids[image]!r:.62} refused: {name} box {row - bounds[image]} "
                f"has label {given[row]}, not an integer from 0 to {limits.LARGEST_LABEL}"
            )
    return batch, problems


def take_images(batch: Batch, images: slice | Array) -> Batch:
    """Some images of a checked batch. A slice copies no array."""

    def take(values: Any) -> Any:
        if isinstance(values, list) and not isinstance(images, slice):
            return [values[image] for image in images.tolist()]
        return None if values is None else values[images]

    part = Batch(take(batch.image_ids))
    for name, side in sides_of(batch).items():
        counts = np.maximum(side.counts, 0)
        rows: slice | Array
        if isinstance(images, slice):
            rows = slice(counts[: images.start].sum(), counts[: images.stop].sum())
        else:
            rows = rows_of(bounds_of(counts)[images], counts[images])
        columns = {column.name: getattr(side, column.name) for column in EVERY_COLUMN[name]}
        kept = {column: values[rows] for column, values in columns.items() if values is not None}
        kept |= {column: labels[images] for column, labels in lists_of(side, name).items()}
        setattr(part, name, new_side(name, kept, side.counts[images]))
    for column in IMAGE_COLUMNS:
        setattr(part, column.name, take(getattr(batch, column.name)))
    for column in NAMED_COLUMNS:
        setattr(part, column.name, {n: take(v) for n, v in getattr(batch, column.name).items()})
    return part


def _joined(parts: list[Any], lengths: list[int], column: Column) -> Any:
    """One column of several batches, with its unset value in those that lack it."""
    if not (missing := sum(part is None for part in parts)) < len(parts):
        return None
    if column.dtype is object:
        filled = (part or [column.unset] * n for part, n in zip(parts, lengths, strict=True))
        return list(chain.from_iterable(filled))
    if column.holder is not np.ndarray:
        sized = zip(parts, lengths, strict=True)
        return column.holder.joined(
            [Ragged.empty(n, column.dtype) if part is None else part for part, n in sized]
        )
    if missing:
        parts = [
            np.full((length, *column.row_shape), column.unset) if part is None else part
            for part, length in zip(parts, lengths, strict=True)
        ]
    # An empty list is float64 to numpy, and must not widen its neighbours.
    return np.concatenate(list(filter(len, parts)) or parts[:1])


def join_batches(batches: Sequence[Batch]) -> Batch:
    """Checked batches, end to end."""
    if len(batches) == 1:
        return batches[0]
    joined = Batch(list(chain.from_iterable(batch.image_ids for batch in batches)))
    images = [len(batch.image_ids) for batch in batches]
    for name in SIDES:
        every = [getattr(batch, name) for batch in batches]
        if sides := [side for side in every if side is not None]:
            rows = [len(side.labels) for side in sides]
            columns = {
                column.name: _joined([getattr(side, column.name) for side in sides], rows, column)
                for column in EVERY_COLUMN[name]
            }
            for column in LABEL_LISTS[name]:
                lists = [side and getattr(side, column.name) for side in every]
                columns[column.name] = _joined(lists, images, column)
            counts = [side and side.counts for side in every]
            joined_counts = _joined(counts, images, Column("counts", np.int64, unset=ABSENT))
            setattr(joined, name, new_side(name, columns, joined_counts))
    for column in IMAGE_COLUMNS:
        parts = [getattr(batch, column.name) for batch in batches]
        setattr(joined, column.name, _joined(parts, images, column))
    for column in NAMED_COLUMNS:
        families = [getattr(batch, column.name) for batch in batches]
        names = sorted(set().union(*families))
        require_at_most(max(limits.TAGS, limits.STAGES), len(names), f"{column.name}: names")
        for name in names:
            parts = [family.get(name) for family in families]
            getattr(joined, column.name)[name] = _joined(parts, images, column)
    return joined

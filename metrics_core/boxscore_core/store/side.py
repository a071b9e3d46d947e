"""One side of every image, column by column as the model's table has them."""

import hashlib
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from boxscore.model.batches import bounds_of, lists_of, new_side, rows_of
from boxscore.model.columns import (
    EVERY_COLUMN,
    KEYPOINTS,
    LABEL_NAMES,
    LABELS,
    MASKS,
    SHAPES,
    Column,
)
from boxscore.model.inputs import ABSENT, Array
from boxscore.model.masks import Masks
from boxscore.model.ragged import Ragged
from boxscore.model.shapes import keypoint_rows

from ..runtime.arrays import for_kernels, where, with_room
from ..runtime.compiler import kernel
from ..runtime.machine import unsigned
from ..runtime.threads import run_all, threads_for

# The columns of marks share one byte a row, "flags".
_MARKS = [c.name for columns in EVERY_COLUMN.values() for c in columns if c.dtype is np.bool_]
FLAGS = {name: 1 << bit for bit, name in enumerate(_MARKS)}
CROWD, DIFFICULT = FLAGS["crowd"], FLAGS["difficult"]
NO_KEYPOINTS = 1 << len(FLAGS)  # found on arrival, not sent

# What is kept of each image besides its rows: its type, and its value while the side is absent.
# Segments store those that are RECORDED, so a change to one is a change to the storage format.
RECORDED: dict[str, tuple[Any, float]] = {
    "counts": (np.int64, ABSENT),
    "fingerprints": (np.int64, 0),
    "inverted": (np.int32, 0),
    "extents": (np.int8, 0),
    "weights": (np.int32, 0),  # about the bytes of its rows
}
_BY_IMAGE: dict[str, tuple[Any, float]] = RECORDED | {
    "starts": (np.int64, 0),  # or ON_DISK
    "arrivals": (np.float64, np.inf),  # of the first time that it was sent
    "addresses": (np.int64, 0),  # in the log, if there is one
}
_BYTES_PER_IMAGE = sum(np.dtype(dtype).itemsize for dtype, _ in _BY_IMAGE.values())
_NO_IMAGES = {field: np.empty(0, dtype) for field, (dtype, _) in _BY_IMAGE.items()}
ON_DISK = -1
_FEWEST_ROWS_TO_COMPACT = 20_000
_BYTES_PER_LIST = 200
_BYTES_COPIED_PER_ROW = 64  # in the time that matching a row takes
_NO_FLAGS = np.empty(0, np.uint8)


class Facts(NamedTuple):
    """What inspection learnt of each image. A "first" is a position in the image, or -1."""

    fingerprints: Array
    inverted: Array  # how many boxes are
    extents: Array  # how far its coordinates go
    first_inverted: Array
    first_not_finite: Array


@dataclass(slots=True)
class ArrivingSide:
    """One side of a batch, with its columns in their stored form."""

    name: str
    labels: Array
    columns: dict[str, Any]  # arrays, but for masks and for keypoints before they are inspected
    counts: Array  # ABSENT where the batch does not carry this side of an image
    bounds: Array
    lists: dict[str, Ragged]  # of labels, by image
    given_sizes: Array | None
    is_new: bool  # or else it was judged before, and is replayed
    faults: Array  # by row: what inspection found wrong with a shape other than a box, or 0

    @classmethod
    def of(
        cls, name: str, side: Any, sizes: Array | None = None, is_new: bool = True
    ) -> "ArrivingSide":
        rows = len(side.labels)
        columns: dict[str, Any] = (
            {} if name == "detections" else {"flags": np.zeros(rows, np.uint8)}
        )
        for column in EVERY_COLUMN[name]:
            values = getattr(side, column.name)
            if column in (LABELS, LABEL_NAMES):
                continue
            if values is None:
                if column.unset is not None and column.name not in FLAGS and column not in SHAPES:
                    columns[column.name] = np.full(rows, column.unset, column.dtype)
            elif column.holder is not np.ndarray:
                columns[column.name] = values
            elif column.name in FLAGS:
                columns["flags"] |= (values != 0) * np.uint8(FLAGS[column.name])
            else:  # shapes keep their width, and single numbers are widened for the engine
                is_narrow = column.row_shape and values.dtype == np.float32
                columns[column.name] = for_kernels(values, np.float32 if is_narrow else np.float64)
        counts = for_kernels(side.counts, np.int64)
        labels = for_kernels(side.labels, LABELS.dtype)
        bounds, lists = bounds_of(np.maximum(counts, 0)), lists_of(side, name)
        return cls(name, labels, columns, counts, bounds, lists, sizes, is_new, _NO_FLAGS)

    @property
    def row_counts(self) -> Array:
        return np.diff(self.bounds)

    @property
    def sizes(self) -> Array:
        """The width and height that came with each image, or 0, 0."""
        return np.zeros((len(self.counts), 2)) if self.given_sizes is None else self.given_sizes

    def first_rows(self, is_bad: Array) -> Iterator[tuple[int, int]]:
        """Each image with a bad row, and the first such row."""
        if len(rows := where(is_bad)):
            owners = self.bounds.searchsorted(rows, "right") - 1
            images, firsts = np.unique(owners, return_index=True)
            yield from zip(images.tolist(), rows[firsts].tolist(), strict=True)

    def mix_in_lists(self, fingerprints: Array) -> None:
        for name, lists in self.lists.items():
            for image in where(lists.lengths).tolist():
                labels = np.unique(lists.row(image)).astype("<i4").tobytes()
                digest = hashlib.blake2b(name.encode() + labels, digest_size=8).digest()
                fingerprints[image] ^= int.from_bytes(digest, "little", signed=True)

    @property
    def values(self) -> Array:
        """Scores, or areas."""
        values: Array = self.columns["scores" if self.name == "detections" else "area"]
        return values

    @property
    def flags(self) -> Array:
        flags: Array = self.columns.get("flags", _NO_FLAGS)
        return flags

    def rows_where(self, images: Array) -> Array | slice:
        """The rows of the images in a mask."""
        if not np.count_nonzero(self.counts[~images] > 0):
            return slice(None)
        return np.repeat(images, np.maximum(self.counts, 0))


def weights_of(side: ArrivingSide) -> Array:
    """By image: about the bytes of its rows, once they are inspected."""
    per_row, weights = side.labels.itemsize, np.zeros(len(side.counts), np.int64)
    for name, column in side.columns.items():
        if isinstance(column, Ragged):
            weights += np.diff(column.bounds[side.bounds]) * column.values.itemsize
            per_row += column.bounds.itemsize
        elif name != "classes":
            per_row += column.nbytes // max(len(column), 1)
    for lists in side.lists.values():
        weights += lists.row_bytes
    weights += np.maximum(side.counts, 0) * per_row
    return weights


def recorded(side: ArrivingSide, facts: Facts) -> dict[str, Array]:
    return {
        "counts": side.counts,
        "fingerprints": facts.fingerprints,
        "inverted": facts.inverted,
        "extents": facts.extents,
        "weights": weights_of(side),
    }


class Rows(NamedTuple):
    """A stored side, but for its shapes, as kernels take it."""

    values: Array  # a detection's score; an object's area, or -1
    classes: Array
    flags: Array  # objects only
    starts: Array  # by image
    counts: Array  # by image; -1 where the side is absent


@kernel
def _gather(values: Array, rows: Array, out: Array) -> None:
    for n in range(len(rows)):
        out[n] = values[unsigned(rows[n])]


def _used_bytes(column: Array | Ragged, used: int) -> int:
    if isinstance(column, Ragged):
        return int(column.bounds[used]) * column.values.itemsize + used * column.bounds.itemsize
    return used * column.strides[0]


def _append(array: Array, used: int, rows: Array, copies: list[tuple[Array, Array]]) -> Array:
    """The array with room for some rows. Their copying is added to `copies`."""
    array = with_room(array, used, used + len(rows))
    copies.append((array[used : used + len(rows)], rows))
    return array


def _copy_all(copies: list[tuple[Array, Array]]) -> None:
    threads = threads_for(sum(rows.nbytes for _, rows in copies) // _BYTES_COPIED_PER_ROW)

    def copy_share(share: int) -> None:
        for target, rows in copies:
            part = slice(len(rows) * share // threads, len(rows) * (share + 1) // threads)
            target[part] = rows[part]

    run_all(copy_share, [(share,) for share in range(threads)])


class StoredSide:
    """A replacement appends rows and leaves the old ones as garbage. No row is ever overwritten."""

    starts: Array
    counts: Array
    arrivals: Array
    fingerprints: Array
    inverted: Array
    extents: Array
    weights: Array
    addresses: Array

    def __init__(self, name: str) -> None:
        self.name = name
        self.used = self._garbage = 0
        self.most = 0  # rows in any one image
        self._values = "scores" if name == "detections" else "area"
        self.lists: dict[str, dict[int, Array]] = {}  # of labels, by slot, where there are any
        self._list_bytes = 0
        self.columns: dict[str, Any] = {  # arrays, but for the Ragged "masks"
            self._values: np.empty(0),
            "classes": np.empty(0, np.uint16),
        }
        vars(self).update(_NO_IMAGES)

    @property
    def values(self) -> Array:
        values: Array = self.columns[self._values]
        return values

    @property
    def classes(self) -> Array:
        classes: Array = self.columns["classes"]
        return classes

    @property
    def flags(self) -> Array:
        flags: Array = self.columns.get("flags", _NO_FLAGS)
        return flags

    @property
    def row_bytes(self) -> int:
        return self._list_bytes + sum(_used_bytes(one, self.used) for one in self.columns.values())

    @property
    def nbytes(self) -> int:
        return self.row_bytes + len(self.counts) * _BYTES_PER_IMAGE

    def rows(self) -> Rows:
        return Rows(self.values, self.classes, self.flags, self.starts, self.counts)

    def counts_of(self, slots: Array) -> Array:
        counts: Array = np.maximum(self.counts[slots], 0)
        return counts

    def rows_of(self, slots: Array) -> Array:
        return rows_of(self.starts[slots], self.counts_of(slots))

    def images_of(self, slots: Array) -> Array:
        """The slot of each of `rows_of(slots)`."""
        return np.repeat(slots, self.counts_of(slots))

    def values_at(self, rows: Array) -> Array:
        """For int32 rows, which numpy would first copy to int64."""
        values = np.empty(len(rows))
        _gather(self.values, rows, values)
        return values

    def column_at(self, name: str, rows: Array, *row_shape: int) -> Array:
        """A copy of some rows of a column that is there only once the side has rows."""
        return self.columns[name].take(rows, 0) if len(rows) else np.empty((0, *row_shape))

    def labels_listed(self, name: str, slots: Array) -> Ragged:
        held = self.lists.get(name, {})
        return Ragged.of_rows([held.get(slot, ()) for slot in slots.tolist()], np.int32)

    def replace_lists(self, slots: Array, lists: dict[str, Ragged]) -> None:
        for name in lists.keys() | self.lists.keys():
            held = self.lists.setdefault(name, {})
            for n, slot in enumerate(slots.tolist()):
                if slot in held:
                    self._list_bytes -= held.pop(slot).nbytes + _BYTES_PER_LIST
                if name in lists and len(labels := lists[name].row(n)):
                    held[slot] = labels.copy()
                    self._list_bytes += labels.nbytes + _BYTES_PER_LIST

    def reserve(self, used: int, images: int) -> None:
        for field, (_, absent) in _BY_IMAGE.items():
            setattr(self, field, with_room(getattr(self, field), used, images, absent))

    def record(self, slots: Array, arrivals: Array, fields: dict[str, Array]) -> None:
        """New versions of some images, whose rows are not here yet."""
        self._let_go(slots)
        np.minimum.at(self.arrivals, slots, arrivals)
        for field, values in fields.items():
            getattr(self, field)[slots] = values
        self.starts[slots] = ON_DISK

    def _let_go(self, slots: Array) -> None:
        if np.count_nonzero(has_rows := self.counts[slots] > 0):
            self._garbage += int(
                self.counts[slots[has_rows & (self.starts[slots] != ON_DISK)]].sum()
            )

    def append(self, slots: Array, columns: dict[str, Array], counts: Array) -> None:
        bounds = bounds_of(counts) + self.used
        copies: list[tuple[Array, Array]] = []
        for name, rows in columns.items():
            if len(rows):
                self.columns[name] = self._extended(self.columns.get(name, rows[:0]), rows, copies)
        _copy_all(copies)
        self.starts[slots] = bounds[:-1]
        self.used, self.most = int(bounds[-1]), max(self.most, int(counts[counts.argmax()]))

    def _extended(self, column: Any, rows: Any, copies: list[tuple[Array, Array]]) -> Any:
        if isinstance(rows, Ragged):
            start = int(column.bounds[self.used])
            return Ragged(
                _append(column.values, start, rows.values, copies),
                _append(column.bounds, self.used + 1, rows.bounds[1:] + start, copies),
            )
        if rows.itemsize > column.itemsize:
            column = column[: self.used].astype(rows.dtype)
        return _append(column, self.used, rows, copies)

    def compact(self) -> bool:
        """Drop the garbage if it is most of the rows, and say whether rows moved."""
        is_worth_it = self.used >= _FEWEST_ROWS_TO_COMPACT and 2 * self._garbage > self.used
        return is_worth_it and self.drop_garbage()

    def drop_garbage(self) -> bool:
        """Whether rows moved."""
        if not self._garbage:
            return False
        self._keep_rows(self._held())
        return True

    def _held(self) -> Array:
        return where((self.counts != ABSENT) & (self.starts != ON_DISK))

    def _keep_rows(self, slots: Array) -> None:
        live = self.rows_of(slots)
        self.columns = {name: column[live] for name, column in self.columns.items()}
        self.starts[slots], self.used = bounds_of(self.counts[slots])[:-1], len(live)
        self._garbage = 0

    def drop_rows(self) -> None:
        self.starts[self._held()] = ON_DISK
        self.lists, self._list_bytes = {name: {} for name in self.lists}, 0
        self._keep_rows(self._held())

    def erase(self, slots: Array) -> None:
        self._let_go(slots)
        self.replace_lists(slots, {})
        for field, (_, absent) in _BY_IMAGE.items():
            getattr(self, field)[slots] = absent

    def keep(self, slots: Array) -> None:
        """Only those images, numbered anew."""
        for field in _BY_IMAGE:
            setattr(self, field, getattr(self, field)[slots])
        for name, held in self.lists.items():
            self.lists[name] = dict(
                zip(slots.searchsorted([*held]).tolist(), held.values(), strict=True)
            )
        self._keep_rows(self._held())

    def frozen(self) -> "StoredSide":
        """A copy that later writes leave alone. It shares the rows."""
        frozen = copy(self)
        frozen.columns = self.columns.copy()
        frozen.lists = {name: held.copy() for name, held in self.lists.items()}
        for field in _BY_IMAGE:
            setattr(frozen, field, getattr(self, field).copy())
        return frozen

    def as_sent(self, slots: Array, layout: tuple[Column, ...], labels: Array) -> Any:
        """Some images' Detections or GroundTruth. `labels` has each class's."""
        rows = self.rows_of(slots)
        columns: dict[str, Any] = {name: self.labels_listed(name, slots) for name in self.lists}
        for column in layout:
            values: Any
            if column is LABELS:
                values = labels[self.classes[rows]].astype(column.dtype)
            elif column.name in FLAGS:
                values = self.flags[rows] & FLAGS[column.name] != 0
            elif column is MASKS:
                texts = {"compressed": self.columns["masks"][rows]} if len(rows) else {}
                values = Masks(self.column_at("mask_sizes", rows, 2).astype(np.int32), **texts)
            elif column.name == KEYPOINTS.name:
                values = keypoint_rows(self.column_at(column.name, rows), column.name)
            else:
                values = self.columns.get(column.name, np.empty((0, *column.row_shape)))[rows]
            is_unset = column.unset is not None and (values == column.unset).all()
            columns[column.name] = None if is_unset else values
        return new_side(self.name, columns, self.counts[slots])

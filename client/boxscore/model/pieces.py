"""Images that wait in a queue: one large call, or many small ones that are joined when needed."""

from collections.abc import Iterable
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from .batches import bounds_of, lists_of, new_side, sides_of, take_images
from .columns import EVERY_COLUMN
from .inputs import Array, Batch
from .labels import name_bytes

PIECE_BYTES = 2 << 20
BYTES_PER_ROW = 44  # at most, near enough
BYTES_PER_IMAGE = 500  # in memory; it also keeps a request's images to a few thousand


def _ragged_columns(side: Any) -> list[Any]:
    return [column for column in (side.masks, side.keypoints) if column is not None]


def _bytes_by_image(batch: Batch) -> Array:
    sizes = np.full(len(batch.image_ids), BYTES_PER_IMAGE)
    for name, side in sides_of(batch).items():
        counts = np.maximum(side.counts, 0)
        sizes += counts * BYTES_PER_ROW
        for column in _ragged_columns(side):
            sizes += np.diff(bounds_of(column.row_bytes)[bounds_of(counts)])
        if side.label_names is not None:
            sizes += np.diff(bounds_of(name_bytes(side.label_names))[bounds_of(counts)])
        for labels in lists_of(side, name).values():
            sizes += labels.row_bytes
    return sizes


class BatchPiece:
    """Some or all of one `add_batch`. Until `to_queue`, its arrays may be the caller's own."""

    def __init__(self, batch: Batch) -> None:
        self._batch, self.image_ids = batch, batch.image_ids
        self.nbytes = len(batch.image_ids) * BYTES_PER_IMAGE
        for name, side in sides_of(batch).items():
            ragged = (*_ragged_columns(side), *lists_of(side, name).values())
            self.nbytes += len(side.labels) * BYTES_PER_ROW + sum(c.nbytes for c in ragged)
            if side.label_names is not None:
                self.nbytes += int(name_bytes(side.label_names).sum())

    def batch(self) -> Batch:
        return self._batch

    def absorb(self, other: "Piece") -> bool:
        return False

    def calls(self) -> list["Piece"]:
        return [self]

    def to_queue(self) -> list["Piece"]:
        """A copy, cut between images. One larger than a piece goes alone, so it can fail alone."""
        for name, side in sides_of(self._batch).items():
            for column in EVERY_COLUMN[name]:
                if (values := getattr(side, column.name)) is not None:
                    setattr(side, column.name, values.copy())
        images = len(self.image_ids)
        if self.nbytes <= PIECE_BYTES:
            return [self] if images else []
        ends = bounds_of(_bytes_by_image(self._batch))
        cuts = [0]
        while (first := cuts[-1]) < images:
            last = int(ends.searchsorted(ends[first] + PIECE_BYTES, "right")) - 1
            cuts.append(max(first + 1, last))
        return [BatchPiece(take_images(self._batch, slice(*cut))) for cut in pairwise(cuts)]


class Call(NamedTuple):
    nbytes: int
    image_ids: list[str]
    counts: list[Iterable[int]]  # by side
    arrays: list[bytes]  # the cheapest copy to make and to join
    attributes: list[Any]  # only a call with one image has any


class Form(NamedTuple):
    """What a call's arrays and attributes are."""

    arrays: list[tuple[str, str, Any, tuple[int, ...]]]  # side, column, dtype and a row's shape
    attributes: list[tuple[str, str | None]]  # column, and the name of a timing or tag


class SmallCalls:
    """Consecutive calls of one form."""

    __slots__ = ("_calls", "_form", "image_ids", "nbytes")

    def __init__(self, form: Form, call: Call) -> None:
        self._form, self._calls, self.nbytes = form, [call], call.nbytes
        self.image_ids = call.image_ids.copy()

    def batch(self) -> Batch:
        _, _, counts, arrays, attributes = zip(*self._calls, strict=True)
        batch = Batch(self.image_ids.copy())
        sides: dict[str, dict[str, Any]] = {}
        for (side, column, dtype, row_shape), parts in zip(
            self._form.arrays, zip(*arrays, strict=True), strict=True
        ):
            joined = np.frombuffer(bytearray().join(parts), dtype)
            sides.setdefault(side, {})[column] = joined.reshape(-1, *row_shape)
        for (side, columns), rows in zip(sides.items(), zip(*counts, strict=True), strict=True):
            setattr(batch, side, new_side(side, columns, np.array([*chain(*rows)], np.int64)))
        for (column, name), values in zip(
            self._form.attributes, zip(*attributes, strict=True), strict=True
        ):
            held = list(values) if isinstance(values[0], str) else np.array(values, np.float64)
            if name is None:
                setattr(batch, column, held)
            else:
                getattr(batch, column)[name] = held
        return batch

    def absorb(self, other: "Piece") -> bool:
        if (
            not isinstance(other, SmallCalls)
            or other._form != self._form
            or self.nbytes + other.nbytes > PIECE_BYTES
        ):
            return False
        self._calls += other._calls
        self.image_ids += other.image_ids
        self.nbytes += other.nbytes
        return True

    def calls(self) -> list["Piece"]:
        return [SmallCalls(self._form, call) for call in self._calls]

    def to_queue(self) -> list["Piece"]:
        return [self]


Piece = BatchPiece | SmallCalls

"""Images that wait in a queue: one large call, or many small ones that are joined when needed."""

from itertools import accumulate, pairwise
from typing import Any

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


_ArrayForm = tuple[str, str, Any, tuple[int, ...]]  # side, column, dtype and a row's shape
_AttributeForm = tuple[str, str | None]  # column, and the name of a timing or tag


class SmallCalls:
    """Consecutive calls of one form. Its lists are flat, or the cycle collector would walk them."""

    __slots__ = (
        "_calls",
        "array_form",
        "arrays",
        "attribute_form",
        "attributes",
        "counts",
        "image_ids",
        "nbytes",
    )

    def __init__(self, image_ids: list[str]) -> None:
        """One call, for the caller to fill in."""
        self.image_ids, self.nbytes = image_ids, len(image_ids) * BYTES_PER_IMAGE
        self.counts: dict[str, list[int]] = {}  # by side
        self.arrays: list[bytes] = []  # the cheapest copy to make and to join
        self.array_form: list[_ArrayForm] = []
        self.attributes: list[Any] = []  # only calls with one image have any
        self.attribute_form: list[_AttributeForm] = []
        self._calls = [len(image_ids)]  # how many images each has

    def batch(self) -> Batch:
        batch = Batch(self.image_ids.copy())
        sides: dict[str, dict[str, Any]] = {side: {} for side in self.counts}
        for n, (side, column, dtype, row_shape) in enumerate(self.array_form):
            joined = bytearray().join(self.arrays[n :: len(self.array_form)])
            sides[side][column] = np.frombuffer(joined, dtype).reshape(-1, *row_shape)
        for side, columns in sides.items():
            setattr(batch, side, new_side(side, columns, np.array(self.counts[side], np.int64)))
        for n, (column, name) in enumerate(self.attribute_form):
            values = self.attributes[n :: len(self.attribute_form)]
            held = values if isinstance(values[0], str) else np.array(values, np.float64)
            if name is None:
                setattr(batch, column, held)
            else:
                getattr(batch, column)[name] = held
        return batch

    def absorb(self, other: "Piece") -> bool:
        if (
            not isinstance(other, SmallCalls)
            or other.array_form != self.array_form
            or other.attribute_form != self.attribute_form
            or self.nbytes + other.nbytes > PIECE_BYTES
        ):
            return False
        for side, counts in other.counts.items():
            self.counts[side] += counts
        self.arrays += other.arrays
        self.attributes += other.attributes
        self.image_ids += other.image_ids
        self._calls += other._calls
        self.nbytes += other.nbytes
        return True

    def calls(self) -> list["Piece"]:
        batch, edges = self.batch(), [0, *accumulate(self._calls)]
        return [BatchPiece(take_images(batch, slice(*call))) for call in pairwise(edges)]

    def to_queue(self) -> list["Piece"]:
        return [self]


Piece = BatchPiece | SmallCalls

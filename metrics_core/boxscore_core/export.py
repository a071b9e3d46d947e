"""A store's images as batches again."""

from itertools import pairwise

import numpy as np

from .arrays import bounds_of, run_starts
from .batch import Batch, Side
from .kernels.layout import Array
from .store import Store, StoredSide

_BYTES_PER_BATCH = 2_000_000
_BYTES_PER_ROW = 48


def export(store: Store, *, truth_only: bool) -> list[Batch]:
    """Copies, in order of arrival, each small enough for a default gRPC client."""
    slots = np.arange(len(store))
    if truth_only:
        slots = slots[store.holds(slots)[1]]
    sides = store.sides[truth_only:]
    weights = _BYTES_PER_ROW * sum(side.counts_of(slots) for side in sides)
    weights += np.array([len(store.image_ids.ids[slot].encode()) for slot in slots.tolist()], int)
    numbers = bounds_of(weights + 32 + 256 * len(store.attributes))[:-1] // _BYTES_PER_BATCH
    edges = [*run_starts(numbers).tolist(), len(slots)]
    return [_batch(store, slots[first:last], truth_only) for first, last in pairwise(edges)]


def _batch(store: Store, slots: Array, truth_only: bool) -> Batch:
    source = 1 if truth_only else 2  # the attributes that came with the truth, or those that win
    numbers = {name: column.read(slots, source) for name, column in store.named("image").items()}
    timings = {} if truth_only else store.named("timings")
    return Batch(
        [store.image_ids.ids[slot] for slot in slots.tolist()],
        (
            None if truth_only else _side(store, store.detections, slots),
            _side(store, store.truth, slots),
        ),
        np.column_stack([numbers["width"], numbers["height"]]) if "width" in numbers else None,
        numbers.get("timestamp"),
        {name: column.read(slots) for name, column in timings.items()},
        {name: tag.decode(tag.read(slots, source)) for name, tag in store.named("tags").items()},
    )


def _side(store: Store, side: StoredSide, slots: Array) -> Side:
    rows = side.rows_of(slots)
    boxes, flags = (column[rows] if len(column) else column for column in (side.boxes, side.flags))
    labels = store.classes.labels[side.classes[rows]]
    return Side(
        boxes,
        side.values[rows],
        labels,
        flags,
        side.counts[slots],
        bounds_of(side.counts_of(slots)),
    )

"""Windows and slices: the one image filter."""

from typing import NamedTuple

import numpy as np

from .batch import ABSENT
from .kernels.layout import Array
from .query import Filter
from .store import Store


class Selection(NamedTuple):
    scored: Array  # slots
    detected: Array  # slots that have detections, labelled or not, before `last` applies
    waiting_for_detections: int
    waiting_for_truth: int


def select(store: Store, wanted: Filter) -> Selection:
    images = len(store)
    detected, labelled = (side.counts[:images] != ABSENT for side in store.sides)
    if wanted.where or wanted.since is not None or wanted.until is not None:
        passing = _passing(store, wanted)
        detected, labelled = detected & passing, labelled & passing
    scored = (labelled if store.finished else labelled & detected).nonzero()[0]
    return Selection(
        latest(store, scored, wanted.last),
        detected.nonzero()[0],
        int(np.count_nonzero(labelled)) - len(scored),
        int(np.count_nonzero(detected > labelled)),
    )


def _passing(store: Store, wanted: Filter) -> Array:
    passing = np.ones(len(store), np.bool_)
    for name, value in wanted.where:
        if (tag := store.named("tags").get(name)) is None:
            passing &= value == ""
        else:
            passing &= tag.read(slice(len(store))) == tag.codes.get(value, -1)
    if wanted.since is not None or wanted.until is not None:
        times = store.times(np.arange(len(store)))
        if wanted.since is not None:
            passing &= times >= wanted.since
        if wanted.until is not None:
            passing &= times < wanted.until
    return passing


def by_time(store: Store, slots: Array) -> Array:
    """Oldest first; equal timestamps go by image id."""
    ordered: Array = slots[np.lexsort((store.image_ids.ranks()[slots], store.times(slots)))]
    return ordered


def latest(store: Store, slots: Array, count: int | None) -> Array:
    if count is None or count >= len(slots):
        return slots
    times = store.times(slots)
    recent = slots[times >= np.partition(times, -count)[-count]]
    return recent if len(recent) == count else by_time(store, recent)[-count:]

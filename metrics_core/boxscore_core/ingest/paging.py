"""Rows that are on disk: bringing them into a store, or summarising them without."""

from collections.abc import Iterator
from copy import copy

import numpy as np

from boxscore.model.batches import bounds_of
from boxscore.model.errors import DataLoss
from boxscore.model.inputs import ABSENT, Array

from ..geometry.base import Geometry
from ..runtime.arrays import distinct, where
from ..runtime.threads import chunks
from ..runtime.work import pausing, stop_if_cancelled
from ..store.records import Records
from ..store.side import ON_DISK, ArrivingSide, StoredSide, recorded
from ..store.store import Store
from ..store.summaries import UNKNOWN, Cut, Summaries
from .admission import Admission, admit, carried_by

_ROWS_AT_ONCE = 1 << 15


def _from_disk(
    store: Store, geometry: Geometry, wanted: dict[str, Array]
) -> Iterator[tuple[ArrivingSide, Array, Array]]:
    """For the slots that are wanted of each side: rows, which images of them count, and where."""
    addresses = [store.sides[name].addresses[slots] for name, slots in wanted.items()]
    if store.archive is None or not any(map(len, addresses)):
        return
    found = 0
    for batch, places in store.archive(distinct(np.concatenate(addresses))):
        stop_if_cancelled()
        slots = store.image_ids.find(batch.image_ids)
        for side, _ in admit(store, geometry, batch, carried_by(batch)).sides:
            stored = store.sides[side.name]
            is_wanted = (stored.addresses[slots] == places) & (stored.starts[slots] == ON_DISK)
            if side.name in wanted and (is_wanted := is_wanted & (slots >= 0)).any():
                found += int(np.count_nonzero(is_wanted))
                yield side, is_wanted, slots
    if found < sum(map(len, addresses)):
        raise DataLoss("the session's stored rows are not those of its images: restore a backup")


def load_rows(store: Store, geometry: Geometry, slots: Array) -> None:
    """Of those distinct images."""
    wanted = {name: slots[side.starts[slots] == ON_DISK] for name, side in store.sides.items()}
    for side, images, targets in _from_disk(store, geometry, wanted):
        store.hold(side, images, targets)


def rows_at(store: Store, geometry: Geometry, wanted: dict[str, Array]) -> dict[str, StoredSide]:
    """Each side of some images, in the order of its addresses. Where one is 0, it is absent."""
    addresses = np.array(list(wanted.values()))
    apart = store.apart(addresses.shape[1])
    orders = {name: own.argsort() for name, own in wanted.items()}
    for batch, places in store.archive(distinct(addresses[addresses > 0])) if store.archive else ():
        for side, _ in admit(store, geometry, batch, carried_by(batch)).sides:
            if (own := wanted.get(side.name)) is not None:
                order = orders[side.name]
                slots = order.take(own.searchsorted(places, sorter=order), mode="clip")
                images = own[slots] == places
                apart.sides[side.name].counts[slots[images]] = side.counts[images]
                apart.hold(side, images, slots)
    return {name: apart.sides[name] for name in wanted}


def _summarise(
    store: Store, geometry: Geometry, cut: Cut, slots: Array, labels: Array | None = None
) -> Summaries:
    side, as_sent = store.detections, copy(store)
    as_sent.scales = store.scales[:0]  # an image's size may come later, with its ground truth
    rows = side.rows_of(slots)
    *_, width, height = geometry.bounds(as_sent, side, side.images_of(slots), rows).T
    if labels is None:
        labels = store.classes.labels[side.classes[rows]]
    return Summaries.of(cut, labels, side.values[rows], width * height, side.counts_of(slots))


def summarise_arriving(
    store: Store, geometry: Geometry, cut: Cut, side: ArrivingSide, images: Array
) -> Summaries:
    """Of the images in a mask. The store is left as it is."""
    apart, slots = store.apart(len(images)), np.arange(len(images))
    apart.detections.counts[slots[images]] = side.counts[images]
    apart.hold(side, images, slots)
    return _summarise(apart, geometry, cut, slots[images], side.labels[side.rows_where(images)])


def summaries_of(store: Store, geometry: Geometry, cut: Cut, slots: Array) -> Summaries:
    """By slot, and known for at least those, which have detections."""
    summaries, side = store.summaries_at(cut), store.detections
    unknown = slots[summaries.counts[slots] == UNKNOWN]
    is_away = side.starts[unknown] == ON_DISK
    if len(at_hand := unknown[~is_away]):
        bounds = bounds_of(side.counts[at_hand])
        for first, last in chunks(bounds, 0, len(at_hand), _ROWS_AT_ONCE):
            stop_if_cancelled()
            summaries.put(
                at_hand[first:last], _summarise(store, geometry, cut, at_hand[first:last])
            )
    away = _from_disk(store, geometry, {side.name: unknown[is_away]})
    for arriving, images, targets in pausing(away):
        summaries.put(targets[images], summarise_arriving(store, geometry, cut, arriving, images))
    return summaries


def records_of(
    store: Store, geometry: Geometry, cut: Cut, admission: Admission, addresses: Array
) -> Records:
    """Of a batch in which every image has an arrival, and a side that was accepted."""
    images, sides = copy(admission.batch), {}
    images.detections = images.ground_truth = None
    summaries = Summaries.unknown(len(addresses))
    for side, facts in admission.sides:
        if (accepted := admission.accepted_of(side)).any():
            fields = sides[side.name] = recorded(side, facts)
            fields["counts"] = np.where(accepted, fields["counts"], ABSENT)
            if side.name == "detections":
                summaries.put(
                    where(accepted), summarise_arriving(store, geometry, cut, side, accepted)
                )
    return Records(images, addresses, sides, admission.new_labels, cut, summaries)

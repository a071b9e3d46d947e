"""Which images have outlived a session's `keep_for` or `keep_unlabelled_for`, and their removal."""

import math
from typing import NamedTuple

import numpy as np

from boxscore.model.inputs import ABSENT, Array
from boxscore.model.results import SessionSettings

from ..runtime.arrays import among, distinct, where
from .store import Store, first_arrivals

_MOST_VACANT_SHARE = 1 / 16  # of the slots; closing the gaps makes every view start again


def shortest_keep(settings: SessionSettings) -> float:
    return min(settings.keep_for or math.inf, settings.keep_unlabelled_for or math.inf)


class Due(NamedTuple):
    """An expiry that has yet to be carried out."""

    slots: Array  # rising
    forgotten: range  # the earlier expiries whose ids make room for these
    next_time: float  # when the first of the other images expires


def due(store: Store, now: float) -> Due:
    times = deadlines(store, np.arange(len(store)))
    slots = where(times <= now)
    forgotten = store.past.to_forget(store.image_ids.count) if len(slots) else range(0)
    return Due(slots, forgotten, float(times.min(initial=math.inf, where=times > now)))


def oldest_time(store: Store) -> float | None:
    """Of the images kept, if any can expire."""
    if shortest_keep(store.settings) == math.inf or not store.image_ids.count:
        return None
    return float(store.times(np.arange(len(store))).min())


def deadlines(store: Store, slots: Array) -> Array:
    """When each image expires. A vacant slot never does."""
    settings, is_labelled = store.settings, store.truth.counts[slots] != ABSENT
    keeps = np.where(is_labelled, settings.keep_for or math.inf, shortest_keep(settings))
    times: Array = first_arrivals(store.detections, store.truth, slots) + keeps
    return times


def addresses_of(store: Store, slots: Array) -> Array:
    """Where every version of those rising slots is in the log, rising."""
    replaced_slots, replaced = store.past.replaced.T
    current = [side.addresses[slots] for side in store.sides.values()]
    addresses = distinct(np.concatenate([*current, replaced[among(replaced_slots, slots)]]))
    nonzero: Array = addresses[addresses > 0]
    return nonzero


def slots_at(store: Store, addresses: Array) -> Array:
    """The images that have a side at one of those rising addresses."""
    sides = store.sides.values()
    return where(np.any([among(side.addresses[: len(store)], addresses) for side in sides], 0))


def occupied(store: Store) -> Array:
    return where(np.logical_or(*(side.counts != ABSENT for side in store.sides.values())))


def remove(store: Store, slots: Array) -> None:
    """Vacate some rising slots."""
    store.scored_bytes -= store.weight_of(slots)
    store.image_ids.remove(slots)
    for side in store.sides.values():
        side.erase(slots)
    for key, attribute in list(store.attributes.items()):
        if not attribute.erase(slots):
            del store.attributes[key]
    for summaries in store.summaries.values():
        summaries.forget(slots)
    replaced = store.past.replaced
    store.past.replaced = replaced[~among(replaced[:, 0], slots)]
    store.journal.add(slots, len(store))
    if len(store) - store.image_ids.count > _MOST_VACANT_SHARE * len(store):
        _close_gaps(store)


def purge(store: Store) -> None:
    """Free what removed images have left behind. A vacant slot then holds nothing of them."""
    store.image_ids.unrank_vacant()
    for summaries in store.summaries.values():
        summaries.drop_garbage()
    for side in store.sides.values():
        if side.drop_garbage():
            store.journal.forget()  # views hold the numbers of rows


def _close_gaps(store: Store) -> None:
    kept = occupied(store)
    store.image_ids.keep(kept)
    for side in store.sides.values():
        side.keep(kept)
    for attribute in store.attributes.values():
        attribute.keep(kept)
    store.summaries = {cut: summaries.take(kept) for cut, summaries in store.summaries.items()}
    if store.settings.normalized:
        store.scales = store.scales[kept]
    replaced = store.past.replaced
    replaced[:, 0] = kept.searchsorted(replaced[:, 0])
    store.journal.forget()

"""Views: rankings derived from the store, which catch up with it when asked."""

import numpy as np

from .average_precision import sweep
from .kernels.layout import BUCKETS, Array
from .kernels.sweep import Integration, Swept
from .matching import Matching, match, object_counts
from .query import Filter
from .ranking import Ranking, rank
from .store import Store


def _rank_images(store: Store, matching: Matching, images: Array) -> Ranking:
    matches = match(store, matching, store.image_ids.in_order(images))
    side = store.detections
    return rank(matches.outcomes, matches.hit_of, side.classes, side.values, len(store.classes))


class View:
    """Some images, matched under one rule and ranked."""

    def __init__(self, store: Store, matching: Matching, images: Array) -> None:
        self.matching = matching
        self.ranking = _rank_images(store, matching, images)
        self.objects = object_counts(store, matching, images)
        self._swept: tuple[Integration, Swept] | None = None

    def update(self, store: Store, images: Array, stale: Array, fresh: Array) -> None:
        """Drop the images in the mask `stale` and add `fresh`, to end up holding `images`."""
        ranking, classes = self.ranking, len(store.classes)
        ranking.widen(classes)
        if stale.any():
            ranking.remove(stale)
            self.objects = object_counts(store, self.matching, images)
        else:
            held, self.objects = self.objects, object_counts(store, self.matching, fresh)
            self.objects[: len(held)] += held
        new = _rank_images(store, self.matching, fresh)
        ranking.merge(new, store.detections.values, store.image_ids.ranks())
        self._swept = None

    def swept(self, rule: Integration) -> Swept:
        if self._swept is None or self._swept[0] is not rule:
            buckets = BUCKETS if self.matching.size_buckets else 1
            ranked = self.ranking.ranked(self.objects)
            self._swept = rule, sweep(ranked, rule, len(self.matching.iou), buckets)
        return self._swept[1]


class Views:
    """The most recently used views, each with the version of every image that it holds."""

    MOST = 16
    MOST_COPIES = 4  # of the session's detections, over all views

    def __init__(self, store: Store) -> None:
        self._store = store
        self._layout = store.layout
        self._kept: dict[tuple[Matching, Filter], tuple[View, Array]] = {}
        self.nbytes = 0

    def current(self, matching: Matching, wanted: Filter, images: Array) -> View:
        store = self._store
        if self._layout != store.layout:
            self._layout, self._kept = store.layout, {}
        versions = np.zeros(len(store), np.int32)
        versions[images] = store.versions[images]
        # Taken out while it changes, so that a failure leaves no half-updated view behind.
        view, held = self._kept.pop((matching, wanted), (None, versions[:0]))
        changed = versions != 0
        changed[: len(held)] = versions[: len(held)] != held
        fresh = (changed & (versions != 0)).nonzero()[0]
        if view is None or 3 * len(fresh) > len(images):
            del view
            view = View(store, matching, images)
        elif changed.any() or len(view.objects) < len(store.classes):
            view.update(store, images, changed[: len(held)] & (held != 0), fresh)
        self._kept[matching, wanted] = view, versions
        self._trim()
        return view

    def _trim(self) -> None:
        kept, most_rows = self._kept, self.MOST_COPIES * self._store.detections.used + 1_000_000
        while len(kept) > self.MOST or sum(len(v.ranking) for v, _ in kept.values()) > most_rows:
            del kept[next(iter(kept))]
        self.nbytes = sum(
            view.ranking.nbytes + held.nbytes + 700 * len(view.objects)
            for view, held in kept.values()
        )

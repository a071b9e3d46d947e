"""Views: rankings derived from the store, which catch up with it when asked."""

import sys

import numpy as np

from boxscore.model.inputs import Array

from ..runtime.arrays import among, distinct
from ..runtime.work import rows_at_once, rows_in_views
from ..store.store import Store
from .matching import Matches, ObjectStates, parts_of
from .outcomes import AT_OPERATING_POINT
from .ranking import Ranking
from .rule import Rule
from .selection import Filter
from .sweep import Integration, Swept, sweep

_BYTES_PER_CLASS = 700  # its object counts and swept figures
_FEW_IMAGES = 256  # quicker to match again than to update


class View:
    """Some images, matched under one rule and ranked."""

    def __init__(self, store: Store, rule: Rule, images: Array) -> None:
        self._store, self.rule, self.images = store, rule, images
        self.position = store.journal.position
        first, *others = parts_of(store, images, sys.maxsize)
        self.ranking, self.object_counts = self._ranked(first)
        self._swept: tuple[Integration, Swept] | None = None
        if others:  # now, while moving the ranking costs little
            rows = int(store.detections.counts_of(images).sum())
            self.ranking.reserve(rows, rows // 4)
        for part in others:
            self._add(part)

    @property
    def nbytes(self) -> int:
        return self.ranking.nbytes + self.images.nbytes + _BYTES_PER_CLASS * len(self.object_counts)

    @property
    def objects(self) -> Array:
        """By class: those that can be missed at the operating point."""
        return self.object_counts[:, AT_OPERATING_POINT]

    @property
    def objects_by_size(self) -> Array:
        """[class, size bucket]"""
        return self.object_counts[:, :AT_OPERATING_POINT]

    def _ranked(self, images: Array) -> tuple[Ranking, Array]:
        store = self._store
        matches = Matches(store, self.rule, store.image_ids.in_order(images))
        scores, classes = store.detections.values, len(store.classes)
        ranking = Ranking(matches.outcomes, matches.hit_of, matches.classes, scores, classes)
        return ranking, matches.object_counts

    def _add(self, images: Array) -> None:
        store, (new, counts) = self._store, self._ranked(images)
        counts[: len(self.object_counts)] += self.object_counts
        self.object_counts, self._swept = counts, None
        self.ranking.widen(len(counts))
        self.ranking.merge(new, store.detections.values, store.image_ids.ranks(self.images))

    def catch_up(self, images: Array, *, slides: bool) -> bool:
        """Come to hold those rising slots. False if it is quicker to start again.

        If the filter `slides`, images come and go although they have not changed.
        """
        store, changed = self._store, self._store.journal.since(self.position)
        if changed is None:
            return False
        if slides and images is not self.images:
            changed = distinct(np.concatenate([changed, np.setxor1d(self.images, images, True)]))
        stale, fresh = changed[among(changed, self.images)], changed[among(changed, images)]
        if len(stale) or len(fresh) or len(self.object_counts) < len(store.classes):
            if 3 * len(fresh) > len(images) or len(images) <= _FEW_IMAGES:
                return False
            if len(stale):
                self._remove(stale)
            self.images = images
            for part in parts_of(store, fresh, rows_at_once()):
                self._add(part)
        self.images, self.position = images, store.journal.position
        return True

    def _remove(self, stale: Array) -> None:
        is_stale = np.zeros(len(self._store), np.bool_)
        is_stale[stale] = True
        self.ranking.remove(is_stale)
        others = self.images[~is_stale[self.images]]
        self.object_counts = ObjectStates(self._store, self.rule).prepare(others)

    def swept(self, integration: Integration) -> Swept:
        if self._swept is None or self._swept[0] is not integration:
            ranked, rule = self.ranking.ranked(self.object_counts), self.rule
            swept = sweep(ranked, integration, len(rule.iou), len(rule.size_buckets))
            self._swept = integration, swept
        return self._swept[1]


class Views:
    """The most recently used views."""

    MOST = 16
    MOST_COPIES = 4  # of the session's detections, over all views
    SPARE_ROWS = 1_000_000

    def __init__(self, store: Store) -> None:
        self._store = store
        self._kept: dict[tuple[Rule, Filter], View] = {}
        self.nbytes = 0

    def current(self, rule: Rule, wanted: Filter, images: Array) -> View:
        slides = wanted.last is not None or wanted.since is not None
        if wanted.since is not None and wanted.until is None:
            wanted = wanted._replace(since=0.0)  # "the last hour" is one view, whenever it is asked
        # Taken out while it changes, so that a failure leaves no half-updated view behind.
        view = self._kept.pop((rule, wanted), None)
        if view is None or not view.catch_up(images, slides=slides):
            del view
            self._make_room(images)
            view = View(self._store, rule, images)
        self._kept[rule, wanted] = view
        self.nbytes = sum(view.nbytes for view in self._kept.values())
        return view

    def _make_room(self, images: Array) -> None:
        if not (kept := self._kept):
            return
        side = self._store.detections
        most_rows = min(self.MOST_COPIES * side.used + self.SPARE_ROWS, rows_in_views())
        most_rows -= int(side.counts_of(images).sum())
        while kept and (
            len(kept) >= self.MOST or sum(len(v.ranking) for v in kept.values()) > most_rows
        ):
            del kept[next(iter(kept))]

    def clear(self) -> None:
        self._kept, self.nbytes = {}, 0

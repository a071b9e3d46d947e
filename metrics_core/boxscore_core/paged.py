"""A scoreboard whose rows are in a log, and in memory only while queries score them."""

import time
from collections.abc import Sequence
from copy import copy
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from boxscore.model.errors import InvalidArgument, LimitExceeded
from boxscore.model.inputs import Array, Batch
from boxscore.model.queries import QUERIES
from boxscore.model.results import ImageCounts, SessionSettings

from .ingest.admission import Admission, ImageTotals
from .ingest.arrivals import own_or
from .ingest.paging import load_rows, records_of, rows_at, summarise_arriving
from .metrics.groups import quality
from .metrics.recent import Recent, newest, recent
from .runtime.arrays import distinct
from .scoreboard import Scoreboard, image_counts
from .shape_warmup import warm_up_shape
from .store import retention
from .store.hashed import hashes_of
from .store.records import Records, restore
from .store.side import ON_DISK, weights_of
from .store.snapshot import Snapshot
from .store.store import Archive
from .store.summaries import Cut

_MOST_FOR_A_SNAPSHOT = 0.05  # of the budget: a slow reader would keep larger rows in memory


class Departure(NamedTuple):
    """Some images that expire, as a log names them."""

    addresses: Array  # rising, of all their versions
    id_hashes: Array


class Cost(NamedTuple):
    """What a write would add."""

    images: int
    scored_bytes: int
    has_detections: bool


class Pulse(NamedTuple):
    revision: int
    finished: bool
    images: ImageCounts
    quality: dict[str, Any]  # of the newest scored images
    recent: Recent


class PagedScoreboard(Scoreboard):
    """An address says where in the log an image was written. Later writes have higher ones."""

    def __init__(self, settings: SessionSettings, archive: Archive, row_budget: int) -> None:
        super().__init__(settings)
        warm_up_shape(settings.geometry)
        self._store.archive, self._row_budget = archive, row_budget
        # Kept up to date, to be read without the lock.
        self.stored_bytes = self.record_bytes = self._derived_bytes = 0

    @property
    def nbytes(self) -> int:
        return self.stored_bytes + self._derived_bytes

    @property
    def scored_bytes(self) -> int:
        """What the rows of all the labelled images take, once they are in memory."""
        return self._store.scored_bytes

    def _note_size(self) -> None:
        self._derived_bytes = self._views.nbytes + self._selections.nbytes
        self.stored_bytes = self._store.nbytes
        sides = self._store.sides.values()
        self.record_bytes = self.stored_bytes - sum(side.row_bytes for side in sides)

    def _take_rows(self, admission: Admission, slots: Array) -> None:
        store = self._store
        _, is_labelled = store.holds(slots)
        for side, _ in admission.sides:
            accepted = admission.accepted_of(side)
            store.hold(side, accepted & is_labelled, slots)
            if side.name == "detections" and (away := accepted & ~is_labelled).any():
                summaries = summarise_arriving(store, self._geometry, self.cut, side, away)
                store.summaries_at(self.cut).put(slots[away], summaries)

    def _require_rows(self, slots: Array) -> None:
        store = self._store
        weights = [s.weights[slots[s.starts[slots] == ON_DISK]] for s in store.sides.values()]
        if not any(map(len, weights)):
            return
        lacking = sum(int(some.sum()) for some in weights)
        if lacking + self.stored_bytes - self.record_bytes > self._row_budget:
            if (needed := store.weight_of(slots)) > self._row_budget:
                raise LimitExceeded(
                    f"these images' boxes take {needed >> 20:,} MiB, which the server's memory "
                    "budget lacks: ask about fewer with last, since or where, or raise --memory"
                )
            self.drop_rows()
        load_rows(store, self._geometry, slots)
        self._note_size()

    def drop_rows(self) -> None:
        """Keep only what a write needs."""
        with self._lock:
            self.drop_derived()
            for side in self._store.sides.values():
                side.drop_rows()
            self._note_size()

    def snapshot(self) -> Snapshot:
        with self._lock:
            apart = self._store.apart(0)
            apart.classes = copy(apart.classes)  # which writes go on adding to
            snapshot = Snapshot(self._store, partial(rows_at, apart, self._geometry))
            if self.scored_bytes > self._row_budget * _MOST_FOR_A_SNAPSHOT:
                snapshot.drop_rows()
            return snapshot

    def cost(self, admission: Admission) -> Cost:
        store, (detected, labelled) = self._store, admission.accepted
        slots = store.image_ids.find(admission.batch.image_ids)
        _, was_labelled = store.holds(slots)
        scored_bytes = sum(
            int(weights_of(side)[admission.accepted_of(side) & (labelled | was_labelled)].sum())
            for side, _ in admission.sides
        )
        scored_bytes += int(
            store.detections.weights[slots[labelled & ~was_labelled & (slots >= 0)]].sum()
        )
        images = int(np.count_nonzero((slots < 0) & (detected | labelled)))
        return Cost(images, scored_bytes, has_detections=bool(detected.any()))

    def records_of(self, admission: Admission, addresses: Array, cut: Cut) -> Records:
        return records_of(self._store, self._geometry, cut, admission, addresses)

    def reserve(self, images: int) -> None:
        with self._lock:
            self._store.reserve(len(self._store), images)

    def restore(self, records: Records) -> None:
        with self._lock:
            restore(self._store, records, self.cut)
            self.expires_at = 0.0
            self._note_size()

    def has_due(self, ids: Sequence[str]) -> bool:
        """Whether any of those images has outlived its time."""
        if self.expires_at > (now := time.time()):
            return False
        slots = self._store.image_ids.find(list(ids))
        return bool((retention.deadlines(self._store, slots[slots >= 0]) <= now).any())

    def departure(self, slots: Array) -> Departure:
        ids = self._store.image_ids.at(slots)
        return Departure(retention.addresses_of(self._store, slots), hashes_of(ids))

    def totals(self, slots: Array) -> ImageTotals:
        detected, labelled = self._store.holds(slots)
        return ImageTotals(*(int(mask.sum()) for mask in (detected, labelled, detected & labelled)))

    def slots_at(self, addresses: Array) -> Array:
        return retention.slots_at(self._store, distinct(addresses))

    def addresses(self, *, but: Array | None = None) -> Array:
        """Of every version of every image, but for some slots; in no order."""
        store = self._store
        is_kept = np.ones(len(store), np.bool_)
        if but is not None:
            is_kept[but] = False
        slots, replaced = store.past.replaced.T
        current = [side.addresses[: len(store)][is_kept] for side in store.sides.values()]
        addresses = np.concatenate([*current, replaced[is_kept[slots]]])
        nonzero: Array = addresses[addresses > 0]
        return nonzero

    def pulse(self, *, seconds: float, tag: str, most: int) -> Pulse:
        with self._lock:
            request = QUERIES["tags"].request()
            scope = self._scope(request, self._settings({}))
            images = newest(scope, scope.images, seconds)
            try:
                self._require_rows(images)
                figures = quality(
                    scope if len(images) == len(scope.images) else scope.narrowed(images)
                )
            except (InvalidArgument, LimitExceeded):  # as when sizes are lacking; the rest stands
                figures = {}
            found = recent(scope, seconds=seconds, tag=tag, most=most)
            self._note_size()
            return Pulse(self.revision, self.finished, image_counts(scope), figures, found)

    def admit_logged(self, batch: Batch, accepted: Array, arrivals: Array) -> Admission:
        admission = self.admit(batch, accepted)
        admission.batch.arrivals = own_or(batch.arrivals, arrivals)
        return admission

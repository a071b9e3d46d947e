"""What a metric is computed from: one query over one state of the store."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from .errors import Cancelled, InvalidInput
from .kernels.geometry import gather_boxes
from .kernels.layout import THRESHOLDS_PER_WORD, Array
from .kernels.matching import AT_OPERATING_POINT
from .kernels.sweep import Swept
from .matching import Matching
from .query import Query
from .record import Keyed, Record, listed
from .selection import Selection
from .store import Store, StoredSide
from .views import View, Views

T = TypeVar("T")


class _once(Generic[T]):
    """functools.cached_property, without the lock that all instances share before Python 3.12."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute

    def __get__(self, scope: Any, _: type | None = None) -> T:
        value = scope.__dict__[self._compute.__name__] = self._compute(scope)
        return value


@dataclass
class Scope:
    store: Store
    query: Query
    selection: Selection
    views: Views | None  # None for a set of images that will not be asked about again
    cancelled: Callable[[], bool]

    @property
    def images(self) -> Array:
        return self.selection.scored

    def narrowed(self, scored: Array) -> "Scope":
        return Scope(self.store, self.query, Selection(scored, scored, 0, 0), None, self.cancelled)

    def stop_if_cancelled(self) -> None:
        if self.cancelled():
            raise Cancelled("the caller cancelled the query")

    @_once
    def in_pixels(self) -> bool:
        store = self.store
        return not store.config.normalized or bool(store.number("width", self.images).all())

    def matching(self, first_threshold: int = 0) -> Matching:
        query = self.query
        if query.protocol.side_padding and not self.in_pixels:
            raise InvalidInput(
                f"protocol {query.protocol_name} adds a pixel to each side, so normalised boxes "
                "need every image's size"
            )
        return Matching.of(query, query.iou[first_threshold:][:THRESHOLDS_PER_WORD])

    def _view(self, first_threshold: int) -> View:
        matching = self.matching(first_threshold)
        if self.views is None:
            return View(self.store, matching, self.images)
        return self.views.current(matching, self.query.filter, self.images)

    @_once
    def view(self) -> View:
        return self._view(0)

    def threshold_views(self) -> list[View]:
        """Views that between them hold all the query's thresholds."""
        views = [self.view]
        for first in range(THRESHOLDS_PER_WORD, len(self.query.iou), THRESHOLDS_PER_WORD):
            self.stop_if_cancelled()
            views.append(self._view(first))
        return views

    @_once
    def swept(self) -> Swept:
        parts = [view.swept(self.query.protocol.integration) for view in self.threshold_views()]
        if len(parts) == 1:
            return parts[0]
        ap, found, early = zip(*parts, strict=True)
        return Swept(np.concatenate(ap, 2), np.concatenate(found, 2), np.sum(early, 0))

    @property
    def objects(self) -> Array:
        """By class: the objects that can be missed."""
        return self.view.objects[:, AT_OPERATING_POINT]

    @_once
    def counts(self) -> Array:
        """[class, 3]: true positives, false positives, and detections over the cap."""
        return self.view.ranking.count(self.store.detections.values, self.query.lowest_score)

    @_once
    def scores(self) -> Array:
        """The view's scores, in rank order."""
        return self.store.detections.values_at(self.view.ranking.outcomes.rows)

    def counted_objects(self) -> tuple[Array, Array]:
        """The rows of the objects that can be missed, and their images."""
        truth = self.store.truth
        rows, images = truth.rows_of(self.images), truth.images_of(self.images)
        counted = truth.flags[rows] & self.query.ignored_flags == 0
        return rows[counted], images[counted]

    def boxes(self, side: StoredSide, images: Array, rows: Array) -> Array:
        """(rows, 4) as xywh, in pixels wherever the image's size is known."""
        xywh = np.empty((len(rows), 4))
        gather_boxes(
            self.store.scene(), side.rows(), images.astype(np.int64), rows.astype(np.int64), xywh
        )
        return xywh

    @_once
    def listed_classes(self) -> Array:
        """The classes that answers list, by label: all declared, or else those in these images."""
        store = self.store
        order = store.classes.by_label
        if store.config.classes:
            return order
        seen = (self.view.objects[:, AT_OPERATING_POINT] > 0) | (
            np.diff(self.view.ranking.bounds) > 0
        )
        if not seen.all():
            seen[store.truth.classes[store.truth.rows_of(self.images)]] = True
        listed: Array = order[seen[order]]
        return listed

    def per_class(self, classes: Array | None = None, **columns: Array | list[Any]) -> Keyed:
        """A row a class. An array is indexed by class; a list already follows `classes`."""
        classes = self.listed_classes if classes is None else classes
        table = self.store.classes
        labels = table.labels[classes].tolist()
        names = list(map(table.name, labels))
        values = [c if isinstance(c, list) else listed(c[classes]) for c in columns.values()]
        fields = ("label", "name", *columns)
        rows = [
            Record(zip(fields, row, strict=False))
            for row in zip(labels, names, *values, strict=True)
        ]
        return Keyed(zip(names if table.names else labels, rows, strict=True))

"""The latest stretch of a stream, for monitoring. Time here is arrival, which no camera can set."""

from typing import Any, NamedTuple

import numpy as np

from boxscore.model.inputs import Array

from ..engine.scope import Scope
from ..runtime.arrays import among
from ..store.store import first_arrivals
from ..store.summaries import FIRST_LABEL_CELL
from .groups import commonest_first, images_by_value, total_latency
from .signals import Signals

_SAMPLED_IMAGES = 2_000  # to find the commonest classes


class Recent(NamedTuple):
    overall: dict[str, Any]
    by_value: dict[str, dict[str, Any]]  # of the tag
    values_left_out: int
    by_class: dict[str, int]  # detections


def newest(scope: Scope, images: Array, seconds: float) -> Array:
    """Those within so many seconds of the last to arrive."""
    arrivals = first_arrivals(scope.store.detections, scope.store.truth, images)
    found: Array = images[arrivals > arrivals.max(initial=0) - seconds]
    return found


def recent(scope: Scope, *, seconds: float, tag: str, most: int) -> Recent:
    """Values and classes are chosen from all that is kept, so one that falls silent stays."""
    store, detected = scope.store, scope.selection.detected()
    window = newest(scope, detected, seconds)
    signals = Signals(scope, window)

    def figures(images: Array) -> dict[str, Any]:
        within = images[among(images, window)]
        return signals.of(within) | {
            "images": len(within),
            "latency": total_latency(store, within),
            "newest": float(store.detections.arrivals[images].max()) if len(images) else None,
        }

    by_value, left_out = {}, 0
    if (column := store.named("tags").get(tag)) is not None:
        codes = column.read(detected)
        used = commonest_first(codes)
        common = np.sort(used[:most])
        groups = images_by_value(column, detected[among(codes, common)])
        by_value = {value: figures(images) for value, images in groups.items()}
        left_out = len(used) - len(common)

    def by_class(images: Array) -> Array:
        (row,) = Signals(scope, images).histograms(images, np.zeros_like(images), 1)
        counts: Array = row[FIRST_LABEL_CELL:]
        return counts

    counts, listed = by_class(window), np.arange(len(scope.classes.order))
    if len(listed) > most:
        usual = by_class(detected[:: len(detected) // _SAMPLED_IMAGES + 1])
        listed = np.argsort(-usual, kind="stable")[:most]
    names = scope.classes.names(scope.classes.order[listed])
    detections = dict(zip(names, counts[listed].tolist(), strict=True))
    return Recent(figures(detected), by_value, left_out, detections)

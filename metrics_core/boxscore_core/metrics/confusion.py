"""The confusion matrix: detections matched to objects of any class."""

from typing import NamedTuple

import numpy as np

from ..kernels.layout import IGNORED, PARTNER, TRUE_POSITIVE, Array
from ..matching import match
from ..record import Record
from ..scope import Scope


class Pairs(NamedTuple):
    truth: Array  # the class of each matched object
    predicted: Array  # and of its detection
    detections: Array  # by class: all that count, matched or not


def match_across_classes(scope: Scope, images: Array) -> Pairs:
    store = scope.store
    matching = scope.matching()._replace(iou=(), size_buckets=False, across_classes=True)
    matches = match(store, matching, images)
    rows, _, kinds, hits = matches.outcomes
    counted = kinds & IGNORED == 0
    if scope.query.score_threshold is not None:
        counted &= store.detections.values_at(rows) >= scope.query.score_threshold
    classes = store.detections.classes.take(rows)
    paired = (counted & (kinds & TRUE_POSITIVE != 0)).nonzero()[0]
    truth = store.truth.classes[hits[matches.hit_of[paired], PARTNER]]
    return Pairs(
        truth, classes[paired], np.bincount(classes[counted], minlength=len(store.classes))
    )


def box_confusion(scope: Scope) -> Record:
    objects = scope.store.truth.classes[scope.counted_objects()[0]]
    return sparse_matrix(scope, match_across_classes(scope, scope.images), objects)


def sparse_matrix(scope: Scope, pairs: Pairs, objects: Array) -> Record:
    """Cells as (truth, predicted, count). The index after the last class is the background."""
    table = scope.store.classes
    missed = np.bincount(objects, minlength=len(table))
    classes = table.by_label
    if not table.names:
        classes = classes[(missed + pairs.detections)[classes] > 0]
    background = len(classes)
    index = np.zeros(len(table), np.int64)
    index[classes] = np.arange(background)

    side = background + 1
    cells, counts = np.unique(
        index[pairs.truth] * side + index[pairs.predicted], return_counts=True
    )
    missed -= np.bincount(pairs.truth, minlength=len(table))
    spurious = pairs.detections - np.bincount(pairs.predicted, minlength=len(table))
    edge = np.arange(background)
    cells = np.concatenate([cells, edge * side + background, background * side + edge])
    counts = np.concatenate([counts, missed[classes], spurious[classes].clip(0)])
    kept = np.argsort(cells)
    kept = kept[counts[kept] > 0]
    labels = table.labels[classes].tolist()
    return Record(
        labels=labels,
        names=list(map(table.name, labels)),
        truth=(cells[kept] // side).tolist(),
        predicted=(cells[kept] % side).tolist(),
        counts=counts[kept].tolist(),
    )

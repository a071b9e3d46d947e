"""The error breakdown of TIDE (Bolya et al., 2020): what fixing each kind of error would regain."""

import numpy as np

from ..average_precision import sweep
from ..kernels.diagnosis import CLASSIFICATION, CORRECT, LOCALIZATION
from ..kernels.layout import BUCKETS, FOUND, HIT, IGNORED, OVER_CAP, Array
from ..kernels.sweep import Ranked
from ..matching import allocate_outcomes
from ..ranking import as_words, rank
from ..record import Record, mean
from ..scope import Scope
from .diagnosis import ERROR_NAMES, Diagnosis


class _Oracle:
    """One ranking of all detections, with a relabelled copy of each that a new class fixes."""

    def __init__(self, scope: Scope, found: Diagnosis, relabelled: Array) -> None:
        store = scope.store
        self._scope = scope
        self.sources = np.insert(np.arange(len(found.rows)), relabelled, relabelled)
        self.copies = np.zeros(len(self.sources), np.bool_)
        self.copies[relabelled + np.arange(len(relabelled))] = True
        classes = store.detections.classes.take(found.rows.take(self.sources))
        classes[self.copies] = store.truth.classes[found.objects[relabelled]]
        rows = allocate_outcomes(len(classes), 0)
        rows.rows[:], rows.kinds[:] = np.arange(len(classes)), 0
        scores = found.scores.take(self.sources)
        self._ranking = rank(rows, rows.images, classes, scores, len(store.classes))
        order = self._ranking.outcomes.rows
        self.sources, self.copies = self.sources.take(order), self.copies.take(order)

    def mean_ap(self, true: Array, false: Array, objects: Array) -> float | None:
        bounds, places = self._ranking.bounds, true.nonzero()[0]
        outcomes = allocate_outcomes(len(true), len(places))
        outcomes.kinds[:] = false
        outcomes.kinds[places] = HIT | 1
        outcomes.hits[:] = 0
        outcomes.hits[:, FOUND] = 1
        counts = np.zeros((len(objects), BUCKETS + 1), np.int64)
        counts[:, 0] = objects
        ranked = Ranked(
            as_words(outcomes.kinds), outcomes.hits, bounds, places.searchsorted(bounds), counts
        )
        ap = sweep(ranked, self._scope.query.protocol.integration, 1, 1).ap[:, 0, 0]
        # TIDE gives a class that has only false positives an AP of 0.
        ap[(objects == 0) & (np.diff(false.nonzero()[0].searchsorted(bounds)) > 0)] = 0
        return mean(ap[self._scope.store.classes.by_label])


def errors(scope: Scope, *, background_iou: float | None = None) -> Record:
    store, found = scope.store, Diagnosis(scope, scope.images, background_iou)
    kinds = np.where(found.kinds & OVER_CAP, np.uint8(len(ERROR_NAMES)), found.errors)

    # An object that nothing matched goes to the best-scoring detection that a fix would give it.
    free = np.zeros(store.truth.used, np.bool_)
    free[scope.counted_objects()[0]] = True
    objects = np.bincount(store.truth.classes[free.nonzero()[0]], minlength=len(store.classes))
    free[found.partners[kinds == CORRECT]] = False
    near = ((kinds == CLASSIFICATION) | (kinds == LOCALIZATION)).nonzero()[0]
    near = near[free[found.objects[near]]]
    near = near[np.argsort(-found.scores[near], kind="stable")]
    claimed, first = np.unique(found.objects[near], return_index=True)
    fixable = np.zeros(len(kinds), np.bool_)
    fixable[near[first]], free[claimed] = True, False
    missed = np.bincount(store.truth.classes[free.nonzero()[0]], minlength=len(objects))

    oracle = _Oracle(scope, found, (fixable & (kinds == CLASSIFICATION)).nonzero()[0])
    kind, moved = kinds.take(oracle.sources), fixable.take(oracle.sources)
    true = kind == CORRECT
    false = ~true & ~oracle.copies & (found.kinds.take(oracle.sources) & (IGNORED | OVER_CAP) == 0)
    base = oracle.mean_ap(true, false, objects)

    def row(count: int, fixed: float | None) -> Record:
        gain = None if base is None or fixed is None else max(fixed - base, 0.0)
        return Record(count=int(count), delta_ap=gain)

    answer = Record(ap=base, background_iou=found.background_iou)
    counts = np.bincount(kinds[found.kinds & IGNORED == 0], minlength=len(ERROR_NAMES))
    gained = {CLASSIFICATION: oracle.copies, LOCALIZATION: moved & (kind == LOCALIZATION)}
    for error, name in list(enumerate(ERROR_NAMES))[1:]:
        fixed = oracle.mean_ap(true | gained.get(error, False), false & (kind != error), objects)
        answer[name] = row(counts[error], fixed)
    answer["missed"] = row(missed.sum(), oracle.mean_ap(true, false, objects - missed))
    return answer

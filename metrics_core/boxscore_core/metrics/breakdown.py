"""The error breakdown of TIDE (Bolya et al., 2020): what fixing each kind of error would regain."""

import numpy as np

from ..average_precision import sweep
from ..kernels.diagnosis import CLASSIFICATION, CORRECT, LOCALIZATION
from ..kernels.layout import BUCKETS, FLIPPED, FOUND, HIT, IGNORED, OVER_CAP, Array, Outcomes
from ..kernels.sweep import Ranked
from ..matching import allocate_outcomes
from ..ranking import as_words, rank
from ..record import Record, mean
from ..scope import Scope
from .diagnosis import ERROR_NAMES, Diagnosis

# Beside a detection's error, in its byte: it counts as false; a fix makes it true; it is a copy.
_ERROR, _FALSE, _FIXABLE, _COPY = 7, 8, 32, 64


class _Oracle:
    """One ranking of all detections, with a relabelled copy of each that a new class fixes."""

    def __init__(self, scope: Scope, found: Diagnosis, codes: Array) -> None:
        self._scope, store = scope, scope.store
        moved = (codes & (_ERROR | _FIXABLE) == CLASSIFICATION | _FIXABLE).nonzero()[0]
        classes = store.detections.classes.take(found.rows)
        classes = np.insert(classes, moved, store.truth.classes[found.objects[moved]])
        scores = np.insert(found.scores, moved, found.scores[moved])
        rows = np.arange(len(scores), dtype=np.int32)
        codes = np.insert(codes, moved, CLASSIFICATION | _COPY)
        source = Outcomes(rows, rows, codes, np.empty((0, 3), np.int64))
        self._ranking = rank(source, rows, classes, scores, len(store.classes))
        self.codes = self._ranking.outcomes.kinds

    def mean_ap(self, true: Array, false: Array, objects: Array) -> float | None:
        bounds, places = self._ranking.bounds, true.nonzero()[0]
        _, _, kinds, hits = allocate_outcomes(len(true), len(places))
        kinds[:], kinds[places] = false, HIT | 1
        hits[:, FOUND], hits[:, FLIPPED] = 1, 0
        counts = np.zeros((len(objects), BUCKETS + 1), np.int64)
        counts[:, 0] = objects
        ranked = Ranked(as_words(kinds), hits, bounds, places.searchsorted(bounds), counts)
        ap = sweep(ranked, self._scope.query.protocol.integration, 1, 1).ap[:, 0, 0]
        for label in (objects == 0).nonzero()[0]:
            if false[bounds[label] : bounds[label + 1]].any():
                ap[label] = 0  # as TIDE has it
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
    free[claimed] = False
    missed = np.bincount(store.truth.classes[free.nonzero()[0]], minlength=len(objects))

    is_false = (kinds != CORRECT) & (found.kinds & (IGNORED | OVER_CAP) == 0)
    codes = kinds | is_false * np.uint8(_FALSE)
    codes[near[first]] |= _FIXABLE
    oracle = _Oracle(scope, found, codes)
    kind, true, false = oracle.codes & _ERROR, oracle.codes == CORRECT, oracle.codes & _FALSE != 0
    base = oracle.mean_ap(true, false, objects)

    def row(count: int | np.integer, fixed: float | None) -> Record:
        gain = None if base is None or fixed is None else max(fixed - base, 0.0)
        return Record(count=int(count), delta_ap=gain)

    answer = Record(ap=base, background_iou=found.background_iou)
    gained = {CLASSIFICATION: _COPY, LOCALIZATION: _FIXABLE}
    for error, name in list(enumerate(ERROR_NAMES))[1:]:
        own = kind == error
        now_true = true | own & (oracle.codes & gained.get(error, 0) != 0)
        answer[name] = row(
            np.count_nonzero(own & false), oracle.mean_ap(now_true, false > own, objects)
        )
    answer["missed"] = row(missed.sum(), oracle.mean_ap(true, false, objects - missed))
    return answer

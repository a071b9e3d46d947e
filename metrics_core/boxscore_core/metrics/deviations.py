"""How far off the boxes and the counts are: mean IoU, and MAE, MSE and RMSE."""

import numpy as np

from ..arrays import run_starts
from ..kernels.layout import HIT, IGNORED, PARTNER, TRUE_POSITIVE, Array
from ..overlap import paired_iou
from ..record import Record, defined, ratio
from ..scope import Scope
from .notices import size_notices

HISTOGRAM_BINS = 20


def _errors(absolute: Array, squared: Array, count: Array | int) -> dict[str, Array]:
    mse = ratio(squared, count)
    return {"mae": ratio(absolute, count), "mse": mse, "rmse": np.sqrt(mse)}


def _overall(columns: dict[str, Array]) -> Record:
    return Record({name: defined(value) for name, value in columns.items()})


def localization(scope: Scope) -> Record:
    """Over true positives. Corner errors are in pixels, over x1, y1, x2 and y2 alike."""
    store, ranking = scope.store, scope.view.ranking
    rows, images, kinds, hits = ranking.outcomes
    places = (kinds & HIT != 0).nonzero()[0]
    true = kinds[places] & TRUE_POSITIVE != 0
    true &= store.detections.values[rows[places]] >= scope.query.lowest_score
    places, objects = places[true], hits[true, PARTNER]
    found = scope.boxes(store.detections, images[places], rows[places])
    real = scope.boxes(store.truth, images[places], objects)
    overlaps = paired_iou(found, real, scope.query.protocol.side_padding)
    offsets = found - real
    offsets[:, 2:] += offsets[:, :2]
    consequence = "Corner errors are in fractions of the image."
    if not scope.in_pixels and store.number("width", scope.images).any():
        offsets, consequence = offsets * np.nan, "Corner errors would mix units, and are undefined."

    classes = store.truth.classes[objects]
    weights = (None, overlaps, np.abs(offsets) @ np.ones(4), np.square(offsets) @ np.ones(4))
    sums = [np.bincount(classes, column, len(store.classes)) for column in weights]

    def figures(count: Array, iou: Array, absolute: Array, squared: Array) -> dict[str, Array]:
        return {"mean_iou": ratio(iou, count), **_errors(absolute, squared, 4 * count)}

    bins = np.minimum((overlaps * HISTOGRAM_BINS).astype(int), HISTOGRAM_BINS - 1)
    return Record(
        _overall(figures(*(column.sum() for column in sums))),
        notices=size_notices(scope, consequence),
        tp=len(places),
        iou_histogram=np.bincount(bins, minlength=HISTOGRAM_BINS).tolist(),
        per_class=scope.per_class(None, tp=sums[0], **figures(*sums)),
    )


def counting(scope: Scope) -> Record:
    """Detections minus objects, in each image; `bias` is the mean of that difference."""
    store, ranking, images = scope.store, scope.view.ranking, len(scope.images)
    counted = ranking.outcomes.kinds & IGNORED == 0
    if scope.query.score_threshold is not None:
        counted &= scope.scores >= scope.query.score_threshold
    detected = ranking.outcomes.images[counted]
    rows, labelled = scope.counted_objects()
    surplus = np.bincount(detected, minlength=len(store)) - np.bincount(
        labelled, minlength=len(store)
    )

    # One sorted key a box: class, image, and a last bit for which side it is.
    objects = store.truth.classes[rows].astype(np.int64)
    keys = np.concatenate(
        [ranking.classes()[counted] << 32 | detected * 2 + 1, objects << 32 | labelled * 2]
    )
    keys.sort()
    starts = run_starts(keys >> 1)
    by_cell = np.add.reduceat((keys & 1) * 2 - 1, starts)
    signed, absolute, squared = (
        np.bincount(keys[starts] >> 32, column, len(store.classes))
        for column in (by_cell, np.abs(by_cell), by_cell**2)
    )
    overall = _errors(np.abs(surplus).sum(), np.square(surplus).sum(), images)
    return Record(
        _overall({**overall, "bias": ratio(surplus.sum(), images)}),
        per_class=scope.per_class(
            None, **_errors(absolute, squared, images), bias=ratio(signed, images)
        ),
    )

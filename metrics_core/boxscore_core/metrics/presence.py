"""Is a class in the picture? The image-level view, which has true negatives."""

from collections.abc import Sequence

import numpy as np

from ..arrays import distinct
from ..kernels.layout import Array
from ..kernels.presence import BEST_OF_ABSENT, BEST_OF_PRESENT, mark_best
from ..record import Record, mean, ratio
from ..scope import Scope
from .separation import Separation, Separations, chosen_classes, curve_points
from .summary import rates


def mark_presence(scope: Scope) -> tuple[Array, Array]:
    """A mark for each row of the view, and how many images hold each class."""
    store, ranking = scope.store, scope.view.ranking
    rows, images = store.truth.rows_of(scope.images), store.truth.images_of(scope.images)
    pairs = distinct(store.truth.classes[rows].astype(np.int64) << 32 | images)
    bounds = pairs.searchsorted(np.arange(len(store.classes) + 1) << 32)
    marks, stamps = np.empty(len(ranking), np.uint8), np.full((len(store), 2), -1, np.int32)
    mark_best(ranking.outcomes.images, ranking.bounds, pairs & 0xFFFFFFFF, bounds, stamps, marks)
    return marks, np.diff(bounds)


def two_by_two(tp: Array, fp: Array, fn: Array, images: int) -> dict[str, Array]:
    tn = images - tp - fp - fn
    columns = {"tp": tp, "fp": fp, "fn": fn, "tn": tn, **rates(tp, fp, fn)}
    del columns["f_beta"]
    return {**columns, "accuracy": ratio(tp + tn, images), "specificity": ratio(tn, tn + fp)}


def presence(
    scope: Scope,
    *,
    classes: Sequence[str | int] | None = None,
    points: int | None = None,
    include_curves: bool = False,
) -> Record:
    chosen, images = chosen_classes(scope, classes), len(scope.images)
    each = curve_points(points, len(chosen))
    marks, holders = mark_presence(scope)
    split = Separations(scope, marks == BEST_OF_PRESENT, marks == BEST_OF_ABSENT)
    tp, fp = np.zeros((2, len(holders)), np.int64)
    auc, pr_auc = np.full((2, len(holders)), np.nan)
    drawn = []
    for number in chosen.tolist():
        right, wrong = split.of_class(number)
        positives = int(holders[number])
        scores = Separation(right, wrong, positives, images - positives - len(wrong))
        tp[number], fp[number] = scores.counts(np.array(-scope.query.lowest_score))
        auc[number], pr_auc[number] = scores.areas().values()
        drawn.append(scores.curve(each, images) if include_curves else None)
    columns = {**two_by_two(tp, fp, holders - tp, images), "auc": auc, "pr_auc": pr_auc}
    shares = {name: values for name, values in columns.items() if values.dtype.kind == "f"}
    return Record(
        {name: mean(values[chosen]) for name, values in shares.items()},
        per_class=scope.per_class(chosen, **columns, curve=drawn),
    )

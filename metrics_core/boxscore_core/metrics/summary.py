"""AP and the counts at the operating point."""

import numpy as np

from ..errors import require
from ..kernels.confidence import sum_confidence_curves
from ..kernels.layout import Array
from ..record import CocoStats, Record, column_means, defined, listed, ratio
from ..scope import Scope
from .notices import class_notices, size_notices


def threshold_index(thresholds: tuple[float, ...], iou: float) -> int | None:
    """Where an IoU stands among thresholds such as COCO's 0.8999999999999999."""
    return next((n for n, threshold in enumerate(thresholds) if abs(threshold - iou) < 1e-9), None)


def rates(tp: Array, fp: Array, fn: Array, *, beta: float = 1.0) -> dict[str, Array]:
    """Precision, recall, F1, and F-beta = (1 + b²)TP / ((1 + b²)TP + b²FN + FP)."""
    weight = beta * beta
    parts = np.array([tp, tp, 2 * tp, (1 + weight) * tp])
    values = ratio(parts, parts + np.array([fp, fn, fp + fn, weight * fn + fp]))
    return dict(zip(("precision", "recall", "f1", "f_beta"), values, strict=True))


def mean_ap(scope: Scope) -> tuple[Record, Array]:
    """mAP, mAP50 and mAP75, and the mAP at each threshold."""
    thresholds, order = scope.query.iou, scope.store.classes.by_label
    # Sums run in order of label, so that no bit of an answer depends on the order of arrival.
    labelled = order[scope.view.objects[order, 0] > 0]
    by_iou = ratio(scope.swept.ap[labelled, 0].sum(0), len(labelled))
    headline = Record(map=defined(by_iou.sum() / len(thresholds)))
    for name, n in _named_thresholds(scope).items():
        headline[f"map{name}"] = None if n is None else defined(by_iou[n])
    return headline, by_iou


def _named_thresholds(scope: Scope) -> dict[int, int | None]:
    return {percent: threshold_index(scope.query.iou, percent / 100) for percent in (50, 75)}


def metrics(scope: Scope, *, beta: float = 1.0, omit_per_class: bool = False) -> Record:
    require(0 < beta < 1e6, "beta", "a positive number", beta)
    thresholds, order = scope.query.iou, scope.store.classes.by_label
    headline, by_iou = mean_ap(scope)
    ap, at = scope.swept.ap[:, 0], _named_thresholds(scope)

    tp, fp = scope.counts[:, 0], scope.counts[:, 1]
    by_class = np.array([tp, fp, scope.objects - tp])
    total = by_class.sum(1)
    every = rates(*np.concatenate([by_class, total[:, None]], 1), beta=beta)
    shares = np.array(list(every.values()))
    all_tp, all_fp, all_fn = total.tolist()
    answer = Record(
        headline,
        by_iou=[
            Record(iou=t, map=value) for t, value in zip(thresholds, listed(by_iou), strict=True)
        ],
        tp=all_tp,
        fp=all_fp,
        fn=all_fn,
        **dict(zip(every, listed(shares[:, -1]), strict=True)),
        beta=beta,
        box_accuracy=all_tp / everything if (everything := all_tp + all_fp + all_fn) else None,
        macro=Record(zip(every, listed(column_means(shares.T[order])), strict=True)),
        yolo=_best_confidence(scope) if scope.query.protocol.reports_best_confidence else None,
        notices=class_notices(scope),
    )
    answer["coco_stats"] = _coco_stats(scope, answer) if scope.query.protocol.size_buckets else None
    if answer.coco_stats:
        answer["notices"] += size_notices(scope, "AP and AR by size are undefined.")
    nowhere = np.full(len(ap), np.nan)
    answer["per_class"] = scope.per_class(
        order[:0] if omit_per_class else None,
        objects=scope.objects,
        ap=ap.sum(1) / len(thresholds),
        **{f"ap{name}": nowhere if n is None else ap[:, n] for name, n in at.items()},
        **dict(zip(("tp", "fp", "fn"), by_class, strict=True)),
        **every,
    )
    return answer


def _coco_stats(scope: Scope, headline: Record) -> CocoStats:
    swept, order = scope.swept, scope.store.classes.by_label
    objects = scope.view.objects[:, [0, 1, 2, 3, 0, 0]]
    found = ratio(np.concatenate([swept.found.sum(2), swept.found_early], 1), objects)
    table = np.concatenate([swept.ap.sum(2), found], 1)[order]
    means = column_means(table) / len(scope.query.iou)
    if not scope.in_pixels:
        means[1:4] = means[5:8] = np.nan
    _, *ap_by_size, ar, small, medium, large, ar1, ar10 = listed(means)
    headlines = headline.map, headline.map50, headline.map75
    return CocoStats._make([*headlines, *ap_by_size, ar1, ar10, ar, small, medium, large])


def _best_confidence(scope: Scope) -> Record | None:
    """Class-mean P and R at the confidence, of 1,000, with the best smoothed class-mean F1."""
    order, view = scope.store.classes.by_label, scope.view
    classes = order[scope.objects[order] > 0]
    if not len(classes):
        return None
    grid, sums = np.linspace(0, 1, 1000), np.zeros((3, 1000))
    rows, _, kinds, _ = view.ranking.outcomes
    scores = scope.store.detections.values
    sum_confidence_curves(
        view.ranking.ranked(view.objects), rows, kinds, scores, classes, grid, sums
    )
    best = np.convolve(np.pad(sums[2], 50, "edge"), np.ones(101), "valid").argmax()
    precision, recall, f1 = (sums[:, best] / len(classes)).tolist()
    return Record(precision=precision, recall=recall, f1=f1, confidence=float(grid[best]))

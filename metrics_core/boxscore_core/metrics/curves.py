"""PR, F1, ROC and FROC curves, and the search for a threshold to deploy."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import numpy as np

from boxscore.model.inputs import Array
from boxscore.model.results import ClassCurves, ClassThresholds, Curves, OperatingPoint, Thresholds

from ..engine.scope import Scope
from ..runtime.arrays import where
from .figures import per_class
from .separation import Separation, Separations, chosen_classes, curve_points

T = TypeVar("T")

_PROBES = (0.5, 0.75, 0.9)  # shares of the true positives


def _measured(
    scope: Scope, classes: Array, measure: Callable[[Separation], T]
) -> tuple[list[T], Separation]:
    """That measure of each class, and the separation of all classes together."""
    ranking, objects = scope.ranking, scope.view.objects.tolist()
    split = Separations(scope, ranking.true_positives(), ranking.false_positives())
    by_class = [measure(Separation(*split.of_class(n), objects[n])) for n in classes.tolist()]
    return by_class, Separation(*split.pooled(), sum(objects))


def curves(
    scope: Scope, *, classes: list[str] | None, points: int | None, omit_per_class: bool
) -> Curves:
    chosen = chosen_classes(scope, classes)[: 0 if omit_per_class else None]
    each, images = curve_points(points, len(chosen) + 1), len(scope.images)
    by_class, overall = _measured(scope, chosen, lambda one: (one.areas(), one.curve(each, images)))
    return Curves(
        **overall.areas()._asdict(),
        curve=overall.curve(curve_points(points, 1), images),
        per_class=per_class(
            scope,
            ClassCurves,
            chosen,
            auc=[areas.auc for areas, _ in by_class],
            pr_auc=[areas.pr_auc for areas, _ in by_class],
            curve=[curve for _, curve in by_class],
        ),
    )


def thresholds(
    scope: Scope, *, min_precision: float | None, min_recall: float | None
) -> Thresholds:
    search = partial(_search, min_precision=min_precision, min_recall=min_recall)
    rows, overall = _measured(scope, scope.listed_classes, search)
    found = search(overall)
    return Thresholds(
        **found,
        min_precision=min_precision,
        min_recall=min_recall,
        per_class=per_class(scope, ClassThresholds, **{g: [row[g] for row in rows] for g in found}),
    )


def best_f1_threshold(scope: Scope) -> float | None:
    """As `thresholds` finds it, but without sorting the many scores that are too low to matter."""
    ranking, scores = scope.ranking, scope.store.detections.values
    objects = scope.view.objects.sum()
    true, false = ranking.true_positives(), ranking.false_positives()
    falling, best = np.sort(scores[ranking.rows[true]])[::-1], 0.0
    if not len(falling):
        return None
    for floor in (*(falling[int(share * len(falling))] for share in _PROBES), falling[-1]):
        counts = ranking.count(scores, np.full(len(scope.classes), floor))
        tp, fp = counts.tp.sum(), counts.fp.sum()
        best = max(best, 2 * tp / (tp + fp + objects))
        if 2 * len(falling) / (len(falling) + fp + objects) < best:
            break  # further down, even finding all the others would not make up for these
    above = ranking.before(counts.ends)
    pooled = Separation(*Separations(scope, true & above, false & above).pooled(), int(objects))
    point = _search(pooled, None, None)["best_f1"]
    return point.score_threshold if point else None


def _search(
    scores: Separation, min_precision: float | None, min_recall: float | None
) -> dict[str, OperatingPoint | None]:
    """Only a true positive's score can be best: any other adds false positives and nothing else."""
    found: dict[str, OperatingPoint | None] = dict.fromkeys(
        ("best_f1", "best_recall", "best_precision")
    )
    if not len(scores.right):
        return found
    tp, fp = scores.counts(scores.right)
    precision, recall = tp / (tp + fp), tp / scores.positives
    f1 = 2 * tp / (tp + fp + scores.positives)

    def point(n: int | np.integer) -> OperatingPoint:
        return OperatingPoint(
            score_threshold=0.0 - float(scores.right[n]),
            precision=float(precision[n]),
            recall=float(recall[n]),
            f1=float(f1[n]),
            tp=int(tp[n]),
            fp=int(fp[n]),
            fn=scores.positives - int(tp[n]),
        )

    found["best_f1"] = point(f1.argmax())
    if min_precision is not None and len(precise := where(precision >= min_precision)):
        found["best_recall"] = point(precise[-1])
    if min_recall is not None and len(thorough := where(recall >= min_recall)[::-1]):
        found["best_precision"] = point(thorough[precision[thorough].argmax()])
    return found

"""PR, F1, ROC and FROC curves of boxes, and the search for a threshold to deploy."""

from collections.abc import Sequence

import numpy as np

from ..errors import require
from ..kernels.layout import IGNORED, TRUE_POSITIVE, Array
from ..record import Record
from ..scope import Scope
from .separation import Separation, Separations, chosen_classes, curve_points


def _separations(scope: Scope, classes: Array) -> tuple[Separation, list[Separation]]:
    kinds = scope.view.ranking.outcomes.kinds & (TRUE_POSITIVE | IGNORED)
    split, objects = Separations(scope, kinds == TRUE_POSITIVE, kinds == 0), scope.objects.tolist()
    by_class = [Separation(*split.of_class(number), objects[number]) for number in classes.tolist()]
    return Separation(*split.pooled(), sum(objects)), by_class


def curves(
    scope: Scope,
    *,
    classes: Sequence[str | int] | None = None,
    points: int | None = None,
    omit_per_class: bool = False,
) -> Record:
    chosen = chosen_classes(scope, classes)[: 0 if omit_per_class else None]
    overall, by_class = _separations(scope, chosen)
    each, images = curve_points(points, len(chosen) + 1), len(scope.images)
    areas = [separation.areas() for separation in by_class]
    return Record(
        **overall.areas(),
        curve=overall.curve(curve_points(points, 1), images),
        per_class=scope.per_class(
            chosen,
            auc=[area.auc for area in areas],
            pr_auc=[area.pr_auc for area in areas],
            curve=[separation.curve(each, images) for separation in by_class],
        ),
    )


def thresholds(
    scope: Scope, *, min_precision: float | None = None, min_recall: float | None = None
) -> Record:
    for field, value in (("min_precision", min_precision), ("min_recall", min_recall)):
        require(value is None or 0 <= value <= 1, field, "from 0 to 1", value)
    overall, by_class = _separations(scope, scope.listed_classes)
    found = _search(overall, min_precision, min_recall)
    rows = [_search(separation, min_precision, min_recall) for separation in by_class]
    return Record(
        **found,
        min_precision=min_precision,
        min_recall=min_recall,
        per_class=scope.per_class(None, **{goal: [row[goal] for row in rows] for goal in found}),
    )


def _search(scores: Separation, min_precision: float | None, min_recall: float | None) -> Record:
    """Only a true positive's score can be best: any other adds false positives and nothing else."""
    found = Record(best_f1=None, best_recall=None, best_precision=None)
    if not len(scores.right):
        return found
    tp, fp = scores.counts(scores.right)
    precision, recall = tp / (tp + fp), tp / scores.positives
    f1 = 2 * tp / (tp + fp + scores.positives)

    def point(n: int | np.integer) -> Record:
        return Record(
            score_threshold=0.0 - float(scores.right[n]),
            precision=float(precision[n]),
            recall=float(recall[n]),
            f1=float(f1[n]),
            tp=int(tp[n]),
            fp=int(fp[n]),
            fn=scores.positives - int(tp[n]),
        )

    found["best_f1"] = point(f1.argmax())
    if min_precision is not None and len(precise := (precision >= min_precision).nonzero()[0]):
        found["best_recall"] = point(precise[-1])
    if min_recall is not None and len(thorough := (recall >= min_recall).nonzero()[0][::-1]):
        found["best_precision"] = point(thorough[precision[thorough].argmax()])
    return found

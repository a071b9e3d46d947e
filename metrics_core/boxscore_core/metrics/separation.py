"""How scores separate right answers from wrong ones: the base of every curve and search."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .. import limits
from ..errors import require_at_most
from ..kernels.layout import Array
from ..query import require_count
from ..record import Record, ratio
from ..scope import Scope


@dataclass
class Separation:
    """Scores are negated, so that both arrays rise and a search counts those at or over one."""

    right: Array
    wrong: Array
    positives: int  # with those that nothing was submitted for
    # Negatives that nothing was submitted for; they tie, last, with such positives. None for
    # boxes, where there are no true negatives and the ROC curve leaves out misses.
    silent_negatives: int | None = None

    def counts(self, negated: Array) -> tuple[Array, Array]:
        return self.right.searchsorted(negated, "right"), self.wrong.searchsorted(negated, "right")

    def roc_totals(self) -> tuple[int, int]:
        if self.silent_negatives is None:
            return len(self.right), len(self.wrong)
        return self.positives, len(self.wrong) + self.silent_negatives

    def areas(self) -> Record:
        """ROC AUC with ties as half, and the step-wise PR area, both as in scikit-learn."""
        positives, negatives = self.roc_totals()
        tp, fp = self.counts(self.right)
        silent = positives - len(self.right)
        beaten = negatives * len(tp) - (fp.sum() + self.wrong.searchsorted(self.right).sum()) / 2
        beaten += silent * (self.silent_negatives or 0) / 2
        precisions = (tp / (tp + fp)).sum() + (
            silent and silent * positives / (positives + negatives)
        )
        return Record(
            auc=float(beaten / positives / negatives) if positives and negatives else None,
            pr_auc=float(precisions / self.positives) if self.positives else None,
        )

    def curve(self, points: int, images: int) -> Record:
        """At most `points` thresholds, falling. The best F1 and both ends are among them."""
        if len(self.right) + len(self.wrong) <= points:
            chosen = [self.right, self.wrong]
        else:
            wrong = min(len(self.wrong), max((points - 1) // 2, points - 1 - len(self.right)))
            chosen = [_spread(self.right, points - 1 - wrong), _spread(self.wrong, wrong)]
            if len(self.right):
                tp, fp = self.counts(self.right)
                chosen.append(self.right[[(tp / (tp + fp + self.positives)).argmax()]])
        negated = np.unique(np.concatenate(chosen))
        tp, fp = self.counts(negated)
        positives, negatives = self.roc_totals()
        return Record(
            score=(0.0 - negated).tolist(),
            precision=(tp / (tp + fp)).tolist(),
            recall=_shares(tp, self.positives),
            f1=ratio(2 * tp, tp + fp + self.positives).tolist(),
            true_positive_rate=_shares(tp, positives),
            false_positive_rate=_shares(fp, negatives),
            false_positives_per_image=_shares(fp, images),
        )


def _shares(counts: Array, whole: int) -> list[float]:
    shares: list[float] = (counts / whole).tolist() if whole else []
    return shares


def _spread(values: Array, count: int) -> Array:
    if len(values) <= count:
        return values
    return values[np.arange(count) * (len(values) - 1) // (count - 1)]


class Separations:
    """The view's scores, split by class into those of right and of wrong rows."""

    def __init__(self, scope: Scope, right: Array, wrong: Array) -> None:
        self._parts = []
        for mask in (right, wrong):
            places = mask.nonzero()[0]
            bounds = places.searchsorted(scope.view.ranking.bounds).tolist()
            self._parts.append((np.negative(scope.scores.take(places)), bounds))

    def of_class(self, number: int) -> tuple[Array, Array]:
        right, wrong = (
            scores[bounds[number] : bounds[number + 1]] for scores, bounds in self._parts
        )
        return right, wrong

    def pooled(self) -> tuple[Array, Array]:
        right, wrong = (np.sort(scores) for scores, _ in self._parts)
        return right, wrong


def curve_points(points: int | None, curves: int) -> int:
    """The points a curve may have, so that an answer fits a default gRPC client."""
    if points is None:
        return max(5, min(200, limits.CURVE_POINTS_PER_ANSWER // max(curves, 1)))
    require_count("points", points, limits.CURVE_POINTS, least=5)
    require_at_most(limits.CURVE_POINTS_PER_ANSWER, points * curves, "points: over all the curves")
    return points


def chosen_classes(scope: Scope, classes: Sequence[str | int] | None) -> Array:
    if isinstance(classes, str):
        classes = [classes]
    return (
        np.array(scope.store.classes.find(list(classes)), int) if classes else scope.listed_classes
    )

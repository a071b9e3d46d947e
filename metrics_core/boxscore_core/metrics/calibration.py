"""Does a score of 0.8 mean right eight times in ten?"""

import numpy as np

from .. import limits
from ..errors import WrongState
from ..kernels.calibration import bin_scores
from ..kernels.layout import TRUE_POSITIVE, Array
from ..kernels.presence import BEST_OF_PRESENT
from ..query import require_count
from ..record import Record, listed, ratio
from ..scope import Scope
from ..threads import even_shares, run_all, threads_for
from .presence import mark_presence


def calibration(scope: Scope, *, bins: int = 10) -> Record:
    """Equal bins over 0 to 1. ECE is the mean gap, weighted by count, and MCE the largest."""
    require_count("bins", bins, limits.BINS)
    scores, ranking = scope.store.detections.values, scope.view.ranking
    rows, _, kinds, _ = ranking.outcomes
    ends = np.concatenate([ranking.bounds, ranking.bounds - 1])  # of each class's sorted scores
    extremes = scores[rows[ends[(ends >= 0) & (ends < len(rows))]]]
    low, high = (extremes.min(), extremes.max()) if len(rows) else (0, 1)
    if low < 0 or high > 1:
        raise WrongState(
            f"calibration needs scores that are probabilities; these run from {low:g} to {high:g}"
        )
    if not scope.store.config.has_boxes:
        kinds = (mark_presence(scope)[0] == BEST_OF_PRESENT) * np.uint8(TRUE_POSITIVE)

    def tally(first: int, last: int) -> Array:
        totals = np.zeros((bins, 3))
        bin_scores(rows[first:last], kinds[first:last], scores, scope.query.lowest_score, totals)
        return totals

    counts, right, sums = np.sum(
        run_all(tally, even_shares(len(rows), threads_for(len(rows)))), 0
    ).T
    counts = counts.astype(int)
    confidence, precision = ratio(sums, counts), ratio(right, counts)
    gaps, total = np.abs(precision - confidence)[counts > 0], int(counts.sum())
    table = zip(counts.tolist(), listed(confidence), listed(precision), strict=True)
    return Record(
        ece=float(gaps @ counts[counts > 0]) / total if total else None,
        mce=float(gaps.max()) if total else None,
        detections=total,
        bins=[
            Record(
                low=n / bins, high=(n + 1) / bins, count=count, mean_score=score, precision=share
            )
            for n, (count, score, share) in enumerate(table)
        ],
    )

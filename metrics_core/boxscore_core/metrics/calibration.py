"""Does a score of 0.8 mean right eight times in ten?"""

import numpy as np

from .. import limits
from ..errors import WrongState
from ..kernels.layout import IGNORED, TRUE_POSITIVE
from ..kernels.presence import BEST_OF_PRESENT
from ..query import require_count
from ..record import Record, listed, ratio
from ..scope import Scope
from .presence import mark_presence


def calibration(scope: Scope, *, bins: int = 10) -> Record:
    """Equal bins over 0 to 1. ECE is the mean gap, weighted by count, and MCE the largest."""
    require_count("bins", bins, limits.BINS)
    scores, kinds = scope.scores, scope.view.ranking.outcomes.kinds
    low, high = (scores.min(), scores.max()) if len(scores) else (0, 1)
    if low < 0 or high > 1:
        raise WrongState(
            f"calibration needs scores that are probabilities, but these run from {low:g} to {high:g}"
        )
    has_boxes = scope.store.config.has_boxes
    right = kinds & TRUE_POSITIVE != 0 if has_boxes else mark_presence(scope)[0] == BEST_OF_PRESENT
    place = (scores * bins).astype(np.intp)
    np.minimum(place, bins - 1, out=place)
    place[(kinds & IGNORED != 0) | (scores < scope.query.lowest_score)] = bins
    counts = np.bincount(place, minlength=bins)[:bins]
    confidence = ratio(np.bincount(place, scores, bins)[:bins], counts)
    precision = ratio(np.bincount(place[right], minlength=bins)[:bins], counts)
    gaps, total = np.abs(precision - confidence)[counts > 0], int(counts.sum())
    rows = zip(counts.tolist(), listed(confidence), listed(precision), strict=True)
    return Record(
        ece=float(gaps @ counts[counts > 0]) / total if total else None,
        mce=float(gaps.max()) if total else None,
        detections=total,
        bins=[
            Record(
                low=n / bins, high=(n + 1) / bins, count=count, mean_score=score, precision=share
            )
            for n, (count, score, share) in enumerate(rows)
        ],
    )

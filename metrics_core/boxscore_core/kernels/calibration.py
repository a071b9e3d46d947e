"""Scores into equal bins."""

from .compiler import kernel
from .layout import IGNORED, TRUE_POSITIVE, Array
from .machine import clamp_to_int, unsigned


@kernel
def bin_scores(rows: Array, kinds: Array, scores: Array, lowest: float, totals: Array) -> None:
    """Add to totals[bin] its rows, its true positives and the sum of its scores."""
    bins, place = len(totals), 0
    count, true, total = 0, 0, 0.0  # of the latest bin, since ranked scores seldom change bin
    for n in range(len(rows) + 1):
        score = scores[unsigned(rows[n])] if n < len(rows) else 0.0
        own = clamp_to_int(score * bins, bins - 1.0) if n < len(rows) else -1
        if own != place:
            totals[place, 0] += count
            totals[place, 1] += true
            totals[place, 2] += total
            place, count, true, total = own, 0, 0, 0.0
        if own >= 0 and score >= lowest and not kinds[n] & IGNORED:
            count, true, total = count + 1, true + (kinds[n] & TRUE_POSITIVE != 0), total + score

"""Scores into equal bins."""

from .compiler import kernel
from .layout import IGNORED, TRUE_POSITIVE, Array
from .machine import clamp_to_int, unsigned


@kernel
def bin_scores(scores: Array, kinds: Array, lowest: float, counts: Array, sums: Array) -> None:
    """Add to counts[bin] its rows and its true positives, and to sums[bin] their scores."""
    bins = len(sums)
    for n in range(len(scores)):
        if scores[n] >= lowest and not kinds[n] & IGNORED:
            place = unsigned(clamp_to_int(scores[n] * bins, bins - 1.0))
            counts[place, 0] += 1
            counts[place, 1] += kinds[n] & TRUE_POSITIVE != 0
            sums[place] += scores[n]

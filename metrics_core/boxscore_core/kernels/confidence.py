"""Precision and recall against confidence, interpolated as the YOLO protocols read them."""

from .compiler import kernel
from .layout import IGNORED, TRUE_POSITIVE, Array
from .ranking import count_flag, first_below
from .sweep import Ranked


@kernel
def sum_confidence_curves(
    ranked: Ranked,
    rows: Array,
    kinds: Array,
    scores: Array,
    classes: Array,
    grid: Array,
    sums: Array,
) -> None:
    """Add each class's precision, recall and F1 at every confidence of `grid` to `sums`."""
    for n in range(len(classes)):
        label = classes[n]
        objects = ranked.objects[label, ranked.objects.shape[1] - 1]
        place, stop = ranked.bounds[label], ranked.bounds[label + 1]
        true, counted, above = 0, 0, 0.0
        if count_flag(ranked.words, place, stop, IGNORED) == stop - place:
            continue
        for point in range(len(grid) - 1, -1, -1):
            confidence = grid[point]
            if place < stop and scores[rows[place]] >= confidence:
                end = first_below(rows, scores, place, stop, confidence)
                true += count_flag(ranked.words, place, end, TRUE_POSITIVE)
                counted += end - place - count_flag(ranked.words, place, end, IGNORED)
                last = end - 1
                while last >= place and kinds[last] & IGNORED:
                    last -= 1
                above = scores[rows[last]] if last >= place else above
                place = end
            while place < stop and kinds[place] & IGNORED:
                place += 1
            precision, recall = true / counted if counted else 1.0, true / objects
            if counted and place < stop:
                share = (above - confidence) / (above - scores[rows[place]])
                next_true = true + (kinds[place] & TRUE_POSITIVE != 0)
                precision += share * (next_true / (counted + 1) - precision)
                recall += share * (next_true / objects - recall)
            sums[0, point] += precision
            sums[1, point] += recall
            sums[2, point] += 2 * precision * recall / (precision + recall) if recall else 0.0

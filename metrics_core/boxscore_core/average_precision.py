"""Sweep a ranking into AP and recall for every class, size bucket and threshold."""

import numpy as np

from .kernels.layout import ALL_SIZES_LANES, BUCKETS, LANE_STRIDE
from .kernels.sweep import Integration, Ranked, Swept, Workspace, sweep_classes
from .threads import run_all, split, threads_for

_ALL_AND_LARGE = ALL_SIZES_LANES | ALL_SIZES_LANES << 3 * LANE_STRIDE
_ROWS_PER_HIT, _ROWS_PER_CLASS = 1, 100  # their costs, in the rows that a thread is worth


def sweep(ranked: Ranked, rule: Integration, thresholds: int, buckets: int) -> Swept:
    """AP is NaN where a class has no object in a bucket."""
    classes = len(ranked.objects)
    shape = (classes, BUCKETS, thresholds)
    ap, found = np.full(shape, np.nan), np.zeros(shape, np.int64)
    hit_bounds = ranked.hit_bounds
    room = int((hit_bounds[1:] - hit_bounds[:-1]).max(initial=0)) + 1

    def lanes(first: int, stride: int) -> int:
        word = sum(1 << threshold for threshold in range(first, thresholds, stride))
        return sum(word << bucket * LANE_STRIDE for bucket in range(buckets))

    def sweep_part(part_lanes: int, first: int, last: int) -> Swept:
        listed, (lengths, plain) = np.empty((BUCKETS, room), np.int64), np.empty((2, 16), np.int64)
        work = Workspace(listed, lengths, plain, np.empty(room, np.int32), *np.empty((2, room)))
        swept = Swept(ap, found, np.zeros((classes, 2), np.int64))
        sweep_classes(ranked, rule, part_lanes, first, last, work, swept)
        return swept

    cost = hit_bounds * _ROWS_PER_HIT + np.arange(classes + 1) * _ROWS_PER_CLASS
    threads = threads_for(int(cost[-1]))
    if threads == 1:
        return sweep_part(lanes(0, 1), 0, classes)
    if np.diff(cost).max() > 0.7 * cost[-1]:
        # One class is most of the work, so share out its lanes.
        halves = [_ALL_AND_LARGE, ~_ALL_AND_LARGE] if buckets > 1 else [-1]
        ways = min(threads // len(halves), thresholds)
        parts = [(lanes(n, ways) & half, 0, classes) for n in range(ways) for half in halves]
    else:
        parts = [(lanes(0, 1), *part) for part in split(cost)]
    return Swept(ap, found, np.sum([part.found_early for part in run_all(sweep_part, parts)], 0))

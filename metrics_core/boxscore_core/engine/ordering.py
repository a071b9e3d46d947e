"""Sort detections by class and falling score. Equal scores keep their order.

numpy sorts plain integers far faster than anything else, so each row becomes one: the leading bits
of its score, then its index. The few that those bits leave undecided are settled after.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from boxscore.model.batches import bounds_of
from boxscore.model.inputs import Array

from ..runtime.compiler import kernel, step
from ..runtime.machine import float_bits, unsigned
from ..runtime.sorting import sort_by_falling_score
from ..runtime.threads import even_shares, run_all, split, threads_for
from .outcomes import HIT, HIT_COLUMNS, Outcomes, allocate_outcomes

HITS_SHIFT = 32  # a group's count holds its rows, and from this bit on its hits
_CACHE_LINE_COUNTS = 16  # padding, so that no two threads count in the same line
_SAMPLE = 1_000


class _Groups(NamedTuple):
    """What is sorted apart: each class, in bands of score if there are too few to share out."""

    rows: Array
    classes: Array  # beside `rows`
    scores: Array  # by stored row
    cuts: Array


@step
def _ordered(score: float) -> int:
    """An integer that sorts as the score does. Adding zero turns -0.0 into 0.0."""
    bits = float_bits(score + 0.0)
    return bits ^ (bits >> 63 & 0x7FFFFFFFFFFFFFFF)


@step
def _group(groups: _Groups, n: int) -> int:
    group: int = groups.classes[unsigned(n)] * (len(groups.cuts) + 1)
    for cut in range(len(groups.cuts)):
        group += groups.scores[unsigned(groups.rows[unsigned(n)])] < groups.cuts[cut]
    return unsigned(group)


@kernel
def _count_groups(groups: _Groups, kinds: Array, first: int, last: int, counts: Array) -> None:
    for n in range(first, last):
        counts[_group(groups, n)] += 1 + ((kinds[unsigned(n)] & HIT != 0) << HITS_SHIFT)


@kernel
def _pack_keys(
    groups: _Groups, first: int, last: int, bits: int, cursors: Array, keys: Array
) -> None:
    """Write, in its group's part of `keys`, each score's leading bits above the row's index."""
    for n in range(first, last):
        falling = ~_ordered(groups.scores[unsigned(groups.rows[unsigned(n)])])
        group = _group(groups, n)
        cursor = cursors[group]
        keys[unsigned(cursor)], cursors[group] = falling >> bits << bits | n, cursor + 1


@kernel
def _unpack_keys(
    keys: Array,
    bits: int,
    bounds: Array,
    first_hit: int,
    scores: Array,
    source: Outcomes,
    hit_of: Array,
    spare: Array,
    out: Outcomes,
) -> None:
    """Copy the rows of the groups within `bounds` into `out`, in the order of the sorted keys."""
    index_mask = (1 << bits) - 1
    for label in range(len(bounds) - 1):
        start, stop = bounds[label], bounds[label + 1]
        while start < stop:
            end = start + 1
            while end < stop and (keys[unsigned(end)] ^ keys[unsigned(start)]) >> bits == 0:
                end += 1
            if end - start > 1:
                _settle_run(keys[start:end], index_mask, scores, source.rows, spare)
            start = end

    first, last = bounds[0], bounds[len(bounds) - 1]
    for place in range(first, last):
        at, n = unsigned(place), unsigned(keys[unsigned(place)] & index_mask)
        out.rows[at], out.images[at] = source.rows[n], source.images[n]
        out.kinds[at] = source.kinds[n]
    # A loop apart: where it writes depends on what it reads, so cache misses could not overlap.
    hits, hit_rows = 0, keys[first:]  # the keys already read make room for the list
    for place in range(first, last):
        hit_rows[unsigned(hits)] = keys[unsigned(place)] & index_mask
        hits += out.kinds[unsigned(place)] & HIT != 0
    for n in range(hits):
        hit = unsigned(hit_of[unsigned(hit_rows[n])])
        for column in range(HIT_COLUMNS):
            out.hits[unsigned(first_hit + n), column] = source.hits[hit, column]


@step
def _settle_run(keys: Array, index_mask: int, scores: Array, rows: Array, spare: Array) -> None:
    """Order keys that agree in their leading bits by the whole score."""
    count = len(keys)
    score, tied = scores[rows[keys[0] & index_mask]], True
    for n in range(1, count):
        tied &= scores[unsigned(rows[unsigned(keys[n] & index_mask)])] == score
    if tied:
        return
    order, indexes, whole = spare[0], spare[1], spare[2]
    for n in range(count):
        order[n], indexes[n] = n, keys[n] & index_mask
        whole[n] = _ordered(scores[rows[indexes[n]]])
    sort_by_falling_score(order, whole, keys, count)
    for n in range(count):
        keys[n] = indexes[order[n]]


def sort_outcomes(
    source: Outcomes, hit_of: Array, classes: Array, scores: Array, class_count: int
) -> tuple[Outcomes, Array, Array]:
    """The sorted outcomes, and where each class's rows and hits start."""
    rows = len(source.rows)
    bits, threads = rows.bit_length(), threads_for(rows)
    parts = [(n, *share) for n, share in enumerate(even_shares(rows, threads))]
    bands = threads if class_count < 2 * threads else 1
    groups = _Groups(source.rows, classes, scores, _cuts(scores, source.rows, bands))
    padded = np.zeros((2, threads, class_count * bands + _CACHE_LINE_COUNTS), np.int64)
    counts, cursors = padded[..., :-_CACHE_LINE_COUNTS]

    def count(part: int, first: int, last: int) -> None:
        _count_groups(groups, source.kinds, first, last, counts[part])

    run_all(count, parts)
    running = np.add.accumulate(counts)
    packed = bounds_of(running[-1])
    hit_bounds, bounds = np.divmod(packed, 1 << HITS_SHIFT)
    cursors[:] = (packed[:-1] + running - counts) % (1 << HITS_SHIFT)
    keys, out = np.empty(rows, np.int64), allocate_outcomes(rows, int(hit_bounds[-1]))

    def pack(part: int, first: int, last: int) -> None:
        _pack_keys(groups, first, last, bits, cursors[part], keys)

    def sort(first: int, last: int) -> None:
        part, longest = bounds[first : last + 1], 0
        for start, stop in pairwise(part.tolist()):
            if stop - start > 1:
                keys[start:stop].sort()
                longest = max(longest, stop - start)
        spare = np.empty((3, longest), np.int64)
        _unpack_keys(keys, bits, part, hit_bounds[first], scores, source, hit_of, spare, out)

    run_all(pack, parts)
    run_all(sort, split(bounds))
    return out, bounds[::bands].copy(), hit_bounds[::bands].copy()


def _cuts(scores: Array, rows: Array, bands: int) -> Array:
    """Scores that divide the rows about equally."""
    if bands == 1:
        return np.empty(0)
    sample = np.sort(scores[rows[np.random.default_rng(0).integers(len(rows), size=_SAMPLE)]])
    return sample.take(np.arange(1, bands) * _SAMPLE // bands)

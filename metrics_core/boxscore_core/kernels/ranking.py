"""Order detections by class, then falling score, image id and position, and keep them so."""

from typing import NamedTuple

from .compiler import kernel, step
from .layout import HIT, IGNORED, OVER_CAP, TRUE_POSITIVE, Array, Outcomes
from .machine import count_bits, float_bits, move_rows, unsigned
from .sorting import sort_by_falling_score

EVERY_BYTE = 0x0101010101010101


@step
def masked_word(words: Array, word: int, start: int, stop: int) -> int:
    """Eight outcome bytes, with those outside rows start:stop cleared."""
    kinds: int = words[unsigned(word)]
    if word * 8 < start:
        kinds &= -1 << (start & 7) * 8
    if word * 8 + 8 > stop:
        kinds &= (1 << (stop & 7) * 8) - 1
    return kinds


@step
def count_flag(words: Array, start: int, stop: int, flag: int) -> int:
    """How many of the outcome bytes start:stop have a flag, read eight at a time."""
    if start >= stop:
        return 0
    first, last, flags = start >> 3, (stop - 1) >> 3, flag * EVERY_BYTE
    total = count_bits(masked_word(words, first, start, stop) & flags)
    for word in range(first + 1, last):
        total += count_bits(words[unsigned(word)] & flags)
    if last > first:
        total += count_bits(masked_word(words, last, start, stop) & flags)
    return total


@step
def _ordered(score: float) -> int:
    """An integer that sorts as the score does. Adding zero turns -0.0 into 0.0."""
    bits = float_bits(score + 0.0)
    return bits ^ (bits >> 63 & 0x7FFFFFFFFFFFFFFF)


@step
def first_below(rows: Array, scores: Array, low: int, high: int, threshold: float) -> int:
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if scores[rows[middle]] >= threshold else (low, middle)
    return low


class Groups(NamedTuple):
    """What is sorted apart: each class, in bands of score if there are too few to share out."""

    classes: Array
    scores: Array
    cuts: Array


@step
def _group(groups: Groups, row: int) -> int:
    group: int = groups.classes[unsigned(row)] * (len(groups.cuts) + 1)
    for cut in range(len(groups.cuts)):
        group += groups.scores[unsigned(row)] < groups.cuts[cut]
    return unsigned(group)


@kernel
def count_groups(groups: Groups, rows: Array, kinds: Array, counts: Array) -> None:
    """Add to counts[group] its rows, and above bit 32 its hits."""
    for n in range(len(rows)):
        counts[_group(groups, rows[n] + 0)] += 1 + ((kinds[n] & HIT != 0) << 32)


@kernel
def pack_keys(
    groups: Groups, rows: Array, first: int, bits: int, cursors: Array, keys: Array
) -> None:
    """Write, in its group's part of `keys`, each score's leading bits above the row's index."""
    for n in range(len(rows)):
        group, falling = _group(groups, rows[n] + 0), ~_ordered(groups.scores[unsigned(rows[n])])
        cursor = cursors[group]
        keys[unsigned(cursor)], cursors[group] = falling >> bits << bits | first + n, cursor + 1


@kernel
def unpack_keys(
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

    hits, hit_rows = 0, keys[bounds[0] :]  # the keys already read make room for the list
    for place in range(bounds[0], bounds[len(bounds) - 1]):
        at, n = unsigned(place), keys[unsigned(place)] & index_mask
        kind = source.kinds[unsigned(n)]
        out.rows[at], out.images[at] = source.rows[unsigned(n)], source.images[unsigned(n)]
        out.kinds[at], hit_rows[unsigned(hits)] = kind, n
        hits += kind & HIT != 0
    for n in range(hits):
        hit = unsigned(hit_of[unsigned(hit_rows[n])])
        for column in range(3):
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


class Merge(NamedTuple):
    held: Outcomes
    new: Outcomes
    scores: Array
    image_ranks: Array


@step
def _bisect(
    merge: Merge, first: int, last: int, stride: int, low: int, high: int, places: Array
) -> None:
    """Place some new rows among held rows low:high, all in step, so their cache misses overlap."""
    held, new, scores, image_ranks = merge
    for n in range(first, last, stride):
        places[n] = low
    left = high - low
    while left:
        half = max(left >> 1, 1)
        for n in range(first, last, stride):
            at = unsigned(n)
            probe = unsigned(places[at] + half - 1)
            score, other = scores[unsigned(new.rows[at])], scores[unsigned(held.rows[probe])]
            lead = float_bits(score - other)
            if other == score:
                lead = image_ranks[held.images[probe]] - image_ranks[new.images[at]]
            places[at] += half & lead >> 63  # by the sign bit: a comparison would become a branch
        left -= half


@kernel
def find_places(merge: Merge, bounds: Array, new_bounds: Array, places: Array) -> None:
    """For each new row, how many held rows rank before it. No image is in both."""
    for label in range(len(bounds) - 1):
        first, last, low = new_bounds[label], new_bounds[label + 1], bounds[label]
        # Every 32nd first, which leaves the others a short way to look.
        _bisect(merge, first + 31, last, 32, low, bounds[label + 1], places)
        for block in range(first, last, 32):
            high = places[block + 31] if block + 31 < last else bounds[label + 1]
            _bisect(merge, block, min(block + 31, last), 1, low, high, places)
            low = high


@kernel
def insert_rows(
    held: Outcomes, words: Array, count: int, hits: int, new: Outcomes, places: Array
) -> None:
    """Merge in place, from the end. `held` has room for the new rows after its `count`."""
    new_hits = len(new.hits)
    for n in range(len(places) - 1, -1, -1):
        place = places[n]
        moved = count - place
        if moved:
            moved_hits = count_flag(words, place, count, HIT)
            hits -= moved_hits
            move_rows(held.hits, hits + new_hits, hits, moved_hits)
            move_rows(held.rows, place + n + 1, place, moved)
            move_rows(held.images, place + n + 1, place, moved)
            move_rows(held.kinds, place + n + 1, place, moved)
        count = place
        held.rows[place + n], held.images[place + n] = new.rows[n], new.images[n]
        held.kinds[place + n] = new.kinds[n]
        if new.kinds[n] & HIT:
            new_hits -= 1
            for column in range(3):
                held.hits[hits + new_hits, column] = new.hits[new_hits, column]


@kernel
def remove_images(held: Outcomes, bounds: Array, hit_bounds: Array, stale: Array) -> None:
    """Drop the rows of stale images in place, and move the class bounds to match."""
    kept, kept_hits, start, hit = 0, 0, 0, 0
    for label in range(1, len(bounds)):
        for place in range(start, bounds[label]):
            at, to = unsigned(place), unsigned(kept)
            image, kind = held.images[at], held.kinds[at]
            held.rows[to], held.images[to], held.kinds[to] = held.rows[at], image, kind
            keep = not stale[unsigned(image)]
            kept += keep
            if kind & HIT:
                for column in range(3):
                    held.hits[kept_hits, column] = held.hits[hit, column]
                hit, kept_hits = hit + 1, kept_hits + keep
        start = bounds[label]
        bounds[label], hit_bounds[label] = kept, kept_hits


@kernel
def count_outcomes(
    rows: Array, words: Array, bounds: Array, scores: Array, threshold: float, counts: Array
) -> None:
    """By class: true and false positives at or over a score, and all detections over the cap."""
    for label in range(len(bounds) - 1):
        start, stop = bounds[label], bounds[label + 1]
        low = first_below(rows, scores, start, stop, threshold)
        true = count_flag(words, start, low, TRUE_POSITIVE)
        counts[label, 0] = true
        counts[label, 1] = low - start - true - count_flag(words, start, low, IGNORED)
        counts[label, 2] = count_flag(words, start, stop, OVER_CAP)


@kernel
def gather_scores(scores: Array, rows: Array, out: Array) -> None:
    for n in range(len(rows)):
        out[n] = scores[unsigned(rows[n])]

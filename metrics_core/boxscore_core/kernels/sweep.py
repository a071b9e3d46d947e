"""Average precision in every lane, from the rank of each true positive alone."""

from typing import NamedTuple

from .compiler import kernel, step
from .layout import (
    ALL_SIZES_LANES,
    AMONG_TOP_1,
    AMONG_TOP_10,
    BUCKETS,
    FLIPPED,
    FOUND,
    HIT,
    LANE_STRIDE,
    Array,
)
from .machine import count_bits, lowest_bit, unsigned
from .ranking import EVERY_BYTE, masked_word


class Integration(NamedTuple):
    """A rule for the area under the envelope: a weighted sum of its heights at some recalls."""

    recalls: Array  # none: at every recall reached, which gives the exact area
    weights: Array
    total: float  # of the weights; dividing once lets a perfect curve score exactly 1
    drop_at_step: bool  # at a recall reached exactly, take the height after it
    line_to_corner: bool  # past the last recall, fall in a straight line to (1, 0)


class Ranked(NamedTuple):
    """Outcomes in rank order, class after class."""

    words: Array  # the outcome bytes, eight to a word
    hits: Array
    bounds: Array
    hit_bounds: Array
    objects: Array  # [class, bucket]


class Swept(NamedTuple):
    ap: Array  # [class, bucket, threshold]; left as it is where there is no object
    found: Array  # likewise: true positives
    found_early: Array  # [class, 2]: those among an image's top 1 and top 10, over all thresholds


class Workspace(NamedTuple):
    ranks: Array  # each lane's true positives: how many detections count up to and with it
    starts: Array  # by lane: its part of `ranks`
    cursors: Array
    shifts: Array  # by lane: what the hits so far add to their bucket's count
    seen: Array  # by bucket: detections so far
    needed: Array  # by recall point: the true positives that reach it


@step
def _rank_true_positives(
    ranked: Ranked, label: int, lanes: int, work: Workspace
) -> tuple[int, int]:
    start, stop = ranked.bounds[label], ranked.bounds[label + 1]
    hit, top_1, top_10 = ranked.hit_bounds[label], 0, 0
    every, small, medium, large = 0, 0, 0, 0
    seen = work.seen
    for word in range(start >> 3, (stop + 7) >> 3):
        kinds = masked_word(ranked.words, word, start, stop)
        waiting = kinds & HIT * EVERY_BYTE
        while waiting:
            so_far = kinds & (waiting ^ (waiting - 1))
            waiting &= waiting - 1
            seen[0] = every + count_bits(so_far & EVERY_BYTE)
            seen[1] = small + count_bits(so_far >> 1 & EVERY_BYTE)
            seen[2] = medium + count_bits(so_far >> 2 & EVERY_BYTE)
            seen[3] = large + count_bits(so_far >> 3 & EVERY_BYTE)
            found, flipped = ranked.hits[unsigned(hit), FOUND], ranked.hits[unsigned(hit), FLIPPED]
            hit += 1
            thresholds_met = count_bits(found & lanes & ALL_SIZES_LANES)
            top_1 += thresholds_met * (found & AMONG_TOP_1 != 0)
            top_10 += thresholds_met * (found & AMONG_TOP_10 != 0)
            changed = (found | flipped) & lanes
            while changed:
                lane = lowest_bit(changed)
                changed &= changed - 1
                at, true = unsigned(lane), found >> lane & 1
                shift = work.shifts[at] + (flipped >> lane & 1) * (2 * true - 1)
                work.shifts[at] = shift
                # Written either way, and kept only for a true positive.
                work.ranks[unsigned(work.cursors[at])] = seen[unsigned(lane >> 4)] + shift
                work.cursors[at] += true
        every += count_bits(kinds & EVERY_BYTE)
        small += count_bits(kinds >> 1 & EVERY_BYTE)
        medium += count_bits(kinds >> 2 & EVERY_BYTE)
        large += count_bits(kinds >> 3 & EVERY_BYTE)
    seen[0], seen[1], seen[2], seen[3] = every, small, medium, large
    return top_1, top_10


@step
def _count_needed(rule: Integration, objects: int, needed: Array) -> None:
    for point in range(len(rule.recalls)):
        recall = rule.recalls[point]
        # The float comparison decides, as it does in the reference tools.
        count = int(recall * objects + 0.5)
        reached = count / objects
        count += reached <= recall if rule.drop_at_step else reached < recall
        needed[point] = max(count, 1)


@step
def _best_precision(ranks: Array, first: int, last: int, best: float) -> float:
    """The larger of `best` and the precisions at true positives first to last, counted from 1."""
    count = first
    while count <= last:
        rank = ranks[unsigned(count - 1)]
        best = max(best, count / rank)
        if count == last or best == 1.0:
            break
        # Skip as many as could not beat the best even if no false positive came between.
        count += int(max(1.0, min((best * rank - count) / (1.0 - best), last + 0.0)))
    return best


@step
def _integrate(rule: Integration, ranks: Array, objects: int, counted: int, needed: Array) -> float:
    found = len(ranks)
    area, height, last = 0.0, 0.0, found
    if len(rule.recalls) == 0:
        for count in range(found, 0, -1):
            height = max(height, count / ranks[count - 1])
            area += height
        return area / objects
    for point in range(len(rule.recalls) - 1, -1, -1):
        first = needed[point]
        if first <= last:
            height, last = _best_precision(ranks, first, last, height), first - 1
        elif first > found and rule.line_to_corner and found < objects:
            slope = found / counted / (1.0 - found / objects)
            area += rule.weights[point] * slope * (1.0 - rule.recalls[point])
        area += rule.weights[point] * height
    return area


@kernel
def sweep_classes(
    ranked: Ranked,
    rule: Integration,
    lanes: int,
    first: int,
    last: int,
    work: Workspace,
    out: Swept,
) -> None:
    """Fill `out` for classes first:last in the given lanes."""
    thresholds = out.ap.shape[2]
    for label in range(first, last):
        room = 0
        for bucket in range(BUCKETS):
            for lane in range(bucket * LANE_STRIDE, bucket * LANE_STRIDE + thresholds):
                work.starts[lane], work.cursors[lane], work.shifts[lane] = room, room, 0
                room += ranked.objects[label, bucket] + 1
        top_1, top_10 = _rank_true_positives(ranked, label, lanes, work)
        out.found_early[label, 0], out.found_early[label, 1] = top_1, top_10

        for bucket in range(BUCKETS):
            objects = ranked.objects[label, bucket]
            if objects == 0 or lanes >> bucket * LANE_STRIDE & ALL_SIZES_LANES == 0:
                continue
            _count_needed(rule, objects, work.needed)
            for threshold in range(thresholds):
                lane = bucket * LANE_STRIDE + threshold
                if lanes >> lane & 1:
                    ranks = work.ranks[work.starts[lane] : work.cursors[lane]]
                    counted = work.seen[bucket] + work.shifts[lane]
                    area = (
                        _integrate(rule, ranks, objects, counted, work.needed)
                        if len(ranks)
                        else 0.0
                    )
                    out.ap[label, bucket, threshold] = area / rule.total
                    out.found[label, bucket, threshold] = len(ranks)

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
    # [bucket, n]: the hits that are true, or unlike a plain detection, in some lane of the bucket.
    # Bits 0-14 are the thresholds at which one is true, and 16-30 those at which it counts; from
    # bit 32 is how many plain detections of the bucket rank before it.
    listed: Array
    lengths: Array  # by bucket: how many are listed
    plain: Array  # by bucket: all its other detections
    ranks: Array  # one lane's true positives: how many detections count up to and with each
    precisions: Array  # at each of those
    weights: Array  # one bucket's: the weight of the envelope at the first true positive, and so on


@step
def _list_hit(
    work: Workspace,
    bucket: int,
    state: tuple[int, int],
    so_far: int,
    kind: int,
    found: int,
    flipped: int,
) -> tuple[int, int]:
    """`state` is the length of the bucket's list, and its plain detections before this word."""
    length, plain = state
    true = found >> bucket * LANE_STRIDE & ALL_SIZES_LANES
    unlike = flipped >> bucket * LANE_STRIDE & ALL_SIZES_LANES
    inside, keep = kind >> bucket & 1, true | unlike != 0
    counted = -inside & ALL_SIZES_LANES ^ unlike
    plain -= inside & keep
    before = plain + count_bits(so_far >> bucket & EVERY_BYTE)
    work.listed[bucket, unsigned(length)] = true | counted << 16 | before << 32
    return length + keep, plain


@step
def _list_hits(ranked: Ranked, label: int, lanes: int, work: Workspace) -> tuple[int, int]:
    start, stop = ranked.bounds[label], ranked.bounds[label + 1]
    hit, top_1, top_10 = ranked.hit_bounds[label], 0, 0
    every = small = medium = large = (0, 0)
    for word in range(start >> 3, (stop + 7) >> 3):
        kinds = masked_word(ranked.words, word, start, stop)
        waiting = kinds & HIT * EVERY_BYTE
        while waiting:
            so_far, kind = kinds & (waiting ^ (waiting - 1)), kinds >> (lowest_bit(waiting) & 56)
            waiting &= waiting - 1
            found, flipped = ranked.hits[unsigned(hit), FOUND], ranked.hits[unsigned(hit), FLIPPED]
            hit += 1
            thresholds_met = count_bits(found & lanes & ALL_SIZES_LANES)
            top_1 += thresholds_met * (found & AMONG_TOP_1 != 0)
            top_10 += thresholds_met * (found & AMONG_TOP_10 != 0)
            found, flipped = found & lanes, flipped & lanes
            if lanes & ALL_SIZES_LANES:
                every = _list_hit(work, 0, every, so_far, kind, found, flipped)
            if lanes >> LANE_STRIDE & ALL_SIZES_LANES:
                small = _list_hit(work, 1, small, so_far, kind, found, flipped)
                medium = _list_hit(work, 2, medium, so_far, kind, found, flipped)
            if lanes >> 3 * LANE_STRIDE:
                large = _list_hit(work, 3, large, so_far, kind, found, flipped)
        every = every[0], every[1] + count_bits(kinds & EVERY_BYTE)
        small = small[0], small[1] + count_bits(kinds >> 1 & EVERY_BYTE)
        medium = medium[0], medium[1] + count_bits(kinds >> 2 & EVERY_BYTE)
        large = large[0], large[1] + count_bits(kinds >> 3 & EVERY_BYTE)
    for bucket, (length, plain) in enumerate((every, small, medium, large)):
        work.lengths[bucket], work.plain[bucket] = length, plain
    return top_1, top_10


@step
def _rank_true_positives(listed: Array, threshold: int, ranks: Array) -> tuple[int, int]:
    """Returns how many listed hits are true at the threshold, and how many count."""
    true, counted = 0, 0
    for n in range(len(listed)):
        counted += listed[n] >> 16 + threshold & 1
        ranks[unsigned(true)] = (listed[n] >> 32) + counted  # kept only for a true positive
        true += listed[n] >> threshold & 1
    return true, counted


@step
def _weigh(rule: Integration, objects: int, most: int, weights: Array) -> None:
    """Give each recall point's weight to the true positive that reaches it, of `most` at most."""
    exact = len(rule.recalls) == 0
    for n in range(most):
        weights[n] = 1.0 if exact else 0.0
    for point in range(len(rule.recalls)):
        recall = rule.recalls[point]
        # The float comparison decides, as it does in the reference tools.
        count = int(recall * objects + 0.5)
        reached = count / objects
        count += reached <= recall if rule.drop_at_step else reached < recall
        if count > most:
            break
        weights[unsigned(max(count, 1) - 1)] += rule.weights[point]


@step
def _integrate(rule: Integration, work: Workspace, true: int, counted: int, objects: int) -> float:
    for n in range(true):  # apart, so that it vectorises
        work.precisions[n] = (n + 1) / work.ranks[n]
    area, height = 0.0, 0.0
    for before in range(true):
        at = unsigned(true - 1 - before)
        height = max(height, work.precisions[at])
        area += work.weights[at] * height
    if rule.line_to_corner and 0 < true < objects:
        last = true / objects
        for point in range(len(rule.recalls)):
            if rule.recalls[point] >= last:
                share = (1.0 - rule.recalls[point]) / (1.0 - last)
                area += rule.weights[point] * share * true / counted
    return area / (rule.total if len(rule.recalls) else objects)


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
    """Fill `out` for classes first:last in the given lanes. Small and medium go together."""
    for label in range(first, last):
        top_1, top_10 = _list_hits(ranked, label, lanes, work)
        out.found_early[label, 0], out.found_early[label, 1] = top_1, top_10
        for bucket in range(BUCKETS):
            objects, listed = (
                ranked.objects[label, bucket],
                work.listed[bucket, : work.lengths[bucket]],
            )
            if objects == 0 or lanes >> bucket * LANE_STRIDE & ALL_SIZES_LANES == 0:
                continue
            _weigh(rule, objects, min(objects, len(listed)), work.weights)
            for threshold in range(out.ap.shape[2]):
                if lanes >> bucket * LANE_STRIDE + threshold & 1:
                    true, counted = _rank_true_positives(listed, threshold, work.ranks)
                    counted += work.plain[bucket]
                    out.ap[label, bucket, threshold] = _integrate(
                        rule, work, true, counted, objects
                    )
                    out.found[label, bucket, threshold] = true

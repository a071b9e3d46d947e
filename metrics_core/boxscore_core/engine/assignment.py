"""The one matcher: give each detection, by falling score, an object in every lane at once."""

from typing import NamedTuple

from boxscore.model.inputs import Array

from ..geometry.base import Pairs, Search
from ..runtime.compiler import kernel, step
from ..runtime.machine import as_int64, unsigned
from ..runtime.sorting import sort_by_falling_score
from ..store.side import CROWD, Rows
from .outcomes import (
    AMONG_FIRST_TOP,
    AMONG_SECOND_TOP,
    AT_OPERATING_POINT,
    BUCKET_BITS,
    BUCKETS,
    FLIPPED,
    FOUND,
    HIT,
    IGNORED,
    LANE_STRIDE,
    OPERATING_LANE,
    OVER_CAP,
    PARTNER,
    TRUE_POSITIVE,
    Outcomes,
)
from .rule import Lanes

JUST_UNDER_ONE = 1 - 2.0**-52


class Objects(NamedTuple):
    """By stored row. Only the rows of the images in hand are filled."""

    flags: Array
    classes: Array  # under the rule; -1 for an object that it leaves out
    counted: Array  # the lanes in which it is not ignored
    taken: Array  # the lanes in which it is matched


class Workspace(NamedTuple):
    order: Array  # an image's detections by falling score, or one detection's pairs, best first
    spare: Array
    reach: Array  # by pair of the latest detection: the lanes whose threshold it meets
    seen: Array  # by class: detections so far in this image; all zero between images
    ranks: Array  # by place: among the detections of its image and class


@step
def _size_bits(areas: tuple[float, ...], area: float) -> int:
    """A bit for each bucket that holds the area, and IGNORED if the operating point does not."""
    bits = 0
    for bucket in range(BUCKETS):
        bits |= ((area >= areas[2 * bucket]) & (area <= areas[2 * bucket + 1])) << bucket
    least, most = areas[2 * AT_OPERATING_POINT], areas[2 * AT_OPERATING_POINT + 1]
    return bits | IGNORED * (not (area >= least) & (area <= most))  # nothing holds NaN


@kernel
def prepare_objects(
    truth: Rows,
    lanes: Lanes,
    class_map: Array,
    images: Array,
    own_areas: Array,
    repeats: Array,
    objects: Objects,
    counts: Array,
) -> None:
    """Also adds to counts[class] the objects in each size bucket, and at the operating point."""
    listed = 0
    for index in range(len(images)):
        start = truth.starts[images[index]]
        for row in range(start, start + truth.counts[images[index]]):
            at = unsigned(row)
            area = truth.values[at] if truth.values[at] >= 0 else own_areas[unsigned(listed)]
            is_dropped = truth.flags[at] & lanes.dropped_flags != 0 or repeats[unsigned(listed)]
            own_class = -1 if is_dropped else class_map[truth.classes[at]]
            listed += 1
            objects.classes[at], objects.counted[at], objects.taken[at] = own_class, 0, 0
            if own_class < 0 or truth.flags[at] & lanes.ignored_flags:
                continue
            bits = _size_bits(lanes.areas, area)
            operates = bits & IGNORED == 0
            objects.counted[at] = lanes.bucket_lanes[bits & BUCKET_BITS] | OPERATING_LANE * operates
            for bucket in range(BUCKETS):
                counts[own_class, bucket] += bits >> bucket & 1
            counts[own_class, AT_OPERATING_POINT] += operates


@kernel
def order_detections(
    detections: Rows,
    class_map: Array,
    floors: Array,
    images: Array,
    work: Workspace,
    search: Search,
) -> None:
    """List each image's detections by falling score, but for those that are left out."""
    written = 0
    for index in range(len(images)):
        image, first = images[index], written
        start, count = detections.starts[image], max(detections.counts[image], 0)
        for n in range(count):
            work.order[n] = n
        sort_by_falling_score(work.order, detections.values[start:], work.spare, count)
        for n in range(count):
            row = start + work.order[n]
            own_class = class_map[detections.classes[unsigned(row)]]
            if len(floors) and detections.values[unsigned(row)] < floors[own_class]:
                continue
            if own_class >= 0:
                at, seen = unsigned(written), work.seen[unsigned(own_class)]
                search.rows[at], search.images[at], search.classes[at] = row, image, own_class
                work.ranks[at], work.seen[unsigned(own_class)] = seen, seen + 1
                written += 1
        for place in range(first, written):
            work.seen[search.classes[unsigned(place)]] = 0


@step
def _reach(lanes: Lanes, similarity: float) -> int:
    reached = 0
    for level in range(LANE_STRIDE):
        reached += similarity >= lanes.levels[level]
    word: int = lanes.reach[unsigned(reached)]
    return word


@step
def _best_first(
    lanes: Lanes, objects: Objects, pairs: Pairs, first: int, count: int, own: int, work: Workspace
) -> None:
    """Among equal overlaps: own class first; then the later object, or for VOC the earlier."""
    for n in range(count):
        pair = unsigned(first + n)
        work.order[n] = n if lanes.best_object_only else count - 1 - n
        work.reach[n] = _reach(lanes, pairs.similarities[pair])
        if lanes.across_classes and objects.classes[pairs.objects[pair]] != own:
            pairs.similarities[pair] *= JUST_UNDER_ONE
    sort_by_falling_score(work.order, pairs.similarities[first:], work.spare, count)


@step
def assign(
    lanes: Lanes, objects: Objects, pairs: Pairs, first: int, count: int, own: int, work: Workspace
) -> tuple[int, int, int]:
    """The lanes in which a detection is true, those in which it is dropped, and its partner."""
    _best_first(lanes, objects, pairs, first, count, own, work)
    true, dropped, partner = 0, 0, -1
    for turn in range(count):
        n = work.order[turn]
        row, reach = as_int64(pairs.objects[unsigned(first + n)]), work.reach[unsigned(n)]
        at = unsigned(row)
        if lanes.groups_count and objects.flags[at] & CROWD:
            continue
        won = reach & objects.counted[at] & ~objects.taken[at] & ~true
        objects.taken[at] |= won
        true |= won
        partner += (row - partner) * (won & OPERATING_LANE != 0)
        if lanes.best_object_only and not objects.flags[at] & CROWD:
            if objects.classes[at] == own:
                dropped = reach & ~objects.counted[at]
            partner = row if dropped & OPERATING_LANE else partner
            break

    # Ignored objects come last, and absorb only their own class.
    for turn in range(count):
        n = work.order[turn]
        row, reach = as_int64(pairs.objects[unsigned(first + n)]), work.reach[unsigned(n)]
        at = unsigned(row)
        crowd = objects.flags[at] & CROWD != 0
        if lanes.groups_count and crowd and objects.classes[at] == own:
            inside = reach & ~true & ~dropped
            won = inside & objects.counted[at] & ~objects.taken[at]
            objects.taken[at] |= won
            return true | won, dropped | inside & ~won, row if inside & OPERATING_LANE else partner
        if (objects.classes[at] == own) & (crowd | (not lanes.best_object_only)):
            absorbed = reach & ~objects.counted[at] & ~objects.taken[at] & ~true & ~dropped
            objects.taken[at] |= 0 if crowd else absorbed
            dropped |= absorbed
            partner = row if absorbed & OPERATING_LANE else partner
    return true, dropped, partner


@step
def end_of_run(pairs: Pairs, first: int, count: int) -> int:
    """Where the pairs of one detection end."""
    end = first + 1
    while end < count and pairs.places[unsigned(end)] == pairs.places[unsigned(first)]:
        end += 1
    return end


@kernel
def match_pairs(
    lanes: Lanes,
    objects: Objects,
    classes: Array,
    pairs: Pairs,
    found: tuple[int, int, int],
    work: Workspace,
    out: Outcomes,
    hit_of: Array,
    hits: int,
) -> int:
    """Judge the places that `found` gives. Their hits go from `hits` on; returns where they end."""
    first_place, last_place, count = found
    areas, ranks, kinds, cap = pairs.areas, work.ranks, out.kinds, lanes.cap
    for place in range(first_place, last_place):
        at = unsigned(place)
        bits = _size_bits(lanes.areas, areas[at])
        kinds[at] = bits if ranks[at] < cap else bits & IGNORED | OVER_CAP

    first = 0
    while first < count:
        at, end = unsigned(pairs.places[unsigned(first)]), end_of_run(pairs, first, count)
        true, dropped, partner = assign(
            lanes, objects, pairs, first, end - first, as_int64(classes[at]), work
        )
        first, rank, kind = end, ranks[at], kinds[at]
        within_cap = ~OPERATING_LANE if rank < cap else 0
        inside = lanes.bucket_lanes[kind & BUCKET_BITS]
        top = AMONG_FIRST_TOP * (rank < lanes.first_top)
        top |= AMONG_SECOND_TOP * (rank < lanes.second_top)
        # Written either way, and kept only for a hit: a branch here is seldom predicted.
        hit, is_hit, is_true = unsigned(hits), true | dropped != 0, true & OPERATING_LANE != 0
        out.hits[hit, FOUND] = (true | top) & within_cap
        out.hits[hit, FLIPPED] = (true & ~inside | dropped & inside) & within_cap
        out.hits[hit, PARTNER], hit_of[at] = partner, hits
        kinds[at] = (
            kind & ~(IGNORED * is_true)
            | HIT * is_hit
            | TRUE_POSITIVE * is_true
            | IGNORED * (dropped & OPERATING_LANE != 0)
        )
        hits += is_hit
    return hits

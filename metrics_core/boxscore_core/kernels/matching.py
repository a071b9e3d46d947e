"""The matching step: give each detection, by falling score, an object in every lane at once."""

from typing import NamedTuple

from .candidates import Objects, find_candidates, index_objects
from .compiler import kernel, step
from .geometry import pixel_box, size_buckets
from .layout import (
    AMONG_TOP_1,
    AMONG_TOP_10,
    BUCKETS,
    CROWD,
    FLIPPED,
    FOUND,
    HIT,
    IGNORED,
    OPERATING_LANE,
    OVER_CAP,
    PARTNER,
    TRUE_POSITIVE,
    Array,
    Outcomes,
    Rule,
    Scene,
)
from .machine import unsigned
from .sorting import sort_by_falling_score

AT_OPERATING_POINT = BUCKETS  # the column of object counts after the size buckets


class Workspace(NamedTuple):
    order: Array  # an image's detections by falling score
    spare: Array
    seen: Array  # by class: detections so far in this image; all zero between images
    counted: Array  # by object: the lanes in which it is not ignored
    taken: Array  # by object: the lanes in which it is matched


@step
def is_ignored(rule: Rule, flags: int) -> bool:
    return flags & rule.ignored_flags != 0


@step
def _object_buckets(scene: Scene, rule: Rule, image: int, row: int) -> int:
    if not rule.size_buckets:
        return 1
    _, _, width, height = pixel_box(scene, scene.truth, image, row)
    supplied = scene.truth.values[row]
    return size_buckets(supplied if supplied >= 0 else width * height)


@step
def _reach(rule: Rule, iou: float) -> int:
    reached = 0
    for level in range(len(rule.levels)):
        reached += iou >= rule.levels[level]
    lanes: int = rule.reach[unsigned(reached)]
    return lanes


@step
def _take_best(
    scene: Scene, rule: Rule, start: int, objects: Objects, left: int, label: int
) -> int:
    """Move the best of the first `left` candidates to the last of those places; return it."""
    candidates, overlaps = objects.candidates, objects.overlaps
    best = left - 1
    for n in range(left - 1):
        if overlaps[n] == overlaps[best]:
            # Own class first; then COCO prefers the later object, and VOC the earlier.
            own = scene.truth_classes[start + candidates[n]] == label
            if own != (scene.truth_classes[start + candidates[best]] == label):
                best = n if own else best
            elif (candidates[n] < candidates[best]) == rule.best_object_only:
                best = n
        elif overlaps[n] > overlaps[best]:
            best = n
    last = left - 1
    candidates[best], candidates[last] = candidates[last], candidates[best]
    overlaps[best], overlaps[last] = overlaps[last], overlaps[best]
    chosen: int = candidates[last]
    return chosen


@step
def _assign(
    scene: Scene, rule: Rule, start: int, objects: Objects, count: int, label: int, work: Workspace
) -> tuple[int, int, int]:
    """The lanes in which a detection is true, those in which it is dropped, and its partner."""
    true, dropped, partner = 0, 0, -1
    open_lanes = rule.reach[len(rule.levels)]
    unsorted = count
    while unsorted and open_lanes & ~true:
        n = _take_best(scene, rule, start, objects, unsorted, label)
        unsorted -= 1
        reach = _reach(rule, objects.overlaps[unsorted]) & open_lanes
        won = reach & work.counted[n] & ~work.taken[n] & ~true
        work.taken[n] |= won
        true |= won
        partner = start + n if won & OPERATING_LANE else partner
        if rule.best_object_only and not scene.truth.flags[start + n] & CROWD:
            if scene.truth_classes[start + n] == label:
                dropped = reach & ~work.counted[n]
            partner = start + n if dropped & OPERATING_LANE else partner
            open_lanes = 0
        open_lanes &= reach  # no later candidate reaches further

    # Ignored objects come last, and absorb only their own class.
    for place in range(count - 1, -1, -1):
        if place < unsorted:
            _take_best(scene, rule, start, objects, place + 1, label)
        n = objects.candidates[place]
        crowd = scene.truth.flags[start + n] & CROWD != 0
        if scene.truth_classes[start + n] == label and (crowd or not rule.best_object_only):
            reach = _reach(rule, objects.overlaps[place])
            absorbed = reach & ~work.counted[n] & ~work.taken[n] & ~true & ~dropped
            work.taken[n] |= 0 if crowd else absorbed
            dropped |= absorbed
            partner = start + n if absorbed & OPERATING_LANE else partner
    return true, dropped, partner


@kernel
def match_images(
    scene: Scene,
    rule: Rule,
    images: Array,
    offsets: Array,
    objects: Objects,
    work: Workspace,
    out: Outcomes,
    hit_of: Array,
) -> None:
    """Fill `out` from `offsets[n]` for `images[n]`, in each image's own order of detections."""
    hits = offsets[0]
    for index in range(len(images)):
        image, offset = images[index], offsets[index]
        start, count = scene.detections.starts[image], scene.detections.counts[image]
        truth_start = scene.truth.starts[image]
        frame = index_objects(scene, rule, image, objects)
        for n in range(scene.truth.counts[image]):
            lanes = rule.bucket_lanes[_object_buckets(scene, rule, image, truth_start + n)]
            ignored = is_ignored(rule, scene.truth.flags[truth_start + n] + 0)
            work.counted[n], work.taken[n] = 0 if ignored else lanes | OPERATING_LANE, 0
        for n in range(count):
            work.order[n] = start + n
            out.rows[unsigned(offset + n)] = start + n
            out.images[unsigned(offset + n)] = image
        sort_by_falling_score(work.order, scene.detections.values, work.spare, count + 0)

        for n in range(count):
            row = work.order[n]
            label = scene.detection_classes[unsigned(row)] + 0
            rank = n if rule.cap_whole_image else work.seen[label]
            work.seen[label] += 1
            box = pixel_box(scene, scene.detections, image, row)
            buckets = size_buckets(box[2] * box[3]) if rule.size_buckets else 1
            kind = buckets if rank < rule.cap else OVER_CAP
            at = unsigned(offset + row - start)
            found = find_candidates(scene, rule, image, objects, frame, box, label)
            if found:
                true, dropped, partner = _assign(
                    scene, rule, truth_start, objects, found, label, work
                )
                if true | dropped:
                    kind |= HIT | TRUE_POSITIVE * (true & OPERATING_LANE != 0)
                    kind |= IGNORED * (dropped & OPERATING_LANE != 0)
                    within_cap = ~OPERATING_LANE if rank < rule.cap else 0
                    inside = rule.bucket_lanes[buckets]
                    top = AMONG_TOP_1 * (rank < 1) | AMONG_TOP_10 * (rank < 10)
                    out.hits[hits, FOUND] = (true | top) & within_cap
                    out.hits[hits, FLIPPED] = (true & ~inside | dropped & inside) & within_cap
                    out.hits[hits, PARTNER] = partner
                    hit_of[at] = hits
                    hits += 1
            out.kinds[at] = kind
        for row in range(start, start + count):
            work.seen[scene.detection_classes[unsigned(row)]] = 0


@kernel
def count_objects(scene: Scene, rule: Rule, images: Array, counts: Array) -> None:
    """Add to counts[class] the objects in each size bucket, and at the operating point."""
    for index in range(len(images)):
        image = images[index]
        start = scene.truth.starts[image]
        for row in range(start, start + scene.truth.counts[image]):
            if not is_ignored(rule, scene.truth.flags[row] + 0):
                buckets = _object_buckets(scene, rule, image, row) | 1 << AT_OPERATING_POINT
                for column in range(BUCKETS + 1):
                    counts[scene.truth_classes[row], column] += buckets >> column & 1

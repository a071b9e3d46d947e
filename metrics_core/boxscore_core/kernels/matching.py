"""The matching step: give each detection, by falling score, an object in every lane at once."""

from typing import NamedTuple

from .candidates import Grid, detection_buckets, find_candidates, index_image, near_objects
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
    LANE_STRIDE,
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
    ranks: Array  # of those that are near an object: within the image and class
    spare: Array
    seen: Array  # by class: detections so far in this image; all zero between images
    counted: Array  # by object: the lanes in which it is not ignored
    taken: Array  # by object: the lanes in which it is matched
    reach: Array  # by object: the lanes whose threshold the latest detection meets


@step
def is_ignored(rule: Rule, flags: int) -> bool:
    return flags & rule.ignored_flags != 0


@step
def _object_buckets(scene: Scene, rule: Rule, image: int, row: int) -> int:
    if not rule.size_buckets:
        return 1
    area = scene.truth.values[unsigned(row)]
    if area < 0:
        _, _, width, height = pixel_box(scene, scene.truth, image, row)
        area = width * height
    return size_buckets(area)


@step
def _reach(rule: Rule, iou: float) -> int:
    reached = 0
    for level in range(LANE_STRIDE):
        reached += iou >= rule.levels[level]
    lanes: int = rule.reach[unsigned(reached)]
    return lanes


@step
def _best_first(
    scene: Scene, rule: Rule, start: int, grid: Grid, count: int, label: int, spare: Array
) -> None:
    """Among equal overlaps: own class first; then the later object, or for VOC the earlier."""
    candidates = grid.candidates
    if not rule.best_object_only:
        for n in range(count // 2):
            candidates[n], candidates[count - 1 - n] = candidates[count - 1 - n], candidates[n]
    if rule.across_classes:
        for n in range(count):
            if scene.truth_classes[start + candidates[n]] != label:
                grid.overlaps[candidates[n]] *= 1 - 2.0**-52
    sort_by_falling_score(candidates, grid.overlaps, spare, count)


@step
def _assign(
    scene: Scene, rule: Rule, start: int, grid: Grid, count: int, label: int, work: Workspace
) -> tuple[int, int, int]:
    """The lanes in which a detection is true, those in which it is dropped, and its partner."""
    for place in range(count):
        n = unsigned(grid.candidates[place])
        work.reach[n] = _reach(rule, grid.overlaps[n])
    if count > 1:
        _best_first(scene, rule, start, grid, count, label, work.spare)

    true, dropped, partner = 0, 0, -1
    for place in range(count):
        n, row = unsigned(grid.candidates[place]), start + grid.candidates[place]
        won = work.reach[n] & work.counted[n] & ~work.taken[n] & ~true
        work.taken[n] |= won
        true |= won
        partner += (row - partner) * (won & OPERATING_LANE != 0)
        if rule.best_object_only and not scene.truth.flags[row] & CROWD:
            if scene.truth_classes[row] == label:
                dropped = work.reach[n] & ~work.counted[n]
            partner = row if dropped & OPERATING_LANE else partner
            break

    # Ignored objects come last, and absorb only their own class.
    for place in range(count):
        n, row = unsigned(grid.candidates[place]), start + grid.candidates[place]
        crowd = scene.truth.flags[unsigned(row)] & CROWD != 0
        if (scene.truth_classes[unsigned(row)] == label) & (crowd | (not rule.best_object_only)):
            absorbed = work.reach[n] & ~work.counted[n] & ~work.taken[n] & ~true & ~dropped
            work.taken[n] |= 0 if crowd else absorbed
            dropped |= absorbed
            partner = row if absorbed & OPERATING_LANE else partner
    return true, dropped, partner


@step
def _shortlist(
    scene: Scene, rule: Rule, image: int, grid: Grid, work: Workspace, offset: int, out: Outcomes
) -> int:
    """Write every detection as unmatched, and keep in `work.order` those near an object."""
    start, count = scene.detections.starts[image], max(scene.detections.counts[image], 0)
    scores, classes = scene.detections.values[start:], scene.detection_classes[start:]
    for n in range(count):
        work.order[n] = n
    for n in range(count):
        out.rows[unsigned(offset + n)], out.images[unsigned(offset + n)] = start + n, image
    sort_by_falling_score(work.order, scores, work.spare, count)

    kept, objects = 0, scene.truth.counts[image]
    for place in range(count):
        n = work.order[place]
        label = classes[unsigned(n)]
        rank = place if rule.cap_whole_image else work.seen[label]
        work.seen[label] += 1
        buckets = detection_buckets(rule, grid, n)
        out.kinds[unsigned(offset + n)] = buckets if rank < rule.cap else OVER_CAP
        work.order[unsigned(kept)], work.ranks[unsigned(kept)] = n, rank
        kept += objects > 64 or near_objects(grid, 0, n, label + 0) != 0
    for n in range(count):
        work.seen[classes[n]] = 0
    return kept


@kernel
def match_images(
    scene: Scene,
    rule: Rule,
    images: Array,
    offsets: Array,
    grid: Grid,
    work: Workspace,
    out: Outcomes,
    hit_of: Array,
) -> None:
    """Fill `out` from `offsets[n]` for `images[n]`, in each image's own order of detections."""
    hits = offsets[0]
    for index in range(len(images)):
        image, offset = images[index], offsets[index]
        start, truth_start = scene.detections.starts[image], scene.truth.starts[image]
        index_image(scene, rule, image, grid)
        for n in range(scene.truth.counts[image]):
            lanes = rule.bucket_lanes[_object_buckets(scene, rule, image, truth_start + n)]
            ignored = is_ignored(rule, scene.truth.flags[truth_start + n] + 0)
            work.counted[n], work.taken[n] = 0 if ignored else lanes | OPERATING_LANE, 0

        for place in range(_shortlist(scene, rule, image, grid, work, offset, out)):
            n, rank = work.order[place], work.ranks[place]
            label = scene.detection_classes[unsigned(start + n)] + 0
            found = find_candidates(scene, rule, image, grid, n, label)
            if not found:
                continue
            true, dropped, partner = _assign(scene, rule, truth_start, grid, found, label, work)
            within_cap = ~OPERATING_LANE if rank < rule.cap else 0
            inside = rule.bucket_lanes[unsigned(detection_buckets(rule, grid, n))]
            top = AMONG_TOP_1 * (rank < 1) | AMONG_TOP_10 * (rank < 10)
            # Written either way, and kept only for a hit: a branch here is seldom predicted.
            at, hit, is_hit = unsigned(offset + n), unsigned(hits), true | dropped != 0
            out.hits[hit, FOUND] = (true | top) & within_cap
            out.hits[hit, FLIPPED] = (true & ~inside | dropped & inside) & within_cap
            out.hits[hit, PARTNER], hit_of[at] = partner, hits
            out.kinds[at] |= (
                HIT * is_hit
                | TRUE_POSITIVE * (true & OPERATING_LANE != 0)
                | IGNORED * (dropped & OPERATING_LANE != 0)
            )
            hits += is_hit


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

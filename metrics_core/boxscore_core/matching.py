"""Match a set of images under a rule."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .arrays import bounds_of
from .kernels.candidates import Grid, allocate_grid
from .kernels.layout import (
    BUCKETS,
    HIT,
    LANE_STRIDE,
    OPERATING_LANE,
    PARTNER,
    Array,
    Outcomes,
    Rule,
)
from .kernels.matching import Workspace, count_objects, match_images
from .limits import BOXES_PER_IMAGE
from .query import Query
from .store import Store
from .threads import run_all, split

_ROWS_PER_OBJECT = 8  # what one costs, with the detections that it draws


class Matching(NamedTuple):
    """All that decides the outcome of matching. Queries that agree on it share a view."""

    iou: tuple[float, ...]  # as many as one word holds
    operating_iou: float
    size_buckets: bool
    cap: int
    best_object_only: bool
    side_padding: float
    drop_crowds: bool
    ignored_flags: int
    across_classes: bool = False
    cap_whole_image: bool = False

    @classmethod
    def of(cls, query: Query, iou: tuple[float, ...]) -> "Matching":
        rules = query.protocol
        return cls(
            iou,
            query.operating_iou,
            rules.size_buckets,
            min(int(query.max_detections or BOXES_PER_IMAGE), BOXES_PER_IMAGE),
            rules.best_object_only,
            rules.side_padding,
            rules.drop_crowds,
            query.ignored_flags,
        )


@lru_cache(64)
def rule_for(matching: Matching) -> Rule:
    buckets = range(BUCKETS if matching.size_buckets else 1)
    lanes = [(matching.operating_iou, OPERATING_LANE)]
    for n, threshold in enumerate(matching.iou):
        lanes.append((threshold, sum(1 << bucket * LANE_STRIDE + n for bucket in buckets)))
    lanes.sort()
    thresholds = (1 << len(matching.iou)) - 1
    bucket_lanes = [
        sum(thresholds << bucket * LANE_STRIDE for bucket in buckets if bits >> bucket & 1)
        for bits in range(1 << BUCKETS)
    ]
    # Like pycocotools, let IoU 1 match boxes that are equal but for rounding.
    levels = np.full(LANE_STRIDE, 2.0)
    levels[: len(lanes)] = np.minimum([threshold for threshold, _ in lanes], 1 - 1e-10)
    reach = bounds_of(np.array([word for _, word in lanes]))
    return Rule(levels, reach, np.array(bucket_lanes), *matching[2:])


class Matches(NamedTuple):
    """Outcomes in the order of `images`, and within an image as submitted."""

    images: Array
    bounds: Array
    outcomes: Outcomes
    hit_of: Array  # by row; meaningful for hits only

    def partners(self) -> Array:
        """The object that each detection matched at the operating point, or -1."""
        hits = (self.outcomes.kinds & HIT != 0).nonzero()[0]
        partners = np.full(len(self.hit_of), -1, np.int32)
        partners[hits] = self.outcomes.hits[self.hit_of[hits], PARTNER]
        return partners


def allocate_outcomes(rows: int, hits: int) -> Outcomes:
    # The outcome bytes are also read as whole words.
    kinds = np.empty(-(-rows // 8) * 8, np.uint8)[:rows]
    indexes = np.empty(rows, np.int32), np.empty(rows, np.int32)
    return Outcomes(*indexes, kinds, np.empty((hits, 3), np.int64))


def grid_for(store: Store) -> Grid:
    return allocate_grid(store.truth.most, store.detections.most)


def match(store: Store, matching: Matching, images: Array) -> Matches:
    counts = store.detections.counts_of(images)
    bounds = bounds_of(counts)
    rows = int(bounds[-1])
    matches = Matches(images, bounds, allocate_outcomes(rows, rows), np.empty(rows, np.int32))
    if not store.config.has_boxes:
        matches.outcomes.rows[:] = store.detections.rows_of(images)
        matches.outcomes.images[:] = store.detections.images_of(images)
        matches.outcomes.kinds[:] = 0
        return matches
    scene, rule = store.scene(), rule_for(matching)
    most = max(store.detections.most, store.truth.most)

    def match_part(first: int, last: int) -> None:
        order, ranks, spare, *by_object = np.empty((6, most), np.int64)
        work = Workspace(order, ranks, spare, np.zeros(len(store.classes), np.int64), *by_object)
        part, offsets = images[first:last], bounds[first:]
        match_images(scene, rule, part, offsets, grid_for(store), work, *matches[2:])

    objects = bounds_of(store.truth.counts[images])
    run_all(match_part, split(bounds + _ROWS_PER_OBJECT * objects))
    return matches


def object_counts(store: Store, matching: Matching, images: Array) -> Array:
    """[class, column]: objects in each size bucket, and then at the operating point."""
    counts = np.zeros((len(store.classes), BUCKETS + 1), np.int64)
    if store.config.has_boxes:
        count_objects(store.scene(), rule_for(matching), images, counts)
    return counts

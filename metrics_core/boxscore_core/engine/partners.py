"""What outcomes do not keep: each detection's object in every lane, and all its overlaps."""

import numpy as np

from boxscore.model.inputs import Array

from ..geometry.base import Pairs, found_pairs, new_pairs
from ..runtime.compiler import kernel, step
from ..runtime.machine import as_int64, lowest_bit
from ..store.side import CROWD
from ..store.store import Store
from .assignment import Objects, Workspace, assign, end_of_run
from .matching import Matches
from .outcomes import LANE_STRIDE, OPERATING_LANE
from .rule import Lanes, lanes_of


@step
def _note(won: int, detection: int, row: int, partners: Array) -> None:
    while won:
        lane = lowest_bit(won)
        partners[lane // LANE_STRIDE, lane % LANE_STRIDE, detection] = row
        won &= won - 1


@kernel
def _match_again(
    lanes: Lanes,
    objects: Objects,
    rows: Array,
    classes: Array,
    pairs: Pairs,
    count: int,
    work: Workspace,
    taken_before: Array,
    partners: Array,
) -> None:
    first = 0
    while first < count:
        place, candidates = pairs.places[first], end_of_run(pairs, first, count) - first
        for n in range(candidates):
            taken_before[n] = objects.taken[pairs.objects[first + n]]
        own = as_int64(classes[place])
        true, dropped, _ = assign(lanes, objects, pairs, first, candidates, own, work)
        waiting = (true | dropped) & ~OPERATING_LANE
        for turn in range(candidates):
            n = work.order[turn]
            row = pairs.objects[first + n]
            # A crowd is never taken. It absorbs in the lanes that no better object did.
            is_crowd = objects.flags[row] & CROWD != 0
            won = work.reach[n] & dropped if is_crowd else objects.taken[row] & ~taken_before[n]
            _note(won & waiting, rows[place], row, partners)
            waiting &= ~won
        first += candidates


def partners_of(store: Store, matches: Matches) -> Array:
    """[size bucket, threshold, detection's row]: the object's row, or -1. No cap applies."""
    rule, objects, lanes = matches.rule, matches.objects, lanes_of(matches.rule)
    partners = np.full((len(rule.size_buckets), len(rule.iou), store.detections.used), -1, np.int32)
    order, spare, reach, taken_before = np.empty((4, store.truth.most), np.int64)
    unused = np.empty(0, np.int32)
    work = Workspace(order=order, spare=spare, reach=reach, seen=unused, ranks=unused)
    find, pairs = rule.geometry.pair_finder(store), new_pairs(store, matches.longest_search())
    for slots, _, search in matches.searches(0, len(matches.slots), rule):
        objects.prepare(slots)
        for _, _, count in found_pairs(find, search, pairs):
            _match_again(
                lanes,
                objects.by_row,
                search.rows,
                search.classes,
                pairs,
                count,
                work,
                taken_before,
                partners,
            )
    return partners


def overlaps_of(store: Store, matches: Matches) -> tuple[Array, Array, Array]:
    """The rows of the detections and objects that reach the lowest threshold, and their IoUs."""
    rule, parts = matches.rule, [(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0))]
    find, pairs = rule.geometry.pair_finder(store), new_pairs(store, matches.longest_search())
    for _, _, search in matches.searches(0, len(matches.slots), rule):
        for _, _, count in found_pairs(find, search, pairs):
            found = search.rows[pairs.places[:count]]
            parts.append((found, pairs.objects[:count].copy(), pairs.similarities[:count].copy()))
    detections, objects, similarities = map(np.concatenate, zip(*parts, strict=True))
    return detections, objects, similarities

"""Matched detections in rank order, class after class, with images merged in and taken out."""

from itertools import pairwise

import numpy as np

from .arrays import bounds_of, with_room
from .kernels import ranking as kernels
from .kernels.layout import Array, Outcomes
from .kernels.sweep import Ranked
from .matching import allocate_outcomes
from .threads import even_shares, run_all, split, threads_for


def as_words(kinds: Array) -> Array:
    """The whole buffer behind outcome bytes, eight to a word."""
    buffer: Array = kinds if kinds.base is None else kinds.base
    return buffer.view(np.int64)


class Ranking:
    def __init__(self, outcomes: Outcomes, bounds: Array, hit_bounds: Array) -> None:
        self._room = outcomes
        self.bounds, self.hit_bounds = bounds, hit_bounds

    def __len__(self) -> int:
        return int(self.bounds[-1])

    @property
    def outcomes(self) -> Outcomes:
        rows, images, kinds, hits = self._room
        count = len(self)
        return Outcomes(rows[:count], images[:count], kinds[:count], hits[: self.hit_bounds[-1]])

    @property
    def nbytes(self) -> int:
        return sum(column.nbytes for column in (*self.outcomes, self.bounds, self.hit_bounds))

    def ranked(self, objects: Array) -> Ranked:
        room = self._room
        return Ranked(as_words(room.kinds), room.hits, self.bounds, self.hit_bounds, objects)

    def classes(self) -> Array:
        """Each row's class."""
        return np.repeat(np.arange(len(self.bounds) - 1), np.diff(self.bounds))

    def widen(self, classes: int) -> None:
        if extra := classes + 1 - len(self.bounds):
            self.bounds = np.pad(self.bounds, (0, extra), "edge")
            self.hit_bounds = np.pad(self.hit_bounds, (0, extra), "edge")

    def remove(self, stale_images: Array) -> None:
        kernels.remove_images(self._room, self.bounds, self.hit_bounds, stale_images)

    def merge(self, other: "Ranking", scores: Array, image_ranks: Array) -> None:
        new, count, hits = other.outcomes, len(self), int(self.hit_bounds[-1])
        places = np.empty(len(other), np.int64)
        merge = kernels.Merge(self._room, new, scores, image_ranks)

        def place(first: int, last: int) -> None:
            kernels.find_places(merge, self.bounds, other.bounds.clip(first, last), places)

        # A search costs as much as matching some eight rows.
        run_all(place, even_shares(len(other), threads_for(8 * len(other))))
        by_row = (with_room(column, count, count + len(other)) for column in self._room[:3])
        self._room = Outcomes._make(
            [*by_row, with_room(self._room.hits, hits, hits + len(new.hits))]
        )
        kernels.insert_rows(self._room, as_words(self._room.kinds), count, hits, new, places)
        self.bounds, self.hit_bounds = (
            self.bounds + other.bounds,
            self.hit_bounds + other.hit_bounds,
        )

    def count(self, scores: Array, lowest_score: float) -> Array:
        """[class, 3]: true positives, false positives, and detections over the cap."""
        counts = np.empty((len(self.bounds) - 1, 3), np.int64)
        words = as_words(self._room.kinds)
        kernels.count_outcomes(self._room.rows, words, self.bounds, scores, lowest_score, counts)
        return counts


def rank(
    source: Outcomes, hit_of: Array, classes: Array, scores: Array, class_count: int
) -> Ranking:
    """Sort by class and falling score. Equal scores keep their order in `source`.

    numpy sorts plain integers far faster than anything else, so each row becomes one: the leading
    bits of its score, then its index. The few that those bits leave undecided are settled after.
    """
    rows = len(source.rows)
    bits = rows.bit_length()
    threads = threads_for(rows)
    parts = [(n, *share) for n, share in enumerate(even_shares(rows, threads))]
    bands = threads if class_count < 2 * threads else 1
    groups = kernels.Groups(classes, scores, _cuts(scores, source.rows, bands))
    # Padded, so that no two threads count in the same cache line.
    counts, cursors = np.zeros((2, threads, class_count * bands + 16), np.int64)[..., :-16]

    def count(part: int, first: int, last: int) -> None:
        kernels.count_groups(
            groups, source.rows[first:last], source.kinds[first:last], counts[part]
        )

    run_all(count, parts)
    running = np.add.accumulate(counts)
    packed = bounds_of(running[-1])
    bounds, hit_bounds = packed & 0xFFFFFFFF, packed >> 32
    cursors[:] = (packed[:-1] + running - counts) & 0xFFFFFFFF
    keys, out = np.empty(rows, np.int64), allocate_outcomes(rows, int(hit_bounds[-1]))

    def pack(part: int, first: int, last: int) -> None:
        kernels.pack_keys(groups, source.rows[first:last], first, bits, cursors[part], keys)

    def sort(first: int, last: int) -> None:
        part, longest = bounds[first : last + 1], 0
        for start, stop in pairwise(part.tolist()):
            if stop - start > 1:
                keys[start:stop].sort()
                longest = max(longest, stop - start)
        spare = np.empty((3, longest), np.int64)
        kernels.unpack_keys(keys, bits, part, hit_bounds[first], scores, source, hit_of, spare, out)

    run_all(pack, parts)
    run_all(sort, split(bounds))
    return Ranking(out, bounds[::bands].copy(), hit_bounds[::bands].copy())


def _cuts(scores: Array, rows: Array, bands: int) -> Array:
    """Scores that divide the rows about equally."""
    if bands == 1:
        return np.empty(0)
    sample = np.sort(scores[rows[np.arange(1, 1001) * 2654435761 % len(rows)]])
    return sample.take(np.arange(1, bands) * 1000 // bands)

"""Matched detections in rank order, class after class, with images merged in and taken out."""

from functools import partial
from typing import NamedTuple

import numpy as np

from boxscore.model.inputs import Array

from ..runtime.arrays import with_room
from ..runtime.compiler import kernel, step
from ..runtime.threads import even_shares, run_all, threads_for
from .merging import Merge, find_places, insert_outcomes, insert_values, remove_images
from .ordering import sort_outcomes
from .outcomes import (
    HIT_COLUMNS,
    IGNORED,
    OVER_CAP,
    TRUE_POSITIVE,
    Judged,
    Outcomes,
    Ranked,
    as_words,
    count_flag,
)

_ROWS_PER_SEARCH = 16  # it costs as much as matching so many
_ROWS_MOVED_PER_MATCH = 25


class Counts(NamedTuple):
    """By class."""

    tp: Array
    fp: Array
    over_cap: Array  # whatever their scores
    ends: Array  # where the rows at or over the threshold end


@step
def first_below(rows: Array, scores: Array, low: int, high: int, threshold: float) -> int:
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if scores[rows[middle]] >= threshold else (low, middle)
    return low


@kernel
def _count(
    rows: Array, words: Array, bounds: Array, scores: Array, thresholds: Array, counts: Counts
) -> None:
    for label in range(len(bounds) - 1):
        start, stop = bounds[label], bounds[label + 1]
        end = first_below(rows, scores, start, stop, thresholds[label])
        true = count_flag(words, start, end, TRUE_POSITIVE)
        counts.tp[label], counts.ends[label] = true, end
        counts.fp[label] = end - start - true - count_flag(words, start, end, IGNORED)
        counts.over_cap[label] = count_flag(words, start, stop, OVER_CAP)


class Ranking(Judged):
    def __init__(
        self, source: Outcomes, hit_of: Array, classes: Array, scores: Array, class_count: int
    ) -> None:
        self._room, self.bounds, self.hit_bounds = sort_outcomes(
            source, hit_of, classes, scores, class_count
        )
        self.outcomes = self._room

    @classmethod
    def of_rows(
        cls, rows: Array, images: Array, classes: Array, scores: Array, class_count: int
    ) -> "Ranking":
        """Of stored rows that have no outcomes."""
        kinds, hits = np.zeros(len(rows), np.uint8), np.empty((0, HIT_COLUMNS), np.int64)
        source = Outcomes(rows, images, kinds, hits)
        return cls(source, rows, classes.astype(np.uint16), scores, class_count)

    def __len__(self) -> int:
        return int(self.bounds[-1])

    @property
    def nbytes(self) -> int:
        return sum(column.nbytes for column in (*self.outcomes, self.bounds, self.hit_bounds))

    def _cut_to_size(self) -> None:
        (rows, images, kinds, hits), count = self._room, len(self)
        self.outcomes = Outcomes(
            rows[:count], images[:count], kinds[:count], hits[: self.hit_bounds[-1]]
        )

    def ranked(self, objects: Array) -> Ranked:
        room = self._room
        return Ranked(as_words(room.kinds), room.hits, self.bounds, self.hit_bounds, objects)

    def spread(self, by_class: Array) -> Array:
        """Each row's class's value."""
        return np.repeat(by_class, np.diff(self.bounds))

    def before(self, ends: Array) -> Array:
        """A mask of each class's rows up to its end."""
        lengths = np.column_stack([ends - self.bounds[:-1], self.bounds[1:] - ends])
        return np.repeat(np.tile([True, False], len(ends)), lengths.ravel())

    def widen(self, classes: int) -> None:
        if extra := classes + 1 - len(self.bounds):
            self.bounds = np.pad(self.bounds, (0, extra), "edge")
            self.hit_bounds = np.pad(self.hit_bounds, (0, extra), "edge")

    def remove(self, is_stale: Array) -> None:
        """Take out the images in a mask of slots."""
        remove_images(self._room, self.bounds, self.hit_bounds, is_stale)
        self._cut_to_size()

    def places_for(self, other: "Ranking", scores: Array, image_ranks: Array) -> Array:
        """For each of another ranking's rows, how many of these rank before it."""
        places = np.empty(len(other), np.int64)
        merge = Merge(self._room, other.outcomes, scores, image_ranks)

        def place(first: int, last: int) -> None:
            find_places(merge, self.bounds, other.bounds.clip(first, last), places)

        run_all(place, even_shares(len(other), threads_for(_ROWS_PER_SEARCH * len(other))))
        return places

    def reserve(self, rows: int, hits: int) -> None:
        """Make room for so many more."""
        held, count, hit_count = self._room, len(self), int(self.hit_bounds[-1])
        self._room = Outcomes(
            rows=with_room(held.rows, count, count + rows),
            images=with_room(held.images, count, count + rows),
            kinds=with_room(held.kinds, count, count + rows),
            hits=with_room(held.hits, hit_count, hit_count + hits),
        )
        self._cut_to_size()

    def merge(self, other: "Ranking", scores: Array, image_ranks: Array) -> None:
        places, new = self.places_for(other, scores, image_ranks), other.outcomes
        self.reserve(len(other), len(new.hits))
        room, count, hits = self._room, len(self), int(self.hit_bounds[-1])
        inserts = [
            partial(insert_values, room.rows, count, new.rows, places),
            partial(insert_outcomes, room, as_words(room.kinds), count, hits, new, places),
            partial(insert_values, room.images, count, new.images, places),
        ]
        threads = min(threads_for(count // _ROWS_MOVED_PER_MATCH), len(inserts))
        shares = [(inserts[n::threads],) for n in range(threads)]
        run_all(lambda share: [insert() for insert in share], shares)
        self.bounds = self.bounds + other.bounds
        self.hit_bounds = self.hit_bounds + other.hit_bounds
        self._cut_to_size()

    def count(self, scores: Array, thresholds: Array) -> Counts:
        """At or over each class's threshold."""
        counts = Counts(*np.empty((len(Counts._fields), len(thresholds)), np.int64))
        _count(self._room.rows, as_words(self._room.kinds), self.bounds, scores, thresholds, counts)
        return counts

    def lowered_for_float32(self, scores: Array, thresholds: Array) -> Array:
        """Thresholds that let a float32 0.7 count at 0.7, as it does in torch and numpy.

        A threshold moves down to its float32 only where that is the very next score.
        """
        with np.errstate(over="ignore"):
            narrow = thresholds.astype(np.float32)
        if not len(self) or not np.count_nonzero(narrow < thresholds):
            return thresholds
        ends = self.count(scores, thresholds).ends
        next_scores = scores[self.rows.take(ends, mode="clip")]
        return np.where((next_scores == narrow) & (ends < self.bounds[1:]), narrow, thresholds)

"""About a hundred bytes an image that say what the model reported, so that its rows can stay away.

A summary has the number of detections that count, the sum of their scores, and a sparse histogram
over "cells": the bins of score, then the bins of size, then one for each label. An entry of the
histogram is a varint of (cells skipped << 3 | count). A larger count is 0 there, and follows.
"""

import math
from typing import NamedTuple

import numpy as np

from boxscore.model.batches import bounds_of
from boxscore.model.inputs import Array

from ..runtime.arrays import for_kernels, with_room
from ..runtime.compiler import kernel, step
from ..runtime.machine import as_int64, float_bits, unsigned
from .classes import Classes

# Segments store summaries, so a change to any of these is a change to the storage format.
SCORE_BINS = SIZE_BINS = 64
FIRST_LABEL_CELL = SCORE_BINS + SIZE_BINS
_UNIT_BINS = 20  # over scores from 0 to 1. Beyond either end, each bin is twice as wide as the last
_OUTER_BINS = (SCORE_BINS - _UNIT_BINS) // 2
_SMALLEST_AREA_EXPONENT = -32  # each bin of size doubles the area
_COUNT_BITS = 3
_MOST_BYTES_PER_ROW = 9  # an entry for its score, its size and its label

UNKNOWN = -1
FIELDS = {"counts": np.int32, "score_sums": np.float64, "lengths": np.int32}


class Cut(NamedTuple):
    """Which detections count: those at or over their label's threshold."""

    threshold: float
    by_label: tuple[tuple[int, float], ...] = ()


@step
def _exponent(value: float) -> int:
    """floor(log2(value)) of a positive number."""
    return ((float_bits(value) >> 52) & 0x7FF) - 1023


@step
def _score_bin(score: float) -> int:
    if 0 <= score <= 1:
        return _OUTER_BINS + min(int(score * _UNIT_BINS), _UNIT_BINS - 1)
    steps = min(_exponent(1 + 4 * (score - 1 if score > 1 else -score)), _OUTER_BINS - 1)
    return _OUTER_BINS + _UNIT_BINS + steps if score > 1 else _OUTER_BINS - 1 - steps


@step
def _size_bin(area: float) -> int:
    return min(max(_exponent(area) - _SMALLEST_AREA_EXPONENT, 0), SIZE_BINS - 1) if area > 0 else 0


@step
def _put_varint(codes: Array, end: int, value: int) -> int:
    while value > 0x7F:
        codes[unsigned(end)] = value & 0x7F | 0x80
        end, value = end + 1, value >> 7
    codes[unsigned(end)] = value
    return end + 1


@step
def _take_varint(codes: Array, place: int) -> tuple[int, int]:
    value, shift = 0, 0
    while True:
        byte = as_int64(codes[unsigned(place)])
        value, shift, place = value | (byte & 0x7F) << shift, shift + 7, place + 1
        if byte < 0x80:
            return value, place


@step
def _put_tally(codes: Array, end: int, tally: Array, cells: Array, places: int) -> int:
    """As a histogram. The tally is left at zero."""
    previous = 0
    for place in range(places):
        times = tally[place]
        if times:
            entry = (cells[place] - previous) << _COUNT_BITS
            if times >> _COUNT_BITS:
                end = _put_varint(codes, _put_varint(codes, end, entry), times)
            else:
                end = _put_varint(codes, end, entry | times)
            previous, tally[place] = cells[place], 0
    return end


class _Rows(NamedTuple):
    scores: Array
    areas: Array
    classes: Array  # numbered in order of label
    bounds: Array  # by image


@kernel
def _summarise(
    rows: _Rows,
    thresholds: Array,
    cells: Array,
    tally: Array,
    counts: Array,
    score_sums: Array,
    lengths: Array,
    codes: Array,
) -> None:
    """`tally` is zeros, with a place for each bin and class, and `cells` has each place's cell."""
    end = 0
    for image in range(len(counts)):
        count, total, last = 0, 0.0, 0
        for row in range(rows.bounds[image], rows.bounds[image + 1]):
            score, number = rows.scores[unsigned(row)], as_int64(rows.classes[unsigned(row)])
            threshold = thresholds[unsigned(number)]
            if score >= threshold or score == np.float32(threshold):  # a float32 0.7 reaches 0.7
                count, total = count + 1, total + score
                tally[unsigned(_score_bin(score))] += 1
                tally[unsigned(SCORE_BINS + _size_bin(rows.areas[unsigned(row)]))] += 1
                tally[unsigned(FIRST_LABEL_CELL + number)] += 1
                last = max(last, FIRST_LABEL_CELL + number + 1)
        start, end = end, _put_tally(codes, as_int64(end), tally, cells, as_int64(last))
        counts[image], score_sums[image], lengths[image] = count, total, end - start


@kernel
def _add_histograms(
    codes: Array,
    starts: Array,
    lengths: Array,
    groups: Array,
    labels: Array,
    direct: Array,
    table: Array,
) -> None:
    """Add each image to its group's row. `direct` has the columns of the lowest cells."""
    for image in range(len(starts)):
        place, stop, cell = starts[image], starts[image] + lengths[image], 0
        row = table[groups[image]]
        while place < stop:
            entry, place = _take_varint(codes, place)
            cell, times = cell + (entry >> _COUNT_BITS), entry & ((1 << _COUNT_BITS) - 1)
            if not times:
                times, place = _take_varint(codes, place)
            if cell < len(direct):
                row[unsigned(direct[unsigned(cell)])] += times
            else:
                low, high = 0, len(labels) - 1
                while low < high:
                    middle = (low + high) >> 1
                    is_above = labels[middle] < cell - FIRST_LABEL_CELL
                    low, high = (middle + 1, high) if is_above else (low, middle)
                row[FIRST_LABEL_CELL + low] += times


@kernel
def _pack(codes: Array, starts: Array, lengths: Array, packed: Array) -> None:
    end = 0
    for image in range(len(starts)):
        for offset in range(lengths[image]):
            packed[unsigned(end + offset)] = codes[unsigned(starts[image] + offset)]
        end += lengths[image]


class Summaries:
    """Of some images, by their number. A count is UNKNOWN until that image is summarised."""

    _DIRECT_LABELS = 1 << 16

    def __init__(self, counts: Array, score_sums: Array, lengths: Array, codes: Array) -> None:
        self.counts, self.score_sums, self.lengths, self.codes = counts, score_sums, lengths, codes
        self._starts, self._used = bounds_of(lengths)[:-1], len(codes)
        self._garbage = 0

    @classmethod
    def unknown(cls, images: int) -> "Summaries":
        counts, lengths = np.full(images, UNKNOWN, np.int32), np.zeros(images, np.int32)
        return cls(counts, np.zeros(images), lengths, np.empty(0, np.uint8))

    @classmethod
    def of(cls, cut: Cut, labels: Array, scores: Array, areas: Array, counts: Array) -> "Summaries":
        """From the rows of some images, end to end."""
        labels, local = for_kernels(labels, np.int32), Classes({})
        local.add(local.unseen(labels))
        own = dict(cut.by_label)
        thresholds = np.array([own.get(label, cut.threshold) for label in local.numbers], float)
        cells = np.concatenate([np.arange(FIRST_LABEL_CELL), FIRST_LABEL_CELL + local.labels])
        rows = _Rows(
            scores=for_kernels(scores, np.float64),
            areas=for_kernels(areas, np.float64),
            classes=local.look_up(labels)[0],
            bounds=bounds_of(counts),
        )
        kept, lengths = np.empty((2, len(counts)), np.int32)
        sums, codes = np.empty(len(counts)), np.empty(_MOST_BYTES_PER_ROW * len(labels), np.uint8)
        _summarise(rows, thresholds, cells, np.zeros_like(cells), kept, sums, lengths, codes)
        return cls(kept, sums, lengths, codes[: lengths.sum()])

    @property
    def nbytes(self) -> int:
        arrays = (self.counts, self.score_sums, self.lengths, self._starts)
        return self._used + sum(array.nbytes for array in arrays)

    def reserve(self, images: int) -> None:
        used = len(self.counts)
        self.counts = with_room(self.counts, used, images, UNKNOWN)
        self.score_sums = with_room(self.score_sums, used, images, 0)
        self.lengths = with_room(self.lengths, used, images, 0)
        self._starts = with_room(self._starts, used, images, 0)

    def forget(self, images: Array) -> None:
        self._garbage += int(self.lengths[images].sum())
        self.counts[images], self.lengths[images] = UNKNOWN, 0
        if 2 * self._garbage > self._used:
            self.drop_garbage()

    def drop_garbage(self) -> None:
        if self._garbage:
            self.codes = self._packed(np.arange(len(self.counts)))
            self._starts, self._used = bounds_of(self.lengths)[:-1], len(self.codes)
            self._garbage = 0

    def put(self, images: Array, given: "Summaries") -> None:
        """Those images' summaries, in order."""
        end = self._used + given._used
        self.codes = with_room(self.codes, self._used, end)
        self.codes[self._used : end] = given.codes[: given._used]
        for name in FIELDS:
            getattr(self, name)[images] = getattr(given, name)
        self._starts[images], self._used = given._starts + self._used, end

    def _packed(self, images: Array) -> Array:
        lengths = self.lengths[images]
        packed = np.empty(lengths.sum(), np.uint8)
        _pack(self.codes, self._starts[images], lengths, packed)
        return packed

    def take(self, images: Array) -> "Summaries":
        fields = {name: getattr(self, name)[images] for name in FIELDS}
        return Summaries(**fields, codes=self._packed(images))

    def histograms(self, images: Array, groups: Array, count: int, labels: Array) -> Array:
        """[group, column]: the bins, and then the rising `labels`, which leave none out."""
        near = labels[: labels.searchsorted(self._DIRECT_LABELS)]
        direct = np.arange(FIRST_LABEL_CELL + (near[-1] + 1 if len(near) else 0))
        direct[FIRST_LABEL_CELL + near] = FIRST_LABEL_CELL + np.arange(len(near))
        table = np.zeros((count, FIRST_LABEL_CELL + len(labels)), np.int64)
        spans = self.codes, self._starts[images], self.lengths[images]
        _add_histograms(*spans, for_kernels(groups, np.int64), labels, direct, table)
        return table

    def mean_score(self, images: Array) -> float | None:
        """The same whatever their order."""
        count = int(self.counts[images].sum())
        return math.fsum(self.score_sums[images].tolist()) / count if count else None

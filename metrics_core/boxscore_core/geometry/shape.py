"""What masks, keypoints and oriented boxes share.

On arrival each row gets its bounds and its area, in pixels. To find pairs, each row is given a
reach: a box such that two shapes cannot be similar enough unless their reaches meet. The grid of
boxes lists those that meet, and only they are measured.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from boxscore.model import limits
from boxscore.model.inputs import ABSENT, Array
from boxscore.model.results import Notice

from ..runtime.arrays import for_kernels, where
from ..runtime.compiler import kernel
from ..runtime.machine import unsigned
from ..store.side import ArrivingSide, Facts, StoredSide
from ..store.store import Store
from .base import FindPairs, Geometry, Pairs, Problem, Search, keep_pairs
from .box_math import box_column
from .box_pairs import Scene, allocate_grid, find_box_pairs
from .boxes import NO_SCALES, Boxes, as_xywh, crowding_problems
from .inspection import inspect_side, mix, mix_float

SOUND, NOT_FINITE, FIRST_OWN_FAULT = range(3)
LARGEST_COORDINATE = limits.SHAPE_COORDINATE
_ANY_OVERLAP = 1e-300
_REACH_PADDING = 1.0  # so that points and lines meet too, whatever the rounding

Reaches = Callable[[Search], tuple[Array, Array]]  # xywh by stored row: detections, then objects


class Fault(NamedTuple):
    text: str  # follows the row's name
    reason: str = "invalid"


class Examined(NamedTuple):
    """By row of an arriving side."""

    faults: Array  # int8
    digests: Array  # int64, of the shape
    bounds: Array  # xywh
    areas: Array

    @classmethod
    def allocate(cls, rows: int) -> "Examined":
        faults, digests = np.zeros(rows, np.int8), np.zeros(rows, np.int64)
        return cls(faults, digests, np.zeros((rows, 4)), np.zeros(rows))


@kernel
def _mix_in(digests: Array, areas: Array, bounds: Array, fingerprints: Array) -> None:
    for image in range(len(fingerprints)):
        state = fingerprints[image]
        for row in range(bounds[image], bounds[image + 1]):
            state = mix(state, mix_float(digests[unsigned(row)], areas[unsigned(row)]))
        fingerprints[image] = state


@dataclass(frozen=True)
class Bounds(Boxes):
    """The boxes of other shapes: those that were sent with them, or else the tightest."""

    detections_format: str = "xywh"
    truth_format: str = "xywh"
    keeps_areas: bool = True  # a row that was sent without a box has the area of its shape
    COLUMN: ClassVar[str] = "bounds"

    def _scales(self, store: Store) -> Array:
        return NO_SCALES

    def pair_finder(self, store: Store) -> FindPairs:
        find_boxes = super().pair_finder(store)

        def find(search: Search, first: int, pairs: Pairs) -> tuple[int, int]:
            stop, count = find_boxes(search, first, pairs)
            pairs.areas[first:stop] = _areas(store.detections, search.rows[first:stop])
            return stop, count

        return find if self.keeps_areas else find_boxes

    def object_areas(self, store: Store, images: Array) -> Array:
        if self.keeps_areas:
            return _areas(store.truth, store.truth.rows_of(images))
        return super().object_areas(store, images)

    def other_readings(self) -> dict[str, Geometry]:
        return {}


def _areas(side: StoredSide, rows: Array) -> Array:
    return side.column_at("own_areas", rows)


@dataclass(frozen=True)
class Shape(Geometry):
    box_format: str | None
    normalized: bool
    NOUN: ClassVar[str]
    FAULTS: ClassVar[dict[int, Fault]]

    @abstractmethod
    def _examine(self, side: ArrivingSide, scales: Array) -> Examined:
        """Also puts the side's shapes in their stored form. `scales` is by row, or empty."""

    @abstractmethod
    def _reaches(self, store: Store) -> Reaches:
        """For use on one thread."""

    @abstractmethod
    def _measure(
        self, store: Store, detections: Array, objects: Array, least: float, out: Array
    ) -> None:
        """The similarity of each pair of int32 rows; 0 will do for one that is under `least`.

        With a `least` of 0, a crowd is measured like any other object.
        """

    def scales_of(self, side: ArrivingSide) -> Array:
        """By row, what makes pixels. Empty in a session of pixels."""
        return np.repeat(side.sizes, side.row_counts, 0) if self.normalized else NO_SCALES

    def inspect(self, side: ArrivingSide) -> Facts:
        scales = self.scales_of(side)
        found = self._examine(side, scales)
        with np.errstate(all="ignore"):  # bad numbers are reported as problems
            self._take_boxes(side, scales, found)
            as_sent = found.bounds / np.tile(scales.clip(1), 2) if len(scales) else found.bounds
        side.columns |= {"bounds": found.bounds, "own_areas": found.areas}
        side.faults = found.faults
        facts = inspect_side(side, box_column(as_sent, "xywh"))
        _mix_in(found.digests, found.areas, side.bounds, facts.fingerprints)
        return facts

    def _take_boxes(self, side: ArrivingSide, scales: Array, found: Examined) -> None:
        """A box that was sent stands for its shape's bounds and area."""
        if self.box_format is None:
            return
        if "boxes" not in side.columns:
            side.columns["boxes"] = np.full((len(side.labels), 4), ABSENT, np.float32)
            return
        xywh = as_xywh(side.columns["boxes"], self.box_format)
        if len(scales):
            xywh *= np.tile(scales, 2)
        _, _, widths, heights = xywh.T
        boxless = where(~has_box(side))
        own_bounds, own_areas = found.bounds[boxless], found.areas[boxless]
        found.bounds[:] = xywh
        np.multiply(widths, heights, out=found.areas)
        found.bounds[boxless], found.areas[boxless] = own_bounds, own_areas

    def problems(self, side: ArrivingSide, facts: Facts) -> Iterator[Problem]:
        if self.normalized:
            for image in where((side.counts > 0) & ~side.sizes.all(1)).tolist():
                yield Problem(image, f"a normalised {self.NOUN} needs its image's size beside it")
        far = f"has a number that is NaN, infinite or beyond {LARGEST_COORDINATE:,.0f} pixels"
        faults = {NOT_FINITE: Fault(far), **self.FAULTS}
        for image, row in side.first_rows(side.faults):
            text, reason = faults[side.faults[row]]
            name = f"{side.name} {self.NOUN} {row - side.bounds[image]}"
            yield Problem(image, f"{name} {text.format(**self._details(side, image, row))}", reason)
        yield from Bounds(self.box_format or "", self.box_format or "").value_problems(side, facts)
        yield from crowding_problems(side, facts, side.columns[self._CROWDING], "xywh")

    _CROWDING: ClassVar[str] = "bounds"  # the column whose overlaps bound the work of matching

    def _details(self, side: ArrivingSide, image: int, row: int) -> dict[str, object]:
        """What the text of a fault may name."""
        return {}

    def pair_finder(self, store: Store) -> FindPairs:
        detections, truth = store.detections, store.truth
        grid, reaches = allocate_grid(truth.most, detections.most), self._reaches(store)

        def find(search: Search, first: int, pairs: Pairs) -> tuple[int, int]:
            if not truth.used:
                stop, count = len(search.rows), 0
            else:
                ours, theirs = (box_column(reach, "xywh") for reach in reaches(search))
                scene = Scene(detections.rows(), ours, truth.rows(), theirs, NO_SCALES)
                meeting = search._replace(
                    least_similarity=_ANY_OVERLAP, side_padding=_REACH_PADDING
                )
                stop, count = find_box_pairs(scene, grid, meeting, first, pairs)
            pairs.areas[first:stop] = _areas(detections, search.rows[first:stop])
            if not count:
                return stop, 0
            rows, least = search.rows[pairs.places[:count]], search.least_similarity
            self._measure(store, rows, pairs.objects[:count], least, pairs.similarities)
            return stop, keep_pairs(pairs, pairs.similarities[:count] >= least)

        return find

    def object_areas(self, store: Store, images: Array) -> Array:
        return _areas(store.truth, store.truth.rows_of(images))

    def bounds(self, store: Store, side: StoredSide, images: Array, rows: Array) -> Array:
        return side.column_at("bounds", rows, 4)

    def similarities(
        self, store: Store, images: Array, detections: Array, objects: Array, side_padding: float
    ) -> Array:
        out = np.empty(len(detections))
        if len(out):
            rows = for_kernels(detections, np.int32), for_kernels(objects, np.int32)
            self._measure(store, *rows, 0.0, out)
        return out

    def notices(self, store: Store, images: Array) -> list[Notice]:
        return Bounds().notices(store, images)


def has_box(side: ArrivingSide) -> Array:
    """By row."""
    if "boxes" not in side.columns:
        return np.zeros(len(side.labels), np.bool_)
    boxes = side.columns["boxes"]
    given: Array = boxes[:, 0] != ABSENT
    suspects = where(~given)
    given[suspects] = (boxes[suspects] != ABSENT).any(1)
    return given


def computed_reaches(
    side: StoredSide, compute: Callable[[Array, float], Array]
) -> Callable[[Search], Array]:
    """For reaches that depend on the least similarity: `compute(rows, least)`."""
    by_row, latest = np.empty((side.used, 4)), None  # untouched pages cost nothing

    def reaches(search: Search) -> Array:
        nonlocal latest
        if search is not latest:
            latest, rows = search, side.rows_of(search.slots())
            by_row[rows] = compute(rows, search.least_similarity)
        return by_row

    return reaches

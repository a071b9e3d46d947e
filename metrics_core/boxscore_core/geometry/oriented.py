"""Oriented boxes: turned rectangles, or any quadrilaterals."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np

from boxscore.model.inputs import Array

from ..runtime.arrays import for_kernels
from ..runtime.threads import even_shares, run_all, threads_for
from ..store.side import ArrivingSide, StoredSide
from ..store.store import Store
from .quadrilaterals import (
    CORNERS,
    GAUSSIAN_NUMBERS,
    LEAST_DISTANCE,
    MOST_VERTICES,
    NEGATIVE_SIDE,
    SELF_CROSSING,
    corners_of_rectangles,
    examine_quadrilaterals,
    fit_gaussians,
    polygon_ious,
    prob_ious,
)
from .shape import Examined, Fault, Reaches, Shape, computed_reaches


@dataclass(frozen=True)
class Oriented(Shape):
    """Compared by the exact IoU of their polygons."""

    NOUN: ClassVar[str] = "box"
    FAULTS: ClassVar[dict[int, Fault]] = {
        SELF_CROSSING: Fault("crosses itself: its corners must be in order round it"),
        NEGATIVE_SIDE: Fault("has a negative width or height"),
    }

    def _examine(self, side: ArrivingSide, scales: Array) -> Examined:
        boxes = for_kernels(side.columns["boxes"], np.float64)
        found, is_turned = Examined.allocate(len(boxes)), self.box_format == "cxcywhr"
        if len(scales):
            factors = [scales, scales, np.ones(len(boxes))] if is_turned else [scales] * CORNERS
            with np.errstate(all="ignore"):  # bad numbers are reported as problems
                boxes = boxes * np.column_stack(factors)
        corners = np.empty((len(boxes), 2 * CORNERS)) if is_turned else boxes

        def examine(first: int, last: int) -> None:
            if is_turned:
                corners_of_rectangles(boxes, corners, found.faults, first, last)
            examine_quadrilaterals(corners, found, first, last)

        run_all(examine, even_shares(len(boxes), threads_for(len(boxes))))
        side.columns["corners"] = corners
        return found

    def _take_boxes(self, side: ArrivingSide, scales: Array, found: Examined) -> None:
        """Its boxes are its shapes."""

    def _reaches(self, store: Store) -> Reaches:
        return lambda _: (store.detections.columns["bounds"], store.truth.columns["bounds"])

    def _measure(
        self, store: Store, detections: Array, objects: Array, least: float, out: Array
    ) -> None:
        ours, theirs = (
            (side.columns["corners"], side.columns["bounds"], side.columns["own_areas"])
            for side in (store.detections, store.truth)
        )
        work = np.empty((2, MOST_VERTICES, 2))
        polygon_ious(ours, theirs, store.truth.flags, detections, objects, least, work, out)

    def identities(self, store: Store, images: Array, rows: Array) -> Array:
        """The same, whichever corner comes first."""
        corners = store.truth.column_at("corners", rows).reshape(-1, CORNERS, 2)
        diagonals = np.sort(corners @ [[1, 1], [1, -1]], 1).reshape(-1, 2 * CORNERS)
        return np.hstack([self.bounds(store, store.truth, images, rows), diagonals])

    def drawn(self, side: StoredSide, row: int) -> dict[str, Any]:
        return {"corners": side.columns["corners"][row].tolist()}


@dataclass(frozen=True)
class Gaussians(Oriented):
    """Compared by ProbIoU, as Ultralytics does. Boxes that do not touch can be similar."""

    def _reaches(self, store: Store) -> Reaches:
        def around_centres(side: StoredSide, rows: Array, least: float) -> Array:
            # Along an axis, the distance is at least offset^2 / (4 (sum of the deviations)^2).
            distance = -math.log(max(least * (2 - least), LEAST_DISTANCE))
            gaussians = _gaussians(side, rows)
            halves = 2 * np.sqrt(distance * gaussians[:, 2:4])
            return np.hstack([gaussians[:, :2] - halves, 2 * halves])

        ours, theirs = (
            computed_reaches(side, partial(around_centres, side)) for side in store.sides.values()
        )
        return lambda search: (ours(search), theirs(search))

    def _measure(
        self, store: Store, detections: Array, objects: Array, least: float, out: Array
    ) -> None:
        ours, theirs = _gaussians(store.detections, detections), _gaussians(store.truth, objects)
        out[: len(ours)] = prob_ious(ours, theirs)


def _gaussians(side: StoredSide, rows: Array) -> Array:
    gaussians = np.empty((len(rows), GAUSSIAN_NUMBERS))
    fit_gaussians(side.columns["corners"], for_kernels(rows, np.int32), gaussians)
    return gaussians

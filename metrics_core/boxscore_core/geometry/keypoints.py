"""Keypoints, compared by object keypoint similarity (OKS).

OKS is the mean, over an object's labelled points, of exp(-d^2 / (2 (2 sigma)^2 area)).
"""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from boxscore.model.inputs import Array
from boxscore.model.ragged import rows_of
from boxscore.model.shapes import NUMBERS_PER_KEYPOINT

from ..runtime.arrays import for_kernels, where
from ..runtime.compiler import kernel, step
from ..runtime.machine import as_int64, float_bits, unsigned
from ..runtime.threads import even_shares, run_all, threads_for
from ..store.side import NO_KEYPOINTS, ArrivingSide, StoredSide
from ..store.store import Store
from .inspection import mix
from .shape import (
    FIRST_OWN_FAULT,
    LARGEST_COORDINATE,
    NOT_FINITE,
    Examined,
    Fault,
    Reaches,
    Shape,
    computed_reaches,
    has_box,
)

WRONG_COUNT, NO_SCALE = range(FIRST_OWN_FAULT, FIRST_OWN_FAULT + 2)
_ULTRALYTICS_AREA = 0.53  # of the box
_EPSILON = float(np.spacing(1))
_ROWS_PER_POSE = 4  # of boxes, for sharing out work


@kernel
def _examine_poses(
    points: Array, scales: Array, labelled_only: bool, out: Examined, first: int, last: int
) -> None:
    """A pose with no point to count gets a width of -1."""
    for row in range(first, last):
        pose = points[row]
        across, down = (scales[row, 0], scales[row, 1]) if len(scales) else (1.0, 1.0)
        left, top, right, bottom, digest, is_sound = np.inf, np.inf, -np.inf, -np.inf, 0, True
        for at in range(0, len(pose), NUMBERS_PER_KEYPOINT):
            x, y = pose[unsigned(at)] * across + 0.0, pose[unsigned(at + 1)] * down + 0.0
            flag = pose[unsigned(at + 2)] + 0.0  # adding zero turns -0.0 into 0.0
            is_sound &= (abs(x) <= LARGEST_COORDINATE) & (abs(y) <= LARGEST_COORDINATE)
            is_sound &= flag * 0 == 0
            digest = mix(digest, mix(mix(float_bits(x), 1) + float_bits(y), 1) + float_bits(flag))
            if flag > 0 or not labelled_only:
                left, right = x if x < left else left, x if x > right else right
                top, bottom = y if y < top else top, y if y > bottom else bottom
        out.digests[row], out.bounds[row, 2] = digest, -1.0
        if not is_sound:
            out.faults[row] = NOT_FINITE
        elif left <= right:
            out.bounds[row, 0], out.bounds[row, 1] = left, top
            out.bounds[row, 2], out.bounds[row, 3] = right - left, bottom - top
            out.areas[row] = (right - left) * (bottom - top)


@step
def _outside(value: float, start: float, length: float) -> float:
    """How far a coordinate lies outside a box's side that is tripled about its middle."""
    return max(start - length - value, 0.0) + max(value - (start + 2 * length), 0.0)


@kernel
def _oks(
    ours: Array,
    theirs: Array,
    boxes: Array,
    rows: Array,
    objects: Array,
    areas: Array,
    scales: Array,
    falloffs: Array,
    least: float,
    exponents: Array,
    out: Array,
) -> None:
    """`areas` and `scales` are by pair. An object with no labelled point is measured by its box."""
    for pair in range(len(rows)):
        row, other = as_int64(rows[pair]), as_int64(objects[pair])
        pose, real, count = ours[row], theirs[other], 0
        across, down = (scales[pair, 0], scales[pair, 1]) if len(scales) else (1.0, 1.0)
        per_area = 1 / (areas[pair] + _EPSILON)
        for point in range(len(falloffs)):
            at = point * NUMBERS_PER_KEYPOINT
            dx = (pose[unsigned(at)] - real[unsigned(at)]) * across
            dy = (pose[unsigned(at + 1)] - real[unsigned(at + 1)]) * down
            exponents[unsigned(count)] = (dx * dx + dy * dy) * falloffs[point] * per_area
            count += real[unsigned(at + 2)] > 0
        if count == 0 and len(boxes):
            count = len(falloffs)
            for point in range(count):
                at = point * NUMBERS_PER_KEYPOINT
                dx = _outside(pose[at] * across, boxes[other, 0], boxes[other, 2])
                dy = _outside(pose[at + 1] * down, boxes[other, 1], boxes[other, 3])
                exponents[point] = (dx * dx + dy * dy) * falloffs[point] * per_area
        most = 0.0  # the start of the series of exp rules most pairs out, for far less
        for point in range(count):
            exponent = exponents[point]
            most += 1 / (1 + exponent * (1 + exponent / 2))
        total = 0.0
        for point in range(count if most >= least * count else 0):
            total += math.exp(-exponents[point])
        out[pair] = total / max(count, 1)


@dataclass(frozen=True)
class Keypoints(Shape):
    sigmas: tuple[float, ...]
    as_ultralytics: bool  # the area is a share of the box, and no labelled point gives OKS 0
    NOUN: ClassVar[str] = "pose"
    _CROWDING: ClassVar[str] = "tight"
    FAULTS: ClassVar[dict[int, Fault]] = {
        WRONG_COUNT: Fault("does not have the session's {count} keypoints, one for each sigma"),
        NO_SCALE: Fault("has neither an area nor a box, and OKS needs one for its scale"),
    }

    @property
    def _falloffs(self) -> Array:
        falloffs: Array = 1 / (2 * (2 * np.array(self.sigmas)) ** 2)
        return falloffs

    def _examine(self, side: ArrivingSide, scales: Array) -> Examined:
        given: Any = side.columns["keypoints"]
        found, is_truth = Examined.allocate(len(given)), side.name == "ground_truth"
        width = len(self.sigmas) * NUMBERS_PER_KEYPOINT
        is_narrow = given.values.dtype == np.float32 and not is_truth
        points = for_kernels(given.values, np.float32 if is_narrow else np.float64)
        if (is_wrong := given.lengths != width).any():
            right = where(~is_wrong)
            values = points[rows_of(given.bounds[right], given.lengths[right])]
            points = np.zeros((len(given), width), points.dtype)
            points[right] = values.reshape(-1, width)
        points = points.reshape(-1, width)
        shares = even_shares(len(points), threads_for(len(points) * _ROWS_PER_POSE))
        run_all(_examine_poses, [(points, scales, is_truth, found, *share) for share in shares])
        has_none = found.bounds[:, 2] < 0
        found.bounds[has_none] = 0
        if is_truth:
            side.flags[has_none] |= NO_KEYPOINTS
            found.faults[~has_none & ~has_box(side) & (side.values < 0)] = NO_SCALE
        found.faults[is_wrong] = WRONG_COUNT
        side.columns |= {"keypoints": points, "tight": found.bounds.copy()}
        if self.normalized:
            side.columns["scales"] = scales
        return found

    def _details(self, side: ArrivingSide, image: int, row: int) -> dict[str, object]:
        return {"count": len(self.sigmas)}

    def _areas(self, truth: StoredSide, rows: Array) -> Array:
        """The scale of OKS."""
        of_boxes, stated = truth.column_at("own_areas", rows), truth.values[rows]
        if self.as_ultralytics:
            return _ULTRALYTICS_AREA * of_boxes
        return np.where(stated >= 0, stated, of_boxes)

    def _reaches(self, store: Store) -> Reaches:
        truth = store.truth

        def around_points(rows: Array, least: float) -> Array:
            """For a mean of `least`, some point must score as much."""
            reach = truth.column_at("tight", rows, 4)
            unlabelled = where(truth.flags[rows] & NO_KEYPOINTS)
            x, y, width, height = truth.column_at("bounds", rows[unlabelled], 4).T
            reach[unlabelled] = np.column_stack([x - width, y - height, 3 * width, 3 * height])
            spread = -math.log(least) / self._falloffs.min()
            radii = np.sqrt(spread * (self._areas(truth, rows) + _EPSILON))
            reach += np.minimum(radii, 4 * LARGEST_COORDINATE)[:, None] * [-1, -1, 2, 2]
            return reach

        of_objects = computed_reaches(truth, around_points)
        return lambda search: (store.detections.columns["tight"], of_objects(search))

    def _measure(
        self, store: Store, detections: Array, objects: Array, least: float, out: Array
    ) -> None:
        truth, falloffs = store.truth, self._falloffs
        boxes = truth.columns["bounds"][: 0 if self.as_ultralytics else None]
        points = store.detections.columns["keypoints"], truth.columns["keypoints"]
        scales = truth.column_at("scales", objects[: None if self.normalized else 0], 2)
        pairs = detections, objects, self._areas(truth, objects), scales
        _oks(*points, boxes, *pairs, falloffs, least, np.empty(len(falloffs)), out)

    def _points(self, side: StoredSide, rows: Array) -> Array:
        """[row, keypoint, 3], in pixels."""
        shape = len(rows), len(self.sigmas), NUMBERS_PER_KEYPOINT
        points = side.column_at("keypoints", rows).astype(np.float64).reshape(shape)
        if self.normalized:
            points[..., :2] *= side.column_at("scales", rows, 2)[:, None]
        return points

    def point_errors(self, store: Store, detections: Array, objects: Array) -> Array:
        ours, theirs = (
            self._points(store.detections, detections),
            self._points(store.truth, objects),
        )
        labelled, squares = theirs[..., 2] > 0, np.square(ours - theirs)[..., :2].sum(2)
        areas = self._areas(store.truth, objects)[:, None] + _EPSILON
        terms = [
            np.ones_like(squares),
            np.sqrt(squares),
            squares,
            np.exp(-squares * self._falloffs / areas),
        ]
        sums: Array = (np.array(terms) * labelled).sum(1)
        return sums

    def identities(self, store: Store, images: Array, rows: Array) -> Array:
        points = self._points(store.truth, rows).reshape(
            len(rows), len(self.sigmas) * NUMBERS_PER_KEYPOINT
        )
        return np.hstack([self.bounds(store, store.truth, images, rows), points])

    def drawn(self, side: StoredSide, row: int) -> dict[str, Any]:
        return {"keypoints": self._points(side, np.array([row])).ravel().tolist()}

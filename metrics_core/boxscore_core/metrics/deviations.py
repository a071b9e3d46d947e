"""How far off the boxes and the counts are: mean IoU, and MAE, MSE and RMSE."""

import numpy as np

from boxscore.model.inputs import Array
from boxscore.model.results import (
    ClassCounting,
    ClassLocalization,
    Counting,
    KeypointError,
    Localization,
)

from ..engine.scope import Scope
from ..runtime.compiler import kernel
from ..runtime.machine import unsigned
from .figures import defined, per_class, ratio, records_of
from .notices import size_notices
from .presence import images_by_class

HISTOGRAM_BINS = 20
_PAIRS_AT_ONCE = 1 << 16
SIGNED, ABSOLUTE, SQUARED = range(3)


def _errors(absolute: Array, squared: Array, count: Array | int) -> dict[str, Array]:
    mse = ratio(squared, count)
    return {"mae": ratio(absolute, count), "mse": mse, "rmse": np.sqrt(mse)}


def _overall(columns: dict[str, Array]) -> dict[str, float | None]:
    return {name: defined(value) for name, value in columns.items()}


def _deviations(scope: Scope, places: Array, objects: Array) -> Array:
    """Of each pair: its IoU, and the sums of its corners' absolute and squared errors."""
    store, geometry = scope.store, scope.geometry
    rows, images = scope.ranking.rows[places], scope.ranking.images[places]
    overlaps = geometry.similarities(store, images, rows, objects, scope.protocol.side_padding)
    offsets = geometry.bounds(store, store.detections, images, rows)
    offsets -= geometry.bounds(store, store.truth, images, objects)
    offsets[:, 2:] += offsets[:, :2]
    return np.array([overlaps, np.abs(offsets) @ np.ones(4), np.square(offsets) @ np.ones(4)])


def _keypoint_errors(
    scope: Scope, places: Array, objects: Array, parts: list[slice]
) -> list[KeypointError]:
    if scope.settings.geometry != "keypoints":
        return []
    rows = scope.ranking.rows[places]
    sums = [scope.geometry.point_errors(scope.store, rows[p], objects[p]) for p in parts]
    labelled, distances, squares, similarities = np.sum(sums, 0)
    records = records_of(
        keypoint=np.arange(len(labelled)),
        labelled=labelled.astype(int),
        mean_distance=ratio(distances, labelled),
        rmse=np.sqrt(ratio(squares, labelled)),
        mean_similarity=ratio(similarities, labelled),
    )
    return [KeypointError(**record) for record in records]


def localization(scope: Scope) -> Localization:
    """Over true positives. Corner errors are in pixels, over x1, y1, x2 and y2 alike."""
    places, objects = scope.ranking.pairs()
    classes = scope.classes.of(scope.store.truth.classes[objects])
    if scope.has_threshold:
        kept = places < scope.counts.ends[classes]
        places, objects, classes = places[kept], objects[kept], classes[kept]
    parts = [slice(n, n + _PAIRS_AT_ONCE) for n in range(0, len(places) + 1, _PAIRS_AT_ONCE)]
    overlaps, *corners = np.hstack([_deviations(scope, places[p], objects[p]) for p in parts])
    consequence = "Corner errors are in fractions of the image."
    if not scope.in_pixels and scope.store.has_sizes(scope.images).any():
        corners = [errors * np.nan for errors in corners]
        consequence = "Corner errors would mix units, and are undefined."
    tp, *sums = (np.bincount(classes, c, len(scope.classes)) for c in (None, overlaps, *corners))

    def figures(count: Array, iou: Array, absolute: Array, squared: Array) -> dict[str, Array]:
        return {"mean_iou": ratio(iou, count), **_errors(absolute, squared, 4 * count)}

    bins = np.minimum((overlaps * HISTOGRAM_BINS).astype(int), HISTOGRAM_BINS - 1)
    return Localization(
        **_overall(figures(*(column[scope.classes.order].sum() for column in (tp, *sums)))),
        notices=size_notices(scope, consequence),
        tp=len(places),
        iou_histogram=np.bincount(bins, minlength=HISTOGRAM_BINS).tolist(),
        per_class=per_class(scope, ClassLocalization, tp=tp, **figures(tp, *sums)),
        per_keypoint=_keypoint_errors(scope, places, objects, parts),
    )


@kernel
def _sum_surpluses(
    detected: Array,
    bounds: Array,
    counted: Array,
    labelled: Array,
    object_bounds: Array,
    by_image: Array,
    sums: Array,
) -> None:
    """`by_image` starts at zero, and ends with each image's surplus over all classes in row 1."""
    own, overall = by_image[0], by_image[1]
    for label in range(len(bounds) - 1):
        found = detected[bounds[label] : bounds[label + 1]]
        real = labelled[object_bounds[label] : object_bounds[label + 1]]
        for n in range(len(found)):
            own[unsigned(found[n])] += counted[unsigned(bounds[label] + n)]
        for n in range(len(real)):
            own[unsigned(real[n])] -= 1
        signed = absolute = squared = 0
        for n in range(len(found) + len(real)):
            image = unsigned(found[n] if n < len(found) else real[n - len(found)])
            surplus, own[image] = own[image], 0
            overall[image] += surplus
            signed += surplus
            absolute += abs(surplus)
            squared += surplus**2
        sums[SIGNED, label], sums[ABSOLUTE, label], sums[SQUARED, label] = signed, absolute, squared


def counting(scope: Scope) -> Counting:
    """Detections minus objects, in each image; `bias` is the mean of that difference."""
    ranking, images = scope.ranking, len(scope.images)
    by_image = np.zeros((2, len(scope.store)), np.int64)
    sums = np.empty((3, len(scope.classes)), np.int64)
    objects = images_by_class(scope, scope.objects, once=False)
    counted = scope.confident(ranking.counted())
    _sum_surpluses(ranking.images, ranking.bounds, counted, *objects, by_image, sums)
    _, surplus = by_image
    overall = _errors(np.abs(surplus).sum(), np.square(surplus).sum(), images)
    by_class = _errors(sums[ABSOLUTE], sums[SQUARED], images)
    return Counting(
        **_overall({**overall, "bias": ratio(surplus.sum(), images)}),
        per_class=per_class(scope, ClassCounting, **by_class, bias=ratio(sums[SIGNED], images)),
    )

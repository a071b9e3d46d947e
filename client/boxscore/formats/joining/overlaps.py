"""Evidence for choosing between two readings: which objects confident detections lie on."""

from typing import NamedTuple

import numpy as np

from boxscore.formats.annotations import Annotations
from boxscore.formats.values import Floats, Indices
from boxscore.model.batches import bounds_of, rows_of
from boxscore.model.box_formats import convert

SAMPLED_IMAGES = 200
_PAIRS = 30_000
_BEST_DETECTIONS = 10
_SAME_OBJECT = 0.5


class _Sample(NamedTuple):
    """The rows of some images, end to end."""

    rows: Indices
    counts: Indices


def overlapping_rows(truth: Annotations, detections: Annotations) -> tuple[Indices, Indices]:
    """Rows of detections and of objects that overlap, for a sample of images.

    Both sides are grouped by the same images and in the same units.
    """
    sampled = np.arange(0, len(truth.images), len(truth.images) // SAMPLED_IMAGES + 1)
    rows, real = _pairs(truth, detections, _grouped(detections, sampled), _grouped(truth, sampled))
    close = _overlap(_corners(detections, rows), _corners(truth, real))
    return rows[close], real[close]


def _corners(side: Annotations, rows: Indices) -> Floats:
    # By column, since numpy is slow along an axis of two.
    return convert(np.asfortranarray(side.boxes.take(rows, 0)), side.box_formats[0], "xyxy")


def count_hits(truth: Annotations, detections: Annotations, images: dict[int, int]) -> int:
    """How many detections lie on an object, if these images of theirs are those of the truth.

    The sides are as they were read, so the layouts and units of their boxes may differ.
    """
    images = {own: other for own, other in images.items() if other >= 0}
    found, objects = (
        _scattered(detections, list(images)),
        _scattered(truth, list(images.values())),
    )
    rows, real = _pairs(truth, detections, found, objects)
    sizes = [
        truth.images[n].size or truth.source.options.image_size for n in truth.image[real].tolist()
    ]
    scale = np.tile(np.array([size or (1, 1) for size in sizes]).reshape(-1, 2), 2)

    def readings(side: Annotations, chosen: Indices) -> list[Floats]:
        stated = getattr(side.source.options, f"{side.source.role}_box_format")
        boxes = side.boxes[chosen] * (scale if side.normalized else 1)
        return [
            convert(boxes, layout, "xyxy") for layout in ([stated] if stated else side.box_formats)
        ]

    return max(
        len(np.unique(rows[_overlap(ours, theirs)]))
        for ours in readings(detections, rows)
        for theirs in readings(truth, real)
    )


def _grouped(side: Annotations, images: Indices) -> _Sample:
    starts, stops = side.image.searchsorted([images, images + 1])
    return _Sample(rows_of(starts, stops - starts), stops - starts)


def _scattered(side: Annotations, images: list[int]) -> _Sample:
    rows = np.flatnonzero(np.isin(side.image, images))
    rows = rows[side.image[rows].argsort(kind="stable")]
    wanted = np.array(images, np.intp)
    starts, stops = side.image[rows].searchsorted([wanted, wanted + 1])
    return _Sample(rows[rows_of(starts, stops - starts)], stops - starts)


def _pairs(
    truth: Annotations, detections: Annotations, found: _Sample, objects: _Sample
) -> tuple[Indices, Indices]:
    """Each image pairs its objects with as many of its best detections."""
    if truth.any_class is not None:
        kept = ~truth.any_class[objects.rows]
        objects = _Sample(objects.rows[kept], np.diff(bounds_of(kept)[bounds_of(objects.counts)]))
    taken = np.minimum(np.minimum(found.counts, objects.counts), _BEST_DETECTIONS)
    images = np.arange(np.count_nonzero(bounds_of(taken * objects.counts)[:-1] <= _PAIRS))
    counts, taken = found.counts[images], taken[images]
    rows = found.rows[: counts.sum()]
    ranked = _by_falling_score(rows, np.asarray(detections.scores)[rows], images.repeat(counts))
    best, owners = ranked[rows_of(bounds_of(counts)[:-1], taken)], images.repeat(taken)
    partners = rows_of(bounds_of(objects.counts)[owners], objects.counts[owners])
    return best.repeat(objects.counts[owners]), objects.rows[partners]


def _by_falling_score(rows: Indices, scores: Floats, images: Indices) -> Indices:
    """Within each image. Most models write them so."""
    rises = (scores[1:] > scores[:-1]) & (images[1:] == images[:-1])
    return rows[np.lexsort((-scores, images))] if rises.any() else rows


def _overlap(first: Floats, second: Floats) -> np.ndarray:
    """Whether each xyxy box lies on the one in the same row of the other."""
    sides = np.minimum(first[:, 2:], second[:, 2:]) - np.maximum(first[:, :2], second[:, :2])
    shared = sides.clip(0).prod(axis=1)
    total = sum((boxes[:, 2:] - boxes[:, :2]).prod(axis=1) for boxes in (first, second))
    overlaps: np.ndarray = (shared > 0) & (shared >= _SAME_OBJECT * (total - shared))
    return overlaps

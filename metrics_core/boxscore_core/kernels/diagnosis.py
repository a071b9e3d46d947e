"""Why a detection is not a true positive, in the terms of TIDE (Bolya et al., 2020)."""

from typing import NamedTuple

from .candidates import Grid, find_candidates, index_image
from .compiler import kernel
from .layout import TRUE_POSITIVE, Array, Rule, Scene
from .matching import is_ignored

CORRECT, CLASSIFICATION, LOCALIZATION, BOTH, DUPLICATE, BACKGROUND = range(6)


class Diagnoses(NamedTuple):
    errors: Array
    objects: Array  # the object that the error is about, or -1
    overlaps: Array  # the IoU with it


@kernel
def diagnose_images(
    scene: Scene,
    rule: Rule,
    match_iou: float,
    images: Array,
    offsets: Array,
    kinds: Array,
    grid: Grid,
    out: Diagnoses,
) -> None:
    """`rule` reaches across classes, down to the IoU below which a detection is on background."""
    for index in range(len(images)):
        image = images[index]
        start, truth_start = scene.detections.starts[image], scene.truth.starts[image]
        index_image(scene, rule, image, grid)
        for n in range(scene.detections.counts[image]):
            at = offsets[index] + n
            if kinds[at] & TRUE_POSITIVE:
                out.errors[at], out.objects[at], out.overlaps[at] = CORRECT, -1, 0.0
                continue
            label = scene.detection_classes[start + n] + 0
            own, own_iou, other, other_iou = -1, 0.0, -1, 0.0
            for place in range(find_candidates(scene, rule, image, grid, n, label)):
                candidate = grid.candidates[place]
                row, iou = truth_start + candidate, grid.overlaps[candidate]
                if is_ignored(rule, scene.truth.flags[row] + 0):
                    continue
                if scene.truth_classes[row] == label:
                    own, own_iou = (row, iou) if iou > own_iou else (own, own_iou)
                elif iou > other_iou:
                    other, other_iou = row, iou

            if own >= 0 and own_iou < match_iou:
                error, row, iou = LOCALIZATION, own, own_iou
            elif other_iou >= match_iou:
                error, row, iou = CLASSIFICATION, other, other_iou
            elif own >= 0:
                error, row, iou = DUPLICATE, own, own_iou
            else:
                error, row, iou = BOTH if other >= 0 else BACKGROUND, other, other_iou
            out.errors[at], out.objects[at], out.overlaps[at] = error, row, iou

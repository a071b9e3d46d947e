"""Signs that the data is not what its sender meant."""

import numpy as np

from ..errors import quoted
from ..kernels.inspection import BEYOND_UNIT, FAR_BEYOND_UNIT, INVERTED
from ..query import Filter
from ..record import Record
from ..scope import Scope
from .confusion import match_across_classes

_SAMPLE = 100  # images searched for shifted class ids


def notice(code: str, count: int | np.integer, message: str) -> Record:
    return Record(code=code, count=int(count), message=message)


def data_notices(scope: Scope) -> list[Record]:
    """Those that every answer carries."""
    store, images, selection = scope.store, scope.images, scope.selection
    if not len(images):
        waiting = selection.waiting_for_detections + selection.waiting_for_truth
        if scope.query.filter._replace(last=None) != Filter() and not waiting:
            return [notice("no_match", 0, "No image matches the filter.")]
        return [notice("no_images", 0, "No image has both detections and ground truth yet.")]
    if not store.config.has_boxes:
        return []
    notices = []
    chosen = slice(len(store)) if len(images) == len(store) else images
    for name, side in zip(("detections", "ground truth"), store.sides, strict=True):
        if inverted := side.facts[chosen, INVERTED].sum():
            message = f"Detections with inverted corners, which overlap nothing: {inverted:,}."
            notices.append(notice("inverted_boxes", inverted, message))
        if store.config.normalized:
            if beyond := side.facts[chosen, FAR_BEYOND_UNIT].sum():
                message = f"Boxes should be normalised, but {beyond:,} images' {name} are pixels."
                notices.append(notice("looks_like_pixels", beyond, message))
        elif not np.count_nonzero(side.facts[chosen, BEYOND_UNIT]) and (
            boxes := side.counts_of(images).sum()
        ):
            message = f"Every box of the {name} lies within 0 to 1, but the session is in pixels."
            notices.append(notice("looks_normalized", boxes, message))
    return notices


def size_notices(scope: Scope, consequence: str) -> list[Record]:
    if scope.in_pixels:
        return []
    count = np.count_nonzero(scope.store.number("width", scope.images) == 0)
    return [
        notice("no_sizes", count, f"Normalised images without a size: {count:,}. {consequence}")
    ]


def class_notices(scope: Scope) -> list[Record]:
    """Those that need matching."""
    notices = []
    tp, _, over_cap = scope.counts.sum(0)
    if over_cap:
        message = (
            f"{over_cap:,} detections are over the cap of {scope.query.max_detections} an image "
            "and class, and AP leaves them out; raise max_detections to count them."
        )
        notices.append(notice("over_cap", over_cap, message))
    classes = scope.store.classes
    unlabelled = np.sort(classes.labels[(scope.objects == 0) & (scope.counts[:, 1] > 0)])
    if count := len(unlabelled):
        names = ", ".join(quoted(classes.name(label)) for label in unlabelled[:5].tolist())
        message = f"Predicted but never labelled, so without an AP: {names}"
        message += f" and {count - 5:,} more." if count > 5 else "."
        notices.append(notice("never_labelled", count, message))
    if 4 * tp < scope.objects.sum() and len(classes) > 1:
        notices += _shifted_classes(scope)
    return notices


def _shifted_classes(scope: Scope) -> list[Record]:
    store = scope.store
    pairs = match_across_classes(scope, store.image_ids.in_order(scope.images)[:_SAMPLE])
    shifts = store.classes.labels[pairs.predicted] - store.classes.labels[pairs.truth]
    for shift, word in ((1, "higher"), (-1, "lower")):
        count = np.count_nonzero(shifts == shift)
        if count >= 3 and count > 0.6 * len(shifts):
            message = (
                f"Class ids look shifted: {count:,} of {len(shifts):,} sampled detections that lie "
                f"on an object have a label one {word} than the object's."
            )
            return [notice("shifted_classes", count, message)]
    return []

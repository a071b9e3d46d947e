"""Signs that the data is incomplete, or not what its sender meant."""

import numpy as np

from boxscore.model.checks import quoted
from boxscore.model.inputs import Array
from boxscore.model.results import Notice

from ..engine.matching import Matches
from ..engine.scope import Scope
from ..engine.selection import Filter
from .confusion import match_across_classes

_SAMPLE_IMAGES, _SAMPLE_ROWS = 100, 5_000  # searched for a mistake that spoils every image
_LOW_RECALL = 0.25
_FEWEST_WITNESSES = 3


def notice(code: str, count: int | np.integer, message: str) -> Notice:
    return Notice(code=code, count=int(count), message=message)


def waiting_notices(count: int, of: str = "") -> list[Notice]:
    message = (
        f"Images{of} that wait for detections, and are left out: {count:,}. Send their detections, "
        "empty if need be, or finish the session (`boxscore sessions finish`, or `finish()`) to "
        "count them as all missed."
    )
    return [notice("waiting_for_detections", count, message)] if count else []


def data_notices(scope: Scope) -> list[Notice]:
    """Those that every answer carries."""
    selection, listed = scope.selection, set(scope.settings.image_ids)
    notices = waiting_notices(selection.waiting_for_detections)
    if listed and (unknown := np.count_nonzero(scope.store.image_ids.find(list(listed)) < 0)):
        message = f"Listed images that the session does not have: {unknown:,}."
        notices.append(notice("missing_images", unknown, message))
    if len(scope.images):
        return notices + scope.geometry.notices(scope.store, scope.images)
    waiting = selection.waiting_for_detections + selection.waiting_for_truth
    if Filter.of(scope.settings)._replace(last=None) != Filter() and not waiting:
        return [notice("no_match", 0, "No image matches the filter."), *notices]
    return [notice("no_images", 0, "No image has both predictions and ground truth yet."), *notices]


def size_notices(scope: Scope, consequence: str) -> list[Notice]:
    if scope.in_pixels:
        return []
    count = np.count_nonzero(~scope.store.has_sizes(scope.images))
    message = f"Normalised images without a size: {count:,}. {consequence}"
    return [notice("no_sizes", count, message)]


def matching_notices(scope: Scope) -> list[Notice]:
    notices, counts, objects = [], scope.counts, scope.view.objects
    if over_cap := counts.over_cap.sum():
        unit = "an image" if scope.protocol.cap_per_image else "an image and class"
        message = (
            f"{over_cap:,} detections are over the cap of {scope.settings.max_detections} {unit}, "
            "and AP leaves them out; raise max_detections to count them."
        )
        notices.append(notice("over_cap", over_cap, message))
    if (
        scope.protocol.verified_only
        and len(scope.images)
        and not scope.store.truth.lists.get("verified")
    ):
        message = (
            "No image lists verified classes (negative or image-level labels), so under "
            f"{scope.settings.protocol} a detection counts only where its class has an object."
        )
        notices.append(notice("no_verified_classes", len(scope.images), message))
    order = scope.classes.order
    if count := len(unlabelled := order[((objects == 0) & (counts.fp > 0))[order]]):
        names = ", ".join(map(quoted, scope.classes.names(unlabelled[:5])))
        message = f"Predicted but never labelled, so without an AP: {names}"
        message += f" and {count - 5:,} more." if count > 5 else "."
        notices.append(notice("never_labelled", count, message))
    found = counts.tp.sum()
    if scope.has_threshold and found < _LOW_RECALL * objects.sum():
        found = np.count_nonzero(scope.ranking.true_positives())
    if found < _LOW_RECALL * objects.sum():
        sample = _sample(scope)
        notices += _shifted_classes(scope, sample) or _other_format(scope, sample)
    return notices


def _sample(scope: Scope) -> Array:
    """The first images by id that have both objects and detections."""
    store, images = scope.store, scope.images
    images = images[(store.detections.counts[images] > 0) & (store.truth.counts[images] > 0)]
    images = store.image_ids.in_order(images)[:_SAMPLE_IMAGES]
    return images[: store.detections.counts[images].cumsum().searchsorted(_SAMPLE_ROWS) + 1]


def _shifted_classes(scope: Scope, sample: Array) -> list[Notice]:
    if len(scope.classes.order) < 2:
        return []
    pairs = match_across_classes(scope, sample)
    shifts = scope.classes.labels[pairs.predicted] - scope.classes.labels[pairs.truth]
    for shift, word in ((1, "higher"), (-1, "lower")):
        count = np.count_nonzero(shifts == shift)
        if count >= _FEWEST_WITNESSES and count > 0.6 * len(shifts):
            message = (
                f"Class ids look shifted: {count:,} of {len(shifts):,} sampled detections that lie "
                f"on an object have a label one {word} than the object's."
            )
            return [notice("shifted_classes", count, message)]
    return []


def _other_format(scope: Scope, sample: Array) -> list[Notice]:
    """Chance finds some objects under any reading, so another must find several times as many."""
    rule = scope.rule._replace(operating_iou=0.5)
    declared = Matches(scope.store, rule, sample)
    found, objects = len(declared.pairs()[0]), declared.objects_by_class.sum()
    readings = {
        sentence: len(Matches(scope.store, rule._replace(geometry=other), sample).pairs()[0])
        for sentence, other in scope.geometry.other_readings().items()
    }
    best = max(readings, key=readings.__getitem__, default="")
    possible = min(objects, len(declared.rows))
    if readings.get(best, 0) < max(_FEWEST_WITNESSES, 3 * found, _LOW_RECALL * possible):
        return []
    message = (
        f"{best}: read so, {readings[best]:,} of {objects:,} sampled objects are found, "
        f"not {found:,}."
    )
    return [notice("wrong_box_format", readings[best], message)]

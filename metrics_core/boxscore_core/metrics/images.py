"""Lists of images: the worst ones, and likely label errors."""

from typing import Any, NamedTuple

import numpy as np

from boxscore.model.checks import require
from boxscore.model.inputs import Array
from boxscore.model.results import ImageErrors, LabelError, LabelErrors, WorstImages

from ..engine.diagnosis import BACKGROUND, CLASSIFICATION, ERROR_NAMES, diagnose
from ..engine.scope import Scope
from ..runtime.arrays import where
from ..store.store import Store
from .curves import best_f1_threshold
from .figures import listed, records_of
from .verdicts import corners

_LABEL_ERRORS = {"unlabelled": BACKGROUND, "wrong_class": CLASSIFICATION}
_SURE_SCORE = 0.8  # so confident that it is listed whatever the threshold


class CountsByImage(NamedTuple):
    """By slot."""

    tp: Array
    fp: Array
    fn: Array


def class_mask(scope: Scope, classes: list[str] | None) -> Array:
    mask = np.full(len(scope.classes), not classes)
    mask[scope.classes.find(classes, "classes") if classes else []] = True
    return mask


def counts_by_image(scope: Scope, classes: list[str] | None = None) -> CountsByImage:
    ranking, objects, slots = scope.ranking, scope.objects, len(scope.store)
    masks = [scope.confident(ranking.true_positives()), scope.confident(ranking.false_positives())]
    if classes:
        wanted = class_mask(scope, classes)
        masks = [mask & ranking.spread(wanted) for mask in masks]
        objects = objects.only(wanted[objects.classes])
    tp, fp = (np.bincount(ranking.images[mask], minlength=slots) for mask in masks)
    return CountsByImage(tp, fp, np.bincount(objects.images, minlength=slots) - tp)


def named(store: Store, slots: Array) -> dict[str, list[str]]:
    return {
        "image_id": store.image_ids.at(slots),
        "file_name": store.read("file_names", slots).tolist(),
    }


def paged(total: int, size: int, token: str) -> tuple[slice, dict[str, Any]]:
    issued = not token or (token.isascii() and token.isdigit() and len(token) < 12)
    require(issued, "page_token", "a next_page_token from an earlier answer", token)
    end = int(token or 0) + size
    return slice(end - size, end), {"total": total, "next_page_token": str(end) * (end < total)}


def at_useful_threshold(scope: Scope) -> Scope:
    """With no threshold, the noise at the lowest scores would outnumber every real error."""
    best = None if scope.has_threshold else best_f1_threshold(scope)
    return scope if best is None else scope.at_threshold(best)


def _errors_of_a_kind(scope: Scope, images: Array, error: str, wanted: Array) -> Array:
    counts = np.zeros(len(scope.store), np.int64)
    for matches in scope.matches(images):
        is_own = diagnose(scope.store, matches).errors == ERROR_NAMES.index(error)
        is_own = scope.confident_matches(matches, is_own & wanted[matches.classes])
        counts += np.bincount(matches.images[is_own], minlength=len(counts))
    return counts


def worst_images(
    scope: Scope,
    *,
    by: str,
    classes: list[str] | None,
    error: str | None,
    page_size: int,
    page_token: str,
) -> WorstImages:
    require(by == "errors" or not error, "by", "left out when a kind of error is given", by)
    scope = at_useful_threshold(scope)
    tp, fp, fn = counts_by_image(scope, classes)
    if error in (None, "missed"):
        keys = fn if error else {"errors": fp + fn, "misses": fn, "false_alarms": fp}[by]
    else:
        keys = _errors_of_a_kind(scope, where(fp), str(error), class_mask(scope, classes))
    faulty = scope.store.image_ids.in_order(where(keys))
    page, paging = paged(len(faulty), page_size, page_token)
    slots = faulty[np.argsort(-keys[faulty], kind="stable")][page]
    columns = {"count": keys[slots], "tp": tp[slots], "fp": fp[slots], "fn": fn[slots]}
    rows = [ImageErrors(**record) for record in records_of(**named(scope.store, slots), **columns)]
    return WorstImages(**paging, by=by, rows=rows, settings=scope.settings)


class _Suspects(NamedTuple):
    rows: Array
    images: Array
    classes: Array
    objects: Array  # the stored row of the object that it lies on, or -1
    overlaps: Array


def _suspects(scope: Scope, thresholds: Array, kinds: list[int], wanted: Array) -> _Suspects:
    store, ranking, parts = scope.store, scope.ranking, []
    scores = store.detections.values
    sure = ranking.false_positives() & ranking.before(ranking.count(scores, thresholds).ends)
    has_any = np.zeros(len(store), np.bool_)
    has_any[ranking.images[sure]] = True
    images = where(has_any)
    for matches in scope.matches(store.image_ids.in_order(images)):
        errors, objects, overlaps = diagnose(store, matches)
        places = where(np.any([errors == kind for kind in kinds], 0))
        places = places[scores[matches.rows[places]] >= thresholds[matches.classes[places]]]
        is_wanted, on_object = wanted[matches.classes[places]], objects[places] >= 0
        truth = scope.classes.of(store.truth.classes[objects[places[on_object]]])
        is_wanted[on_object] |= wanted[truth]
        columns = (matches.rows, matches.images, matches.classes, objects, overlaps)
        parts.append([column[places[is_wanted]] for column in columns])
    return _Suspects(*map(np.concatenate, zip(*parts, strict=True)))


def label_errors(
    scope: Scope,
    *,
    min_score: float | None,
    classes: list[str] | None,
    kind: str | None,
    page_size: int,
    page_token: str,
) -> LabelErrors:
    """Confident detections on nothing, or on an object of another class, most confident first."""
    store, table, by_class = scope.store, scope.classes, {}
    if min_score is None:
        scope = at_useful_threshold(scope)
        overall = scope.settings.score_threshold
        min_score = _SURE_SCORE if overall is None else min(overall, _SURE_SCORE)
        by_class = {k: min(v, _SURE_SCORE) for k, v in scope.settings.class_thresholds.items()}
    kinds = [_LABEL_ERRORS[kind]] if kind else list(_LABEL_ERRORS.values())
    found = _suspects(
        scope, scope.thresholds_of(min_score, by_class), kinds, class_mask(scope, classes)
    )
    page, paging = paged(len(found.rows), page_size, page_token)
    order = np.argsort(-store.detections.values[found.rows], kind="stable")[page]
    found = _Suspects(*(column[order] for column in found))
    records = records_of(
        **named(store, found.images),
        label=table.labels[found.classes],
        name=table.names(found.classes),
        xyxy=corners(scope, store.detections, found.images, found.rows).tolist(),
        detection=found.rows - store.detections.starts[found.images],
        score=store.detections.values[found.rows],
    )
    rows = [LabelError(**record, kind="unlabelled") for record in records]
    for row, target, iou in zip(rows, found.objects.tolist(), listed(found.overlaps), strict=True):
        if target >= 0:
            truth = table.of(store.truth.classes[[target]])
            row.object_label, row.object_name = int(table.labels[truth][0]), table.names(truth)[0]
            row.kind, row.iou = "wrong_class", iou
    return LabelErrors(**paging, min_score=min_score, rows=rows, settings=scope.settings)

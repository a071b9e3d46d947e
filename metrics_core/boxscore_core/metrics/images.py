"""Down to single images: the worst ones, one image's verdicts, and likely label errors."""

import math
from typing import Any

import numpy as np

from .. import limits
from ..arrays import distinct
from ..batch import ABSENT
from ..errors import UnknownImage, quoted, require
from ..kernels.diagnosis import BACKGROUND, CLASSIFICATION
from ..kernels.layout import CROWD, DIFFICULT, IGNORED, TRUE_POSITIVE, Array
from ..overlap import paired_iou
from ..query import require_count
from ..record import Record
from ..scope import Scope
from ..store import StoredSide
from .diagnosis import ERROR_NAMES, Diagnosis
from .latency import stage_times


def counts_by_image(scope: Scope) -> tuple[Array, Array, Array]:
    """TP, FP and FN, by slot."""
    _, images, kinds, _ = scope.view.ranking.outcomes
    kinds, slots = kinds & (TRUE_POSITIVE | IGNORED), len(scope.store)
    if scope.query.score_threshold is not None:
        kinds[scope.scores < scope.query.score_threshold] = IGNORED
    tp, fp = (np.bincount(images[kinds == kind], minlength=slots) for kind in (TRUE_POSITIVE, 0))
    return tp, fp, np.bincount(scope.counted_objects()[1], minlength=slots) - tp


def _page(items: Array, size: int, token: str) -> tuple[Array, Record]:
    require_count("page_size", size, limits.PAGE_SIZE)
    issued = not token or (token.isascii() and token.isdigit() and len(token) < 12)
    require(issued, "page_token", "a next_page_token from an earlier answer", token)
    end = int(token or 0) + size
    paging = Record(total=len(items), next_page_token=str(end) if end < len(items) else "")
    return items[end - size : end], paging


def worst_images(
    scope: Scope, *, by: str = "errors", page_size: int = 20, page_token: str = ""
) -> Record:
    tp, fp, fn = counts_by_image(scope)
    keys = {"errors": fp + fn, "misses": fn, "false_alarms": fp}
    require(by in keys, "by", "errors, misses or false_alarms", by)
    ids = scope.store.image_ids
    faulty = ids.in_order(keys[by].nonzero()[0])
    page, paging = _page(
        faulty[np.argsort(-keys[by][faulty], kind="stable")], page_size, page_token
    )
    rows = [
        Record(image_id=ids.ids[slot], tp=int(tp[slot]), fp=int(fp[slot]), fn=int(fn[slot]))
        for slot in page.tolist()
    ]
    return Record(paging, by=by, rows=rows)


def _boxes(scope: Scope, side: StoredSide, images: Array, rows: Array) -> list[Record]:
    corners = scope.boxes(side, images, rows)
    corners[:, 2:] += corners[:, :2]
    classes = scope.store.classes
    return [
        Record(xyxy=box, label=label, name=classes.name(label))
        for box, label in zip(
            corners.tolist(), classes.labels[side.classes[rows]].tolist(), strict=True
        )
    ]


def label_errors(
    scope: Scope, *, min_score: float = 0.8, page_size: int = 20, page_token: str = ""
) -> Record:
    """Confident detections on nothing, or on an object of another class, most confident first."""
    require(math.isfinite(min_score), "min_score", "a finite number", min_score)
    _, images, kinds, _ = scope.view.ranking.outcomes
    sure = (scope.scores >= min_score) & (kinds & (TRUE_POSITIVE | IGNORED) == 0)
    store, found = scope.store, Diagnosis(scope, distinct(images[sure]).astype(np.int64))
    suspect = (found.errors == BACKGROUND) | (found.errors == CLASSIFICATION)
    places = (suspect & (found.scores >= min_score) & (found.kinds & IGNORED == 0)).nonzero()[0]
    page, paging = _page(
        places[np.argsort(-found.scores[places], kind="stable")], page_size, page_token
    )
    rows = _boxes(scope, store.detections, found.images[page], found.rows[page])
    for row, place in zip(rows, page.tolist(), strict=True):
        image, target = found.images[place], found.objects[place]
        label = None if target < 0 else int(store.classes.labels[store.truth.classes[target]])
        row.update(
            image_id=store.image_ids.ids[image],
            detection=int(found.rows[place] - store.detections.starts[image]),
            score=float(found.scores[place]),
            kind="unlabelled" if label is None else "wrong_class",
            object_label=label,
            object_name=None if label is None else store.classes.name(label),
            iou=None if label is None else float(found.overlaps[place]),
        )
    return Record(paging, min_score=min_score, rows=rows)


def image(scope: Scope, image_id: str | int = "") -> Record:
    store = scope.store
    slot = store.image_ids.find([str(image_id)])
    if slot[0] < 0:
        raise UnknownImage(f"image_id: the session has no image {quoted(str(image_id))}")
    detections, objects = (
        _boxes(scope, side, side.images_of(slot), side.rows_of(slot)) for side in store.sides
    )
    scores = store.detections.values[store.detections.rows_of(slot)].tolist()
    for box, score in zip(detections, scores, strict=True):
        box.update(score=score, verdict="waiting", error="", object=None, iou=None)
    for box, flags in zip(
        objects, store.truth.flags[store.truth.rows_of(slot)].tolist(), strict=True
    ):
        box.update(crowd=bool(flags & CROWD), difficult=bool(flags & DIFFICULT))
        box.update(verdict="waiting", detection=None, iou=None)
    detected, labelled = store.holds(slot)[:, 0]
    if labelled and (detected or store.finished):
        _judge(scope.narrowed(slot), detections, objects)
    tags = {name: tag.decode(tag.read(slot))[0] for name, tag in store.named("tags").items()}
    return Record(
        image_id=str(image_id),
        **{name: float(store.number(name, slot)[0]) or None for name in ("width", "height")},
        time=float(store.times(slot)[0]),
        tags={name: value for name, value in tags.items() if value},
        timings={s: float(t[0]) for s, t in stage_times(store, slot).items() if t[0] != ABSENT},
        detections=detections,
        objects=objects,
    )


def _judge(scope: Scope, detections: list[Record], objects: list[Record]) -> None:
    store, found = scope.store, Diagnosis(scope, scope.images)
    first = int(store.truth.starts[scope.images[0]])
    counted = set((scope.counted_objects()[0] - first).tolist())
    for n, box in enumerate(objects):
        box["verdict"] = "missed" if n in counted else "ignored"

    true = (found.kinds & TRUE_POSITIVE).nonzero()[0]
    sides = ((store.detections, found.rows), (store.truth, found.partners))
    pairs: list[Any] = [scope.boxes(side, found.images[true], rows[true]) for side, rows in sides]
    found.overlaps[true] = paired_iou(pairs[0], pairs[1], scope.query.protocol.side_padding)
    for n, box in enumerate(detections):
        partner, iou = int(found.partners[n]) - first, float(found.overlaps[n])
        if box.score < scope.query.lowest_score:
            box["verdict"] = "below_threshold"
        elif found.kinds[n] & IGNORED:
            box.update(verdict="ignored", object=partner)
        elif found.kinds[n] & TRUE_POSITIVE:
            box.update(verdict="true_positive", object=partner, iou=iou)
            objects[partner].update(verdict="found", detection=n, iou=iou)
        else:
            box.update(verdict="false_positive", error=ERROR_NAMES[found.errors[n]])
            if found.objects[n] >= 0:
                box.update(object=int(found.objects[n]) - first, iou=iou)

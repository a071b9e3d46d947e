"""How far what the model reports has moved from a reference. It needs no ground truth."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from boxscore.model.checks import require
from boxscore.model.errors import InvalidArgument
from boxscore.model.inputs import Array
from boxscore.model.results import ClassDrift, Drift, GroupDrift, ImageCounts, Sample

from ..engine.scope import Scope
from ..engine.selection import Filter, Selection, latest
from ..runtime.arrays import among, where
from ..store.summaries import FIRST_LABEL_CELL, SCORE_BINS
from .figures import defined, keyed, listed, ratio
from .groups import groups_of, require_tag
from .notices import notice
from .signals import Signals

_USUAL_TAG = "camera"
_COUNT_BINS_PER_DOUBLING = 3
_COUNT_BINS = 64
_FEWEST_IMAGES = 100  # with fewer, chance alone often gives a distance of 0.2


def divergences(first: Array, second: Array) -> Array:
    """Each column's part of the Jensen-Shannon divergence, in bits, between rows of counts."""
    p, q = (ratio(counts, counts.sum(-1, keepdims=True)) for counts in (first, second))
    middle = (p + q) / 2
    parts: Array = np.mean([x * np.log2(np.where(x > 0, ratio(x, middle), 1)) for x in (p, q)], 0)
    return parts.clip(0)


def distances(first: Array, second: Array) -> Array:
    """The Jensen-Shannon distance, from 0 to 1. NaN where either has no counts."""
    found: Array = np.sqrt(divergences(first, second).sum(-1).clip(0, 1))
    return np.where(first.any(-1) & second.any(-1), found, np.nan)


@dataclass
class _Tallies:
    """Of the current images or the reference: a row for each value of the tag, then one for all."""

    images: Array
    scores: Array
    sizes: Array
    classes: Array
    counts: Array


class _Side:
    def __init__(self, scope: Scope, images: Array, tag: str) -> None:
        self.scope, self.images, self.signals = scope, images, Signals(scope, images)
        column = scope.store.named("tags").get(tag)
        self.groups = {"": images} if column is None else groups_of(column, tag, images)
        self.class_names = scope.classes.names(scope.classes.order)

    def sample(self, images: Array) -> Sample:
        return Sample(images=len(images), **self.signals.of(images))

    def tallies(self, values: list[str], class_names: list[str]) -> _Tallies:
        row_of = {value: row for row, value in enumerate(values)}
        rows = np.zeros(len(self.scope.store), np.int64)
        for value, images in self.groups.items():
            rows[images] = row_of.get(value, 0)
        rows, height = rows[self.images], len(values) + 1
        table = self.signals.histograms(self.images, rows, height)
        bins = _COUNT_BINS_PER_DOUBLING * np.log2(self.signals.counts(self.images) + 1.0)
        cells = rows * _COUNT_BINS + bins.astype(np.int64)
        counts = np.bincount(cells, minlength=height * _COUNT_BINS).reshape(height, -1)
        table[-1], counts[-1] = table.sum(0), counts.sum(0)
        column_of = {name: column for column, name in enumerate(class_names)}
        classes = np.zeros((height, len(class_names)), np.int64)
        classes[:, [column_of[name] for name in self.class_names]] = table[:, FIRST_LABEL_CELL:]
        return _Tallies(
            images=counts.sum(1),
            scores=table[:, :SCORE_BINS],
            sizes=table[:, SCORE_BINS:FIRST_LABEL_CELL],
            classes=classes,
            counts=counts,
        )


def _reference_images(scope: Scope, current: Array, other: Scope | None, given: Filter) -> Array:
    own = Filter.of(scope.settings)
    has_time = given.since is not None or given.until is not None
    if given.since is not None and given.until is not None:
        require(given.since < given.until, "reference_since", "before its until", given.since)
    wanted = given._replace(where=given.where or own.where)
    if other is not None:
        return Selection(other.store, wanted).detected()
    if given.where and not has_time:
        wanted = wanted._replace(since=own.since, until=own.until)
    elif not has_time:
        if own.since is None and own.last is None:
            raise InvalidArgument(
                "drift needs a reference: give since or last, to compare with the images before; "
                "or reference_since, reference_until, reference_where or another session"
            )
        is_by_count = own.last is not None and len(current)
        end = np.nextafter(scope.store.times(current).min(), np.inf) if is_by_count else own.since
        wanted = wanted._replace(until=end)
    images = Selection(scope.store, wanted).detected()
    images = images[~among(images, current)]
    return latest(scope.store, images, own.last) if given.where and not has_time else images


def _distances(now: _Tallies, then: _Tallies, has_sizes: bool) -> list[dict[str, Any]]:
    """By row. A value that the reference lacks is compared with all of it."""
    rows = np.where(then.images > 0, np.arange(len(then.images)), -1)
    found = {
        name: distances(getattr(now, name), getattr(then, name)[rows])
        for name in ("scores", "classes", "sizes", "counts")
    }
    if not has_sizes:
        found["sizes"][:] = np.nan
    found["distance"] = np.fmax.reduce(list(found.values()))
    by_row = zip(*map(listed, found.values()), strict=True)
    return [dict(zip(found, row, strict=True)) for row in by_row]


def _moved_classes(
    now: _Tallies, then: _Tallies, labels: dict[str, int], most: int
) -> list[dict[str, Any]]:
    counts, before = now.classes[-1], then.classes[-1]
    parts, names = divergences(counts, before), list(labels)
    seen = where(counts + before)
    order = seen[np.lexsort((-(counts + before)[seen], -np.nan_to_num(parts[seen])))]
    return [
        {
            "label": labels[names[n]],
            "name": names[n],
            "divergence": defined(parts[n]),
            "share": defined(ratio(counts[n], counts.sum())),
            "reference_share": defined(ratio(before[n], before.sum())),
            "per_image": defined(ratio(counts[n], now.images[-1])),
            "reference_per_image": defined(ratio(before[n], then.images[-1])),
        }
        for n in order[:most].tolist()
    ]


def drift(
    scope: Scope,
    *,
    other: Scope | None,
    reference_since: float | None,
    reference_until: float | None,
    reference_where: dict[str, str] | None,
    tag: str | None,
    top: int,
) -> Drift:
    store, settings = scope.store, scope.settings
    require(not settings.area, "area", "left out of drift, which compares sizes", settings.area)
    if tag and store.image_ids.count:
        require_tag(scope, tag, "tag")
    elif tag is None:
        tag = _USUAL_TAG if _USUAL_TAG in store.named("tags") else ""
    images = latest(store, scope.selection.detected(), settings.last)
    given = Filter(
        tuple((reference_where or {}).items()), since=reference_since, until=reference_until
    )
    current = _Side(scope, images, tag)
    reference = _Side(other or scope, _reference_images(scope, images, other, given), tag)

    labels: dict[str, int] = {}  # by name, which is what two sessions share
    for side in (current, reference):
        own = side.scope.classes.labels[side.scope.classes.order].tolist()
        labels |= {
            n: label for n, label in zip(side.class_names, own, strict=True) if n not in labels
        }
    values = sorted({*current.groups, *reference.groups})
    now, then = (side.tallies(values, list(labels)) for side in (current, reference))
    units = {(s.task, s.normalized) for s in (store.settings, reference.scope.store.settings)}
    *by_value, overall = _distances(
        now, then, len(units) == 1 and store.settings.task == "detection"
    )

    # A value that has gone silent has no distance, and comes first. One that a slice left out is
    # no news.
    groups: list[dict[str, Any]] = [
        row | {"value": value}
        for value, row in zip(values, by_value, strict=True)
        if tag and (value in current.groups or tag not in settings.where)
    ]
    groups.sort(key=lambda row: -np.inf if row["distance"] is None else -row["distance"])
    for row in (groups := groups[:top]):
        row["current"] = current.sample(current.groups.get(row["value"], images[:0]))
        row["reference"] = reference.sample(reference.groups.get(row["value"], images[:0]))

    scored = int(np.count_nonzero(store.holds(images).all(0)))
    notices = [
        notice(
            "few_images",
            count,
            f"The {name} has only {count:,} images, so chance may explain this."
            if count
            else f"The {name} has no images, so there is nothing to compare.",
        )
        for name, count in (("window", len(images)), ("reference", len(reference.images)))
        if count < _FEWEST_IMAGES
    ]
    return Drift(
        **overall,
        images=ImageCounts(
            scored=scored, waiting_for_detections=0, waiting_for_truth=len(images) - scored
        ),
        notices=notices,
        current=current.sample(images),
        reference=reference.sample(reference.images),
        per_class=keyed(ClassDrift, _moved_classes(now, then, labels, top)),
        tag=tag,
        groups=keyed(GroupDrift, groups),
    )

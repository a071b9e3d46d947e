"""Headline figures for each value of a tag, and for consecutive windows."""

import math
from itertools import pairwise

import numpy as np

from .. import limits
from ..arrays import bounds_of, distinct, run_starts
from ..errors import InvalidInput, quoted, require, require_at_most
from ..kernels.layout import Array
from ..query import require_count
from ..record import Indexed, Keyed, Record, defined
from ..scope import Scope
from ..selection import by_time
from ..threads import run_all, split
from .classification import classification
from .latency import TOTAL, describe, stage_times
from .summary import mean_ap, rates


class _Population:
    """The images to divide. Those still waiting for labels keep their place and their latency."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._scored = np.zeros(len(scope.store), np.bool_)
        self._scored[scope.images] = True
        waiting = scope.selection.detected[: 0 if scope.query.filter.last else None]
        self.images = distinct(np.concatenate([scope.images, waiting]))

    def headlines(self, parts: list[Array]) -> list[Record]:
        store = self._scope.store
        store.image_ids.ranks()  # the one thing that reading changes, done before threads share it
        sizes = np.array([store.detections.counts_of(part).sum() for part in parts], int)
        shares = run_all(
            lambda a, b: list(map(self._headline, parts[a:b])), split(bounds_of(sizes))
        )
        return [row for share in shares for row in share]

    def _headline(self, images: Array) -> Record:
        self._scope.stop_if_cancelled()
        part = self._scope.narrowed(images[self._scored[images]])
        if part.store.config.has_boxes:
            tp, fp, _ = part.counts.sum(0)
            fn, figures = part.objects.sum() - tp, Record(mean_ap(part)[0], top1_accuracy=None)
        else:
            answer = classification(part)
            tp, fp, fn = (
                sum(row[n] for row in answer.per_class.values()) for n in ("tp", "fp", "fn")
            )
            figures = Record(map=None, map50=None, map75=None, top1_accuracy=answer.top1_accuracy)
        shares = rates(tp, fp, fn)
        return Record(
            figures,
            scored=len(part.images),
            waiting=len(images) - len(part.images),
            tp=int(tp),
            fp=int(fp),
            fn=int(fn),
            **{name: defined(shares[name]) for name in ("precision", "recall", "f1")},
            latency=describe(TOTAL, stage_times(part.store, images).get(TOTAL)),
        )


def group_by(scope: Scope, tag: str = "") -> Record:
    """Images without the tag form the group with the empty value."""
    tags = scope.store.named("tags")
    require(tag, "tag", "the name of a tag", tag)
    if tag not in tags and len(scope.store):
        known = ", ".join(map(quoted, list(tags)[:10])) or "none"
        raise InvalidInput(f"tag: no image has {quoted(tag)}; the session's tags are {known}")
    population, groups = _Population(scope), Keyed()
    if len(population.images):
        codes = tags[tag].read(population.images)
        order = codes.argsort(kind="stable")
        starts = run_starts(codes[order])
        require_at_most(limits.GROUPS, len(starts), f"tag: values of {quoted(tag)}")
        values = tags[tag].decode(codes[order][starts])
        parts = dict(zip(values, np.split(population.images[order], starts[1:]), strict=True))
        values.sort()
        rows = population.headlines([parts[value] for value in values])
        groups.update({v: Record(row, value=v) for v, row in zip(values, rows, strict=True)})
    return Indexed(tag=tag, groups=groups)


def trend(
    scope: Scope,
    *,
    window_images: int | None = None,
    window_seconds: float | None = None,
    windows: int = 20,
) -> Record:
    """The latest `windows` that hold an image. Their edges stay put as later images arrive."""
    require_count("windows", windows, limits.GROUPS)
    population = _Population(scope)
    images = by_time(scope.store, population.images)
    times = scope.store.times(images)
    if window_seconds is None:
        if window_images is None:
            window_images = _round_size(len(images) / windows)
        require_count("window_images", window_images)
        numbers: Array = np.arange(len(images)) // window_images
    elif window_images is not None:
        raise InvalidInput("window_images and window_seconds cannot both be given")
    else:
        require(
            0.001 <= window_seconds < math.inf, "window_seconds", "0.001 or more", window_seconds
        )
        numbers = times // window_seconds
    edges = [*run_starts(numbers)[-windows:].tolist(), len(images)]
    rows = population.headlines([images[first:last] for first, last in pairwise(edges)])
    for row, (first, last) in zip(rows, pairwise(edges), strict=True):
        start, end = times[first], times[last - 1]
        if window_seconds is not None:
            start, end = numbers[first] * window_seconds, (numbers[first] + 1) * window_seconds
        row.update(start=float(start), end=float(end))
    return Record(window_images=window_images, window_seconds=window_seconds, windows=rows)


def _round_size(least: float) -> int:
    """The first of 1, 2, 5, 10, 20... that is large enough."""
    sizes = (int(m * 10**n) for n in range(12) for m in (1, 2, 5))
    return next(size for size in sizes if size >= least)


def tag_values(scope: Scope) -> Record:
    """Every tag with its commonest values."""
    tags, images = Keyed(), _Population(scope).images
    for name, tag in scope.store.named("tags").items():
        counts = np.bincount(tag.read(images))[1:]
        used = counts.nonzero()[0]
        common = used[np.argsort(-counts[used], kind="stable")[: limits.LISTED_TAG_VALUES]]
        tags[name] = Record(
            name=name, value_count=len(used), common_values=sorted(tag.decode(common + 1))
        )
    return Record(tags=tags)

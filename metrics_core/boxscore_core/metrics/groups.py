"""Headline figures for each value of a tag, and for consecutive windows."""

from itertools import pairwise
from typing import Any

import numpy as np

from boxscore.model import limits
from boxscore.model.batches import bounds_of
from boxscore.model.checks import quoted, require_at_most
from boxscore.model.errors import InvalidArgument
from boxscore.model.inputs import Array
from boxscore.model.results import Group, Groups, StageLatency, Tags, TagValues, Trend, Window

from ..engine.scope import Scope
from ..engine.selection import in_runs, latest
from ..runtime.arrays import among, distinct, run_starts, where
from ..runtime.threads import run_all, split
from ..store.attributes import Tag
from ..store.store import Store
from .classification import classification
from .figures import defined, keyed, rates
from .latency import TOTAL, describe, stage_times
from .signals import Signals
from .summary import mean_ap


class _Population:
    """The images to divide. Those without labels count in the signals and the latency."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._is_scored = np.zeros(len(scope.store), np.bool_)
        self._is_scored[scope.images] = True
        self.latest = latest(scope.store, scope.selection.detected(), scope.settings.last)
        _, is_labelled = scope.store.holds(self.latest)
        self.images = distinct(np.concatenate([scope.images, self.latest[~is_labelled]]))

    def headlines(self, parts: list[Array], *, latest_only: bool = False) -> list[dict[str, Any]]:
        """With `latest_only`, scored images that later ones have passed give only their quality."""
        store = self._scope.store
        # The one thing that reading changes, done before threads share it.
        store.image_ids.ranks(self._scope.images)
        scored = [np.sort(part[self._is_scored[part]]) for part in parts]
        sizes = np.array([store.detections.counts_of(part).sum() for part in scored], int)

        current = [part[among(part, self.latest)] for part in parts] if latest_only else parts
        signals = Signals(self._scope, np.concatenate([self.images[:0], *current]))

        def share(first: int, last: int) -> list[dict[str, Any]]:
            return [
                quality(self._scope.narrowed(scored[n]))
                | signals.of(current[n])
                | {"waiting": len(parts[n]) - len(scored[n])}
                | {"latency": total_latency(store, current[n])}
                for n in range(first, last)
            ]

        return [row for rows in run_all(share, split(bounds_of(sizes))) for row in rows]


def quality(scope: Scope) -> dict[str, Any]:
    """The headline figures that need labels."""
    if scope.store.settings.task == "detection":
        tp, fp = scope.counts.tp.sum(), scope.counts.fp.sum()
        fn, (figures, _) = scope.view.objects.sum() - tp, mean_ap(scope)
    else:
        answer = classification(scope, top_k=1)
        rows = answer.per_class.records()
        tp, fp, fn = (sum(row[name] for row in rows) for name in ("tp", "fp", "fn"))
        figures = {"top1_accuracy": answer.top1_accuracy}
    shares = rates(tp, fp, fn)
    return dict(
        figures,
        scored=len(scope.images),
        tp=int(tp),
        fp=int(fp),
        fn=int(fn),
        **{name: defined(shares[name]) for name in ("precision", "recall", "f1")},
    )


def total_latency(store: Store, images: Array) -> StageLatency | None:
    return describe(TOTAL, stage_times(store, images).get(TOTAL))


def images_by_value(tag: Tag, images: Array) -> dict[str, Array]:
    """The images of each value, in order of value."""
    codes = tag.read(images)
    order = codes.argsort(kind="stable")
    starts = run_starts(codes[order])
    values, parts = tag.decode(codes[order][starts]), np.split(images[order], starts[1:])
    return dict(sorted(zip(values, parts, strict=False)))


def groups_of(tag: Tag, name: str, images: Array) -> dict[str, Array]:
    """`images_by_value`, unless there are too many values for one answer."""
    values = np.count_nonzero(np.bincount(tag.read(images)))
    require_at_most(limits.GROUPS, int(values), f"tag: values of {quoted(name)}")
    return images_by_value(tag, images)


def commonest_first(codes: Array) -> Array:
    """The distinct ones among a tag's codes."""
    uses = np.bincount(codes)
    used = where(uses[1:]) + 1  # 0 is unset
    ordered: Array = used[np.argsort(-uses[used], kind="stable")]
    return ordered


def require_tag(scope: Scope, name: str, field: str) -> Tag:
    known: dict[str, Tag] = scope.store.named("tags")
    if name not in known:
        names = ", ".join(map(quoted, list(known)[:10])) or "none"
        raise InvalidArgument(
            f"{field}: no image has {quoted(name)}; the session's tags are {names}"
        )
    return known[name]


def group_by(scope: Scope, *, tag: str) -> Groups:
    """Images without the tag form the group with the empty value."""
    if not scope.store.image_ids.count:
        return Groups(tag=tag, groups=keyed(Group, []))
    column, population = require_tag(scope, tag, "tag"), _Population(scope)
    groups = groups_of(column, tag, population.images)
    rows = population.headlines(list(groups.values()), latest_only=bool(scope.settings.last))
    records = [row | {"value": value} for value, row in zip(groups, rows, strict=True)]
    return Groups(tag=tag, groups=keyed(Group, records))


def trend(
    scope: Scope, *, window_images: int | None, window_seconds: float | None, windows: int
) -> Trend:
    """The latest `windows` that hold an image. Their edges stay put as later images arrive."""
    if window_images and window_seconds:
        raise InvalidArgument("window_images and window_seconds cannot both be given")
    population = _Population(scope)
    size = window_images or _round_size(len(population.images) / windows)
    images = in_runs(
        scope.store, population.images, limits.LARGEST_COUNT if window_seconds else size
    )
    times = scope.store.times(images)
    numbers: Array
    if window_seconds is None:
        window_images, numbers = size, np.arange(len(images)) // size
    else:
        numbers = times // window_seconds
    edges = list(pairwise([*run_starts(numbers)[-windows:].tolist(), len(images)]))
    rows = population.headlines([images[first:last] for first, last in edges])
    for row, (first, last) in zip(rows, edges, strict=True):
        start, end = times[first], times[last - 1]
        if window_seconds is not None:
            start, end = numbers[first] * window_seconds, (numbers[first] + 1) * window_seconds
        row.update(start=float(start), end=float(end))
    return Trend(
        window_images=window_images,
        window_seconds=window_seconds,
        windows=[Window(**row) for row in rows],
    )


def _round_size(least: float) -> int:
    """The first of 1, 2, 5, 10, 20... that is large enough."""
    sizes = (int(m * 10**n) for n in range(12) for m in (1, 2, 5))
    return next(size for size in sizes if size >= least)


def tags(scope: Scope) -> Tags:
    """Every tag with its commonest values."""
    records, images = [], _Population(scope).images
    for name, tag in scope.store.named("tags").items():
        used = commonest_first(tag.read(images))
        values = sorted(tag.decode(used[: limits.LISTED_TAG_VALUES]))
        records.append({"name": name, "value_count": len(used), "common_values": values})
    return Tags(tags=keyed(TagValues, records))

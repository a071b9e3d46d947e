"""Two models on the images that both have scored."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import WrongState, quoted
from ..kernels.inspection import FINGERPRINT
from ..kernels.layout import Array
from ..query import require_count
from ..record import Keyed, Record
from ..scope import Scope
from ..selection import latest
from ..store import Store
from .images import counts_by_image
from .latency import describe, stage_times
from .summary import metrics

_EXAMPLES = 5
_REGRESSIONS = 20


def on_shared_images(first: Scope, second: Scope, last: int | None) -> tuple[Scope, Scope]:
    """Both scopes over the images that both have scored, in order of id; `last` counts those."""
    ids = first.store.image_ids
    ours = ids.in_order(first.images)
    theirs = second.store.image_ids.find([ids.ids[slot] for slot in ours.tolist()])
    shared = np.isin(theirs, second.images)
    if last is not None:
        require_count("last", last)
        shared &= np.isin(ours, latest(first.store, ours[shared], last))
    query = replace(first.query, filter=first.query.filter._replace(last=last))
    first, second = (
        replace(scope, query=query, selection=scope.selection._replace(scored=slots[shared]))
        for scope, slots in ((first, ours), (second, theirs))
    )
    _require_same_truth(first, second)
    return first, second


def _require_same_truth(first: Scope, second: Scope) -> None:
    ours, theirs = first.store.config.classes, second.store.config.classes
    if ours != theirs:
        labels = sorted(n for n in ours.keys() | theirs.keys() if ours.get(n) != theirs.get(n))
        examples = ", ".join(
            f"label {n} is {_class_name(ours, n)} and {_class_name(theirs, n)}"
            for n in labels[:_EXAMPLES]
        )
        raise WrongState(f"the sessions' classes disagree: {examples}")

    differ = _fingerprints(first) != _fingerprints(second)
    configs = first.store.config, second.store.config
    if any(c.normalized for c in configs) or configs[0].box_format != configs[1].box_format:
        differ[:] = True
    if differ.any():
        suspects = differ.nonzero()[0]
        wrong = suspects[_truth_differs(first, second, suspects)]
        if len(wrong):
            ids = first.store.image_ids.ids
            examples = ", ".join(quoted(ids[slot]) for slot in first.images[wrong[:_EXAMPLES]])
            raise WrongState(
                f"the sessions' ground truth disagrees on {len(wrong):,} images: {examples}"
            )


def _class_name(names: dict[int, str], label: int) -> str:
    return quoted(names[label]) if label in names else "undeclared"


def _fingerprints(scope: Scope) -> Array:
    return scope.store.truth.facts[:, FINGERPRINT].take(scope.images)


def _truth_differs(first: Scope, second: Scope, suspects: Array) -> Array:
    """The same objects may come in another order, box format or float width."""
    counts = [scope.store.truth.counts_of(scope.images[suspects]) for scope in (first, second)]
    differs: Array = counts[0] != counts[1]
    alike = (~differs).nonzero()[0]
    owners, tables = np.repeat(alike, counts[0][alike]), []
    for scope in (first, second):
        truth, slots = scope.store.truth, scope.images[suspects[alike]]
        rows = truth.rows_of(slots)
        boxes = scope.boxes(truth, truth.images_of(slots), rows)
        kinds = scope.store.classes.labels[truth.classes[rows]] * 4 + truth.flags[rows]
        order = np.lexsort((*boxes.round(1).T, kinds, owners))
        tables.append((kinds[order], boxes[order]))
    (our_kinds, our_boxes), (their_kinds, their_boxes) = tables
    slack = 1e-5 * np.abs(our_boxes).max(1, keepdims=True, initial=0)
    differs[
        owners[(our_kinds != their_kinds) | (np.abs(our_boxes - their_boxes) > slack).any(1)]
    ] = True
    return differs


def _difference(first: Any, second: Any) -> Record:
    known = first is not None and second is not None
    return Record(
        first=first,
        second=second,
        difference=second - first if known else None,
        low=None,
        high=None,
    )


def _differences(first: Record | None, second: Record | None, *fields: str) -> Record:
    return Record(
        {f: _difference((first or Record()).get(f), (second or Record()).get(f)) for f in fields}
    )


def differences(first: Scope, second: Scope) -> Record:
    """Second minus first."""
    ours, theirs = metrics(first), metrics(second)
    per_class = Keyed()
    for key, row in sorted(
        (ours.per_class | theirs.per_class).items(), key=lambda item: item[1].label
    ):
        changes = _differences(
            ours.per_class.get(key), theirs.per_class.get(key), "ap", "precision", "recall"
        )
        per_class[key] = Record(changes, label=row.label, name=row.name)
    stages = [_stages(scope.store, scope.images) for scope in (first, second)]
    return Record(
        _differences(ours, theirs, "map", "map50", "precision", "recall", "f1"),
        per_class=per_class,
        latency=Keyed(
            (
                name,
                Record(
                    _differences(stages[0].get(name), stages[1].get(name), "mean", "p50", "p95"),
                    name=name,
                ),
            )
            for name in stages[0] | stages[1]
        ),
        regressions=_regressions(first, second),
    )


def _stages(store: Store, images: Array) -> dict[str, Record | None]:
    return {stage: describe(stage, times) for stage, times in stage_times(store, images).items()}


def _regressions(first: Scope, second: Scope) -> list[Record]:
    """The images whose misses and false alarms grew most."""
    (_, our_fp, our_fn), (_, their_fp, their_fn) = (
        [column[scope.images] for column in counts_by_image(scope)] for scope in (first, second)
    )
    growth = their_fp + their_fn - our_fp - our_fn
    return [
        Record(
            image_id=first.store.image_ids.ids[first.images[n]],
            first_fp=int(our_fp[n]),
            first_fn=int(our_fn[n]),
            second_fp=int(their_fp[n]),
            second_fn=int(their_fn[n]),
        )
        for n in np.argsort(-growth, kind="stable")[:_REGRESSIONS]
        if growth[n] > 0
    ]

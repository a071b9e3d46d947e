"""The settings that every query takes, checked and with the protocol's defaults filled in."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from . import limits
from .errors import require, require_at_most
from .kernels.layout import CROWD, DIFFICULT
from .protocols import Protocol, find_protocol
from .record import Record


class Filter(NamedTuple):
    """Which images a query is about: a slice, then a time range, then the last so many."""

    where: tuple[tuple[str, str], ...] = ()
    since: float | None = None
    until: float | None = None
    last: int | None = None


@dataclass(frozen=True)
class Query:
    protocol_name: str
    protocol: Protocol
    iou: tuple[float, ...]
    operating_iou: float
    score_threshold: float | None
    max_detections: int | None
    include_difficult: bool
    filter: Filter

    @property
    def lowest_score(self) -> float:
        return -math.inf if self.score_threshold is None else self.score_threshold

    @property
    def ignored_flags(self) -> int:
        return CROWD if self.include_difficult else CROWD | DIFFICULT

    def settings(self) -> Record:
        return Record(
            protocol=self.protocol_name,
            iou=list(self.iou),
            operating_iou=self.operating_iou,
            score_threshold=self.score_threshold,
            max_detections=self.max_detections,
            include_difficult=self.include_difficult,
            **{**self.filter._asdict(), "where": dict(self.filter.where)},
        )


def require_count(field: str, value: Any, most: int | None = None, least: int = 1) -> None:
    require(isinstance(value, Integral) and int(value) >= least, field, f"{least} or more", value)
    if most is not None:
        require_at_most(most, value, field)


def require_share(field: str, value: float) -> None:
    require(0 < value <= 1, field, "over 0 and at most 1", value)


def make_query(
    protocol: str,
    *,
    iou: float | Sequence[float] | None = None,
    operating_iou: float | None = None,
    score_threshold: float | None = None,
    max_detections: int | None = None,
    include_difficult: bool = False,
    where: Mapping[str, Any] | None = None,
    last: int | None = None,
    since: Any = None,
    until: Any = None,
) -> Query:
    since, until = (t.timestamp() if isinstance(t, datetime) else t for t in (since, until))
    rules = find_protocol(protocol)
    thresholds = rules.iou if iou is None else tuple(np.asarray(iou, float).ravel().tolist())
    require(thresholds, "iou", "at least one threshold", iou)
    require_at_most(limits.IOU_THRESHOLDS, len(thresholds), "iou: thresholds")
    for threshold in thresholds:
        require_share("iou", threshold)
    if operating_iou is None:
        operating_iou = 0.5 if 0.5 in thresholds else min(thresholds)
    require_share("operating_iou", operating_iou)
    for field, number in (("score_threshold", score_threshold), ("since", since), ("until", until)):
        require(
            number is None or (isinstance(number, Real) and math.isfinite(number)),
            field,
            "a finite number",
            number,
        )
    for field, count in (("max_detections", max_detections), ("last", last)):
        if count is not None:
            require_count(field, count)
    if since is not None and until is not None:
        require(since < until, "since", f"before until ({until})", since)
    require_at_most(limits.TAGS, len(where or ()), "where: tags")
    for value in (where or {}).values():
        require(not isinstance(value, (list, tuple, set)), "where", "one value for each tag", value)
    pairs = tuple(sorted((tag, str(value)) for tag, value in (where or {}).items()))
    for tag, value in pairs:
        fits = 0 < len(tag) <= limits.NAME_LENGTH and len(value) <= limits.NAME_LENGTH
        require(fits, "where", f"a tag and a value of at most {limits.NAME_LENGTH} characters", tag)
    return Query(
        protocol,
        rules,
        thresholds,
        float(operating_iou),
        None if score_threshold is None else float(score_threshold),
        max_detections or rules.max_detections,
        bool(include_difficult),
        Filter(pairs, since, until, last),
    )


QUERY_FIELDS = frozenset(make_query.__kwdefaults__ or ())

"""The settings and options of queries, and the check that puts each in its plain form."""

import math
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from numbers import Integral, Real
from typing import Any, TypedDict

import numpy as np

from . import limits
from .checks import (
    image_id_text,
    image_id_texts,
    numbers,
    quoted,
    require,
    require_at_most,
    seconds,
    text,
)
from .errors import InvalidArgument
from .shapes import GEOMETRIES

ClassKey = str | int  # a name or a label
Check = Callable[[str, Any], Any]  # takes a field's name and its value

ERROR_KINDS = ("classification", "localization", "both", "duplicate", "background", "missed")


class Query(TypedDict, total=False):
    """The settings that every query takes. None leaves one at its default."""

    protocol: str | None
    geometry: str | None
    boundary_width: float | None
    iou: float | Sequence[float] | None
    operating_iou: float | None
    score_threshold: float | Mapping[Any, float] | None
    class_thresholds: Mapping[Any, float] | None
    max_detections: int | None
    include_difficult: bool | None
    only_classes: Sequence[ClassKey] | None
    merge_classes: Mapping[str, Sequence[ClassKey]] | None
    class_agnostic: bool | None
    area: tuple[float, float] | None
    where: Mapping[str, object] | None
    image_ids: Iterable[str | int] | None
    last: int | None
    since: float | datetime | None
    until: float | datetime | None


def number(expected: str, fits: Callable[[float], bool]) -> Check:
    def check(field: str, value: Any) -> float:
        value = value.item() if getattr(value, "ndim", None) == 0 else value
        require(isinstance(value, Real) and fits(float(value)), field, expected, value)
        return float(value)

    return check


def count(least: int = 1, most: int = limits.LARGEST_COUNT) -> Check:
    def check(field: str, value: Any) -> int:
        require(isinstance(value, Integral), field, "one integer", value)
        require(value >= least, field, f"{least} or more", value)
        require_at_most(most, value, field)
        return int(value)

    return check


def choice(*options: str) -> Check:
    def check(field: str, value: Any) -> str:
        require(value in options, field, f"one of {', '.join(options)}", value)
        return str(value)

    return check


def switch(field: str, value: Any) -> bool:
    require(isinstance(value, (Integral, np.bool_)), field, "True or False", value)
    return bool(value)


def string(field: str, value: Any) -> str:
    require(isinstance(value, str), field, "a string", value)
    return text(value, field)


def name(field: str, value: Any) -> str:
    fits = isinstance(value, str) and 0 < len(value) <= limits.NAME_LENGTH
    require(fits, field, f"a name of 1 to {limits.NAME_LENGTH} characters", value)
    return text(value, field)


finite = number("a finite number", math.isfinite)
_overlap = number("over 0 and at most 1", lambda value: 0 < value <= 1)
_share = number("from 0 to 1", lambda value: 0 <= value <= 1)


def moment(field: str, value: Any) -> Any:
    is_time = isinstance(value, (Real, datetime, np.datetime64))
    require(is_time, field, "a datetime, or seconds since 1970", value)
    return finite(field, seconds(value))


def _thresholds(field: str, value: Any) -> list[float]:
    listed = numbers([value] if np.ndim(value) == 0 else value, None, field).tolist()
    require(listed, field, "at least one threshold", value)
    require_at_most(limits.IOU_THRESHOLDS, len(listed), f"{field}: thresholds")
    return [_overlap(field, threshold) for threshold in listed]


def _area(field: str, value: Any) -> list[float]:
    least, most = numbers(value, (2,), field).astype(float).tolist()
    require(0 <= least <= most and least < math.inf, field, "(least, most) square pixels", value)
    return [least, min(most, sys.float_info.max)]  # JSON has no infinity


def _tag_values(field: str, tags: Any) -> dict[str, str]:
    is_flat = isinstance(tags, Mapping) and not any(
        isinstance(value, (list, tuple, set)) for value in tags.values()
    )
    require(is_flat, field, "a dict with one value for each tag", tags)
    require_at_most(limits.TAGS, len(tags), f"{field}: tags")
    pairs = {name(f"{field}: a tag", tag): text(value, "the tag") for tag, value in tags.items()}
    for value in pairs.values():
        fits = len(value) <= limits.NAME_LENGTH
        require(fits, field, f"values of at most {limits.NAME_LENGTH} characters", value)
    return dict(sorted(pairs.items()))


def _image_ids(field: str, value: Any) -> list[str]:
    ids = image_id_texts(value)
    require(ids, field, "at least one id", ids)
    require_at_most(limits.LISTED_IMAGE_IDS, len(ids), field)
    return ids


def _class_key(field: str, value: Any) -> str:
    require(isinstance(value, (str, Integral)), field, "class names or labels", value)
    return text(value, field)


def _classes(field: str, value: Any) -> list[str]:
    is_one = isinstance(value, str) or not isinstance(value, Iterable)
    keys = [_class_key(field, key) for key in ([value] if is_one else value)]
    require_at_most(limits.CLASSES, len(keys), field)
    return keys


def _some_classes(field: str, value: Any) -> list[str]:
    keys = _classes(field, value)
    require(keys, field, "at least one class", keys)
    return keys


def _cell(field: str, value: Any) -> list[str]:
    is_pair = isinstance(value, (list, tuple)) and len(value) == 2
    require(is_pair, field, "a true class and a predicted class", value)
    return ["" if key is None else _class_key(field, key) for key in value]


def class_thresholds(field: str, value: Any) -> dict[str, float]:
    require(isinstance(value, Mapping), field, "a dict from classes to scores", value)
    require_at_most(limits.CLASSES, len(value), field)
    return dict(sorted((_class_key(field, k), finite(field, v)) for k, v in value.items()))


def _merges(field: str, value: Any) -> dict[str, list[str]]:
    require(isinstance(value, Mapping), field, "a dict from new names to lists of classes", value)
    merges = {name(field, new): _some_classes(field, old) for new, old in value.items()}
    for key, uses in Counter(key for old in merges.values() for key in old).most_common(1):
        if uses > 1:
            raise InvalidArgument(f"{field}: {quoted(key)} is named {uses} times")
    return dict(sorted(merges.items()))


CHECKS: dict[str, Check] = {
    "protocol": string,
    "geometry": choice(*GEOMETRIES, "boundary"),
    "boundary_width": _overlap,
    "iou": _thresholds,
    "operating_iou": _overlap,
    "score_threshold": finite,
    "class_thresholds": class_thresholds,
    "max_detections": count(),
    "include_difficult": switch,
    "only_classes": _some_classes,
    "merge_classes": _merges,
    "class_agnostic": switch,
    "area": _area,
    "where": _tag_values,
    "image_ids": _image_ids,
    "last": count(),
    "since": moment,
    "until": moment,
    # The options of single queries.
    "allow_waiting": switch,
    "background_iou": _overlap,
    "beta": number("a positive number", lambda value: 0 < value < 1e6),
    "bins": count(most=limits.BINS),
    "by": choice("errors", "misses", "false_alarms"),
    "cell": _cell,
    "classes": _classes,
    "confidence": number("between 0 and 1", lambda value: 0 < value < 1),
    "error": choice(*ERROR_KINDS),
    "image_id": lambda _, value: image_id_text(value),
    "include_curves": switch,
    "kind": choice("unlabelled", "wrong_class"),
    "min_precision": _share,
    "min_recall": _share,
    "min_score": finite,
    "omit_per_class": switch,
    "other": lambda _, value: value,
    "page_size": count(most=limits.PAGE_SIZE),
    "page_token": string,
    "points": count(5, limits.CURVE_POINTS),
    "reference_since": moment,
    "reference_until": moment,
    "reference_where": _tag_values,
    "resample_by": string,
    "resamples": count(2, limits.RESAMPLES),
    "seed": count(0),
    "tag": name,
    "text": string,
    "top": count(most=limits.GROUPS),
    "top_k": count(),
    "warmup": count(0),
    "window_images": count(),
    "window_seconds": number("0.001 or more", lambda value: 0.001 <= value < math.inf),
    "windows": count(most=limits.GROUPS),
}


def checked(given: Mapping[str, Any], checks: Mapping[str, Check]) -> dict[str, Any]:
    """The values that are not None, each in its plain form."""
    values = {field: value for field, value in given.items() if value is not None}
    if isinstance(values.get("score_threshold"), Mapping):
        values["class_thresholds"] = values.pop("score_threshold")
    return {field: checks[field](field, value) for field, value in values.items()}

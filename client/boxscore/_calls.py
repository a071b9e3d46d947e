"""Every request, described once. The sync and async clients make methods of these."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal, TypedDict, TypeVar

import numpy as np

from . import results
from ._checks import image_id_text, seconds
from ._connection import Call
from ._errors import InvalidArgument
from .v1 import query_pb2, sessions_pb2
from .wire import message_class

if TYPE_CHECKING:
    from typing_extensions import Unpack

T = TypeVar("T")


class Query(TypedDict, total=False):
    """The settings that every query takes."""

    protocol: Literal["coco", "voc07", "voc12", "yolo", "yolo-legacy"] | str | None
    iou: float | Sequence[float] | None
    operating_iou: float | None
    score_threshold: float | None
    max_detections: int | None
    include_difficult: bool
    where: Mapping[str, object] | None
    last: int | None
    since: float | datetime | None
    until: float | datetime | None


_CONVERSIONS: dict[str, Callable[[Any], Any]] = {
    "iou": lambda iou: np.asarray(iou, float).ravel().tolist(),
    "where": lambda tags: {
        name: "" if value is None else str(value) for name, value in tags.items()
    },
    "since": seconds,
    "until": seconds,
    "image_id": image_id_text,
}


def _message(kind: Any, fields: Mapping[str, Any]) -> Any:
    message = kind()
    for name, value in fields.items():
        if name not in kind.DESCRIPTOR.fields_by_name:
            raise TypeError(f"unexpected keyword argument {name!r}")
        if value is not None:
            try:
                message.MergeFrom(
                    kind(**{name: _CONVERSIONS[name](value) if name in _CONVERSIONS else value})
                )
            except (TypeError, ValueError, AttributeError) as error:
                raise InvalidArgument(f"{name} cannot be {value!r:.80}: {error}") from None
    return message


def call(
    method: str, read: Callable[[Any], T], query: Query | None = None, /, **fields: Any
) -> Call[T]:
    if query:
        fields["query"] = _message(query_pb2.Query, query)
    request = _message(message_class(method, "input"), fields).SerializeToString()
    return Call(method, fields.get("session") or "", request, read)


def _enum(kind: Any, field: str, name: str | None) -> str | None:
    prefix = field.upper() + "_"
    options = [key.removeprefix(prefix).lower() for key in kind.keys()[1:]]
    if name is not None and name not in options:
        raise InvalidArgument(f"{field} must be one of {', '.join(options)}, not {name!r}")
    return name and prefix + name.upper()


def _names(classes: Sequence[str | int] | None) -> list[str] | None:
    return (
        None
        if classes is None
        else [classes]
        if isinstance(classes, str)
        else list(map(str, classes))
    )


def _info(response: Any) -> results.SessionInfo:
    return results.SessionInfo(response.session)


def open_session(
    name: str,
    *,
    box_format: Literal["xyxy", "xywh", "cxcywh"] | str | None = None,
    classes: Sequence[str] | Mapping[int, str] | None = None,
    normalized: bool | None = None,
    on_duplicate: Literal["refuse", "keep_first", "replace"] | str | None = None,
    protocol: str | None = None,
    task: Literal["detection", "classification"] | str | None = None,
    truth_from: str | None = None,
) -> Call[results.SessionInfo]:
    """Create a session, or join it. A setting that differs from the session's is an error.

    With no settings the session must exist. `classes` is a list of names, or names by label.
    `truth_from` starts a new session with another's ground truth and settings.
    """
    if isinstance(classes, str):
        raise InvalidArgument(f"classes must be a list of names, not {classes!r}")
    named = (
        classes.items()
        if isinstance(classes, Mapping)
        else enumerate(() if classes is None else classes)
    )
    settings = {
        "box_format": _enum(sessions_pb2.BoxFormat, "box_format", box_format),
        "on_duplicate": _enum(sessions_pb2.OnDuplicate, "on_duplicate", on_duplicate),
        "task": _enum(sessions_pb2.Task, "task", task),
        "classes": [{"label": label, "name": text} for label, text in named],
        "normalized": normalized,
        "protocol": protocol,
    }
    message = _message(sessions_pb2.SessionSettings, settings)
    return call("OpenSession", _info, session=name, settings=message, truth_from=truth_from)


def compare(
    first: str,
    second: str,
    *,
    resamples: int | None = None,
    seed: int | None = None,
    confidence: float | None = None,
    **query: Unpack[Query],
) -> Call[results.Comparison]:
    """The second session minus the first, on the images that both have scored."""
    options = {"resamples": resamples, "seed": seed, "confidence": confidence}
    return call(
        "CompareSessions",
        results.Comparison,
        query,
        session=first,
        second_session=second,
        **options,
    )


def info(session: str) -> Call[results.SessionInfo]:
    """The session's settings and how many images it has."""
    return call("GetSession", _info, session=session)


def finish(session: str) -> Call[results.SessionInfo]:
    """Seal the session. Images that never got detections then count as all missed."""
    return call("FinishSession", _info, session=session)


def delete(session: str) -> Call[None]:
    """Delete the session and all its data."""
    return call("DeleteSession", lambda _: None, session=session)


def metrics(
    session: str, *, beta: float | None = None, omit_per_class: bool = False, **query: Unpack[Query]
) -> Call[results.Metrics]:
    """AP, and the counts at the operating point."""
    return call(
        "GetMetrics",
        results.Metrics,
        query,
        session=session,
        beta=beta,
        omit_per_class=omit_per_class,
    )


def watch(
    session: tuple[str, str],
    *,
    interval: float | None = None,
    beta: float | None = None,
    omit_per_class: bool = False,
    **query: Unpack[Query],
) -> Call[results.Metrics]:
    """The metrics now and as data lands, at most every `interval` seconds, until `finish`."""
    options = {"interval_seconds": interval, "beta": beta, "omit_per_class": omit_per_class}
    return call(
        "WatchMetrics",
        results.Metrics,
        query,
        session=session[0],
        session_uid=session[1],
        **options,
    )


def thresholds(
    session: str,
    *,
    min_precision: float | None = None,
    min_recall: float | None = None,
    **query: Unpack[Query],
) -> Call[results.Thresholds]:
    """Thresholds for the best F1, recall at `min_precision` and precision at `min_recall`."""
    return call(
        "GetThresholds",
        results.Thresholds,
        query,
        session=session,
        min_precision=min_precision,
        min_recall=min_recall,
    )


def curves(
    session: str,
    *,
    classes: Sequence[str | int] | None = None,
    points: int | None = None,
    omit_per_class: bool = False,
    **query: Unpack[Query],
) -> Call[results.Curves]:
    """PR, F1, ROC and FROC curves, overall and for each of `classes`."""
    return call(
        "GetCurves",
        results.Curves,
        query,
        session=session,
        classes=_names(classes),
        points=points,
        omit_per_class=omit_per_class,
    )


def confusion(session: str, **query: Unpack[Query]) -> Call[results.Confusion]:
    """The confusion matrix, with a background row and column."""
    return call("GetConfusion", results.Confusion, query, session=session)


def localization(session: str, **query: Unpack[Query]) -> Call[results.Localization]:
    """Mean IoU and corner errors of the true positives."""
    return call("GetLocalization", results.Localization, query, session=session)


def counting(session: str, **query: Unpack[Query]) -> Call[results.Counting]:
    """Errors in the number of objects an image."""
    return call("GetCounting", results.Counting, query, session=session)


def presence(
    session: str,
    *,
    classes: Sequence[str | int] | None = None,
    points: int | None = None,
    include_curves: bool = False,
    **query: Unpack[Query],
) -> Call[results.Presence]:
    """Whether each class is in the picture: the view that has true negatives."""
    return call(
        "GetPresence",
        results.Presence,
        query,
        session=session,
        classes=_names(classes),
        points=points,
        include_curves=include_curves,
    )


def classification(
    session: str, *, top_k: int | None = None, **query: Unpack[Query]
) -> Call[results.Classification]:
    """Top-1 and top-k accuracy of a classification session."""
    return call("GetClassification", results.Classification, query, session=session, top_k=top_k)


def latency(
    session: str, *, warmup: int | None = None, **query: Unpack[Query]
) -> Call[results.Latency]:
    """Milliseconds by stage, without the first `warmup` images."""
    return call("GetLatency", results.Latency, query, session=session, warmup=warmup)


def group_by(session: str, tag: str, **query: Unpack[Query]) -> Call[results.Groups]:
    """Headline figures for each value of a tag."""
    return call("GetGroups", results.Groups, query, session=session, tag=tag)


def trend(
    session: str,
    *,
    window_images: int | None = None,
    window_seconds: float | None = None,
    windows: int | None = None,
    **query: Unpack[Query],
) -> Call[results.Trend]:
    """Headline figures over the latest consecutive windows."""
    return call(
        "GetTrend",
        results.Trend,
        query,
        session=session,
        window_images=window_images,
        window_seconds=window_seconds,
        windows=windows,
    )


def tags(session: str, **query: Unpack[Query]) -> Call[results.Tags]:
    """The tags in use, with their commonest values."""
    return call("GetTags", results.Tags, query, session=session)


def errors(
    session: str, *, background_iou: float | None = None, **query: Unpack[Query]
) -> Call[results.Errors]:
    """Errors by kind, with the AP that fixing each would regain."""
    return call("GetErrors", results.Errors, query, session=session, background_iou=background_iou)


def worst_images(
    session: str,
    *,
    by: Literal["errors", "misses", "false_alarms"] | None = None,
    page_size: int | None = None,
    page_token: str | None = None,
    **query: Unpack[Query],
) -> Call[results.WorstImages]:
    """One page of the images with the most errors."""
    return call(
        "ListWorstImages",
        results.WorstImages,
        query,
        session=session,
        by=by,
        page_size=page_size,
        page_token=page_token,
    )


def image(session: str, image_id: str | int, **query: Unpack[Query]) -> Call[results.Image]:
    """One image's boxes with their verdicts."""
    return call("GetImage", results.Image, query, session=session, image_id=image_id)


def label_errors(
    session: str,
    *,
    min_score: float | None = None,
    page_size: int | None = None,
    page_token: str | None = None,
    **query: Unpack[Query],
) -> Call[results.LabelErrors]:
    """One page of the confident detections that the labels contradict."""
    return call(
        "ListLabelErrors",
        results.LabelErrors,
        query,
        session=session,
        min_score=min_score,
        page_size=page_size,
        page_token=page_token,
    )


def calibration(
    session: str, *, bins: int | None = None, **query: Unpack[Query]
) -> Call[results.Calibration]:
    """Reliability bins, ECE and MCE."""
    return call("GetCalibration", results.Calibration, query, session=session, bins=bins)


def uncertainty(
    session: str,
    *,
    resamples: int | None = None,
    seed: int | None = None,
    confidence: float | None = None,
    **query: Unpack[Query],
) -> Call[results.Uncertainty]:
    """Bootstrap intervals for mAP and mAP50."""
    return call(
        "GetUncertainty",
        results.Uncertainty,
        query,
        session=session,
        resamples=resamples,
        seed=seed,
        confidence=confidence,
    )

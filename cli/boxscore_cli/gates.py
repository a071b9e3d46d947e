"""Release gates: the figures that fail a build."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from .failures import Exit, Failure

if TYPE_CHECKING:
    from boxscore.results import Comparison

_OVERALL = ("map", "map50", "map75", "precision", "recall", "f1", "f_beta", "box_accuracy")
_AVERAGED = ("precision", "recall", "f1", "f_beta")
_FIGURES = (
    *_OVERALL,
    *(
        f"coco_stats.{kind}_{size}"
        for kind in ("ap", "ar")
        for size in ("small", "medium", "large")
    ),
    *(f"coco_stats.{name}" for name in ("ap", "ap50", "ap75", "ar1", "ar10", "ar")),
    *(f"macro.{name}" for name in _AVERAGED),
    *(f"yolo.{name}" for name in ("precision", "recall", "f1")),
)
_OF_A_CLASS = ("ap", "ap50", "ap75", *_AVERAGED)


class Minimum(NamedTuple):
    path: tuple[str, ...]  # into the answer's JSON
    value: float


def minimum(text: str) -> Minimum:
    """`map=0.4`, `coco_stats.ap_small=0.2` or `per_class.cat.recall=0.9`."""
    name, _, number = text.rpartition("=")
    try:
        value = float(number if name else "")
    except ValueError:
        raise ValueError(f"{text!r} is not like map=0.4") from None
    if not 0 <= value <= 1:
        raise ValueError(f"{number} is not from 0 to 1")
    if name.lower() in _FIGURES:
        return Minimum(tuple(name.lower().split(".")), value)
    class_name, _, figure = name.removeprefix("per_class.").rpartition(".")
    if name.startswith("per_class.") and class_name and figure in _OF_A_CLASS:
        return Minimum(("per_class", class_name, figure), value)
    raise ValueError(
        f"{name!r} is not one of {', '.join(_OVERALL)}, "
        "or like coco_stats.ap_small, macro.f1 or per_class.cat.recall"
    )


def _shortfalls(answer: Mapping[str, Any], minimums: Sequence[Minimum]) -> Iterator[str]:
    for path, least in minimums:
        value: Any = answer
        for step in path:
            value = value and value.get(step)
        if value is None or value == {}:
            yield f"{'.'.join(path)} is undefined, so it does not reach {least:g}"
        elif value < least:
            shown = f"{value:.4f}" if round(value, 4) < least else repr(value)
            yield f"{'.'.join(path)} is {shown}, under {least:g}"


def require_minimums(answer: Mapping[str, Any], minimums: Sequence[Minimum]) -> None:
    """An answer in groups passes if each group does. With no groups, nothing is defined."""
    parts = {f"{answer['tag']}={v}: ": group for v, group in answer.get("groups", {}).items()}
    missed = [
        where + shortfall
        for where, part in (parts or {"": answer}).items()
        for shortfall in _shortfalls(part, minimums)
    ]
    if missed:
        raise Failure("; ".join(missed), Exit.UNDER_MINIMUM)


def require_no_drop(comparison: Comparison, figure: str, tolerance: float) -> None:
    """A drop is significant when the whole interval lies below -tolerance."""
    change = getattr(comparison, figure)
    if change.difference is None or change.high is None:
        raise Failure(f"the change in {figure} is undefined", Exit.SIGNIFICANT_DROP)
    if change.high < -tolerance:
        raise Failure(
            f"{figure} fell by {-change.difference:.4f} ({comparison.confidence * 100:g}% interval "
            f"{-change.high:.4f} to {-change.low:.4f})",
            Exit.SIGNIFICANT_DROP,
        )

"""Sessions ranked by their figures and metadata, as a table or a chart."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING, Any

from .failures import Failure

if TYPE_CHECKING:
    from boxscore.results import SessionInfo

FIGURES = {
    "map": "mAP",
    "map50": "mAP50",
    "precision": "precision",
    "recall": "recall",
    "f1": "F1",
    "top1_accuracy": "top-1",
}
_TIMES = ("created", "updated")
_SCORING = ("protocol", "geometry")  # shown where they differ, since such figures do not compare
_MOST_KEYS = 8
_BAR_WIDTH = 40


def _metadata(info: SessionInfo, key: str) -> float | str | None:
    """Text that spells a number counts as that number."""
    value = info.settings.metadata.get(key)
    if isinstance(value, bool):
        return str(value)
    with suppress(ValueError):
        if isinstance(value, str) and math.isfinite(float(value)):
            return float(value)
    return value


def _value(info: SessionInfo, key: str) -> Any:
    if key in FIGURES:
        return getattr(info.figures, key, None)
    if key in ("name", *_TIMES):
        return getattr(info, key)
    return _metadata(info, key.removeprefix("metadata."))


def _order_key(value: float | str) -> tuple[bool, Any]:
    """Numbers by size and before text, in which epoch-2 comes before epoch-10."""
    if not isinstance(value, str):
        return False, value
    parts = re.split(r"([0-9]+)", value.casefold())
    return True, [int(part) if place % 2 else part for place, part in enumerate(parts)]


def _keys(infos: Sequence[SessionInfo]) -> list[str]:
    """Commonest first."""
    uses = Counter(key for info in infos for key in info.settings.metadata)
    return sorted(uses, key=lambda key: (-uses[key], key))


def matching(infos: Sequence[SessionInfo], text: str) -> list[SessionInfo]:
    def texts(info: SessionInfo) -> list[str]:
        return [info.name, *(f"{key}={value}" for key, value in info.settings.metadata.items())]

    return [i for i in infos if any(text.casefold() in one.casefold() for one in texts(i))]


def ranked(infos: Sequence[SessionInfo], key: str, *, reverse: bool) -> list[SessionInfo]:
    """The best figure or the newest time first; the rest rising. Those without it come last."""
    known = ["name", *_TIMES, *FIGURES, *_keys(infos)]
    if infos and key.removeprefix("metadata.") not in known:
        raise Failure(f"--sort: no session has {key!r}; there are {', '.join(known[:30])}")
    having = [info for info in infos if _value(info, key) is not None]
    is_falling = key in (*FIGURES, *_TIMES)
    having.sort(key=lambda info: _order_key(_value(info, key)), reverse=is_falling != reverse)
    return having + [info for info in infos if _value(info, key) is None]


def _caveat(info: SessionInfo) -> str:
    if info.damaged:
        return "damaged"
    if info.figures and info.figures.stale:
        return "stale"
    return "" if info.finished else "unfinished"


def _usual_figures(infos: Sequence[SessionInfo]) -> list[str]:
    tasks = {info.settings.task for info in infos}
    return ["map"] * ("detection" in tasks) + ["top1_accuracy"] * ("classification" in tasks)


def ranking_table(infos: Sequence[SessionInfo], sorted_by: str) -> str:
    from boxscore.results import table

    every_key, sorted_by = _keys(infos), sorted_by.removeprefix("metadata.")
    keys = [k for place, k in enumerate(every_key) if place < _MOST_KEYS or k == sorted_by]
    figures = [name for name in FIGURES if name in (*_usual_figures(infos), sorted_by)]
    sound = [info for info in infos if not info.damaged]
    varied = [n for n in _SCORING if len({getattr(info.settings, n) for info in sound}) > 1]
    headings = ["session", *(FIGURES[name] for name in figures), "note"]
    headings += [*varied, *keys]
    headings += ["scored", "no detections", "no truth", "updated"]

    def row(info: SessionInfo) -> list[Any]:
        start = [info.name, *(_value(info, name) for name in figures), _caveat(info)]
        if info.damaged:  # only its name is known
            return start + [None] * (len(headings) - len(start))
        return [
            *start,
            *(getattr(info.settings, name) for name in varied),
            *(str(info.settings.metadata.get(key, "")) for key in keys),
            info.images.scored,
            info.images.waiting_for_detections,
            info.images.waiting_for_truth,
            f"{datetime.fromtimestamp(info.updated):%Y-%m-%d %H:%M:%S}",
        ]

    text = table(headings, map(row, infos))
    if hidden := len(every_key) - len(keys):
        text += f"\n\n--json also has the other {hidden:,} keys of the metadata."
    return text


def chart(infos: Sequence[SessionInfo], over: str, figure: str | None) -> str:
    """A bar for each session that has a number under the key `over`, in its order."""
    from boxscore.results import table

    points = [info for info in infos if isinstance(_metadata(info, over), (int, float))]
    if not points:
        raise Failure(f"--over: no session has a number under {over!r} in its metadata")
    figure = figure or _usual_figures(points)[0]
    points = ranked(points, f"metadata.{over}", reverse=False)
    values = [_value(info, figure) for info in points]
    longest = max(value or 0 for value in values) or 1
    rows = (
        [
            str(info.settings.metadata[over]),
            value,
            "#" * round((value or 0) / longest * _BAR_WIDTH),
            info.name,
            _caveat(info),
        ]
        for info, value in zip(points, values, strict=True)
    )
    return table([over, FIGURES[figure], "", "session", "note"], rows)

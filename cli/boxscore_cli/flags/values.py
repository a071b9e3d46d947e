"""The text of options as values. A ValueError here reaches the user with the option's name."""

import csv
import math
import re
import time
from collections import Counter
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import click

_SECONDS = {"s": 1, "m": 60, "h": 3_600, "d": 86_400}
_MOST_STEPS = 1_000
_LARGEST_INTEGER = 2**63 - 1  # that metadata can hold


class Between(click.FloatRange):
    """click's own range lets NaN through."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if math.isnan(number := super().convert(value, param, ctx)):
            self.fail(f"{value!r} is not a number", param, ctx)
        return number


def iou_thresholds(text: str) -> list[float]:
    """`0.5`, `0.5,0.75`, or `0.5:0.95` with an optional `:step`."""
    advice = f"{text!r} is not like 0.5, 0.5,0.75 or 0.5:0.95:0.05 (first:last:step)"
    try:
        if ":" not in text:
            return [float(part) for part in text.split(",")]
        first, last, step = map(float, (text if text.count(":") > 1 else f"{text}:0.05").split(":"))
        steps = round((last - first) / step)
    except (ValueError, ArithmeticError):
        raise ValueError(advice) from None
    if not 0 < steps <= _MOST_STEPS or abs(first + steps * step - last) > 1e-9:
        raise ValueError(advice)
    # The arithmetic of linspace, so that 0.5:0.95 is COCO's grid to the last bit.
    return [first + n * ((last - first) / steps) for n in range(steps)] + [last]


def duration(text: str) -> float:
    """Seconds, from `90`, `90s`, `15m`, `2h` or `7d`."""
    if not (match := re.fullmatch(r"(\d+(?:\.\d+)?)([smhd]?)", text)):
        raise ValueError(f"{text!r} is not like 90s, 15m, 2h or 7d")
    return float(match[1]) * _SECONDS[match[2] or "s"]


def keep(text: str) -> float:
    return math.inf if text == "forever" else duration(text)


def moment(text: str) -> float:
    """Seconds since 1970, from those, an ISO 8601 time, or how long ago."""
    try:
        if text[-1:] in _SECONDS:
            return time.time() - duration(text)
        if re.fullmatch(r"\d{9,11}(\.\d+)?", text):  # shorter, it is a date or lacks its unit
            return float(text)
        return datetime.fromisoformat(text.replace("Z", "+00:00")).timestamp()
    except ValueError:
        raise ValueError(
            f"{text!r} is not like 15m (ago), 2025-06-30T18:00 or 1751306400"
        ) from None


def image_size(text: str) -> tuple[float, float]:
    if not (match := re.fullmatch(r"(\d+)(?:[xX,](\d+))?", text)):
        raise ValueError(f"{text!r} is not like 640x480")
    return float(match[1]), float(match[2] or match[1])


def tag(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise ValueError(f"{text!r} is not like camera=gate")
    return name, value


def metadata(text: str) -> tuple[str, str | float]:
    """A value is a number if it reads back as written, so that 007 and 1.10 stay text."""
    key, equals, value = text.partition("=")
    if not (key and equals):
        raise ValueError(f"{text!r} is not like epoch=7")
    for kind in (int, float):
        with suppress(ValueError):
            number = kind(value)
            fits = abs(number) <= _LARGEST_INTEGER if kind is int else math.isfinite(number)
            if fits and str(number) == value:
                return key, number
    return key, value


def class_threshold(text: str) -> tuple[str, float]:
    name, _, score = text.rpartition("=")
    try:
        return name, float(score if name else "")
    except ValueError:
        raise ValueError(f"{text!r} is not like cat=0.4") from None


def merge(text: str) -> tuple[str, tuple[str, ...]]:
    name, _, members = text.partition("=")
    if name and members:
        with suppress(csv.Error):
            return name, tuple(next(csv.reader([members])))  # a name with a comma can be quoted
    raise ValueError(f"{text!r} is not like pet=cat,dog")


def area(text: str) -> tuple[float, float]:
    least, colon, most = text.partition(":")
    try:
        return float(least or 0), float(most or "inf" if colon else "")
    except ValueError:
        raise ValueError(f"{text!r} is not like 0:1024, or 9216: for no upper end") from None


def image_ids(text: str) -> list[str]:
    ids = Path(text[1:]).read_text("utf-8-sig").splitlines() if text[:1] == "@" else text.split(",")
    return [image_id for image_id in map(str.strip, ids) if image_id]


def by_name(
    context: click.Context, option: click.Parameter, pairs: tuple[tuple[str, Any], ...]
) -> dict[str, Any] | None:
    for name, uses in Counter(name for name, _ in set(pairs)).most_common(1):
        if uses > 1:
            raise click.BadParameter(f"give one value of {name!r}, not {uses}")
    return dict(pairs) or None

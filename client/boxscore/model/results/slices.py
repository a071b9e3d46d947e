"""Answers by stage, tag and time. The comments of metrics.proto define each field."""

from collections.abc import Iterator
from typing import Any

from .base import Result, Rows
from .common import Answer
from .drift import SIGNAL_COLUMNS
from .text import page, rows_table


class StageLatency(Result):
    name: str
    count: int
    mean: float
    p50: float
    p95: float
    p99: float
    max: float
    images_per_second: float | None


class Latency(Answer):
    """Milliseconds. `latency["inference"]` is `latency.stages["inference"]`."""

    warmup: int
    stages: Rows[StageLatency]

    def __getitem__(self, stage: str) -> StageLatency:
        return self.stages[stage]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.stages)

    def __str__(self) -> str:
        answer, names = self.to_dict(), ("mean", "p50", "p95", "p99", "max")
        columns = {"stage": "name", "images": "count", **{f"{name} ms": name for name in names}}
        columns["images a second"] = "images_per_second"
        stages = rows_table(answer["stages"].values(), **columns)
        return page(
            answer, stages or f"No image has timings{' after the warm-up' * bool(self.warmup)}."
        )


class Headline(Result):
    scored: int
    waiting: int
    map: float | None
    map50: float | None
    map75: float | None
    precision: float | None
    recall: float | None
    f1: float | None
    tp: int
    fp: int
    fn: int
    latency: StageLatency | None
    top1_accuracy: float | None
    detections_per_image: float | None
    empty_share: float | None
    mean_score: float | None


def _headlines(rows: list[Any], first: dict[str, str]) -> str:
    quality = {"mAP": "map", "mAP50": "map50"}
    if any(row["top1_accuracy"] is not None for row in rows):
        quality = {"top-1": "top1_accuracy"}
    columns = {**quality, "precision": "precision", "recall": "recall", "F1": "f1"}
    columns |= {"scored": "scored", "waiting": "waiting", **SIGNAL_COLUMNS, "p95 ms": "latency.p95"}
    # A tag may be named like a figure.
    return rows_table(
        rows, **{name + " " * (name in columns): path for name, path in first.items()}, **columns
    )


class Group(Headline):
    value: str


class Groups(Answer):
    """`groups["gate"]` is `groups.groups["gate"]`."""

    tag: str
    groups: Rows[Group]

    def __getitem__(self, value: str) -> Group:
        return self.groups[value]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.groups)

    def __str__(self) -> str:
        answer = self.to_dict()
        rows = [{**row, "value": value or "(none)"} for value, row in answer["groups"].items()]
        return page(answer, _headlines(rows, {self.tag: "value"}))


class Window(Headline):
    start: float
    end: float


class Trend(Answer):
    window_images: int | None
    window_seconds: float | None
    windows: list[Window]

    def __str__(self) -> str:
        answer = self.to_dict()
        return page(answer, _headlines(answer["windows"], {"start": "start"}))


class TagValues(Result):
    name: str
    value_count: int
    common_values: list[str]


class Tags(Answer):
    tags: Rows[TagValues]

"""The answers of analysis.proto, whose comments define each field."""

from .base import Result, Rows
from .common import Answer, ClassRow
from .text import cell, page, rows_table, table, threshold_text

_CLASS_CHANGES = {
    "class": "name",
    "first AP": "ap.first",
    "second AP": "ap.second",
    "AP change": "ap.difference",
    "low": "ap.low",
    "high": "ap.high",
    "precision change": "precision.difference",
    "recall change": "recall.difference",
}
_STAGE_CHANGES = {
    "stage": "name",
    "first ms": "mean.first",
    "second ms": "mean.second",
    "mean change": "mean.difference",
    "p95 change": "p95.difference",
}


class ErrorKind(Result):
    count: int
    delta_ap: float | None


class Errors(Answer):
    ap: float | None
    background_iou: float
    classification: ErrorKind
    localization: ErrorKind
    both: ErrorKind
    duplicate: ErrorKind
    background: ErrorKind
    missed: ErrorKind


class ImageErrors(Result):
    image_id: str
    file_name: str
    count: int
    tp: int
    fp: int
    fn: int


class WorstImages(Answer):
    by: str
    rows: list[ImageErrors]
    total: int
    next_page_token: str

    def __str__(self) -> str:
        answer = self.to_dict()
        title = f"Images ranked by {self.by.replace('_', ' ')}: {self.total:,}"
        return page(answer, title, rows_table(answer["rows"]))


class RunLengths(Result):
    size: list[int]
    counts: str


class JudgedDetection(ClassRow):
    xyxy: list[float]
    mask: RunLengths | None
    keypoints: list[float]
    corners: list[float]
    score: float
    verdict: str
    error: str
    object: int | None
    iou: float | None


class JudgedObject(ClassRow):
    xyxy: list[float]
    mask: RunLengths | None
    keypoints: list[float]
    corners: list[float]
    crowd: bool
    difficult: bool
    verdict: str
    detection: int | None
    iou: float | None


class Image(Answer):
    image_id: str
    file_name: str
    width: float | None
    height: float | None
    time: float
    tags: dict[str, str]
    timings: dict[str, float]
    detections: list[JudgedDetection]
    objects: list[JudgedObject]

    def __str__(self) -> str:
        answer = self.to_dict()
        shown = ("file_name", "width", "height", "time")
        about = {"image": self.image_id, **{name: answer[name] for name in shown}}
        notes = [["tag", *pair] for pair in self.tags.items()]
        notes += [["ms", stage, f"{time:g}"] for stage, time in self.timings.items()]
        sides = (
            rows_table({f"{side[:-1]} no.": n, **row} for n, row in enumerate(answer[side]))
            for side in ("detections", "objects")
        )
        return page(
            answer, rows_table([about]), table(["", "name", "value"], notes) * bool(notes), *sides
        )


class LabelError(ClassRow):
    image_id: str
    file_name: str
    detection: int
    xyxy: list[float]
    score: float
    kind: str
    object_label: int | None
    object_name: str | None
    iou: float | None


class LabelErrors(Answer):
    min_score: float
    rows: list[LabelError]
    total: int
    next_page_token: str

    def __str__(self) -> str:
        answer, least = self.to_dict(), threshold_text(self.min_score)
        title = f"Likely label errors, from score {least}: {self.total:,}"
        return page(answer, title, rows_table(answer["rows"]))


class CalibrationBin(Result):
    low: float
    high: float
    count: int
    mean_score: float | None
    precision: float | None


class Calibration(Answer):
    ece: float | None
    mce: float | None
    detections: int
    bins: list[CalibrationBin]


class Interval(Result):
    value: float | None
    low: float | None
    high: float | None
    standard_error: float | None


class Uncertainty(Answer):
    map: Interval
    map50: Interval
    resamples: int
    seed: int
    confidence: float
    resample_by: str


class Difference(Result):
    first: float | None
    second: float | None
    difference: float | None
    low: float | None
    high: float | None
    standard_error: float | None


class ClassDifferences(ClassRow):
    ap: Difference
    precision: Difference
    recall: Difference


class StageDifferences(Result):
    name: str
    mean: Difference
    p50: Difference
    p95: Difference


class Regression(Result):
    image_id: str
    file_name: str
    first_fp: int
    first_fn: int
    second_fp: int
    second_fn: int


class Comparison(Answer):
    """Second minus first."""

    second_revision: int
    only_in_first: int
    only_in_second: int
    map: Difference
    map50: Difference
    precision: Difference
    recall: Difference
    f1: Difference
    per_class: Rows[ClassDifferences]
    latency: Rows[StageDifferences]
    regressions: list[Regression]
    resamples: int
    seed: int
    confidence: float
    resample_by: str

    def __str__(self) -> str:
        answer = self.to_dict()
        names = {
            "map": "mAP",
            "map50": "mAP50",
            "precision": "precision",
            "recall": "recall",
            "f1": "F1",
        }
        overall = [{"": title, **answer[name]} for name, title in names.items()]
        level = f"{self.confidence * 100:g}%"
        note = f"low and high: {level} paired interval from {self.resamples:,} resamples"
        if self.resample_by:
            note += f", by {cell(self.resample_by)}"
        if self.map.low is None:
            note = "There is no interval, and so no verdict."
        if self.only_in_first or self.only_in_second:
            note += f"\nNot compared: {self.only_in_first:,} images only in the first, "
            note += f"{self.only_in_second:,} only in the second"
        regressions = rows_table(answer["regressions"][:10])
        return page(
            answer,
            rows_table(overall, "", "first", "second", "difference", "low", "high") + f"\n{note}",
            rows_table(answer["per_class"].values(), **_CLASS_CHANGES),
            rows_table(answer["latency"].values(), **_STAGE_CHANGES),
            regressions and f"Images that regressed most\n{regressions}",
        )

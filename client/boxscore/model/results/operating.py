"""Answers at score thresholds. The comments of metrics.proto define each field."""

import numpy as np
from numpy.typing import NDArray

from .base import Result, Rows
from .common import Answer, ClassRow
from .text import page, rows_table, table, threshold_text


class OperatingPoint(Result):
    score_threshold: float
    precision: float
    recall: float
    f1: float
    tp: int
    fp: int
    fn: int

    def __str__(self) -> str:
        return (
            f"score >= {threshold_text(self.score_threshold)}: precision {self.precision:.3f}, "
            f"recall {self.recall:.3f}, F1 {self.f1:.3f}"
        )


class ClassThresholds(ClassRow):
    best_f1: OperatingPoint | None
    best_recall: OperatingPoint | None
    best_precision: OperatingPoint | None


class Thresholds(Answer):
    best_f1: OperatingPoint | None
    best_recall: OperatingPoint | None
    best_precision: OperatingPoint | None
    min_precision: float | None
    min_recall: float | None
    per_class: Rows[ClassThresholds]

    def by_class(self, goal: str = "best_f1") -> dict[str, float]:
        """Each class's threshold for a goal, to pass as `score_threshold`.

        A class that has none takes the overall one, if there is one.
        """
        rows = self.per_class.values()
        points = {row.name: getattr(row, goal) or getattr(self, goal) for row in rows}
        return {name: point.score_threshold for name, point in points.items() if point}

    def __str__(self) -> str:
        answer, goals = self.to_dict(), {"best_f1": "Best F1"}
        if self.min_precision is not None:
            goals["best_recall"] = f"Best recall at precision {self.min_precision:g} or more"
        if self.min_recall is not None:
            goals["best_precision"] = f"Best precision at recall {self.min_recall:g} or more"
        rows = [{**answer, "name": "(all)"}, *answer["per_class"].values()]
        tables = []
        for goal, title in goals.items():
            columns = {"class": "name", "score threshold": f"{goal}.score_threshold"}
            for name in ("precision", "recall", "F1", "TP", "FP", "FN"):
                columns[name] = f"{goal}.{name.lower()}"
            tables.append(f"{title}\n{rows_table(rows, **columns)}")
        return page(answer, *tables)


class Curve(Result):
    """Points by falling score threshold. A column that is undefined is empty."""

    score: list[float]
    precision: list[float]
    recall: list[float]
    f1: list[float]
    true_positive_rate: list[float]
    false_positive_rate: list[float]
    false_positives_per_image: list[float]


class ClassCurves(ClassRow):
    auc: float | None
    pr_auc: float | None
    curve: Curve


class Curves(Answer):
    auc: float | None
    pr_auc: float | None
    curve: Curve
    per_class: Rows[ClassCurves]


class Confusion(Answer):
    """counts[n] objects of class truth[n] were called predicted[n]. Background comes last."""

    labels: list[int]
    names: list[str]
    truth: list[int]
    predicted: list[int]
    counts: list[int]

    @property
    def matrix(self) -> NDArray[np.int64]:
        """Dense: a row for each true class and a column for each predicted one, then background."""
        matrix = np.zeros((len(self.labels) + 1,) * 2, np.int64)
        matrix[self.truth, self.predicted] = self.counts
        return matrix

    def __str__(self) -> str:
        names = [*self.names, "(background)"]
        if len(names) <= 11:
            rows = ([name, *row] for name, row in zip(names, self.matrix.tolist(), strict=True))
            return page(self.to_dict(), table(["truth \\ predicted", *names], rows))
        cells = sorted(zip(self.counts, self.truth, self.predicted, strict=True), reverse=True)
        worst = [[names[a], names[b], count] for count, a, b in cells if a != b][:30]
        return page(
            self.to_dict(),
            "The largest confusions\n" + table(["truth", "predicted", "count"], worst),
        )


class ClassLocalization(ClassRow):
    tp: int
    mean_iou: float | None
    mae: float | None
    mse: float | None
    rmse: float | None


class KeypointError(Result):
    keypoint: int
    labelled: int
    mean_distance: float | None
    rmse: float | None
    mean_similarity: float | None


class Localization(Answer):
    tp: int
    mean_iou: float | None
    mae: float | None
    mse: float | None
    rmse: float | None
    iou_histogram: list[int]
    per_class: Rows[ClassLocalization]
    per_keypoint: list[KeypointError]

    def __str__(self) -> str:
        answer, width = self.to_dict(), 1 / len(self.iou_histogram)
        bins = [
            [f"{n * width:.2f} to {(n + 1) * width:.2f}", count]
            for n, count in enumerate(self.iou_histogram)
            if count
        ]
        rows = [{**answer, "name": "(all)"}, *answer["per_class"].values()]
        columns = {"class": "name", "TP": "tp", "mean IoU": "mean_iou"}
        columns |= {f"corner {name.upper()}": name for name in ("mae", "mse", "rmse")}
        blocks = [rows_table(rows, **columns), table(["IoU", "TP"], bins)]
        if self.per_keypoint:
            header = ["keypoint", "labelled", "mean distance", "RMSE", "mean similarity"]
            blocks.append(table(header, [[*row.fields().values()] for row in self.per_keypoint]))
        return page(answer, *blocks)


class ClassCounting(ClassRow):
    mae: float | None
    mse: float | None
    rmse: float | None
    bias: float | None


class Counting(Answer):
    mae: float | None
    mse: float | None
    rmse: float | None
    bias: float | None
    per_class: Rows[ClassCounting]


class ClassDecisions(ClassRow):
    tp: int
    fp: int
    fn: int
    tn: int
    accuracy: float | None
    precision: float | None
    recall: float | None
    f1: float | None
    specificity: float | None


class ClassPresence(ClassDecisions):
    auc: float | None
    pr_auc: float | None
    curve: Curve | None


class Presence(Answer):
    accuracy: float | None
    precision: float | None
    recall: float | None
    f1: float | None
    specificity: float | None
    auc: float | None
    pr_auc: float | None
    per_class: Rows[ClassPresence]


class Classification(Answer):
    top1_accuracy: float | None
    top_k_accuracy: float | None
    top_k: int
    mae: float | None
    mse: float | None
    per_class: Rows[ClassDecisions]

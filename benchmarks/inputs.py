"""A workload as the calls that deliver it."""

from dataclasses import replace
from typing import Any

import numpy as np

from boxscore import Detections, GroundTruth

from .workloads import Workload

Call = tuple[Any, Detections | None, GroundTruth | None]


def batches(w: Workload, size: int | None = None, *, first_id: int = 1) -> list[Call]:
    """Arguments for `add_batch`, `size` images a call."""
    ids, size = np.arange(w.images) + first_id, size or w.images
    dt, gt = (
        np.searchsorted(column, np.arange(1, w.images + 2)) for column in (w.dt_image, w.gt_image)
    )
    calls: list[Call] = []
    for first in range(0, w.images, size):
        last = min(first + size, w.images)
        d, g = slice(dt[first], dt[last]), slice(gt[first], gt[last])
        found = Detections(
            w.dt_box[d], w.dt_score[d], w.dt_class[d], counts=np.diff(dt[first : last + 1])
        )
        truth = GroundTruth(
            w.gt_box[g],
            w.gt_class[g],
            crowd=w.gt_crowd[g],
            area=w.gt_area[g],
            counts=np.diff(gt[first : last + 1]),
        )
        calls.append((ids[first:last], found, truth))
    return calls


def single_images(w: Workload) -> list[Call]:
    """Arguments for `add`."""
    return [
        (int(ids[0]), replace(found, counts=None), replace(truth, counts=None))
        for ids, found, truth in batches(w, 1)
    ]


def with_attributes(call: Call) -> dict[str, Any]:
    ids = call[0]
    return {
        "tags": {"camera": [f"camera {n % 4}" for n in ids.tolist()]},
        "timings": {"inference": 5 + ids % 7 / 3, "nms": 1 + ids % 5 / 9},
    }


def float64(w: Workload) -> Workload:
    """Values that float32 cannot hold."""
    return replace(
        w, dt_box=w.dt_box.astype(float).round(3), dt_score=w.dt_score.astype(float) * (1 - 1e-9)
    )


def unsorted(w: Workload) -> Workload:
    order = np.lexsort((np.random.default_rng(0).random(len(w.dt_image)), w.dt_image))
    return replace(
        w, dt_box=w.dt_box[order], dt_score=w.dt_score[order], dt_class=w.dt_class[order]
    )


def tied(w: Workload) -> Workload:
    """Seven scores in ten are exactly 1."""
    return replace(
        w, dt_score=np.minimum(w.dt_score / np.quantile(w.dt_score, 0.3), 1).astype(np.float32)
    )

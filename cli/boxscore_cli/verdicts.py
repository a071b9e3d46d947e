"""A session's boxes and their verdicts, as a Parquet file."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from boxscore import Batch
from boxscore.formats.writers.parquet import shape_columns, write_verdicts
from boxscore.model.batches import join_batches
from boxscore.model.inputs import ABSENT
from boxscore_core import Evaluator

from .download import as_dataset
from .flags import Flags
from .terminal import counted, note


def write_parquet(
    evaluator: Evaluator, path: Path, query: Flags, include_waiting: bool
) -> tuple[int, int]:
    """Returns how many images have a row, and how many rows there are."""
    answer, verdicts = evaluator.metrics(**query), evaluator.verdicts(**query)
    batch = join_batches(list(evaluator.export()))
    position = {image_id: n for n, image_id in enumerate(batch.image_ids)}
    chosen = np.array([position[image_id] for image_id in verdicts.image_ids], np.intp)
    sides = [verdicts.detections, verdicts.objects]
    if evaluator.settings.geometry != "box":
        data = as_dataset(batch, evaluator.settings, chosen)
        for columns, side in zip(sides, (data.detections, data.truth), strict=True):
            columns.update(shape_columns(data, side))
    about = _sizes_and_tags(batch, chosen)
    waits = _waiting(batch, detections_are_due=answer.images.waiting_for_detections > 0)[chosen]
    if waits.any() and not include_waiting:
        sides = [_rows(side, ~waits[side["image"]]) for side in sides]
        images = counted(int(waits.sum()), "image")
        note(f"left out {images} with one side only; see --include-waiting")
    if evaluator.settings.normalized and np.isnan(about["image_width"]).any():
        note("boxes are written as fractions where the image has no size")
    about = {"image_id": verdicts.image_ids, "file_name": verdicts.file_names, **about}
    write_verdicts(path, about, *sides, settings=json.dumps(answer.to_dict()["settings"]))
    owners = np.concatenate([side["image"] for side in sides])
    return len(np.unique(owners)), len(owners)


def _rows(side: Mapping[str, Any], kept: np.ndarray) -> dict[str, Any]:
    return {name: column[kept] for name, column in side.items()}


def _sizes_and_tags(batch: Batch, chosen: np.ndarray) -> dict[str, Any]:
    sizes = np.zeros((len(chosen), 2)) if batch.sizes is None else batch.sizes[chosen]
    widths, heights = np.where(sizes > 0, sizes, np.nan).T
    tags = {
        f"tag_{name}": np.array(batch.tags[name], object)[chosen] for name in sorted(batch.tags)
    }
    return {"image_width": widths, "image_height": heights, **tags}


def _waiting(batch: Batch, detections_are_due: bool) -> np.ndarray:
    """Which images wait for a side."""
    waits = np.zeros(len(batch.image_ids), np.bool_)
    for side in (batch.ground_truth, *[batch.detections] * detections_are_due):
        waits |= side is None or side.counts == ABSENT
    return waits

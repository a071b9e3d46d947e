"""Score files in this process, with no server."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import boxscore
from boxscore import formats
from boxscore_core import Evaluator

from .failures import Failure
from .odd_shapes import without_odd_shapes

if TYPE_CHECKING:
    from os import PathLike


def evaluate_files(
    truth: str | PathLike[str],
    detections: str | PathLike[str],
    options: formats.ReadOptions | None = None,
    **query: Any,
) -> boxscore.Metrics:
    """What `boxscore eval` prints."""
    return from_dataset(formats.load(truth, detections, options), options).metrics(**query)


def from_dataset(data: formats.Dataset, options: formats.ReadOptions | None = None) -> Evaluator:
    """What it drops is added to the notes of `data`."""
    evaluator = Evaluator(**data.settings())
    try:
        try:
            data.add_to(evaluator)
            evaluator.flush()
        except boxscore.ImagesRefused as error:
            if data.geometry == "box":  # which readers judge fully
                raise
            refused = {refusal.image_id for refusal in error.refusals}
            mended = without_odd_shapes(data, refused, options or formats.ReadOptions())
            mended.add_to(evaluator)
            evaluator.flush()
            data.notes += mended.notes
    except (boxscore.ImagesRefused, boxscore.NotStored) as error:
        raise Failure(f"nothing was scored: {getattr(error, 'cause', error)}") from error
    return evaluator

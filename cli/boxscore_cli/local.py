"""Score files in this process, with no server."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import boxscore
from boxscore import formats
from boxscore_core import Evaluator

from .failures import Failure

if TYPE_CHECKING:
    from os import PathLike


def evaluate_files(
    truth: str | PathLike[str],
    detections: str | PathLike[str],
    options: formats.ReadOptions | None = None,
    **query: Any,
) -> boxscore.Metrics:
    """What `boxscore eval` prints."""
    return from_dataset(formats.load(truth, detections, options)).metrics(**query)


def from_dataset(data: formats.Dataset) -> Evaluator:
    evaluator = Evaluator(**data.settings())
    try:
        data.add_to(evaluator)
    except (boxscore.ImagesRefused, boxscore.NotStored) as error:
        raise Failure(f"nothing was scored: {getattr(error, 'cause', error)}") from error
    return evaluator

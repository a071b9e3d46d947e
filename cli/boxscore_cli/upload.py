"""A data set into a session."""

from typing import Any

import numpy as np

import boxscore
from boxscore.formats import Dataset

from .images import choose
from .terminal import progress

_BOXES_A_STEP = 50_000
_BUFFER_BYTES = 8 << 20  # small, so that the bar follows what the server has stored


def named_classes(data: Dataset) -> dict[int, str]:
    """Nothing for bare numbers: they are only those that occur, and later files may have more."""
    return data.classes if any(n != str(label) for label, n in data.classes.items()) else {}


def declarations(data: Dataset) -> dict[str, Any]:
    """The settings of a new session for the data."""
    return data.settings() | {"classes": named_classes(data)}


def upload(
    session: boxscore.Session, data: Dataset, tags: dict[str, str] | None
) -> list[boxscore.Refusal]:
    """Returns the images that were refused. The others are stored."""
    images = len(data.image_ids)
    boxes = sum(len(side.labels) for side in (data.detections, data.truth) if side)
    errors: list[boxscore.BoxscoreError] = []

    def failures() -> list[boxscore.BoxscoreError]:
        return [error for error in errors if not isinstance(error, boxscore.ImagesRefused)]

    with (
        progress("Sending", images) as advance,
        session.stream(on_error=errors.append, buffer_bytes=_BUFFER_BYTES) as stream,
    ):
        for chosen in np.array_split(np.arange(images), boxes // _BOXES_A_STEP + 1):
            if failures():
                break
            choose(data, chosen).add_to(stream, tags=tags)
            advance(len(chosen))
    if failed := failures():
        raise failed[0]
    return [r for e in errors if isinstance(e, boxscore.ImagesRefused) for r in e.refusals]

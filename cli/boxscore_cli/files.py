"""Read the files that a command names."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from .failures import Failure
from .flags import Flags
from .terminal import note, progress

if TYPE_CHECKING:
    from boxscore.formats import Dataset


def read(truth: str | None, detections: str | None, reading: Flags, **fit: Any) -> Dataset:
    """`load`, telling the user what was inferred."""
    from boxscore.formats import ReadOptions, load

    if "" in (truth, detections):  # an unset shell variable, which `load` takes for no side
        raise Failure(f"the path of the {'truth' if truth == '' else 'detections'} is empty")
    with progress("Reading"):
        data = load(truth, detections, ReadOptions(**reading), **fit)
    note(*data.notes)
    return data

"""Drop the shapes that a reader let through and the core refuses, as readers drop bad boxes."""

from dataclasses import replace
from typing import Any

import numpy as np

from boxscore import ImagesRefused
from boxscore.formats import Dataset, ReadOptions
from boxscore.formats.source import Source
from boxscore.model.columns import LABEL_LISTS
from boxscore_core import Evaluator

from .images import choose

_NOUNS = {"truth": "object", "detections": "detection"}


def without_odd_shapes(data: Dataset, refused: set[str], options: ReadOptions) -> Dataset:
    """The refused images, less the rows at fault. Raises FormatError where a reader would."""
    is_refused = [str(image_id) in refused for image_id in data.image_ids]
    part = replace(choose(data, np.flatnonzero(is_refused)), notes=[])
    for role, noun in _NOUNS.items():
        if (side := getattr(part, role)) is None:
            continue
        owners = np.arange(len(part.image_ids)).repeat(side.counts)
        apart = _each_row_alone(part, role, owners)
        if not (faults := _faults(apart)):
            continue
        row, source = min(faults), Source(None, role, options, notes=part.notes)
        place = f"image {part.image_ids[owners[row]]!r}, {noun} "
        place += f"{row - owners.searchsorted(owners[row]) + 1}"
        source.reject(f"{place}: it {faults[row]}", len(faults))
        source.check_rejected(len(getattr(data, role).labels) - len(faults))
        source.note_rejected()
        sound = np.setdiff1d(np.arange(len(owners)), list(faults))
        counts = np.bincount(owners[sound], minlength=len(part.image_ids))
        kept = replace(getattr(choose(apart, sound), role), counts=counts, **_lists(side))
        setattr(part, role, kept)
    return part


def _lists(side: Any) -> dict[str, Any]:
    names = (column.name for column in LABEL_LISTS["ground_truth"])
    return {name: getattr(side, name) for name in names if hasattr(side, name)}


def _each_row_alone(data: Dataset, role: str, owners: Any) -> Dataset:
    """One side, with an image for each row, since the core refuses whole images."""
    side = getattr(data, role)
    apart = replace(data, truth=None, detections=None, file_names=None, videos=None)
    apart.image_ids = list(range(len(owners)))
    apart.sizes = None if data.sizes is None else data.sizes[owners]
    setattr(apart, role, replace(side, counts=np.ones_like(owners), **dict.fromkeys(_lists(side))))
    return apart


def _faults(apart: Dataset) -> dict[int, str]:
    """By row: what is wrong, in words that follow "it"."""
    evaluator = Evaluator(**apart.settings())
    try:
        apart.add_to(evaluator)
        evaluator.flush()
    except ImagesRefused as error:
        # Each message names the row as the image's first, "mask 0", and then gives the fault.
        return {int(one.image_id): one.message.partition(" 0 ")[2] for one in error.refusals}
    return {}

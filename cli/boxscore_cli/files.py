"""Read the files that a command names."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from .failures import Failure
from .flags import Flags
from .kernels import compile_if_needed
from .terminal import note, progress

if TYPE_CHECKING:
    from boxscore.formats import Dataset

_LARGE_BYTES = 2 << 20


def read(truth: str | None, detections: str | None, reading: Flags, **fit: Any) -> Dataset:
    """`load`, telling the user what was inferred."""
    return read_each(truth, [detections], reading, **fit)[0]


def read_each(
    truth: str | None, models: Sequence[str | None], reading: Flags, **fit: Any
) -> list[Dataset]:
    return _told(partial(_load, truth, models, reading, fit))


def read_to_score(truth: str, models: Sequence[str], reading: Flags, **fit: Any) -> list[Dataset]:
    """`read_each`, with the kernels ready. Large files are read while those load."""
    if not _is_worth_a_process([truth, *models]):
        loaded = read_each(truth, models, reading, **fit)  # first, so that an error comes at once
        compile_if_needed()
        return loaded
    from .aside import running_aside

    with running_aside(partial(_load, truth, models, reading, fit)) as result:
        compile_if_needed()
        return _told(result)


def _is_worth_a_process(paths: list[str]) -> bool:
    if sys.platform != "linux" or len(os.listdir("/proc/self/task")) > 1:  # unsafe to fork
        return False
    if len(os.sched_getaffinity(0)) < 2 or not all(map(os.path.exists, paths)):
        return False
    return any(os.path.isdir(path) or os.path.getsize(path) > _LARGE_BYTES for path in paths)


def _load(
    truth: str | None, models: Sequence[str | None], reading: Flags, fit: dict[str, Any]
) -> list[Dataset]:
    from boxscore.formats import FormatError, ReadOptions, load_each

    if "" in (truth, *models):  # an unset shell variable, which `load` takes for no side
        raise Failure(f"the path of the {'truth' if truth == '' else 'detections'} is empty")
    sizes_by_masks = fit.pop("sizes_by_masks", False)
    options = ReadOptions(**reading)
    loaded = load_each(truth, models, options, **fit)
    if sizes_by_masks and all(data.has_boxless_masks for data in loaded):
        # COCO sizes such detections by their masks. The caller must then ask for boxes.
        with suppress(FormatError):  # some rows have only a box
            masks = load_each(truth, models, replace(options, geometry="mask"), **fit)
            return [replace(new, notes=old.notes) for old, new in zip(loaded, masks, strict=True)]
    return loaded


def _told(load: Callable[[], list[Dataset]]) -> list[Dataset]:
    with progress("Reading"):
        loaded = load()
    note(*dict.fromkeys(fact for data in loaded for fact in data.notes))
    return loaded

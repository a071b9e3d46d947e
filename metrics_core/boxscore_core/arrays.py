"""Small tools for columns."""

from typing import Any

import numpy as np

from .kernels.layout import Array


def bounds_of(counts: Array) -> Array:
    """Where each item's rows start, and then where the last one's end."""
    bounds = np.zeros(len(counts) + 1, np.int64)
    np.add.accumulate(counts, dtype=np.int64, out=bounds[1:])
    return bounds


def rows_of(starts: Array, counts: Array) -> Array:
    """The ranges starts[n] : starts[n] + counts[n], end to end."""
    bounds = bounds_of(counts)
    rows: Array = np.repeat(starts - bounds[:-1], counts) + np.arange(bounds[-1])
    return rows


def run_starts(keys: Array) -> Array:
    """Where each run of equal keys begins. No key is negative."""
    return np.diff(keys, prepend=-1).nonzero()[0]


def distinct(values: Array) -> Array:
    """Sorted, without repeats; for integers, several times faster than np.unique."""
    values = np.sort(values)
    firsts: Array = values[np.diff(values, prepend=values[:1] - 1) != 0]
    return firsts


def with_room(array: Array, used: int, needed: int, fill: Any = None) -> Array:
    """The array, or a longer one that starts with its `used` rows.

    Unfilled room costs address space but no memory, so it is given generously.
    """
    if needed <= len(array):
        return array
    length = -(-needed * (4 if fill is None and used else 2) // 8) * 8
    grown = np.empty((length, *array.shape[1:]), array.dtype)
    grown[:used] = array[:used]
    if fill is not None:
        grown[used:] = fill
    return grown

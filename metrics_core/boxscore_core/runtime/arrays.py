"""Small tools for columns."""

from typing import Any

import numpy as np

from boxscore.model.inputs import Array

_MANY_ROWS = 1 << 14


def where(mask: Any) -> Array:
    """The positions that are set."""
    positions: Array = mask.nonzero()[0]
    return positions


def run_starts(keys: Array) -> Array:
    """Where each run of equal keys begins."""
    is_first = np.ones(len(keys), np.bool_)
    np.not_equal(keys[1:], keys[:-1], out=is_first[1:])
    return where(is_first)


def distinct(values: Array) -> Array:
    """Sorted, without repeats; for integers, several times faster than np.unique."""
    values = np.sort(values)
    firsts: Array = values[run_starts(values)]
    return firsts


def among(values: Array, rising: Array) -> Array:
    """np.isin, in time that hardly grows with `rising`."""
    if not len(rising):
        return np.zeros(len(values), np.bool_)
    found: Array = rising.take(rising.searchsorted(values), mode="clip") == values
    return found


def with_room(array: Array, used: int, needed: int, fill: Any = None) -> Array:
    """The array, or a longer one that starts with its `used` rows.

    Unfilled room costs address space but no memory, so it is given generously.
    """
    if needed <= len(array):
        return array
    filled_growth = 1.5 if needed < _MANY_ROWS else 1.125
    length = -(-int(needed * (filled_growth if fill is not None else 4 if used else 2)) // 8) * 8
    grown = np.empty((length, *array.shape[1:]), array.dtype)
    if used:
        grown[:used] = array[:used]
    if fill is not None:
        grown[used:] = fill
    return grown


def for_kernels(array: Array, dtype: Any) -> Array:
    """Any other layout would need the kernels compiled again."""
    array = np.ascontiguousarray(array, dtype)
    return array if array.flags.behaved else array.copy()

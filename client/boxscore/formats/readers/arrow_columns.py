"""Between Arrow's columns and numpy's.

pyarrow's own conversions (`array`, `scalar`, `to_numpy`) import pandas wherever it is installed,
which takes longer than reading most files. These go through the buffers.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from boxscore.formats import values
from boxscore.formats.readers.assembly import Labels
from boxscore.formats.values import Column, Floats, Indices, Mask

Array = Any

_PLAIN_NUMBER = {
    ".": r"^-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?$",
    ",": r"^-?[0-9]+(,[0-9]+)?([eE][-+]?[0-9]+)?$",
}
_POINT_AND_THREE_DIGITS = r"^-?[1-9][0-9]{0,2}\.[0-9]{3}$"
_SAMPLE = 2_000


def from_indices(indices: Indices) -> Array:
    buffer = pa.py_buffer(np.ascontiguousarray(indices, np.int64))
    return pa.Array.from_buffers(pa.int64(), indices.size, [None, buffer])


def from_pieces(content: bytes, ends: Indices) -> Array:
    """Text that is cut at these offsets."""
    offsets = pa.py_buffer(np.concatenate([[0], ends]).astype(np.int64))
    return pa.Array.from_buffers(
        pa.large_string(), len(ends), [None, offsets, pa.py_buffer(content)]
    )


def from_texts(texts: Sequence[str]) -> Array:
    encoded = [text.encode(errors="replace") for text in texts]
    return from_pieces(b"".join(encoded), np.cumsum([len(text) for text in encoded], dtype=np.intp))


def to_indices(array: Array, missing: int = -1) -> Indices:
    return _to_numpy(array, np.int64, missing)


def to_mask(array: Array) -> Mask:
    return _to_numpy(array, np.uint8, 0).astype(np.bool_)


def _to_numpy(array: Array, dtype: type, missing: float) -> NDArray[Any]:
    if isinstance(array, pa.ChunkedArray):
        whole: NDArray[Any] = np.empty(len(array), dtype)
        for rows, chunk in _chunks(array):
            whole[rows] = _to_numpy(chunk, dtype, missing)
        return whole
    if not len(array):
        return np.empty(0, dtype)
    array = array.cast(pa.from_numpy_dtype(dtype), safe=False)
    found: NDArray[Any] = np.frombuffer(array.buffers()[1], dtype, array.offset + len(array))[
        array.offset :
    ]
    return np.where(to_mask(array.is_null()), missing, found) if array.null_count else found


def _chunks(array: Array) -> Iterator[tuple[slice, Array]]:
    """Converting a chunk at a time needs no memory of the column's size."""
    start = 0
    for chunk in array.chunks if isinstance(array, pa.ChunkedArray) else [array]:
        yield slice(start, start := start + len(chunk)), chunk


def take(array: Array, indices: Indices) -> Array:
    return array.take(from_indices(indices))


def matches(texts: Array, pattern: str) -> Mask:
    return to_mask(pc.match_substring_regex(texts, pattern))


def is_text(array: Array) -> bool:
    return bool(pa.types.is_string(array.type) or pa.types.is_large_string(array.type))


def distinct(array: Array) -> Labels:
    """The values of a column, None among them if a cell is null."""
    if not isinstance(array, pa.ChunkedArray):
        array = pa.chunked_array([array])
    if pa.types.is_dictionary(array.type):
        return _distinct_of_dictionaries(array)
    chunks = array.dictionary_encode().chunks
    found = chunks[-1].dictionary.to_pylist() if chunks else []  # which serves for all chunks
    indices = pa.chunked_array([chunk.indices for chunk in chunks], pa.int32())
    return Labels([*found, None] if array.null_count else found, to_indices(indices, len(found)))


def _distinct_of_dictionaries(array: Array) -> Labels:
    """Each chunk has its own. Arrow's `unify_dictionaries` would copy the whole column."""
    dictionaries = [chunk.dictionary for chunk in array.chunks]
    found, places = distinct(pa.chunked_array(dictionaries, array.type.value_type))
    position, start = np.empty(len(array), np.intp), 0
    for rows, chunk in _chunks(array):
        own_places = places[start : (start := start + len(chunk.dictionary))]
        position[rows] = np.append(own_places, len(found))[to_indices(chunk.indices, missing=-1)]
    return Labels([*found, None] if array.null_count else found, position)


def combinations(columns: Sequence[Labels]) -> tuple[Indices, Indices]:
    """For the distinct combinations of some columns, in the order they first occur: the first row
    of each, and each row's combination."""
    # Rows mostly repeat the one before, so only those that do not are looked at.
    changes = np.zeros(len(columns[0].position), np.bool_)
    changes[:1] = True
    for column in columns:
        changes[1:] |= column.position[1:] != column.position[:-1]
    rows = np.flatnonzero(changes)
    index = np.zeros(len(rows), np.intp)
    for column in columns:
        keys = index * len(column.distinct) + column.position[rows]
        index = to_indices(from_indices(keys).dictionary_encode().indices)
    # A new combination gets the next number, so the running maximum rises where one first occurs.
    is_first = np.diff(np.maximum.accumulate(index), prepend=-1) > 0
    if np.array_equal(index, columns[0].position[rows]):  # as it is for most single columns
        return rows[is_first], columns[0].position
    return rows[is_first], index.repeat(np.diff(rows, append=len(changes)))


def flags(array: Array) -> Column:
    spellings, index = distinct(array)
    return Column(values.flags(spellings).values[index], lambda row: spellings[index[row]])


def numbers(*arrays: Array, mark: str | None = ".") -> Column:
    """Columns side by side. Those of text share one decimal mark; `mark` is the one expected."""
    parsed = np.empty((len(arrays[0]), len(arrays)))
    column = Column(parsed.ravel(), lambda n: arrays[n % len(arrays)][n // len(arrays)].as_py())
    if mark == ".":
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
            for n, array in enumerate(arrays):
                for rows, chunk in _chunks(array):
                    parsed[rows, n] = floats(chunk)
            return column
    texts = [pc.utf8_trim_whitespace(array.cast(pa.large_string())) for array in arrays]
    shown_mark = _decimal_mark(texts) or (mark if mark == "," else None)
    for n, array in enumerate(texts):
        parsed[:, n] = _localized(array, shown_mark)
    if not (mark or shown_mark):
        # Among whole numbers, 1.040 may be one too.
        grouped = np.column_stack([matches(array, _POINT_AND_THREE_DIGITS) for array in texts])
        if not grouped.all():
            parsed[grouped] = np.inf
    return column


def floats(array: Array) -> Floats:
    """Raises ArrowInvalid for text that is not a plain number."""
    if (
        is_text(array) and len(array) > 10 * _SAMPLE
    ):  # Arrow casts to the end before it fails, and slowly.
        array[:_SAMPLE].cast(pa.float64())
    parsed: Floats = _to_numpy(array, np.float64, math.nan)
    return parsed


def _decimal_mark(columns: list[Array]) -> str | None:
    sample = []
    for texts in columns:
        marked = np.flatnonzero(matches(texts, "[.,]"))
        sample += take(texts, marked[:: len(marked) // _SAMPLE + 1]).to_pylist()
    return values.decimal_mark(sample)


def _localized(texts: Array, mark: str | None) -> Floats:
    parsed = np.empty(len(texts))
    plain = matches(texts, _PLAIN_NUMBER[mark or "."])
    parsed[plain] = floats(pc.replace_substring(take(texts, np.flatnonzero(plain)), ",", "."))
    spellings, index = distinct(take(texts, np.flatnonzero(~plain)))
    parsed[~plain] = np.array([values.number(text, mark) for text in spellings], float)[index]
    return parsed

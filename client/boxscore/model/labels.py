"""Labels that are class names. The core turns them into numbers."""

from collections.abc import Collection
from typing import Any

import numpy as np

from .checks import numbers, text
from .errors import InvalidArgument
from .inputs import Array

NO_LABEL = -1  # of a row that has a name, until the core has looked that up
_BYTES_PER_NAME = 11  # besides its text: a reference in memory, and a header on the wire


def label_columns(side: Any, name: str) -> dict[str, Array]:
    """`labels`, and if any row has one, `label_names`."""
    labels, names = side.labels, side.label_names
    if names is None:
        try:
            return {"labels": numbers(labels, None, f"{name}.labels")}
        except InvalidArgument:
            if not has_text(labels):
                raise
            labels, names = None, _names(labels, f"{name}.labels")
    else:
        names = _names(names, f"{name}.label_names")
    if labels is None or not len(labels):
        labels = np.full(len(names), NO_LABEL, np.int32)
    return {"labels": numbers(labels, names.shape, f"{name}.labels"), "label_names": names}


def has_text(values: Any) -> bool:
    is_list = isinstance(values, Collection) and not isinstance(values, str)
    if not is_list or getattr(values, "ndim", 1) != 1:
        return False
    return not len(values) or any(isinstance(value, str) for value in values)


def _names(given: Any, field: str) -> Array:
    names = np.array(given, object)
    if names.ndim != 1 or not all(issubclass(kind, str) for kind in set(map(type, names))):
        raise InvalidArgument(f"{field} must be a list of class names, or of numbers, not of both")
    plain = {name: str.__str__(name) for name in set(names)}  # of numpy's strings, or an enum's
    for name in plain.values():
        text(name, f"{field}: the name")
    return np.array(list(map(plain.__getitem__, names)), object)


def name_bytes(names: Array) -> Array:
    """About how much each row's name takes."""
    sizes = {name: len(name.encode()) + _BYTES_PER_NAME for name in set(names)}
    return np.fromiter(map(sizes.__getitem__, names), np.int64, len(names))

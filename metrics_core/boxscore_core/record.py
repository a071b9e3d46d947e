"""The shape of answers: plain fields, named as in the gRPC schema."""

from typing import Any, NamedTuple

import numpy as np

from .kernels.layout import Array


class Record(dict[str, Any]):
    """A dict whose keys are also attributes. An undefined value is None."""

    __slots__ = ()

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None

    def to_dict(self) -> dict[str, Any]:
        """Plain dicts, lists and numbers."""
        return {key: _plain(value) for key, value in self.items()}


class Keyed(dict[Any, Record]):
    """Rows by name. On the wire they are a list."""

    __slots__ = ()


class Indexed(Record):
    """An answer that also gives the rows of its one table: `latency["nms"]`."""

    __slots__ = ()

    def __missing__(self, key: str) -> Record:
        return next(rows for rows in self.values() if isinstance(rows, Keyed))[key]


class CocoStats(NamedTuple):
    """The 12 statistics, in pycocotools' order."""

    ap: float | None
    ap50: float | None
    ap75: float | None
    ap_small: float | None
    ap_medium: float | None
    ap_large: float | None
    ar1: float | None
    ar10: float | None
    ar: float | None
    ar_small: float | None
    ar_medium: float | None
    ar_large: float | None


def _plain(value: Any) -> Any:
    if isinstance(value, CocoStats):
        return value._asdict()
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list) else value


def defined(value: Any) -> float | None:
    """A float, or None for NaN."""
    return float(value) if value == value else None


def listed(values: Array) -> list[Any]:
    """A list, with None for NaN."""
    numbers: list[Any] = values.tolist()
    if values.dtype.kind == "f":
        for n in (values != values).nonzero()[0].tolist():
            numbers[n] = None
    return numbers


def ratio(part: Any, whole: Any) -> Any:
    """part / whole, and NaN where the whole is 0."""
    return part / np.where(whole, whole, np.nan)


def column_means(table: Array) -> Array:
    """Each column's mean over the rows that are not NaN."""
    known = table == table
    means: Array = ratio(np.add.reduce(table, 0, where=known), np.add.reduce(known, 0))
    return means


def mean(values: Array) -> float | None:
    """The mean of the values that are not NaN."""
    values = values[values == values]
    return float(values.sum()) / values.size if values.size else None

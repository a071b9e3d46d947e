"""What is known of an image besides its boxes: size, time, tags and timings."""

from typing import Any

import numpy as np

from .batch import ABSENT
from .kernels.layout import Array


class Attribute:
    """A value an image, which either side may bring.

    The detections' value wins, so the order in which the sides arrive does not matter.
    """

    def __init__(self, unset: float, dtype: Any = np.float64) -> None:
        self.unset = unset
        self._columns: Array = np.empty((0, 3), dtype)  # each side's value, and the one that wins

    @property
    def nbytes(self) -> int:
        return self._columns.nbytes

    def reserve(self, images: int) -> None:
        if (extra := images - len(self._columns)) > 0:
            self._columns = np.pad(self._columns, ((0, extra), (0, 0)), constant_values=self.unset)

    def encode(self, column: Any, images: Array) -> Array:
        values: Array = column[images]
        return values

    def decode(self, values: Array) -> list[Any]:
        decoded: list[Any] = values.tolist()
        return decoded

    def write(self, side: int, slots: Array, values: Array) -> None:
        columns = self._columns
        columns[slots, side] = values
        detections = columns[slots, 0]
        columns[slots, 2] = np.where(detections == self.unset, columns[slots, 1], detections)

    def read(self, slots: Array | slice, side: int = 2) -> Array:
        return self._columns[:, side][slots]


class Tag(Attribute):
    """Values are numbered; 0 is unset."""

    def __init__(self) -> None:
        super().__init__(0, np.int32)
        self.codes = {"": 0}
        self._values = [""]

    @property
    def nbytes(self) -> int:
        return super().nbytes + 200 * len(self.codes)

    def encode(self, column: Any, images: Array) -> Array:
        values = [column[image] for image in images.tolist()]
        for value in set(values).difference(self.codes):
            self.codes[value] = len(self._values)
            self._values.append(value)
        return np.array([self.codes[value] for value in values])

    def decode(self, values: Array) -> list[Any]:
        return [self._values[code] for code in values.tolist()]


def new_attribute(family: str) -> Attribute:
    return Tag() if family == "tags" else Attribute(ABSENT if family == "timings" else 0.0)

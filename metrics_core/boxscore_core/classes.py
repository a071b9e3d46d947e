"""Sparse labels to dense class numbers, and back to names."""

import numpy as np

from .errors import InvalidInput, quoted
from .kernels.inspection import look_up_classes
from .kernels.layout import Array

UNKNOWN = np.iinfo(np.uint16).max
_LARGEST_DIRECT_LABEL = 1 << 17


class Classes:
    """Classes are numbered as they appear; answers list them by label."""

    def __init__(self, names: dict[int, str]) -> None:
        self.names = names
        self.labels: Array = np.empty(0, np.int64)
        self.add(np.fromiter(names, np.int64, len(names)))

    def __len__(self) -> int:
        return len(self.labels)

    def add(self, new_labels: Array) -> None:
        self.labels = np.concatenate([self.labels, new_labels])
        self.by_label = np.argsort(self.labels)
        self._sorted = self.labels[self.by_label]
        small = np.flatnonzero(self.labels < _LARGEST_DIRECT_LABEL)
        self._direct = np.full(self.labels[small].max(initial=0) + 1, -1)
        self._direct[self.labels[small]] = small

    def look_up(self, labels: Array) -> tuple[Array, int]:
        """Each label's class or UNKNOWN, and how many are unknown."""
        classes = np.empty(len(labels), np.uint16)
        return classes, look_up_classes(labels, self._direct, self._sorted, self.by_label, classes)

    def unseen(self, labels: Array) -> Array:
        """The distinct labels, none of them negative, that have no class yet."""
        dense = labels.max(initial=0) < _LARGEST_DIRECT_LABEL
        distinct = np.flatnonzero(np.bincount(labels)) if dense else np.unique(labels)
        unseen: Array = distinct[self.look_up(distinct)[0] == UNKNOWN]
        return unseen

    def name(self, label: int) -> str:
        return self.names.get(label) or str(label)

    def find(self, wanted: list[str | int]) -> list[int]:
        """The classes that a query names, by name or by label."""
        numbers = {str(label): number for number, label in enumerate(self.labels.tolist())}
        named = {name: numbers[str(label)] for label, name in self.names.items()}
        found = [named.get(key) if key in named else numbers.get(str(key)) for key in wanted]
        if None in found:
            raise InvalidInput(
                f"classes: there is no class {quoted(str(wanted[found.index(None)]))}"
            )
        return [number for number in dict.fromkeys(found) if number is not None]

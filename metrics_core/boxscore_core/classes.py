"""Sparse labels to dense class numbers, and back to names."""

from collections.abc import Iterable

import numpy as np

from .arrays import distinct
from .errors import InvalidInput, quoted
from .kernels.inspection import look_up_classes, mark_labels
from .kernels.layout import Array

UNKNOWN = np.iinfo(np.uint16).max
_LARGEST_DIRECT_LABEL = 1 << 17


class Classes:
    """Classes are numbered as they appear; answers list them by label."""

    def __init__(self, names: dict[int, str]) -> None:
        self.names = names
        self.labels: Array = np.empty(0, np.int64)
        self.by_label = self._sorted = self._direct = self.labels
        self._known: set[int] = set()
        self.add(names.keys())

    def __len__(self) -> int:
        return len(self.labels)

    def add(self, labels: Iterable[int]) -> None:
        if not (new := sorted(set(labels) - self._known)):
            return
        self._known.update(new)
        self.labels = np.concatenate([self.labels, new])
        self.by_label = self.labels.argsort()
        self._sorted = self.labels[self.by_label]
        small = self._sorted[: self._sorted.searchsorted(_LARGEST_DIRECT_LABEL)]
        self._direct = np.full(small[-1] + 1 if len(small) else 0, -1)
        self._direct[small] = self.by_label[: len(small)]

    def look_up(self, labels: Array) -> tuple[Array, int]:
        """Each label's class or UNKNOWN, and how many are unknown."""
        classes = np.empty(len(labels), np.uint16)
        return classes, look_up_classes(labels, self._direct, self._sorted, self.by_label, classes)

    def of_all(self, labels: Array) -> Array | None:
        """Each label's class, if every one has a class."""
        if not self._known:
            return None
        classes, unknown = self.look_up(labels)
        return None if unknown else classes

    def unseen(self, labels: Array) -> set[int]:
        """The labels, none of them negative, that have no class yet."""
        seen = np.zeros(_LARGEST_DIRECT_LABEL if len(labels) > 10_000 else 2_048, np.bool_)
        found = seen.nonzero()[0] if mark_labels(labels, seen) else distinct(labels)
        return set(found.tolist()) - self._known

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

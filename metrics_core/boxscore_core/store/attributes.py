"""What is known of an image besides its boxes: size, time, file name, tags and timings."""

from copy import copy
from functools import reduce
from typing import Any

import numpy as np

from boxscore.model.columns import IMAGE_COLUMNS, NAMED_COLUMNS, SIDES, Column
from boxscore.model.inputs import Array, Batch

from ..runtime.arrays import where, with_room

Key = tuple[str, str]  # a column, and for a tag or a timing its name

COLUMNS = {column.name: column for column in (*IMAGE_COLUMNS, *NAMED_COLUMNS)}
_BYTES_PER_TEXT = 60  # besides its characters
_BYTES_PER_TAG_VALUE = 200


def attributes_of(batch: Batch) -> dict[Key, Any]:
    """Every column with a value an image, but for arrivals, which belong to the sides."""
    found: dict[Key, Any] = {
        (column.name, ""): values
        for column in IMAGE_COLUMNS
        if (values := getattr(batch, column.name)) is not None and column.name != "arrivals"
    }
    for column in NAMED_COLUMNS:
        found |= {(column.name, name): v for name, v in getattr(batch, column.name).items()}
    return found


class Attribute:
    """A value an image, which either side may bring.

    The detections' value wins, so the order in which the sides arrive does not matter.
    """

    def __init__(self, column: Column) -> None:
        self._column = column
        self._by_side: dict[str, Array] = {}
        self._capacity = self._text_bytes = 0

    @property
    def nbytes(self) -> int:
        return self._text_bytes + sum(values.nbytes for values in self._by_side.values())

    def encode(self, values: Any) -> Array:
        return np.asarray(values, self._column.dtype)

    def decode(self, values: Array) -> Any:
        """As a batch has them."""
        return values.tolist() if values.dtype == object else values

    def is_set(self, values: Array) -> Array:
        differs: Array = values != self._column.unset
        # By column, since numpy is slow along an axis of two.
        return reduce(np.logical_or, differs.T) if self._column.row_shape else differs

    def _unset(self, images: int) -> Array:
        return np.full((images, *self._column.row_shape), self._column.unset, self._column.dtype)

    def reserve(self, images: int) -> None:
        self._capacity = images
        for side, values in self._by_side.items():
            self._by_side[side] = with_room(values, len(values), images, self._column.unset)

    def write(self, side: str, slots: Array, values: Array) -> bool:
        """An unset value erases nothing: corrected labels need not repeat their image's tags."""
        if not len(given := where(self.is_set(values))):
            return False
        if side not in self._by_side:
            self._by_side[side] = self._unset(self._capacity)
        if len(given) < len(slots):
            slots, values = slots[given], values[given]
        held = self._by_side[side]
        if values.dtype == object:
            new = values[~self.is_set(held[slots])]
            self._text_bytes += sum(map(len, new)) + _BYTES_PER_TEXT * len(new)
        held[slots] = values
        return True

    def read(self, slots: Array, sides: tuple[str, ...] = SIDES) -> Array:
        """The first of those sides' values that is set."""
        found = [self._by_side[side][slots] for side in sides if side in self._by_side]
        if not found:
            return self._unset(len(slots))
        winning, *others = found
        for values in others:
            unset = ~self.is_set(winning)
            winning[unset] = values[unset]
        return winning

    def erase(self, slots: Array) -> bool:
        """Returns whether any image still has a value."""
        for values in self._by_side.values():
            values[slots] = self._column.unset
        return any(self.is_set(values).any() for values in self._by_side.values())

    def keep(self, slots: Array) -> None:
        """Only those images, numbered anew."""
        self._by_side = {side: values[slots] for side, values in self._by_side.items()}
        self._capacity = len(slots)
        if self._column.dtype is object:
            texts = [text for values in self._by_side.values() for text in values if text]
            self._text_bytes = sum(map(len, texts)) + _BYTES_PER_TEXT * len(texts)

    def frozen(self) -> "Attribute":
        frozen = copy(self)
        frozen._by_side = {side: values.copy() for side, values in self._by_side.items()}
        return frozen


class Tag(Attribute):
    """Values are numbered; 0 is unset."""

    def __init__(self) -> None:
        super().__init__(Column("tags", np.int32, unset=0))
        self.codes = {"": 0}
        self._values = [""]

    @property
    def nbytes(self) -> int:
        return super().nbytes + _BYTES_PER_TAG_VALUE * len(self.codes)

    def encode(self, values: Any) -> Array:
        for value in dict.fromkeys(values):
            if value not in self.codes:
                self.codes[value] = len(self._values)
                self._values.append(value)
        return np.fromiter(map(self.codes.__getitem__, values), np.int32, len(values))

    def decode(self, values: Array) -> Any:
        return [self._values[code] for code in values.tolist()]

    def erase(self, slots: Array) -> bool:
        """Values that no image has any longer go too."""
        super().erase(slots)
        is_used = np.arange(len(self._values)) == 0
        for codes in self._by_side.values():
            is_used[codes] = True
        if not is_used.all():
            self._values = self.decode(where(is_used))
            self.codes = {value: code for code, value in enumerate(self._values)}
            new_codes = (is_used.cumsum() - 1).astype(np.int32)
            self._by_side = {side: new_codes[codes] for side, codes in self._by_side.items()}
        return len(self._values) > 1


def new_attribute(column: str) -> Attribute:
    return Tag() if column == "tags" else Attribute(COLUMNS[column])

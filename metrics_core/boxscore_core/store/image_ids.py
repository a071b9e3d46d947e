"""Image ids to dense slots, and the order of ids that breaks ties in score."""

from bisect import bisect
from itertools import compress, count, repeat

import numpy as np

from boxscore.model.inputs import Array

from ..runtime.arrays import with_room

_BYTES_PER_ID, _BYTES_PER_RANKED_ID = 130, 80  # besides its characters
_FEW = 256  # ids that are quicker to sort, or to insert one by one, than to rank with all others
_POWERS_OF_TEN = 10 ** np.arange(19)


def _order_key(image_id: str) -> str:
    """Ids made of digits come first, as numbers; the rest follow by code point."""
    if not (image_id.isdigit() and image_id.isascii()):
        return "\uffff" + image_id
    if image_id[0] != "0":
        return chr(len(image_id)) + image_id
    number = image_id.lstrip("0")
    return chr(len(number)) + number + image_id


def _as_numbers(ids: list[str]) -> Array | None:
    """None unless all are numbers of at most 18 digits, with no leading zero."""
    text = "".join(ids)
    if not (text.isascii() and text.encode().isdigit()):
        return None
    numbers = np.fromstring(" ".join(ids), np.int64, sep=" ")
    digits = _POWERS_OF_TEN.searchsorted(np.maximum(numbers, 1), "right")
    return numbers if digits.sum() == len(text) and digits.max() < len(_POWERS_OF_TEN) else None


def _argsort(keys: list[str]) -> list[int]:
    return sorted(range(len(keys)), key=keys.__getitem__)


class ImageIds:
    def __init__(self) -> None:
        self._start()

    def _start(self) -> None:
        self.ids: list[str] = []  # empty in a vacant slot
        self._id_bytes = 0
        self._slots: dict[str, int] = {}
        # Only images that a query has had to order are ranked. While their ids are all plain
        # numbers, each is its own rank, and nothing is sorted.
        self._sorted_keys: list[str] = []
        self._sorted_slots: Array = np.empty(0, np.int64)
        self._ranks: Array = np.empty(0, np.int64)  # by slot; -1 if not ranked

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def count(self) -> int:
        """The slots that are not vacant."""
        return len(self._slots)

    @property
    def nbytes(self) -> int:
        return self._id_bytes + _BYTES_PER_RANKED_ID * len(self._sorted_keys) + self._ranks.nbytes

    def at(self, slots: Array) -> list[str]:
        return list(map(self.ids.__getitem__, slots.tolist()))

    def find(self, ids: list[str]) -> Array:
        """Each id's slot, or -1."""
        if not self._slots:
            return np.full(len(ids), -1)
        return np.fromiter(map(self._slots.get, ids, repeat(-1)), np.int64, len(ids))

    def add(self, ids: list[str]) -> Array:
        """Each id's slot, which is a new one if it has none. Ids may repeat."""
        first, held, new = len(self.ids), len(self._slots), ids
        slots = np.fromiter(map(self._slots.setdefault, ids, count(first)), np.int64, len(ids))
        if len(self._slots) < held + len(ids):  # close the gaps that the known ones have left
            new = list(compress(ids, (slots == np.arange(first, first + len(ids))).tolist()))
            self._slots.update(zip(new, count(first)))
            slots = self.find(ids)
        self.ids += new
        self._id_bytes += len("".join(new)) + _BYTES_PER_ID * len(new)
        self._ranks = with_room(self._ranks, first, len(self.ids), -1)
        return slots

    def remove(self, slots: Array) -> None:
        for slot in slots.tolist():
            del self._slots[self.ids[slot]]
            self.ids[slot] = ""

    def unrank_vacant(self) -> None:
        is_kept = list(map(bool, self.at(self._sorted_slots)))
        self._sorted_keys = list(compress(self._sorted_keys, is_kept))
        self._sorted_slots = self._sorted_slots[np.array(is_kept, np.bool_)]

    def keep(self, slots: Array) -> None:
        """Only those, numbered anew."""
        ids = self.at(slots)
        self._start()
        self.add(ids)

    def ranks(self, slots: Array) -> Array:
        """By slot: a number that rises with the id, for at least these distinct images."""
        if not len(new := slots[self._ranks[slots] < 0]):
            return self._ranks
        if not self._sorted_keys:
            if (numbers := _as_numbers(self.at(new))) is not None:
                self._ranks[new] = numbers
                return self._ranks
            self._ranks[:], new = -1, slots
        keys = list(map(_order_key, self.at(new)))
        if len(new) <= _FEW < len(self._sorted_keys):
            self._insert(new, keys)
        else:
            keys = self._sorted_keys + keys
            order = _argsort(keys)
            self._sorted_keys = list(map(keys.__getitem__, order))
            self._sorted_slots = np.concatenate([self._sorted_slots, new])[order]
        self._ranks[self._sorted_slots] = np.arange(len(self._sorted_slots))
        return self._ranks

    def _insert(self, slots: Array, keys: list[str]) -> None:
        order = _argsort(keys)
        places = [bisect(self._sorted_keys, keys[n]) for n in order]
        for earlier, (n, place) in enumerate(zip(order, places, strict=True)):
            self._sorted_keys.insert(place + earlier, keys[n])
        self._sorted_slots = np.insert(self._sorted_slots, places, slots[order])

    def order(self, slots: Array) -> Array:
        """The permutation that sorts distinct images by id."""
        if len(slots) <= _FEW < len(self._sorted_keys):
            return np.array(_argsort(list(map(_order_key, self.at(slots)))), np.int64)
        order: Array = self.ranks(slots)[slots].argsort(kind="stable")
        return order

    def in_order(self, slots: Array) -> Array:
        ordered: Array = slots[self.order(slots)]
        return ordered

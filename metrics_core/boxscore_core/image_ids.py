"""Image ids to dense slots, and the order of ids that breaks ties in score."""

from bisect import bisect
from collections.abc import Iterable
from itertools import repeat
from operator import add

import numpy as np

from .kernels.layout import Array


def _order_key(image_id: str) -> str:
    """Ids made of digits come first, as numbers; the rest follow by code point."""
    if not (image_id.isdigit() and image_id.isascii()):
        return "\uffff" + image_id
    if image_id[0] != "0":
        return chr(len(image_id)) + image_id
    number = image_id.lstrip("0")
    return chr(len(number)) + number + image_id


def _order_keys(ids: list[str]) -> Iterable[str]:
    text = "".join(ids)
    if text.isdigit() and text.isascii() and min(ids) >= "1":  # the same keys, with no Python call
        return map(add, map(chr, map(len, ids)), ids)
    return map(_order_key, ids)


class ImageIds:
    def __init__(self) -> None:
        self.ids: list[str] = []
        self.nbytes = 0
        self._slots: dict[str, int] = {}
        self._keys: list[str] = []
        self._in_order = self._ranks = np.empty(0, np.int64)

    def __len__(self) -> int:
        return len(self.ids)

    def find(self, ids: list[str]) -> Array:
        """Each id's slot, or -1."""
        if not self._slots:
            return np.full(len(ids), -1)
        return np.fromiter(map(self._slots.get, ids, repeat(-1)), np.int64, len(ids))

    def add(self, ids: list[str]) -> Array:
        """Give slots to ids that have none, some of which may repeat, and return them."""
        distinct, first = list(dict.fromkeys(ids)), len(self.ids)
        self._slots.update(zip(distinct, range(first, first + len(distinct)), strict=True))
        self.ids += distinct
        self.nbytes += 2 * sum(map(len, distinct)) + 220 * len(distinct)
        return np.arange(first, len(self.ids)) if len(distinct) == len(ids) else self.find(ids)

    def ranks(self) -> Array:
        """Each slot's place in the order of ids. New ids never reorder old ones."""
        keys, placed = self._keys, len(self._keys)
        if placed < len(self.ids):
            keys += _order_keys(self.ids[placed:])
            if len(keys) > 1.2 * placed:
                self._in_order = np.array(sorted(range(len(keys)), key=keys.__getitem__))
            else:
                new = sorted(range(placed, len(keys)), key=keys.__getitem__)
                old = self._in_order.data
                places = [bisect(old, keys[slot], key=keys.__getitem__) for slot in new]
                self._in_order = np.insert(self._in_order, places, new)
            self._ranks = np.empty(len(keys), np.int64)
            self._ranks[self._in_order] = np.arange(len(keys))
        return self._ranks

    def in_order(self, slots: Array) -> Array:
        ordered: Array = slots[np.argsort(self.ranks()[slots], kind="stable")]
        return ordered

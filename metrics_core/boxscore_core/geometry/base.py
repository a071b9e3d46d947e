"""What the rest of the core asks of a shape."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from boxscore.model.inputs import Array, Batch
from boxscore.model.results import Notice

from ..runtime.arrays import run_starts, where
from ..runtime.work import stop_if_cancelled
from ..store.side import ArrivingSide, Facts, StoredSide
from ..store.store import Store

_FEWEST_PAIRS, _PAIRS_AT_ONCE = 1 << 12, 1 << 16


class Problem(NamedTuple):
    """Why an image is refused."""

    image: int  # its position in the batch
    text: str
    reason: str = "invalid"


class Search(NamedTuple):
    """Some detections that want their objects. A detection's "place" is its index here."""

    rows: Array  # by place: its row in the store. An image's detections stand together
    images: Array
    classes: Array
    object_classes: Array  # by the object's row in the store; -1 for one to leave out
    least_similarity: float
    across_classes: bool  # or else only objects of the detection's class
    side_padding: float

    def slots(self) -> Array:
        """Its images, each once."""
        slots: Array = self.images[run_starts(self.images)]
        return slots


class Pairs(NamedTuple):
    """What a search finds: by rising place, and for one detection by rising row."""

    places: Array
    objects: Array  # rows in the store
    similarities: Array  # IoU, or what stands for it; against a crowd, the share inside it
    areas: Array  # of every detection searched, by place


# Search from a place on until the pairs are full. Returns the next place and how many pairs.
FindPairs = Callable[[Search, int, Pairs], tuple[int, int]]


class Geometry(ABC):
    """A value, so that it can be part of a view's rule."""

    def completed(self, batch: Batch) -> Batch:
        """The batch, with what its shapes say about its images."""
        return batch

    @abstractmethod
    def inspect(self, side: ArrivingSide) -> Facts:
        """May put the side's shapes in their stored form, and add columns of its own."""

    def conflicts(self, store: Store, batch: Batch, accepted: Array) -> Iterator[Problem]:
        """The images whose accepted side does not fit one that came before."""
        return iter(())

    @abstractmethod
    def problems(self, side: ArrivingSide, facts: Facts) -> Iterator[Problem]:
        """The images that these shapes make unfit to store."""

    @abstractmethod
    def pair_finder(self, store: Store) -> FindPairs:
        """For use on one thread."""

    @abstractmethod
    def object_areas(self, store: Store, images: Array) -> Array:
        """Of all those images' objects, end to end, for those that were sent without one."""

    @abstractmethod
    def bounds(self, store: Store, side: StoredSide, images: Array, rows: Array) -> Array:
        """(rows, 4) as xywh, in pixels wherever the image's size is known."""

    @abstractmethod
    def similarities(
        self, store: Store, images: Array, detections: Array, objects: Array, side_padding: float
    ) -> Array:
        """Of each detection's row with the like-numbered object's row."""

    def identities(self, store: Store, images: Array, rows: Array) -> Array:
        """Numbers that tell objects apart, a row each. The first four are a box."""
        return self.bounds(store, store.truth, images, rows)

    def drawn(self, side: StoredSide, row: int) -> dict[str, Any]:
        """A row's shape beyond its bounds, as fields of the answer about an image."""
        return {}

    def point_errors(self, store: Store, detections: Array, objects: Array) -> Array:
        """By keypoint, sums over pairs: [labelled, distance, its square, similarity]."""
        return np.zeros((4, 0))

    def notices(self, store: Store, images: Array) -> list[Notice]:
        """Signs in these images that the shapes are not what the session declares."""
        return []

    def other_readings(self) -> dict[str, "Geometry"]:
        """What the same numbers could also mean, by a sentence that says so."""
        return {}


def new_pairs(store: Store, detections: int) -> Pairs:
    room = min(max(detections, _FEWEST_PAIRS), _PAIRS_AT_ONCE) + store.truth.most
    places, objects = np.empty((2, room), np.int32)
    return Pairs(places, objects, np.empty(room), np.empty(detections))


def keep_pairs(pairs: Pairs, wanted: Array) -> int:
    """Move the pairs in a mask to the front. Returns how many there are."""
    kept = where(wanted)
    for column in (pairs.places, pairs.objects, pairs.similarities):
        column[: len(kept)] = column[kept]
    return len(kept)


def found_pairs(find: FindPairs, search: Search, pairs: Pairs) -> Iterator[tuple[int, int, int]]:
    """Fill `pairs` again and again. Yields the first place, the last plus one, and how many."""
    first = 0
    while first < len(search.rows):
        stop_if_cancelled()
        stop, count = find(search, first, pairs)
        yield first, stop, count
        first = stop

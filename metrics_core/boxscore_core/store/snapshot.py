"""A store at one moment, as batches again: for export, pickling and merging."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from boxscore.model.batches import bounds_of
from boxscore.model.columns import SIDES, Layout
from boxscore.model.inputs import ABSENT, Array, Batch
from boxscore.model.labels import name_bytes

from ..runtime.arrays import run_starts, where
from .side import ON_DISK, StoredSide
from .store import Store, first_arrivals

_BYTES_PER_BATCH = 2_000_000  # a default gRPC client takes twice that
_BYTES_PER_ROW, _BYTES_PER_IMAGE, _BYTES_PER_ATTRIBUTE = 20, 32, 256  # besides their weights

# Reads sides of some images from disk, given each one's addresses.
Fetch = Callable[[dict[str, Array]], dict[str, StoredSide]]


class Snapshot:
    """It copies what is known of each image and shares the rows, so writes may go on meanwhile."""

    def __init__(self, store: Store, fetch: Fetch | None = None) -> None:
        self.settings, self.revision, self.finished = store.settings, store.revision, store.finished
        self._ids, self._labels = store.image_ids.ids[:], store.classes.labels
        learnt = store.classes.learnt
        self._names = (
            np.array([learnt.get(n, "") for n in self._labels.tolist()], object) if learnt else None
        )
        self._fetch, self.has_gaps = fetch, store.past.has_gaps
        self._sides = {name: side.frozen() for name, side in store.sides.items()}
        self._attributes = {key: attribute.frozen() for key, attribute in store.attributes.items()}

    def drop_rows(self) -> None:
        """Fetch them all from now on."""
        for side in self._sides.values():
            side.drop_rows()

    def count(self, *sides: str) -> int:
        """The images that have all those sides."""
        held = [self._sides[side].counts != ABSENT for side in sides]
        return int(np.count_nonzero(np.all(held, 0)))

    def batches(self, *sides: str) -> Iterator[Batch]:
        """In order of arrival. One side alone comes with the attributes that it brought itself."""
        sides = sides or SIDES
        slots = where(np.any([self._sides[side].counts != ABSENT for side in sides], 0))
        weights = _BYTES_PER_ROW * sum(self._sides[side].counts_of(slots) for side in sides)
        weights += sum(self._sides[side].weights[slots].astype(np.int64) for side in sides)
        weights += np.array([len(self._ids[slot].encode()) for slot in slots.tolist()], int)
        if self._names is not None:
            rows = sum(self._sides[side].counts_of(slots) for side in sides)
            weights += rows * name_bytes(self._names).max()
        weights += _BYTES_PER_IMAGE + _BYTES_PER_ATTRIBUTE * len(self._attributes)
        if names := self._attributes.get(("file_names", "")):
            weights += np.array([len(name.encode()) for name in names.read(slots)], int)
        edges = run_starts(bounds_of(weights)[:-1] // _BYTES_PER_BATCH).tolist()
        for first, last in pairwise([*edges, len(slots)]):
            yield self._batch(slots[first:last], sides)

    def _batch(self, slots: Array, sides: tuple[str, ...]) -> Batch:
        batch = Batch([self._ids[slot] for slot in slots.tolist()])
        away = {
            name: side.addresses[slots]
            for name, side in self._sides.items()
            if name in sides and (side.starts[slots] == ON_DISK).any()
        }
        fetched = self._fetch(away) if self._fetch and away else {}
        for side in sides:
            stored, images = self._sides[side], slots
            if side in fetched:
                stored, images = fetched[side], np.arange(len(slots))
            columns = Layout(self.settings)[side]
            setattr(batch, side, stored.as_sent(images, columns, self._labels))
            if self._names is not None:
                classes = stored.classes[stored.rows_of(images)]
                getattr(batch, side).label_names = self._names[classes]
        for (column, name), attribute in sorted(self._attributes.items()):
            values = attribute.decode(attribute.read(slots, sides))
            if name:
                getattr(batch, column)[name] = values
            else:
                setattr(batch, column, values)
        batch.arrivals = first_arrivals(self._sides[sides[0]], self._sides[sides[-1]], slots)
        return batch

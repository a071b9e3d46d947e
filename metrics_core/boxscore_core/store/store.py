"""Everything that a session holds."""

from collections.abc import Callable, Iterator
from copy import copy
from itertools import compress
from typing import Any

import numpy as np

from boxscore.model.columns import SIDES
from boxscore.model.inputs import ABSENT, Array, Batch
from boxscore.model.results import SessionSettings

from ..runtime.arrays import distinct, where, with_room
from .attributes import Attribute, Key, attributes_of, new_attribute
from .classes import Classes
from .image_ids import ImageIds
from .journal import Journal
from .past import Past
from .side import ArrivingSide, StoredSide
from .summaries import Cut, Summaries

# Reads images back from a log: for some rising addresses, batches with the address of each image.
Archive = Callable[[Array], Iterator[tuple[Batch, Array]]]

_CUTS_KEPT = 2  # the deployed one, and the last other that was asked about


class Store:
    def __init__(self, settings: SessionSettings) -> None:
        self.settings = settings
        self.classes = Classes(settings.classes)
        self.image_ids = ImageIds()
        self.sides = {name: StoredSide(name) for name in SIDES}
        self.detections, self.truth = self.sides.values()
        self.attributes: dict[Key, Attribute] = {}
        self.scales: Array = np.empty((0, 2))  # by image, if normalised: what makes pixels
        self.journal = Journal()
        self.past = Past()
        self.summaries: dict[Cut, Summaries] = {}
        self.deployed = Cut(-np.inf)
        self.archive: Archive | None = None  # with one, rows may be ON_DISK
        self.scored_bytes = 0  # the weight of all images, if there is an archive
        self.revision = 0
        self.finished = False

    def __len__(self) -> int:
        return len(self.image_ids)

    @property
    def nbytes(self) -> int:
        parts: list[Any] = [*self.sides.values(), *self.attributes.values()]
        parts += [*self.summaries.values(), self.past, self.image_ids, self.scales]
        return int(sum(part.nbytes for part in parts))

    @property
    def counts_misses(self) -> bool:
        """Whether ground truth that has no detections is scored."""
        return self.finished and not self.past.has_gaps

    def weight_of(self, slots: Array) -> int:
        """The bytes of the rows of those among some distinct images that are labelled."""
        labelled = slots[self.truth.counts[slots] != ABSENT]
        return int(self.detections.weights[labelled].sum() + self.truth.weights[labelled].sum())

    def summaries_at(self, cut: Cut) -> Summaries:
        """By slot. Those of a cut that is new are all unknown."""
        if cut not in self.summaries:
            if len(self.summaries) >= _CUTS_KEPT:
                self.summaries = {c: of for c, of in self.summaries.items() if c == self.deployed}
            self.summaries[cut] = Summaries.unknown(len(self.truth.counts))
        return self.summaries[cut]

    def holds(self, slots: Array) -> Array:
        """[side, image]: whether that side is stored. A slot of -1 has neither."""
        if not len(self):
            return np.zeros((2, len(slots)), np.bool_)
        held: Array = np.array([side.counts[slots] for side in self.sides.values()]) != ABSENT
        held &= slots >= 0
        return held

    def read(self, column: str, slots: Array) -> Array:
        """The "sizes", "timestamps" or "file_names" of images, with the table's unset values."""
        return (self.attributes.get((column, "")) or new_attribute(column)).read(slots)

    def has_sizes(self, slots: Array) -> Array:
        known: Array = self.read("sizes", slots)[:, 0] > 0
        return known

    def named(self, column: str) -> dict[str, Any]:
        """The "tags" or "timings" that any image has, in order of name."""
        found = {name: one for (kind, name), one in self.attributes.items() if kind == column}
        return dict(sorted(found.items()))

    def times(self, slots: Array) -> Array:
        """Each image's timestamp, or else when it arrived."""
        arrivals = first_arrivals(self.detections, self.truth, slots)
        if ("timestamps", "") not in self.attributes:
            return arrivals
        timestamps = self.read("timestamps", slots)
        return np.where(timestamps == ABSENT, arrivals, timestamps)

    def finish(self) -> None:
        detected, labelled = self.holds(np.arange(len(self)))
        self.journal.add(where(labelled & ~detected), len(self))
        self.finished = True

    def place(self, ids: list[str], wanted: Array) -> Array:
        """Each wanted image's slot, with room made for those that are new; -1 for the others."""
        used = len(self)
        if np.count_nonzero(wanted) == len(ids):
            slots = self.image_ids.add(ids)
        else:
            slots = np.full(len(ids), -1)
            slots[wanted] = self.image_ids.add(list(compress(ids, wanted.tolist())))
        self.reserve(used, len(self))
        self.journal.add(slots[wanted], len(self))
        return slots

    def reserve(self, used: int, images: int) -> None:
        """Make room for the records of so many images in all."""
        if images > len(self.truth.counts):
            for side in self.sides.values():
                side.reserve(used, images)
            for attribute in self.attributes.values():
                attribute.reserve(len(self.truth.counts))
            for summaries in self.summaries.values():
                summaries.reserve(len(self.truth.counts))
        if self.settings.normalized:
            self.scales = with_room(self.scales, used, images, 1.0)

    def record(
        self,
        batch: Batch,
        side: str,
        fields: dict[str, Array],
        images: Array,
        slots: Array,
        addresses: Array | None,
    ) -> None:
        """Store one side of some images of a batch, but for its rows. The batch has arrivals."""
        if not len(images):
            return
        # A slice where it can be, since it copies nothing.
        chosen = slice(None) if len(images) == len(slots) else images
        stored, targets = self.sides[side], slots[chosen]
        fields = {name: values[chosen] for name, values in fields.items()}
        for summaries in self.summaries.values() if stored is self.detections else ():
            summaries.forget(targets)
        if addresses is None:
            stored.record(targets, batch.arrivals[chosen], fields)
        else:
            self._record_at(addresses[chosen], stored, targets, batch.arrivals[chosen], fields)
        for key, values in attributes_of(batch).items():
            if isinstance(values, list) and chosen is images:
                self._write_attribute(key, side, targets, [values[n] for n in images.tolist()])
            else:
                self._write_attribute(key, side, targets, values[chosen])
        if self.settings.normalized:
            sizes = self.read("sizes", targets)
            self.scales[targets] = np.where(sizes, sizes, 1.0)

    def _record_at(
        self,
        addresses: Array,
        side: StoredSide,
        slots: Array,
        arrivals: Array,
        fields: dict[str, Array],
    ) -> None:
        images, earlier = distinct(slots) if len(slots) > 1 else slots, side.addresses[slots]
        self.scored_bytes -= self.weight_of(images)
        side.record(slots, arrivals, fields | {"addresses": addresses})
        self.scored_bytes += self.weight_of(images)
        if len(replaced := where(earlier)):
            self.past.note_replaced(slots[replaced], earlier[replaced])
        if len(images) < len(slots):  # some were replaced within the batch
            replaced = where(side.addresses[slots] != addresses)
            self.past.note_replaced(slots[replaced], addresses[replaced])

    def hold(self, side: ArrivingSide, images: Array, slots: Array) -> None:
        """Take the rows of the images in a mask, which have been recorded."""
        if not (count := np.count_nonzero(images)):
            return
        chosen = slice(None) if count == len(slots) else images
        rows = chosen if isinstance(chosen, slice) else side.rows_where(images)
        columns = {name: column[rows] for name, column in side.columns.items()}
        if "classes" not in columns:
            columns["classes"], _ = self.classes.look_up(side.labels[rows])
        stored, targets = self.sides[side.name], slots[chosen]
        stored.append(targets, columns, side.counts[chosen])
        if side.lists or stored.lists:
            stored.replace_lists(targets, {name: one[chosen] for name, one in side.lists.items()})

    def apart(self, images: int) -> "Store":
        """An empty store of the same classes, in which to look at rows without keeping them."""
        apart = copy(self)
        apart.sides, apart.attributes = {name: StoredSide(name) for name in SIDES}, {}
        apart.detections, apart.truth = apart.sides.values()
        for side in apart.sides.values():
            side.reserve(0, images)
        return apart

    def _write_attribute(self, key: Key, side: str, slots: Array, values: Any) -> None:
        if (attribute := self.attributes.get(key)) is None:
            column, _ = key
            attribute = new_attribute(column)
            attribute.reserve(len(self.truth.counts))
        if attribute.write(side, slots, attribute.encode(values)):
            self.attributes[key] = attribute


def first_arrivals(detections: StoredSide, truth: StoredSide, slots: Array) -> Array:
    """When each image's detections first arrived, or else its ground truth."""
    arrivals: Array = detections.arrivals[slots]
    undetected = where(arrivals == np.inf)
    arrivals[undetected] = truth.arrivals[slots[undetected]]
    return arrivals

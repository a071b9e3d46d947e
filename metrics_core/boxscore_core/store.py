"""The raw columns: the truth from which every view is derived."""

from typing import Any

import numpy as np

from .arrays import bounds_of, rows_of, with_room
from .attributes import Attribute, new_attribute
from .batch import ABSENT, NO_NARROW_BOXES, Batch, Side, side_rows
from .classes import Classes
from .config import Config
from .image_ids import ImageIds
from .kernels.inspection import FACTS
from .kernels.layout import Array, Rows, Scene
from .threads import ROWS_WORTH_A_THREAD, run_all

_ROW_COLUMNS = ("boxes", "values", "classes", "flags")


class StoredSide:
    """One side of every image. A replacement appends rows and leaves the old ones as garbage."""

    def __init__(self) -> None:
        self.used = self.garbage = 0
        self.boxes: Array = NO_NARROW_BOXES
        self.values: Array = np.empty(0)
        self.classes: Array = np.empty(0, np.uint16)
        self.flags: Array = np.empty(0, np.uint8)
        self.starts: Array = np.empty(0, np.int64)
        self.counts: Array = np.empty(0, np.int64)
        self.facts: Array = np.empty((0, FACTS), np.int64)

    @property
    def nbytes(self) -> int:
        by_row = sum(getattr(self, name)[: self.used].nbytes for name in _ROW_COLUMNS)
        return int(by_row) + self.starts.nbytes + self.counts.nbytes + self.facts.nbytes

    def rows(self) -> Rows:
        return side_rows(self.boxes, self.values, self.flags, self.starts, self.counts)

    def counts_of(self, slots: Array) -> Array:
        counts: Array = np.maximum(self.counts[slots], 0)
        return counts

    def rows_of(self, slots: Array) -> Array:
        return rows_of(self.starts[slots], self.counts_of(slots))

    def images_of(self, slots: Array) -> Array:
        """The slot of each of `rows_of(slots)`."""
        return np.repeat(slots, self.counts_of(slots))

    def reserve(self, used: int, images: int) -> None:
        self.starts = with_room(self.starts, used, images, 0)
        self.counts = with_room(self.counts, used, images, ABSENT)
        self.facts = with_room(self.facts, used, images, 0)

    def append(self, slots: Array, counts: Array, facts: Array, *columns: Array) -> None:
        if columns[0].dtype == np.float64 != self.boxes.dtype and len(columns[0]):
            self.boxes = self.boxes[: self.used].astype(np.float64)
        bounds = bounds_of(counts) + self.used
        parts = [part for part in zip(_ROW_COLUMNS, columns, strict=True) if len(part[1])]
        if len(columns[1]) > 4 * ROWS_WORTH_A_THREAD:
            run_all(self._extend, parts)
        else:
            for part in parts:
                self._extend(*part)
        self.garbage += int(self.counts_of(slots).sum())
        self.starts[slots], self.counts[slots], self.facts[slots] = bounds[:-1], counts, facts
        self.garbage += int(
            counts[self.starts[slots] != bounds[:-1]].sum()
        )  # sent twice in a batch
        self.used = int(bounds[-1])

    def _extend(self, name: str, rows: Array) -> None:
        column = with_room(getattr(self, name), self.used, self.used + len(rows))
        column[self.used : self.used + len(rows)] = rows
        setattr(self, name, column)

    def compact(self) -> None:
        slots = np.arange(len(self.counts))
        live = self.rows_of(slots)
        for name in _ROW_COLUMNS:
            if len(column := getattr(self, name)):
                setattr(self, name, column[live])
        self.starts = bounds_of(self.counts_of(slots))[:-1]
        self.used, self.garbage = len(live), 0


class Store:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.classes = Classes(config.classes)
        self.image_ids = ImageIds()
        self.sides = self.detections, self.truth = StoredSide(), StoredSide()
        self.revision = 0
        self.layout = 0  # changes when rows move
        self.finished = False
        self.versions: Array = np.empty(0, np.int32)  # by image: how often it was written
        self.scales: Array = np.empty((0, 2))
        self.arrivals = Attribute(0.0)
        self.attributes: dict[tuple[str, str], Attribute] = {}

    def __len__(self) -> int:
        return len(self.image_ids)

    @property
    def nbytes(self) -> int:
        parts: list[Any] = [*self.sides, self.image_ids, self.scales, self.arrivals]
        return int(sum(part.nbytes for part in (*parts, *self.attributes.values())))

    def scene(self) -> Scene:
        detections, truth = self.sides
        columns = (detections.rows(), detections.classes, truth.rows(), truth.classes)
        return Scene(*columns, self.scales, self.config.format_code)

    def holds(self, slots: Array) -> Array:
        """[side, image]: whether that side is stored. A slot of -1 has neither."""
        if not len(self):
            return np.zeros((2, len(slots)), np.bool_)
        return np.array([(side.counts[slots] != ABSENT) & (slots >= 0) for side in self.sides])

    def number(self, name: str, slots: Array) -> Array:
        """The "width", "height" or "timestamp" of images; 0 where unset."""
        attribute = self.attributes.get(("image", name))
        return np.zeros(len(slots)) if attribute is None else attribute.read(slots)

    def named(self, family: str) -> dict[str, Any]:
        """The "tags" or "timings" that any image has, in order of name."""
        found = {name: column for (kind, name), column in self.attributes.items() if kind == family}
        return dict(sorted(found.items()))

    def times(self, slots: Array) -> Array:
        """Each image's timestamp, or else when it arrived."""
        arrivals = self.arrivals.read(slots)
        if ("image", "timestamp") not in self.attributes:
            return arrivals
        timestamps = self.number("timestamp", slots)
        return np.where(timestamps, timestamps, arrivals)

    def write(
        self, batch: Batch, accepted: Array, facts: list[Array | None], arrivals: Array
    ) -> None:
        """Store the accepted sides of a batch."""
        slots = self._place(batch, accepted[0] | accepted[1])
        columns = batch.attributes()
        for key in columns.keys() - self.attributes.keys():
            self.attributes[key] = new_attribute(key[0])
        for attribute in self.attributes.values():
            attribute.reserve(len(self))
        for number, (side, side_facts) in enumerate(zip(batch.sides, facts, strict=True)):
            images = accepted[number].nonzero()[0]
            if side is None or side_facts is None or not len(images):
                continue
            stored, targets = self.sides[number], slots[images]
            first_time = images[stored.counts[targets] == ABSENT][::-1]  # the first of repeats wins
            self.arrivals.write(number, slots[first_time], arrivals[first_time])
            rows = self._row_columns(side, accepted[number])
            stored.append(targets, side.counts[images], side_facts[images], *rows)
            for key, column in columns.items():
                attribute = self.attributes[key]
                attribute.write(number, targets, attribute.encode(column, images))
            self.versions[targets] += 1
            if self.config.normalized:
                for axis, name in enumerate(("width", "height")):
                    size = self.number(name, targets)
                    self.scales[targets, axis] = np.where(size, size, 1.0)
            if stored.garbage > max(stored.used // 2, 10_000):
                stored.compact()
                self.layout += 1

    def _place(self, batch: Batch, wanted: Array) -> Array:
        """Each image's slot, with room made for the new ones."""
        ids, used = batch.image_ids, len(self)
        slots = self.image_ids.find(ids)
        new = ((slots < 0) & wanted).nonzero()[0]
        slots[new] = self.image_ids.add(
            ids if len(new) == len(ids) else [ids[n] for n in new.tolist()]
        )
        for side in self.sides:
            side.reserve(used, len(self))
        self.versions = with_room(self.versions, used, len(self), 0)
        self.scales = with_room(self.scales, used, len(self), 1.0)
        self.arrivals.reserve(len(self))
        return slots

    def _row_columns(self, side: Side, accepted: Array) -> list[Array]:
        rows = side.rows_where(accepted)
        if side.classes is not None:
            classes = side.classes[rows]
        else:
            labels = side.labels[rows]
            if not self.config.classes and len(unseen := self.classes.unseen(labels)):
                self.classes.add(unseen)
            classes = self.classes.look_up(labels)[0]
        boxes, flags = (
            column[rows] if len(column) else column for column in (side.boxes, side.flags)
        )
        return [boxes, side.values[rows], classes, flags]

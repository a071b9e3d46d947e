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
from .kernels.ranking import gather_scores
from .threads import run_all, threads_for

_ROW_COLUMNS = ("boxes", "values", "classes", "flags")


class StoredSide:
    """One side of every image. A replacement appends rows and leaves the old ones as garbage."""

    def __init__(self) -> None:
        self.used = 0
        self.most = 0  # rows in any one image
        self.boxes: Array = NO_NARROW_BOXES
        self.values: Array = np.empty(0)
        self.classes: Array = np.empty(0, np.uint16)
        self.flags: Array = np.empty(0, np.uint8)
        self.starts: Array = np.empty(0, np.int64)
        self.counts: Array = np.empty(0, np.int64)
        self.facts: Array = np.empty((0, FACTS), np.int64)
        self.arrivals: Array = np.empty(0)  # of the first time that it was sent

    @property
    def nbytes(self) -> int:
        by_row = 11 + self.boxes.itemsize * 4 * bool(len(self.boxes))
        return self.used * by_row + len(self.starts) * 8 * (FACTS + 3)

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

    def values_at(self, rows: Array) -> Array:
        """For int32 rows, which numpy would first copy to int64."""
        values = np.empty(len(rows))
        gather_scores(self.values, rows, values)
        return values

    def reserve(self, used: int, images: int) -> None:
        self.starts = with_room(self.starts, used, images, 0)
        self.counts = with_room(self.counts, used, images, ABSENT)
        self.facts = with_room(self.facts, used, images, 0)
        self.arrivals = with_room(self.arrivals, used, images, np.inf)

    def append(self, slots: Array, counts: Array, facts: Array, *columns: Array) -> None:
        if columns[0].itemsize > self.boxes.itemsize and len(columns[0]):
            self.boxes = self.boxes[: self.used].astype(np.float64)
        bounds = bounds_of(counts) + self.used
        parts = [part for part in zip(_ROW_COLUMNS, columns, strict=True) if len(part[1])]
        if threads_for(len(columns[1]) // 2) > 1:
            run_all(self._extend, parts)
        else:
            for part in parts:
                self._extend(*part)
        self.starts[slots], self.counts[slots], self.facts[slots] = bounds[:-1], counts, facts
        self.used, self.most = int(bounds[-1]), max(self.most, int(counts[counts.argmax()]))

    def _extend(self, name: str, rows: Array) -> None:
        column = with_room(getattr(self, name), self.used, self.used + len(rows))
        column[self.used : self.used + len(rows)] = rows
        setattr(self, name, column)

    def compact(self) -> bool:
        """Drop the garbage if it is most of the rows, and say whether rows moved."""
        if self.used < 20_000 or self.used <= 2 * np.maximum(self.counts, 0).sum():
            return False
        slots = np.arange(len(self.counts))
        live = self.rows_of(slots)
        for name in _ROW_COLUMNS:
            if len(column := getattr(self, name)):
                setattr(self, name, column[live])
        self.starts = bounds_of(self.counts_of(slots))[:-1]
        self.used = len(live)
        return True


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
        self.attributes: dict[tuple[str, str], Attribute] = {}

    def __len__(self) -> int:
        return len(self.image_ids)

    @property
    def nbytes(self) -> int:
        parts: list[Any] = [*self.sides, self.image_ids, self.scales]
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
        arrivals = self.detections.arrivals[slots]
        undetected = (arrivals == np.inf).nonzero()[0]
        arrivals[undetected] = self.truth.arrivals[slots[undetected]]
        if ("image", "timestamp") not in self.attributes:
            return arrivals
        timestamps = self.number("timestamp", slots)
        return np.where(timestamps, timestamps, arrivals)

    def write(
        self, batch: Batch, accepted: Array, facts: list[Array | None], arrivals: Array
    ) -> None:
        """Store the accepted sides of a batch."""
        images_before, columns = len(self), batch.attributes()
        slots = self._place(batch.image_ids, accepted[0] | accepted[1])
        for number, (side, side_facts) in enumerate(zip(batch.sides, facts, strict=True)):
            images = accepted[number].nonzero()[0]
            if side is None or side_facts is None or not len(images):
                continue
            # A slice where it can be, since it copies nothing.
            chosen = slice(None) if len(images) == len(slots) else images
            rows = chosen if isinstance(chosen, slice) else side.rows_where(accepted[number])
            stored, targets = self.sides[number], slots[chosen]
            stored.append(
                targets, side.counts[chosen], side_facts[chosen], *self._columns(side, rows)
            )
            np.minimum.at(stored.arrivals, targets, arrivals[chosen])
            for key, column in columns.items():
                self._write_attribute(key, number, targets, column, images)
            self.versions[targets] += 1
            if self.config.normalized:
                for axis, name in enumerate(("width", "height")):
                    size = self.number(name, targets)
                    self.scales[targets, axis] = np.where(size, size, 1.0)
            if len(self) - images_before < len(slots):  # so some may be replacements
                self.layout += stored.compact()

    def _place(self, ids: list[str], wanted: Array) -> Array:
        """Each image's slot, with room made for the new ones."""
        used, slots = len(self), self.image_ids.find(ids)
        new = ((slots < 0) & wanted).nonzero()[0]
        slots[new] = self.image_ids.add(
            ids if len(new) == len(ids) else [ids[n] for n in new.tolist()]
        )
        if (images := len(self)) > len(self.versions):
            for side in self.sides:
                side.reserve(used, images)
            self.versions = with_room(self.versions, used, images, 0)
            self.scales = with_room(self.scales, used, images, 1.0)
            for attribute in self.attributes.values():
                attribute.reserve(len(self.versions))
        return slots

    def _columns(self, side: Side, rows: Array | slice) -> list[Array]:
        classes = (
            self.classes.look_up(side.labels[rows])[0]
            if side.classes is None
            else side.classes[rows]
        )
        boxes, flags = (
            column[rows] if len(column) else column for column in (side.boxes, side.flags)
        )
        return [boxes, side.values[rows], classes, flags]

    def _write_attribute(
        self, key: tuple[str, str], side: int, slots: Array, column: Any, images: Array
    ) -> None:
        attribute = self.attributes.get(key) or new_attribute(key[0])
        values = attribute.encode(column, images)
        given = (values != attribute.unset).nonzero()[0]
        # An unset value erases nothing: corrected labels need not repeat their image's tags.
        if len(given):
            attribute.reserve(len(self.versions))
            attribute.write(side, slots[given], values[given])
            self.attributes[key] = attribute

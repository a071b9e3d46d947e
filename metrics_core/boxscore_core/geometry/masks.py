"""Masks, which are stored as compressed run lengths whatever form they came in."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from boxscore.model import limits
from boxscore.model.batches import sides_of
from boxscore.model.checks import require_at_most
from boxscore.model.columns import SIDES
from boxscore.model.inputs import Array, Batch
from boxscore.model.ragged import Ragged, bounds_of
from boxscore.model.results import RunLengths

from ..runtime.arrays import for_kernels, where
from ..runtime.threads import run_all, split
from ..store.side import ArrivingSide, StoredSide
from ..store.store import Store
from .base import Problem
from .erosion import BUFFERS, lower_to_band_ious
from .polygons import (
    BAD_RINGS,
    FIRST_MASK_FAULT,
    MANY_VERTICES,
    Forms,
    Part,
    Workspace,
    compress,
    count_crossings,
)
from .run_lengths import (
    GARBLED,
    LONGEST_NUMBER,
    WRONG_TOTAL,
    MaskColumn,
    Texts,
    examine_masks,
    mask_ious,
)
from .shape import Examined, Fault, Reaches, Shape

NO_FORM, TWO_FORMS, NO_SIZE, BAD_SIZE, TOO_LARGE, OTHER_SIZE, MANY_CROSSINGS = range(
    FIRST_MASK_FAULT, FIRST_MASK_FAULT + 7
)
# As much work as a row of boxes, by which work is shared out.
_CHARACTERS_PER_ROW, _CROSSINGS_PER_ROW = 32, 4
_DIGEST_SHIFTS, _DIGEST_PIECE = np.arange(0, 48, 12), 4_095


@dataclass(frozen=True)
class Masks(Shape):
    NOUN: ClassVar[str] = "mask"
    _CROWDING: ClassVar[str] = "tight"
    FAULTS: ClassVar[dict[int, Fault]] = {
        GARBLED: Fault("has counts that are not run lengths: a stray character, or a run under 0"),
        WRONG_TOTAL: Fault("has runs that do not add up to its height x width, {size}"),
        BAD_RINGS: Fault("has a polygon that is not pairs of x and y"),
        MANY_VERTICES: Fault(
            f"is over the limit of {limits.VERTICES_PER_MASK:,} vertices", "limit"
        ),
        NO_FORM: Fault("has neither run lengths nor a polygon"),
        TWO_FORMS: Fault("is given in more than one form"),
        NO_SIZE: Fault("needs its image's size beside it"),
        BAD_SIZE: Fault("needs a height and width in whole pixels, not {image_size}"),
        TOO_LARGE: Fault(f"is {{size}}, over the limit of {limits.MASK_SIDE:,} a side", "limit"),
        OTHER_SIZE: Fault("has height x width {size}, but its image has {image_size}"),
        MANY_CROSSINGS: Fault(
            "is among polygons whose edges cross columns of pixels more often than the limit of "
            f"{limits.CROSSINGS_PER_IMAGE:,} an image",
            "limit",
        ),
    }

    def completed(self, batch: Batch) -> Batch:
        """An image that is given no size has that of its masks."""
        batch, images = copy(batch), len(batch.image_ids)
        batch.sizes = sizes = np.zeros((images, 2)) if batch.sizes is None else batch.sizes.copy()
        for side in sides_of(batch).values():
            if not sizes.all():
                heights, widths = side.masks.sizes.T
                owners = np.repeat(np.arange(images), np.maximum(side.counts, 0))
                rows = where(~sizes[owners].any(1) & (heights > 0) & (widths > 0))
                rows = rows[np.diff(owners[rows], prepend=-1) != 0]
                sizes[owners[rows]] = side.masks.sizes[rows, ::-1]
        return batch

    def conflicts(self, store: Store, batch: Batch, accepted: Array) -> Iterator[Problem]:
        """A side that comes alone must have the size of the other."""
        ids, stored = batch.image_ids, store.attributes.get(("sizes", ""))
        if accepted.all() or (stored is None and len(set(ids)) == len(ids)):
            return
        slots = store.image_ids.find(ids)
        held = np.zeros((len(ids), len(SIDES), 2))
        for number, side in enumerate(SIDES):
            if stored is not None:
                held[slots >= 0, number] = stored.read(slots[slots >= 0], (side,))
        latest: dict[str, list[list[float]]] = {}
        for image, (image_id, size, before, sent) in enumerate(
            zip(ids, batch.sizes.tolist(), held.tolist(), accepted.T.tolist(), strict=True)
        ):
            sizes = latest.get(image_id, before)
            if any(size) and any(sent):
                sizes = [size if is_sent else old for is_sent, old in zip(sent, sizes, strict=True)]
            if other := next(
                (one for one in sizes if any(one) and one != size and any(size)), None
            ):
                ours, theirs = _size_text(size[::-1]), _size_text(other[::-1])
                yield Problem(
                    image, f"its height x width is {ours}, but {theirs} on its other side"
                )
            else:
                latest[image_id] = sizes

    def _examine(self, side: ArrivingSide, scales: Array) -> Examined:
        given: Any = side.columns["masks"]
        found = Examined.allocate(len(given))
        sizes = _settled_sizes(side, given.sizes, found.faults)
        parts = {
            name: Part(for_kernels(part.values, given.PARTS[name]), part.bounds)
            for name, part in given.parts.items()
        }
        forms = sum(given.parts[name].lengths > 0 for name in ("compressed", "runs", "polygons"))
        found.faults[forms == 0], found.faults[forms > 1] = NO_FORM, TWO_FORMS
        if len(parts["runs"].values) or len(parts["polygons"].values):
            texts = _compressed(side, Forms(**parts, sizes=sizes, scales=scales), found.faults)
        else:
            texts = Texts(*parts["compressed"])
        room = np.diff(texts.bounds).max(initial=0)

        def examine(first: int, last: int) -> None:
            examine_masks(texts, sizes, np.empty(room, np.int64), found, first, last)

        run_all(examine, split(texts.bounds // _CHARACTERS_PER_ROW))
        side.columns |= {
            "masks": Ragged(*texts),
            "mask_sizes": sizes,
            "tight": found.bounds.astype(np.float32),
            "pixels": found.areas.astype(np.int32),
            "digests": found.digests,
        }
        return found

    def _details(self, side: ArrivingSide, image: int, row: int) -> dict[str, object]:
        size, image_size = side.columns["mask_sizes"][row], side.sizes[image, ::-1]
        return {"size": _size_text(size), "image_size": _size_text(image_size)}

    def _reaches(self, store: Store) -> Reaches:
        return lambda _: (store.detections.columns["tight"], store.truth.columns["tight"])

    def _measure(
        self, store: Store, detections: Array, objects: Array, least: float, out: Array
    ) -> None:
        ours, theirs = _column(store.detections), _column(store.truth)
        edges = np.empty((2, max(_longest(ours, detections), _longest(theirs, objects))), np.int64)
        mask_ious(ours, theirs, store.truth.flags, detections, objects, least, edges, out)

    def object_areas(self, store: Store, images: Array) -> Array:
        return store.truth.column_at("pixels", store.truth.rows_of(images)).astype(np.float64)

    def identities(self, store: Store, images: Array, rows: Array) -> Array:
        pieces = store.truth.column_at("digests", rows).astype(np.int64)[:, None] >> _DIGEST_SHIFTS
        return np.hstack([store.truth.column_at("tight", rows, 4), pieces & _DIGEST_PIECE])

    def drawn(self, side: StoredSide, row: int) -> dict[str, Any]:
        size, text = side.columns["mask_sizes"][row], side.columns["masks"].row(row)
        return {"mask": RunLengths(size=size.tolist(), counts=text.tobytes().decode())}


@dataclass(frozen=True)
class Boundaries(Masks):
    """The lower of two masks' IoU and that of the bands along their outlines."""

    band_width: float  # as a share of the image's diagonal

    def _measure(
        self, store: Store, detections: Array, objects: Array, least: float, out: Array
    ) -> None:
        super()._measure(store, detections, objects, least, out)
        ours, theirs = _column(store.detections), _column(store.truth)
        pairs = (ours, theirs, store.truth.flags, detections, objects, least, self.band_width)
        done, room = 0, max(_longest(ours, detections), _longest(theirs, objects))
        while done < len(detections):
            room *= 2
            done = lower_to_band_ious(*pairs, np.empty((BUFFERS, room), np.int64), out, done)


def _size_text(size: Any) -> str:
    return "{:g} x {:g}".format(*size)


def _column(side: StoredSide) -> MaskColumn:
    columns = side.columns
    texts = Texts(columns["masks"].values, columns["masks"].bounds)
    return MaskColumn(texts, columns["mask_sizes"], columns["tight"], columns["pixels"])


def _longest(masks: MaskColumn, rows: Array) -> int:
    return int((masks.texts.bounds[rows + 1] - masks.texts.bounds[rows]).max())


def _settled_sizes(side: ArrivingSide, stated: Array, faults: Array) -> Array:
    """Each mask's height and width, which must be its image's."""
    of_images = side.sizes[:, ::-1]
    with np.errstate(invalid="ignore"):
        is_whole = ((of_images >= 1) & (of_images % 1 == 0)).all(1)
        whole = of_images.astype(np.int32, order="C")
    kinds = [~of_images.any(1), ~is_whole, (of_images > limits.MASK_SIDE).any(1)]
    faults[:] = np.repeat(np.select(kinds, [NO_SIZE, BAD_SIZE, TOO_LARGE]), side.row_counts)
    sizes = np.repeat(whole, side.row_counts, 0)
    # Both numbers of a size are compared at once, as one word.
    ours, theirs = (for_kernels(pairs, np.int32).view(np.int64)[:, 0] for pairs in (stated, sizes))
    others = where((ours != 0) & (ours != theirs))
    faults[others], sizes[others] = OTHER_SIZE, stated[others]
    return sizes


def _compressed(side: ArrivingSide, forms: Forms, faults: Array) -> Texts:
    crossings, lengths = np.zeros((2, len(faults)), np.int64)
    shares = split(forms.polygons.bounds // _CHARACTERS_PER_ROW)
    run_all(count_crossings, [(forms, faults, crossings, *share) for share in shares])
    by_image = np.diff(bounds_of(crossings)[side.bounds])
    excessive = np.repeat(by_image > limits.CROSSINGS_PER_IMAGE, side.row_counts) & (crossings > 0)
    faults[excessive], crossings[excessive] = MANY_CROSSINGS, 0
    if side.is_new:
        what = f"{side.name}.masks: crossings of polygons' edges with columns of pixels"
        require_at_most(limits.CROSSINGS_PER_BATCH, int(crossings.sum()), what)
    numbers = bounds_of(crossings + 1) + forms.runs.bounds

    def write(first: int, last: int) -> Array:
        room = LONGEST_NUMBER * (numbers[last] - numbers[first])
        room += forms.compressed.bounds[last] - forms.compressed.bounds[first]
        text = np.empty(room, np.uint8)  # pages that are not touched cost nothing
        toggles = np.empty(crossings[first:last].max(initial=0), np.int64)
        work = Workspace(toggles, np.empty(limits.MASK_SIDE + 2, np.int64))
        return text[: compress(forms, faults, work, text, lengths, first, last)]

    texts = run_all(write, split(numbers // _CROSSINGS_PER_ROW))
    return Texts(np.concatenate(texts), bounds_of(lengths))

"""From what a reader parsed to `Annotations`, without the boxes that cannot be read."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from boxscore.formats import limits, outlines
from boxscore.formats.annotations import Annotations, Category, Image, Locate
from boxscore.formats.class_names import class_name
from boxscore.formats.errors import BadBox, shown
from boxscore.formats.source import Source
from boxscore.formats.values import (
    Column,
    Floats,
    Indices,
    Mask,
    flags,
    number_fault,
    numbers,
    renumbered,
    text_of,
    whole_number,
)

_CLASSLESS = Category(0, "object")


class Labels(NamedTuple):
    """A column of classes as its distinct values, and each row's place among them."""

    distinct: Sequence[Any]
    position: Indices

    @classmethod
    def of(cls, values: Iterable[Any]) -> "Labels":
        position: dict[str, int] = {}
        index = [position.setdefault(text_of(value), len(position)) for value in values]
        return cls(list(position), np.array(index, np.intp))


def assemble(
    source: Source,
    *,
    images: list[Image],
    image: Indices,
    labels: Labels | None,
    boxes: Column,
    box_formats: tuple[str, ...],
    locate: Locate,
    scores: Column | None = None,
    crowd: Column | None = None,
    difficult: Column | None = None,
    area: Column | None = None,
    any_class: Mask | None = None,
    skipped: Mask | None = None,
    shapes: outlines.Outlines | None = None,
    boxless: Mask | None = None,
) -> Annotations:
    """`labels` is None for files with no classes. `skipped` rows are already accounted for."""
    bad = np.zeros(len(image), np.bool_) if skipped is None else skipped.copy()

    def reject(wrong: Mask, fault: Callable[[int], str]) -> None:
        if (new := wrong & ~bad).any():
            row = int(new.argmax())
            source.reject(f"{locate(row)}: {fault(row)}", int(new.sum()))
            bad[new] = True

    _check_numbers(reject, boxes, "coordinate", width=4)
    if source.scored:
        crowd = difficult = area = None
        _check_numbers(
            reject, scores or Column(np.full(len(image), np.nan), lambda _: None), "score"
        )
    else:
        scores = None
    if area is not None:
        unknown_as_zero = np.where(np.isnan(area.values), 0, area.values)
        _check_numbers(reject, area._replace(values=unknown_as_zero), "area", least=0)
    for what, column in (("difficult flag", difficult), ("crowd flag", crowd)):
        if column is not None:
            _check_flags(reject, column, what)
    if labels is not None:
        _check_labels(reject, labels, source)

    side = Annotations(
        source=source,
        images=images,
        categories=[Category(n) for n in range(len(labels.distinct))] if labels else [_CLASSLESS],
        image=image,
        category=labels.position if labels else np.zeros(len(image), np.intp),
        boxes=boxes.values.reshape(-1, 4),
        box_formats=box_formats,
        locate=locate,
        scores=(scores.values if scores else np.zeros(len(image))) if source.scored else None,
        crowd=_marks(crowd),
        difficult=_marks(difficult),
        area=area.values if area else None,
        any_class=any_class if any_class is not None and any_class.any() else None,
        classless=labels is None,
        outlines=shapes,
        boxless=boxless if boxless is not None and boxless.any() else None,
    )
    if bad.any():
        side.keep(np.flatnonzero(~bad))
    source.check_rejected(len(side.image))
    if labels is not None:
        side.drop_unused_categories()
        categorize(side, [labels.distinct[c.id] for c in side.categories if c.id is not None])
    return side


def categorize(side: Annotations, labels: Sequence[Any]) -> None:
    """Make a side's classes of their labels: ids if all are whole numbers, or else names."""
    ids = [whole_number(label) for label in labels]
    found = [Category(id_) for id_ in ids]
    if None in ids:
        found = [Category(name=class_name(label)) for label in labels]
    position: dict[Category, int] = {}
    merged = [position.setdefault(category, len(position)) for category in found]
    side.categories = list(position)
    side.category = renumbered(side.category, merged)


Reject = Callable[[Mask, Callable[[int], str]], None]


def _check_numbers(
    reject: Reject, column: Column, what: str, width: int = 1, least: float = -limits.LARGEST_NUMBER
) -> None:
    values: Floats = column.values
    if least <= values.min(initial=0) and values.max(initial=0) <= limits.LARGEST_NUMBER:
        return
    wrong = ~((least <= values) & (values <= limits.LARGEST_NUMBER)).reshape(-1, width)
    reject(
        np.asarray(wrong.any(axis=1)),
        lambda row: number_fault(what, column.spelled(row * width + int(wrong[row].argmax()))),
    )


def _check_flags(reject: Reject, column: Column, what: str) -> None:
    wrong = (column.values != 0) & (column.values != 1)
    reject(wrong, lambda row: f"the {what} is {shown(column.spelled(row))}; use 0 or 1")


def _check_labels(reject: Reject, labels: Labels, source: Source) -> None:
    shift = (source.scored and source.options.class_offset) or 0

    def fault(label: Any) -> str:
        id_ = whole_number(label)
        if id_ is not None and not 0 <= id_ - shift <= limits.LARGEST_CLASS_ID and id_ != 0:
            return f"the class id {id_} is not between 0 and {limits.LARGEST_CLASS_ID}"
        return "" if id_ is not None or text_of(label) else "the class is missing"

    faults = [fault(label) for label in labels.distinct]
    if any(faults):
        wrong = np.array([bool(fault) for fault in faults])
        reject(wrong[labels.position], lambda row: faults[labels.position[row]])


def _marks(column: Column | None) -> Mask | None:
    return column.values == 1 if column is not None and column.values.any() else None


class Box(NamedTuple):
    """One box, its values as the file spells them."""

    label: Any
    coordinates: Sequence[Any]
    score: Any = None
    difficult: Any = None
    crowd: Any = None
    area: Any = None
    outline: Any = None  # its real shape, unless the geometry is "box"
    is_boxless: Any = False


class BoxList:
    """For readers that meet boxes one at a time."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._places: list[str] = []
        self._images: list[int] = []
        self._boxes: list[Box] = []

    def add(self, place: str, image: int, parse: Callable[..., Box], *arguments: Any) -> None:
        """`parse(*arguments)` gives the box, or raises BadBox."""
        try:
            box = parse(*arguments)
        except BadBox as fault:
            self._source.reject(f"{place}: {fault}")
            return
        self._places.append(place)
        self._images.append(image)
        self._boxes.append(box)

    def assemble(self, images: list[Image], box_formats: tuple[str, ...]) -> Annotations:
        boxes, of_truth = self._boxes, [] if self._source.scored else self._boxes
        areas = [box.area for box in of_truth]
        shapes = [box.outline for box in boxes]
        has_shapes = self._source.geometry != "box" and all(one is not None for one in shapes)
        return assemble(
            self._source,
            images=images,
            image=np.array(self._images, np.intp),
            labels=Labels.of(box.label for box in boxes),
            boxes=numbers([value for box in boxes for value in box.coordinates]),
            box_formats=box_formats,
            locate=self._places.__getitem__,
            scores=numbers([box.score for box in boxes]) if self._source.scored else None,
            difficult=flags([box.difficult for box in of_truth]),
            crowd=flags([box.crowd for box in of_truth]),
            area=numbers(areas) if any(area is not None for area in areas) else None,
            shapes=outlines.column_of(self._source, shapes) if has_shapes else None,
            boxless=np.array([box.is_boxless for box in boxes], np.bool_),
        )

"""The label of each box: by name where there are names, else by number."""

from collections import Counter
from pathlib import Path

import numpy as np

from boxscore.formats.annotations import Annotations, Category
from boxscore.formats.class_names import find_names, read_names
from boxscore.formats.errors import FormatError, examples, shown
from boxscore.formats.folders import nearby_folders
from boxscore.formats.joining.class_table import LABELS, ClassTable, loose_name, name_of, per_box
from boxscore.formats.joining.classless import label_with_classless, only_label
from boxscore.formats.joining.numbering import IdTable, Votes, refuse_scrambled, table_ids
from boxscore.formats.joining.overlaps import overlapping_rows
from boxscore.formats.readers.assembly import categorize
from boxscore.formats.source import are_strays
from boxscore.formats.values import Indices, whole_number


def label_first(classes: ClassTable, side: Annotations) -> Indices:
    """The label of each box of the truth, or of detections that come alone."""
    if side.classless and classes.closed:
        return per_box(side, [only_label(classes, side, list(classes.names))])
    if not classes.closed:
        return _adopt(classes, side)
    if all(name == str(label) for label, name in classes.names.items()) and _has_ids(side):
        # The session's classes are bare numbers, so names have nothing to match.
        side.categories = [Category(category.id) for category in side.categories]
    if _numbers(side) is None:
        return per_box(side, classes.by_name(side, [name_of(c) for c in side.categories]))
    from_zero = "from zero" in side.numberings
    shared = min(classes.names) == 0 if from_zero else side.format != "ultralytics"
    ids = {n: n for n in classes.names}
    table = IdTable(ids, "the session", True, shared, classes.by_number_name(ids))
    return per_box(side, _by_number(classes, side, table, Votes()))


def label_second(
    classes: ClassTable, side: Annotations, truth: Annotations, labels: Indices
) -> Indices:
    """The label of each detection, given the label of each object."""
    known = dict(classes.names)
    if not len(side.boxes):
        return np.empty(0, np.intp)
    if side.classless or truth.classless:
        return label_with_classless(classes, side, truth, labels)
    _reject_stray_words(classes, side)
    numbers = _numbers(side)
    if numbers is None:
        found = classes.by_name(side, [name_of(c) for c in side.categories])
    else:
        rows, objects = overlapping_rows(truth, side)
        seen = [numbers[n] for n in side.category[rows].tolist()]
        votes = Votes(zip(seen, labels[objects].tolist(), strict=True))
        found = _by_number(classes, side, _truth_table(classes, side, truth, labels), votes)
        options = side.source.options
        if options.class_offset is None and options.detection_names is None:
            refuse_scrambled(side, dict(zip(numbers, found, strict=True)), votes)
    extra = [classes.names[label] for label in found if label >= 0 and label not in known]
    if known and len(extra) == len(found) and side.source.options.class_offset is None:
        advice = "; name the truth's classes with --names" * (_numbers(truth) is not None)
        if numbers is not None:
            advice = "; if the numbers are right as they are, pass --class-offset 0"
        raise FormatError(
            f"the two sides share no class: the truth has {examples(known.values())} and "
            f"{side.source} has {examples(extra)}{advice}"
        )
    if extra:
        side.source.note(f"classes that only the detections have: {examples(extra)}")
    return per_box(side, found)


def _reject_stray_words(classes: ClassTable, side: Annotations) -> None:
    """One word in a column of class numbers would turn them all into names."""
    if _has_ids(side):
        return
    known = set(map(loose_name, classes.names.values()))
    if any(loose_name(name_of(c)) in known for c in side.categories):
        return
    is_word = np.array([whole_number(name_of(c)) is None for c in side.categories])[side.category]
    if are_strays(int(is_word.sum()), int((~is_word).sum())):
        side.reject(
            is_word,
            lambda row: (
                f"the class {shown(name_of(side.categories[side.category[row]]))} is not a number"
            ),
        )
        side.drop_unused_categories()
        categorize(side, [name_of(category) for category in side.categories])


def _adopt(classes: ClassTable, side: Annotations) -> Indices:
    numbers = _numbers(side)
    if side.classless and classes.numbers_only and "names" not in side.source.used:
        side.categories = [Category(name=name_of(side.categories[0]))]
    stated = None if numbers is None and _has_ids(side) else _names_option(side)
    if numbers is not None and side.source.scored:
        offset = side.source.use("class_offset")
        if stated:
            classes.set_names(read_names(stated))
            return per_box(side, _by_number(classes, side, None, Votes()))
        if side.format == "ultralytics" and offset is None and 0 not in numbers:
            raise FormatError(
                f"{side.source}: Ultralytics counts classes from 0 or from 1, by version, "
                "and there is no truth to compare with; pass --names or --class-offset"
            )
        side.categories = [Category(n - (offset or 0)) for n in numbers]
    if _has_ids(side):
        return per_box(side, [classes.add(side, c.id, name_of(c)) for c in side.categories])
    names = [name_of(category) for category in side.categories]
    if classes.numbers_only and names and not stated:
        raise FormatError(
            f"{side.source} names its classes ({examples(names)}) and the session only "
            "numbers them; pass the names that the numbers index with --names"
        )
    classes.set_names(read_names(stated) if stated else dict(enumerate(sorted(set(names)))))
    spellings = Counter(map(loose_name, classes.names.values()))
    if alike := [name for name in classes.names.values() if spellings[loose_name(name)] > 1]:
        side.source.note(f"classes spelled alike are kept apart: {examples(alike, 6)}")
    return per_box(side, classes.by_name(side, names))


def _truth_table(
    classes: ClassTable, side: Annotations, truth: Annotations, labels: Indices
) -> IdTable | None:
    if not _has_ids(truth):
        return None
    ids = {c.id: c.id for c in truth.categories if c.id is not None}
    if classes.closed:  # The truth's ids were mapped onto the caller's labels.
        named = classes.by_name(truth, [name_of(c) for c in truth.categories], strict=False)
        used = dict(zip(truth.category.tolist(), labels.tolist(), strict=True))
        mapped = {id_: used.get(n, named[n]) for n, id_ in enumerate(ids)}
        ids = {id_: label for id_, label in mapped.items() if label >= 0}
    shared = bool(side.numberings & truth.numberings)
    return IdTable(
        ids,
        "the truth",
        truth.lists_categories,
        shared,
        classes.by_number_name(ids),
        is_truth=True,
    )


def _by_number(
    classes: ClassTable, side: Annotations, table: IdTable | None, votes: Votes
) -> list[int]:
    numbers = _numbers(side) or []
    path = _names_option(side)
    if path is None and table is None:
        names = list(map(str, numbers))
        if side.format != "yolo" and set(names) & set(classes.names.values()):
            return classes.by_name(side, names)  # The truth has classes called "30" and "50".
        path = find_names(nearby_folders(side.source.path))
        if path:
            side.source.note(f"the class names of {side.source} come from {path}")
    if path:
        return _through_names(classes, side, numbers, path, votes)
    if table is None:
        raise FormatError(
            f"{side.source} numbers its classes ({examples(sorted(numbers))}) and the "
            f"truth names them ({examples(classes.names.values())}); pass the names that the "
            "numbers index with --detection-names"
        )
    ids, labels = table_ids(side, numbers, table, votes), dict(table.labels)
    # An id below zero takes the next free label, so it comes last.
    for id_ in sorted(set(ids) - set(labels), reverse=True):
        labels[id_] = classes.add(side, id_ if id_ in LABELS else None, str(id_))
    return [labels[id_] for id_ in ids]


def _through_names(
    classes: ClassTable, side: Annotations, numbers: list[int], path: Path, votes: Votes
) -> list[int]:
    names = read_names(path)
    labels = classes.by_name(side, list(names.values()), strict=False)
    shared = side.format not in ("coco", "ultralytics")
    table = IdTable(dict(zip(names, labels, strict=True)), str(path), True, shared)
    ids = table_ids(side, numbers, table, votes)
    unnamed = [n for n, id_ in zip(numbers, ids, strict=True) if id_ not in names]
    odd = int(side.boxes_per_category()[np.isin(numbers, unnamed)].sum())
    if not are_strays(odd, len(side.boxes) - odd):
        raise FormatError(
            f"{side.source} has class numbers that {path} does not name: "
            f"{examples(unnamed)}; check --class-offset"
        )
    return classes.by_name(side, [names.get(id_, str(id_)) for id_ in ids])


def _numbers(side: Annotations) -> list[int] | None:
    """A side's class numbers, if it has no names for them."""
    if any(category.name for category in side.categories):
        return None
    return [category.id for category in side.categories if category.id is not None]


def _has_ids(side: Annotations) -> bool:
    return all(category.id is not None for category in side.categories)


def _names_option(side: Annotations) -> Path | None:
    source = side.source
    path = (source.use("detection_names") if source.scored else None) or source.use("names")
    return Path(path) if path else None

"""Open Images' image-level labels and hierarchy of classes, which add to a side that was read."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from boxscore.formats.annotations import Annotations, Category, Image
from boxscore.formats.class_names import class_name
from boxscore.formats.errors import FormatError, counted, examples, shown
from boxscore.formats.files import File
from boxscore.formats.image_names import folders_and_stem
from boxscore.formats.readers.json_documents import read_json
from boxscore.formats.values import text_of
from boxscore.model.ragged import bounds_of, rows_of

Relatives = Mapping[str, list[str]]
_HEADINGS = ("ImageID", "LabelName", "Confidence")


def apply_labels_and_hierarchy(side: Annotations) -> None:
    source, options = side.source, side.source.options
    ancestors: Relatives = {}
    if options.hierarchy and (not source.scored or source.use("expand_detections")):
        ancestors = _read_hierarchy(File(Path(source.use("hierarchy"))))
        _copy_to_ancestors(side, ancestors)
    if options.image_labels and not source.scored:
        _attach_labels(side, File(Path(source.use("image_labels"))), ancestors)


def _read_hierarchy(file: File) -> Relatives:
    """Each class's ancestors, but for the root. A class may stand in several places."""
    root, ancestors = read_json(file), defaultdict[str, set[str]](set)

    def children(node: Any) -> list[Any]:
        found = node.get("Subcategory", []) if isinstance(node, dict) else None
        if not isinstance(found, list) or not isinstance(node.get("LabelName"), str):
            raise FormatError(
                f'{file}: each class needs a "LabelName", and may list a "Subcategory"'
            )
        return found

    waiting: list[tuple[Any, tuple[str, ...]]] = [(node, ()) for node in children(root)]
    while waiting:
        node, above = waiting.pop()
        below, name = children(node), class_name(node["LabelName"])
        ancestors[name].update(above)
        waiting += [(child, (*above, name)) for child in below]
    return {name: sorted(above - {name}) for name, above in sorted(ancestors.items())}


def _copy_to_ancestors(side: Annotations, ancestors: Relatives) -> None:
    names = [category.name or str(category.id) for category in side.categories]
    if unknown := [name for name in names if name not in ancestors]:
        if len(unknown) == len(names):
            raise FormatError(f"--hierarchy has no class of {side.source}: {examples(unknown)}")
        side.source.note(f"the hierarchy lacks classes of {side.source}: {examples(unknown)}")
    position = {name: n for n, name in enumerate(dict.fromkeys([*names, *ancestors]))}
    families = [[position[one] for one in (name, *ancestors.get(name, ()))] for name in names]
    sizes = np.array([len(family) for family in families], np.intp)
    copies = sizes[side.category]
    members = np.array([member for family in families for member in family], np.intp)
    categories = members[rows_of(bounds_of(sizes)[side.category], copies)]
    side.keep(np.arange(len(copies)).repeat(copies))
    side.category, side.categories = categories, [Category(name=name) for name in position]
    side.lists_categories = not side.source.scored
    if side.source.scored:
        side.drop_unused_categories()
    added = counted(len(categories) - len(copies), "copy", "copies")
    side.source.note(f"the hierarchy adds {added} of the boxes of {side.source} to wider classes")


def _labels(file: File) -> Iterable[tuple[str, str, bool]]:
    """An image, a class, and whether that is present."""
    rows = csv.DictReader(file.text().splitlines())
    try:
        if not set(_HEADINGS) <= set(rows.fieldnames or ()):
            raise FormatError(f"{file}: image-level labels need the columns {', '.join(_HEADINGS)}")
        for row in rows:
            image, name, confidence = (text_of(row[heading]) for heading in _HEADINGS)
            if confidence not in ("0", "1", "0.0", "1.0"):
                place = f"{file}, line {rows.line_num}"
                raise FormatError(f"{place}: the confidence is {shown(confidence)}; use 0 or 1")
            yield image, class_name(name), confidence.startswith("1")
    except csv.Error as error:
        raise FormatError(f"{file}, line {rows.line_num}: {error}") from None


def _attach_labels(side: Annotations, file: File, ancestors: Relatives) -> None:
    """What is present is so for each wider class, and what is absent for each narrower one."""
    descendants, verified = defaultdict(list), defaultdict[str, set[str]](set)
    for name, above in ancestors.items():
        for ancestor in above:
            descendants[ancestor].append(name)
    keys: dict[str, str] = {}
    for image_id, name, is_present in _labels(file):
        if image_id not in keys:
            keys[image_id] = _key(Image(image_id))
        relatives = (ancestors if is_present else descendants).get(name, ())
        verified[keys[image_id]].update((name, *relatives))

    known = set(map(_key, side.images))
    if known.isdisjoint(verified):
        raise FormatError(
            f"{file} labels none of the images of {side.source}: {examples(verified)}"
        )
    is_numbered = all(type(image.id) is int for image in side.images)
    for new in {key: image_id for image_id, key in keys.items() if key not in known}.values():
        by_id = Image(int(new) if is_numbered and new.isdecimal() else new)
        side.images.append(Image(name=new) if side.images[0].id is None else by_id)
    side.images = [
        image._replace(
            verified=tuple(Category(name=n) for n in sorted(verified.get(_key(image), ())))
        )
        for image in side.images
    ]


def _key(image: Image) -> str:
    """A table reads an id of digits alone as a number, which has no leading zeros."""
    return folders_and_stem(image if image.id is None else Image(image.id))

"""COCO JSON: ground truth, and results as a list, as JSON Lines or as a whole data set."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import msgspec
import numpy as np

from boxscore.formats import shapes
from boxscore.formats.annotations import Annotations, Category, Image, image_size
from boxscore.formats.class_names import class_name
from boxscore.formats.errors import BadBox, FormatError, counted, examples, shown
from boxscore.formats.files import File
from boxscore.formats.readers import json_documents as documents
from boxscore.formats.readers.assembly import Box, BoxList
from boxscore.formats.readers.coco_columns import Records, image_id, plain_records
from boxscore.formats.readers.coco_shapes import geometry_shown, outline_of
from boxscore.formats.readers.json_documents import Preview, Record
from boxscore.formats.readers.reader import Reader
from boxscore.formats.source import Source
from boxscore.formats.values import Indices, finite_numbers, text_of, whole_number

_TOP_KEYS = {"annotations", "categories", "info", "licenses", "type"}
_LVIS_LISTS = ("neg_category_ids", "not_exhaustive_category_ids")
_RESULT_KEYS = (
    ("image_id", "file_name"),
    ("category_id", "category_name"),
    ("bbox", "segmentation", "keypoints", "poly", "rbox", "obb"),
)


def _accepts(source: Source, preview: Preview) -> bool:
    if preview.records is None:
        return "images" in preview.keys or {"annotations"} <= preview.keys <= _TOP_KEYS
    return not preview.records or preview.has_record_with(*_RESULT_KEYS)


def _read(source: Source, files: list[File]) -> Annotations:
    (file,) = files
    is_object = file.head.lstrip().startswith(b"{") and not documents.is_lines(file)
    if not source.scored and not is_object:
        _refuse_results(file)
    side, images, categories = plain_records(source, file) or _any_records(source, file)
    is_unknown = side.boxless is not None and source.geometry == "mask"  # see `fill_boxes`
    side.normalized = False if is_unknown else None
    side.lists_images = bool(images)
    # Ultralytics' results name their images, and number classes by a rule of their own.
    named = source.scored and not images and any(image.name for image in side.images)
    side.format = "ultralytics" if named else "coco"
    side.numberings = frozenset({side.format})
    if images:
        _attach_images(side, _entries(images, "images", file), f'{file}, "images"')
    if categories:
        _attach_categories(side, _entries(categories, "categories", file), f'{file}, "categories"')
    return side


def _refuse_results(file: File) -> None:
    if documents.preview(file).has_record_with(("score",)):
        raise FormatError(
            f'{file}: this is a list of results, not COCO ground truth with "images" and '
            '"annotations"; the truth comes first, then the detections'
        )


def _any_records(source: Source, file: File) -> Records:
    tables: Record = {}
    records: Iterable[tuple[str, Record]]
    if documents.is_lines(file):
        records = documents.read_records(source, file, "annotation")
    else:
        listed = documents.read_json(file)
        if isinstance(listed, dict):
            tables, listed = listed, listed.get("annotations")
        if not isinstance(listed, list):
            raise FormatError(f'{file}: COCO JSON needs a list of "annotations", and this has none')
        records = documents.objects_in(source, listed, file, "annotation")
    images: dict[Image, int] = {}
    boxes, enclosed = BoxList(source), Counter[str]()
    first, turned = None, 0
    for place, record in records:
        first = first or record
        turned += type(own := record.get("attributes")) is dict and bool(own.get("rotation"))
        try:
            image = images.setdefault(_image(record), len(images))
        except BadBox as fault:
            source.reject(f"{place}: {fault}")
        else:
            boxes.add(place, image, _box, record, enclosed, source)
    for shape, count in enclosed.items():
        shapes.note_enclosed(source, count, shape)
    if turned and source.geometry == "box":
        source.note(
            f"{source} has {counted(turned, 'box', 'boxes')} with CVAT's rotation, which is left "
            "out as pycocotools leaves it; --geometry oriented reads it"
        )
    side = boxes.assemble(list(images), ("xywh",))
    side.holds = geometry_shown(msgspec.json.encode(first))
    return Records(side, tables.get("images"), tables.get("categories"))


def _image(record: Record) -> Image:
    id_, name = record.get("image_id"), text_of(record.get("file_name")) or None
    if id_ is None and name is None:
        raise BadBox('there is no "image_id"')
    return Image(None if id_ is None else image_id(id_), name, file_name=name)


def _box(record: Record, enclosed: Counter[str], source: Source) -> Box:
    geometry = source.geometry
    # CVAT keeps a shape's own fields under "attributes".
    if isinstance(record.get("attributes"), dict):
        record = record["attributes"] | record
    outline: Any = None if geometry == "box" else outline_of(record, geometry)
    is_disowned = (
        geometry == "keypoints" and record.get("num_keypoints") == 0 and any(outline[2::3])
    )
    if not (box := record.get("bbox")):
        shape, (left, top, right, bottom) = _other_shape(record, source.scored)
        box = [left, top, right - left, bottom - top]
        enclosed[shape] += 1
    return Box(
        label=record.get("category_id", record.get("category_name")),
        coordinates=documents.four_numbers(box, "bbox"),
        score=record.get("score", record.get("confidence")),
        difficult=record.get("ignore") or record.get("difficult") or is_disowned,
        crowd=record.get("iscrowd"),
        area=record.get("area"),
        outline=outline,
        is_boxless=not record.get("bbox"),
    )


def _other_shape(record: Record, is_detection: bool) -> tuple[str, shapes.Corners]:
    """What stands in for a missing "bbox", and the box around it."""
    match record:
        case {"segmentation": dict(mask)} if mask:
            return "mask", shapes.mask_box(mask)
        case {"segmentation": [list(), *_] as rings} if all(type(ring) is list for ring in rings):
            return "polygon", shapes.polygon_box([value for ring in rings for value in ring])
        case {"poly": list(corners)}:
            return "oriented shape", shapes.polygon_box(corners)
        case {"rbox": [_, _, _, _, _] as turned} | {"obb": [_, _, _, _, _] as turned}:
            return "oriented shape", shapes.turned_box(*finite_numbers(turned))
        case {"keypoints": [_, *_] as triples} if len(triples) % 3 == 0:
            points = np.reshape(finite_numbers(triples), (-1, 3))
            places = points[(points[:, 2] > 0) | is_detection, :2].ravel().tolist()
            return "pose", shapes.polygon_box(places * 2 or [0] * 4)
    raise BadBox('there is no "bbox", and no other shape to take one from')


def _entries(table: Any, key: str, file: File) -> list[Record]:
    if not isinstance(table, list) or not all(type(row) is dict and "id" in row for row in table):
        raise FormatError(f'{file}: "{key}" must be a list of objects that each have an "id"')
    return table


def _classes_in(entry: Record, key: str, place: str) -> tuple[Category, ...]:
    ids = entry.get(key) or []
    if not isinstance(ids, list) or not all(type(id_) is int for id_ in ids):
        raise FormatError(f'{place}: "{key}" must be a list of class ids, not {shown(ids)}')
    return tuple(map(Category, ids))


def _attach_images(side: Annotations, entries: list[Record], place: str) -> None:
    table: dict[str, Image] = {}
    for entry in entries:
        # LVIS has only the address.
        file_name = text_of(entry.get("file_name")) or None
        name = file_name or text_of(entry.get("coco_url")) or None
        size = image_size(entry.get("width"), entry.get("height"), place)
        video = text_of(entry["video_id"]) or None if "video_id" in entry else None
        try:
            id_ = image_id(entry["id"])
        except BadBox as fault:
            raise FormatError(f"{place}: {fault}") from None
        image = Image(id_, name, size, None, file_name or (name and name.rpartition("/")[2]), video)
        if not entry.keys().isdisjoint(_LVIS_LISTS):
            verified, partly = (_classes_in(entry, key, place) for key in _LVIS_LISTS)
            image = image._replace(verified=verified, not_exhaustive=partly)
        if table.setdefault(str(id_), image) != image:
            raise FormatError(f"{place}: two different images have the id {shown(id_)}")
    if repeats := len(entries) - len(table):
        side.source.note(f"{place} repeats {repeats} of its entries; each image counts once")
    position = {id_: n for n, id_ in enumerate(table)}
    if any(image.id is None for image in side.images):  # Records that give only a file name.
        position |= {f"/{image.name}": n for n, image in enumerate(table.values())}
    used = [f"/{image.name}" if image.id is None else image.id for image in side.images]
    found = _look_up(side, "image", used, position, place)
    side.images, side.image = list(table.values()), found


def _attach_categories(side: Annotations, entries: list[Record], place: str) -> None:
    table: dict[str, Category] = {}
    for entry in entries:
        id_, name = whole_number(entry["id"]), class_name(entry.get("name")) or None
        key = class_name(entry["id"]) if id_ is None else str(id_)
        if not key:
            raise FormatError(f"{place}: the id {shown(entry['id'])} is not a number or a name")
        category = Category(id_, name or (key if id_ is None else None))
        if table.setdefault(key, category) != category:
            raise FormatError(f"{place}: two different classes have the id {shown(entry['id'])}")
        if entry.get("frequency") in ("r", "c", "f"):
            side.frequencies[category] = entry["frequency"]
    if side.source.geometry == "keypoints":
        side.source.sigmas = _sigmas_in(entries, place) or side.source.sigmas
    if side.frequencies and not side.source.scored:
        side.source.note(
            f"{side.source} has LVIS's labels of whole images, which only --protocol lvis uses"
        )
    position = {category.name or "": n for n, category in enumerate(table.values())}
    if any(category.id is not None for category in side.categories):
        position.clear()  # A name made of digits must not stand in for a missing id.
    position |= {key: n for n, key in enumerate(table)}
    used = [category.name or category.id for category in side.categories]
    found = _look_up(side, "category", used, position, place)
    side.categories, side.category, side.lists_categories = list(table.values()), found, True


def _sigmas_in(categories: list[Record], place: str) -> list[float] | None:
    first, *others = [entry["sigmas"] for entry in categories if entry.get("sigmas")] or [[]]
    are_numbers = type(first) is list and all(type(one) in (int, float) for one in first)
    if not are_numbers or any(other != first for other in others):
        raise FormatError(f'{place}: "sigmas" must be one list of numbers for every class')
    return first or None


def _look_up(
    side: Annotations, column: str, used: list[Any], position: dict[str, int], place: str
) -> Indices:
    """Each box's position in a table of the file. A box whose key is not there is rejected."""
    found = np.array([position.get(str(key), -1) for key in used], np.intp)
    if unlisted := [key for key, n in zip(used, found, strict=True) if n < 0]:
        fault = f"{place} lacks ids that annotations use: {examples(unlisted)}"
        side.reject(found[getattr(side, column)] < 0, lambda _: fault)
    positions: Indices = found[getattr(side, column)]
    return positions


READERS = (Reader("coco", _accepts, _read),)

"""Hugging Face image folders and data sets: a record an image, its boxes under "objects"."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from boxscore.formats.annotations import Annotations, Image, image_size
from boxscore.formats.class_names import class_name, name_categories
from boxscore.formats.errors import BadBox
from boxscore.formats.files import File
from boxscore.formats.image_names import is_plain_integer
from boxscore.formats.options import BOX_FORMATS
from boxscore.formats.readers import json_documents as documents
from boxscore.formats.readers.assembly import Box, BoxList
from boxscore.formats.readers.json_documents import PARSE_ERRORS, Preview, Record
from boxscore.formats.readers.reader import Reader, Spread, refuse_second_file
from boxscore.formats.source import Source
from boxscore.formats.values import text_of

# What each part of a box may be called, best first.
_KEYS = {
    "bbox": ("bbox", "bboxes", "boxes", "box"),
    "class": (
        *("category_name", "category", "categories", "label", "labels", "class", "classes"),
        *("category_id", "category_ids", "class_labels"),
    ),
    "score": ("score", "scores", "confidence"),
    "difficult": ("difficult", "ignore"),
    "crowd": ("iscrowd", "is_crowd"),
    "area": ("area", "areas"),
}


def _accepts(source: Source, preview: Preview) -> bool:
    return preview.has_record_with(("objects",), ("file_name", "image_id"))


def _read(source: Source, files: list[File]) -> Annotations:
    return read_images(source, [(f, documents.read_records(source, f, "image")) for f in files])


def read_images(
    source: Source, parts: list[tuple[File, Iterable[tuple[str, Record]]]]
) -> Annotations:
    """From each file's records and their places, whatever kind of file held them."""
    images: dict[Image, int] = {}
    origins: dict[str | None, File] = {}
    boxes, pictures = BoxList(source), {}
    for file, records in parts:
        # A metadata file names the pictures from its own folder.
        is_metadata = Path(file.stem).name == "metadata"
        folder = file.name[: file.name.rfind("/") + 1] if is_metadata else ""
        for place, record in records:
            try:
                image, objects = _image(record, folder, place), list(_objects(record))
            except BadBox as fault:
                source.reject(f"{place}: {fault}")
                continue
            if image.name:
                refuse_second_file(origins, image, file)
            if image.name and is_metadata and ".." not in Path(image.name).parts:
                pictures[image.name] = str(Path(file.path).parent / image.name[len(folder) :])
            position = images.setdefault(image, len(images))
            for n, fields in enumerate(objects, start=1):
                boxes.add(f"{place}, object {n}", position, _box, fields)
    side = boxes.assemble(list(images), BOX_FORMATS)
    side.format, side.customary_box_format, side.normalized = "huggingface", "xywh", None
    side.numberings, side.pictures = frozenset({"table", "coco"}), pictures
    return side


def name_by_features(side: Annotations, metadata: bytes) -> None:
    """A data set's Parquet files name the numbers of a ClassLabel in their metadata."""
    try:
        objects = _item_of(json.loads(metadata)["info"]["features"]["objects"])
        names = dict(enumerate(map(class_name, _item_of(_parts(objects)["class"])["names"])))
    except (*PARSE_ERRORS, LookupError, TypeError, AttributeError):  # it has no such feature
        return
    if names and not side.source.options.names and not any(c.name for c in side.categories):
        name_categories(side, names, f"the metadata of {side.source}")


def _item_of(feature: Any) -> Any:
    """Lists are spelled in two ways."""
    return feature[0] if type(feature) is list else feature.get("feature", feature)


def _image(record: Record, folder: str, place: str) -> Image:
    picture = record.get("image")
    name = text_of(
        record.get("file_name") or (picture.get("path") if type(picture) is dict else picture)
    )
    id_ = text_of(record.get("image_id"))
    if not name and not id_:
        raise BadBox('there is no "file_name" or "image_id"')
    return Image(
        id=int(id_) if is_plain_integer(id_) else id_ or None,
        name=folder + name if name else None,
        size=image_size(record.get("width"), record.get("height"), place),
        file_name=folder + name if name else None,
    )


def _objects(record: Record) -> Iterator[Record]:
    """They come as a list of objects, or as an object of lists. A CSV file holds either as JSON."""
    objects = record.get("objects") or []
    if isinstance(objects, str):
        try:
            objects = json.loads(objects)
        except PARSE_ERRORS:
            raise BadBox('"objects" is not valid JSON') from None
    if type(objects) is list and all(type(item) is dict for item in objects):
        yield from map(_parts, objects)
        return
    columns = _parts(objects) if type(objects) is dict else {}
    if type(objects) is dict and all(column is None for column in objects.values()):
        return
    if "bbox" not in columns or not all(
        type(column) is list and len(column) == len(columns["bbox"]) for column in columns.values()
    ):
        raise BadBox('"objects" must hold a list of "bbox", and as many of "categories"')
    for values in zip(*columns.values(), strict=True):
        yield dict(zip(columns, values, strict=True))


def _parts(record: Record) -> dict[str, Any]:
    found = {part: [record.get(key) for key in keys] for part, keys in _KEYS.items()}
    return {part: one for part, values in found.items() for one in values[::-1] if one is not None}


def _box(fields: Record) -> Box:
    details = map(fields.get, ("score", "difficult", "crowd", "area"))
    return Box(fields.get("class"), documents.four_numbers(fields.get("bbox"), "bbox"), *details)


READERS = (Reader("huggingface", _accepts, _read, Spread.PARTS),)

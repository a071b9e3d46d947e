"""Apple's Create ML: a list of images, each with boxes given by centre and size in pixels."""

from boxscore.formats.annotations import Annotations, Image
from boxscore.formats.files import File
from boxscore.formats.readers import json_documents as documents
from boxscore.formats.readers.assembly import Box, BoxList
from boxscore.formats.readers.json_documents import Preview, Record
from boxscore.formats.readers.reader import Reader, Spread, refuse_second_file
from boxscore.formats.source import Source
from boxscore.formats.values import text_of

_IMAGE_KEYS = ("image", "imagefilename", "imageFilename")
_BOXES_KEYS = ("annotations", "annotation")


def _accepts(source: Source, preview: Preview) -> bool:
    listed = [_first_of(record, _BOXES_KEYS) for record in preview.records or ()]
    boxes = [box for some in listed if type(some) is list for box in some]
    has_coordinates = any(type(box) is dict and "coordinates" in box for box in boxes)
    return preview.has_record_with(_IMAGE_KEYS, _BOXES_KEYS) and (has_coordinates or not boxes)


def _read(source: Source, files: list[File]) -> Annotations:
    images: dict[Image, int] = {}
    origins: dict[str | None, File] = {}
    boxes = BoxList(source)
    for file in files:
        folder = file.name[: file.name.rfind("/") + 1]
        for place, record in documents.read_records(source, file, "image"):
            if not (name := text_of(_first_of(record, _IMAGE_KEYS))):
                source.reject(f'{place}: there is no "image"')
                continue
            image = Image(name=folder + name, file_name=folder + name)
            refuse_second_file(origins, image, file)
            position = images.setdefault(image, len(images))
            for at, box in documents.objects_in(
                source, _first_of(record, _BOXES_KEYS), place, "box"
            ):
                boxes.add(at, position, _box, box)
    return boxes.assemble(list(images), ("cxcywh",))


def _first_of(record: Record, keys: tuple[str, ...]) -> object:
    return next((record[key] for key in keys if key in record), None)


def _box(record: Record) -> Box:
    coordinates = documents.member(record, "coordinates")
    values = [coordinates.get(key) for key in ("x", "y", "width", "height")]
    return Box(record.get("label"), values, _first_of(record, ("confidence", "score")))


READERS = (Reader("createml", _accepts, _read, Spread.PARTS),)

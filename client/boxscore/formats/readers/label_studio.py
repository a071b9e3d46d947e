"""Label Studio's own JSON and JSON-MIN. Its coordinates are percentages of the image."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from boxscore.formats import shapes
from boxscore.formats.annotations import Annotations, Image, Size, image_size
from boxscore.formats.errors import BadBox, FormatError, counted, examples, shown
from boxscore.formats.files import IMAGE_SUFFIXES, File, suffix
from boxscore.formats.options import flag
from boxscore.formats.readers import json_documents as documents
from boxscore.formats.readers.assembly import Box, BoxList
from boxscore.formats.readers.json_documents import Preview, Record
from boxscore.formats.readers.reader import Reader, Spread, refuse_second_file
from boxscore.formats.source import Source
from boxscore.formats.values import finite_numbers, text_of

_ATTEMPTS = ("annotations", "completions", "predictions")
_LABEL_KEYS = ("rectanglelabels", "polygonlabels", "ellipselabels", "labels")
_LOCAL_FILE = re.compile(r"/data/local-files/?\?d=")
# An uploaded file gets a random prefix.
_UPLOAD_PREFIX = re.compile(r"^(.*/)?[0-9a-f]{8}-")
_PERCENT = 100


def _accepts(source: Source, preview: Preview) -> bool:
    if "data" in preview.keys and not preview.keys.isdisjoint(_ATTEMPTS):
        return True
    return preview.has_record_with(("data",), _ATTEMPTS) or any(
        "annotation_id" in record or any(_minimal_regions(record))
        for record in preview.records or ()
    )


def _read(source: Source, files: list[File]) -> Annotations:
    origins: dict[str | None, File] = {}
    attempts: dict[Image, list[tuple[str, Record]]] = {}
    for file in files:
        for place, task in documents.read_records(source, file, "task"):
            if (image := _image(task, place)) is None:
                source.reject(f"{place}: the task names no image")
                continue
            refuse_second_file(origins, image, file)
            attempts.setdefault(image, []).extend(_attempts(source, task, place))

    images: list[Image] = []
    boxes, skipped = BoxList(source), Counter[str]()
    for image, chosen in _choose(source, attempts).items():
        size = None
        for place, region in _regions(source, *chosen) if chosen else ():
            size = (
                image_size(region.get("original_width"), region.get("original_height"), place)
                or size
            )
            if region["value"].keys().isdisjoint(("height", "radiusX", "points")):
                skipped[text_of(region.get("type")) or "other"] += 1
            else:
                boxes.add(place, len(images), _box, region, size)
        images.append(image._replace(size=size))
    for kind, count in skipped.items():
        source.note(f"left out {counted(count, 'result')} of the type {shown(kind)} in {source}")
    side = boxes.assemble(images, ("xyxy",))
    side.normalized = True
    return side


def _image(task: Record, place: str) -> Image | None:
    data = task["data"] if type(task.get("data")) is dict else task
    paths = {key: _path(value) for key, value in data.items() if isinstance(value, str)}
    pictures = {key: path for key, path in paths.items() if suffix(path) in IMAGE_SUFFIXES}
    if not (name := paths.get("image") or next(iter(pictures.values()), "")):
        return None
    others = [key for key, path in pictures.items() if not name.endswith(path.rpartition("/")[2])]
    targets = _targets(task) if others else set()
    if others and ("image" not in paths or len(targets) > 1 or not targets.isdisjoint(others)):
        raise FormatError(
            f"{place}: the task has several pictures ({examples(pictures)}); "
            'keep one, or call the one that the shapes are on "image"'
        )
    return Image(name=name, alias=_UPLOAD_PREFIX.sub("", name), file_name=name.rpartition("/")[2])


def _targets(task: Record) -> set[str]:
    """The names of the views that its shapes were drawn on."""
    attempts = [one for key in _ATTEMPTS if type(task.get(key)) is list for one in task[key]]
    listed = [attempt.get("result") for attempt in attempts if type(attempt) is dict]
    return {
        text_of(result.get("to_name"))
        for results in listed
        if type(results) is list
        for result in results
        if type(result) is dict and "original_width" in result
    }


def _path(address: str) -> str:
    if local := _LOCAL_FILE.search(address):
        return unquote(address[local.end() :])
    is_address = address.startswith(("http://", "https://", "/data/"))
    return unquote(address.partition("?")[0]) if is_address else address


def _attempts(source: Source, task: Record, place: str) -> Iterator[tuple[str, Record]]:
    """A task's predictions, or its annotations that were not cancelled."""
    if type(task.get("data")) is not dict:  # JSON-MIN has a record for each annotation.
        if "annotation_id" in task or any(_minimal_regions(task)):
            regions = [region | {"value": region} for region in _minimal_regions(task)]
            yield place, {"completed_by": task.get("annotator"), "result": regions}
        return
    listed = (
        task.get("predictions")
        if source.scored
        else task.get("annotations", task.get("completions"))
    )
    if source.scored and type(listed) is list and any(type(item) is int for item in listed):
        raise FormatError(
            f"{place}: the predictions are only ids; export a snapshot that includes them"
        )
    noun = "prediction" if source.scored else "annotation"
    for at, attempt in documents.objects_in(source, listed, place, noun):
        if not attempt.get("was_cancelled"):
            yield at, attempt


def _minimal_regions(task: Record) -> Iterator[Record]:
    for listed in task.values():
        if type(listed) is list:
            yield from (item for item in listed if type(item) is dict and "original_width" in item)


def _choose(
    source: Source, attempts: dict[Image, list[tuple[str, Record]]]
) -> dict[Image, tuple[str, Record] | None]:
    """Each image's one annotation or prediction. An image that nobody annotated is not truth."""
    option, key = ("model_version",) * 2 if source.scored else ("annotator", "completed_by")
    wanted = source.use(option)
    chosen: dict[Image, tuple[str, Record] | None] = {}
    for image, listed in attempts.items():
        if wanted is not None:
            listed = [(at, one) for at, one in listed if str(wanted) in _authors(one.get(key))]
        listed = [(at, one) for at, one in listed if one.get("ground_truth")] or listed
        if len(listed) > 1:
            authors = examples(_authors(one.get(key))[0] for _, one in listed)
            advice = "delete all but one" if wanted else f"choose with {flag(option)}"
            raise FormatError(
                f"{listed[1][0]}: {shown(image.name)} has {len(listed)} sets of boxes, "
                f"by {authors}; {advice}"
            )
        if listed or source.scored:
            chosen[image] = listed[0] if listed else None
    if wanted is not None and not any(chosen.values()):
        raise FormatError(f"{source} holds nothing by {shown(wanted)}; check {flag(option)}")
    if unlabelled := [image.name for image in attempts if image not in chosen]:
        tasks = counted(len(unlabelled), "task")
        source.note(f"left out {tasks} with no annotation in {source}: {examples(unlabelled)}")
    return chosen


def _authors(author: Any) -> list[str]:
    """An id or a version; a user that is written out in full answers to the address too."""
    return (
        [text_of(author.get(key)) for key in ("id", "email")]
        if type(author) is dict
        else [text_of(author)]
    )


def _regions(source: Source, place: str, attempt: Record) -> list[tuple[str, Record]]:
    """A shape and its labels may be separate results that share an id."""
    regions: dict[str, tuple[str, Record]] = {}
    for at, result in documents.objects_in(source, attempt.get("result"), place, "result"):
        value = result["value"] if type(result.get("value")) is dict else {}
        key = text_of(result.get("id")) or at
        if key in regions and regions[key][1].get("type") == result.get("type"):
            key = at  # Imported predictions often repeat an id.
        _, region = regions.setdefault(key, (at, {"score": attempt.get("score")} | result))
        region["value"] = value | (region["value"] if type(region.get("value")) is dict else {})
    return list(regions.values())


def _box(region: Record, size: Size | None) -> Box:
    value = region["value"]
    labels = next((value[key] for key in _LABEL_KEYS if value.get(key)), [None])
    if type(labels) is not list or len(labels) != 1:
        raise BadBox(f"the labels are {shown(labels)}; a box has one class")
    corners = shapes.points_box(value["points"]) if "points" in value else _corners(value, size)
    fractions = [percent / _PERCENT for percent in corners]
    return Box(labels[0], fractions, value.get("score", region["score"]))


def _corners(value: Record, size: Size | None) -> shapes.Corners:
    is_ellipse = "radiusX" in value
    keys = ("x", "y", "radiusX", "radiusY") if is_ellipse else ("x", "y", "width", "height")
    x, y, across, down, degrees = finite_numbers(
        [*map(value.get, keys), value.get("rotation") or 0]
    )
    if not degrees and not is_ellipse:
        return [x, y, x + across, y + down]
    if degrees and size is None:
        raise BadBox('a turned shape needs "original_width" and "original_height"')
    # Turn in units that are as long across as down.
    aspect, radians = size[0] / size[1] if size else 1, math.radians(degrees)
    x, across = x * aspect, across * aspect
    if is_ellipse:
        left, top, right, bottom = shapes.ellipse_box(x, y, across, down, radians)
    else:  # A rectangle turns about its top left corner.
        cos, sin = math.cos(radians), math.sin(radians)
        centre = x + (across * cos - down * sin) / 2, y + (across * sin + down * cos) / 2
        left, top, right, bottom = shapes.turned_box(*centre, across, down, radians)
    return [left / aspect, top, right / aspect, bottom]


READERS = (Reader("label-studio", _accepts, _read, Spread.PARTS),)

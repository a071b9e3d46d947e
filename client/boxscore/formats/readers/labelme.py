"""LabelMe: one JSON file an image."""

import base64
import io
import math
from collections import Counter
from typing import Any

import numpy as np

from boxscore.formats import outlines, shapes
from boxscore.formats.annotations import Annotations, Image, Size, image_size
from boxscore.formats.class_names import class_name
from boxscore.formats.errors import BadBox, FormatError, shown
from boxscore.formats.files import File
from boxscore.formats.readers.assembly import Box, BoxList
from boxscore.formats.readers.json_documents import Preview, Record, objects_in, read_json
from boxscore.formats.readers.reader import Reader, Spread
from boxscore.formats.source import Source
from boxscore.formats.values import finite_numbers, text_of

_NO_AREA = ("point", "points", "line", "linestrip")
_VISIBLE = 2  # COCO's flag; LabelMe does not say which points are hidden


def _accepts(source: Source, preview: Preview) -> bool:
    return "shapes" in preview.keys


def _read(source: Source, files: list[File]) -> Annotations:
    names = _keypoint_names(source) if source.geometry == "keypoints" else None
    images: list[Image] = []
    boxes, skipped = BoxList(source), Counter[str]()
    has_polygons = False
    for file in files:
        document = read_json(file)
        if not isinstance(document, dict) or not isinstance(document.get("shapes"), list):
            raise FormatError(f'{file}: there is no list of "shapes", so this is not LabelMe')
        size = image_size(document.get("imageWidth"), document.get("imageHeight"), file)
        placed = []
        for place, shape in objects_in(source, document["shapes"], file, "shape"):
            if (kind := shape.get("shape_type")) in _NO_AREA and not (names and kind == "point"):
                skipped[kind] += 1
            else:
                placed.append((place, shape))
                has_polygons |= shape.get("shape_type", "polygon") in ("polygon", "mask")
        for place, parts in _instances(placed, source.geometry):
            if names:
                boxes.add(place, len(images), _pose, parts, names)
            else:
                boxes.add(place, len(images), _instance, parts, source.geometry, size)
        picture = text_of(document.get("imagePath")) or None
        images.append(Image(name=file.stem, size=size, alias=picture, file_name=picture))
    for kind, count in skipped.items():
        source.note(f"left out {count} {kind} shapes in {source}")
    side = boxes.assemble(images, ("xyxy",))
    side.holds = "mask" if has_polygons else None
    return side


def _keypoint_names(source: Source) -> list[str]:
    names = [class_name(name) for name in (source.use("keypoint_names") or "").split(",")]
    if not all(names) or len(set(names)) < len(names):
        raise FormatError(
            f"{source}: LabelMe does not say in what order a pose's points go; "
            "list their labels, each once, as in --keypoint-names nose,left_eye,right_eye"
        )
    return names


def _instances(placed: list[tuple[str, Record]], geometry: str) -> list[tuple[str, list[Record]]]:
    """The shapes of each object, and the place of its first."""
    # If some points have no group, all that has none is one pose.
    has_loose_points = any(_is_point(s) and s.get("group_id") is None for _, s in placed)
    instances: dict[object, tuple[str, list[Record]]] = {}
    for place, shape in placed:
        group = shape.get("group_id")
        key: object = place
        if geometry == "keypoints" and (group is not None or has_loose_points):
            key = str(group)
        elif geometry == "mask" and group is not None:
            key = str(shape.get("label")), str(group)
        instances.setdefault(key, (place, []))[1].append(shape)
    return list(instances.values())


def _is_point(shape: Record) -> bool:
    return shape.get("shape_type") == "point"


def _pose(parts: list[Record], names: list[str]) -> Box:
    """Points, and the one other shape of their group, which gives the class and the box."""
    if len(bodies := [part for part in parts if not _is_point(part)]) != 1:
        raise BadBox(f"a pose's group_id must hold one rectangle or polygon, not {len(bodies)}")
    points: dict[str, list[float]] = {}
    for part in filter(_is_point, parts):
        if (name := class_name(part.get("label"))) not in names:
            raise BadBox(f"the point {shown(name)} is not in --keypoint-names")
        if name in points:
            raise BadBox(f"the pose has two points called {shown(name)}")
        match part.get("points"):
            case [[x, y]]:
                points[name] = [*finite_numbers([x, y]), _VISIBLE]
            case _:
                raise BadBox(f"the point {shown(name)} needs one x and one y")
    triples = [value for name in names for value in points.get(name, (0, 0, 0))]
    return _box(*bodies)._replace(outline=triples)


def _instance(parts: list[Record], geometry: str, size: Size | None) -> Box:
    box, *_ = boxes = [_box(part) for part in parts]
    if geometry == "box":
        return box
    own = [_outline(part, one, geometry, size) for part, one in zip(parts, boxes, strict=True)]
    return box._replace(
        outline=outlines.united(own) if geometry == "mask" else own[0], is_boxless=True
    )


def _outline(shape: Record, box: Box, geometry: str, size: Size | None) -> Any:
    if geometry == "mask" and shape.get("shape_type") == "mask":
        left, top, *_ = map(int, box.coordinates)
        return outlines.pasted(_painted(shape.get("mask")), left, top, size)
    return outlines.of_polygon(geometry, _ring(shape, box))


def _ring(shape: Record, box: Box) -> list[float]:
    left, top, right, bottom = box.coordinates
    if len(shape["points"]) > 2:
        return finite_numbers([value for point in shape["points"] for value in point])
    if shape.get("shape_type") == "circle":
        radius = (right - left) / 2
        return outlines.ellipse(left + radius, top + radius, radius, radius, 0)
    return outlines.upright(left, top, right, bottom)


def _painted(text: Any) -> Any:
    from PIL import Image as Pictures

    try:
        return np.array(
            Pictures.open(io.BytesIO(base64.b64decode(text)), formats=["PNG"]).convert("L")
        )
    except (TypeError, ValueError, OSError, Pictures.DecompressionBombError):
        raise BadBox('the "mask" is not a PNG picture in base64') from None


def _box(shape: Record) -> Box:
    # A rectangle's corners are in the order they were dragged.
    corners = shapes.points_box(points := shape.get("points", ""))
    if shape.get("shape_type") == "circle" and len(points) == 2:
        centre, rim = map(finite_numbers, points)
        radius = math.dist(centre, rim)
        corners = shapes.ellipse_box(centre[0], centre[1], radius, radius, 0)
    elif shape.get("shape_type") == "mask":  # Its points are its first and last pixels.
        corners[2:] = corners[2] + 1, corners[3] + 1
    own = shape["flags"] | shape if isinstance(shape.get("flags"), dict) else shape
    return Box(shape.get("label"), corners, *map(own.get, ("score", "difficult", "iscrowd")))


READERS = (Reader("labelme", _accepts, _read, Spread.NAMED_FILES),)

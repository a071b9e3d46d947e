"""CVAT's own XML, for images and for video."""

import math
from collections import Counter
from typing import Any

import numpy as np

from boxscore.formats import limits, outlines, shapes
from boxscore.formats.annotations import Annotations, Category, Image, Size, image_size
from boxscore.formats.class_names import class_name
from boxscore.formats.errors import BadBox, FormatError, counted
from boxscore.formats.files import File
from boxscore.formats.readers.assembly import Box, BoxList
from boxscore.formats.readers.reader import Reader
from boxscore.formats.readers.splits import in_chosen_split
from boxscore.formats.readers.xml_documents import Element, read_xml
from boxscore.formats.source import Source
from boxscore.formats.values import finite_numbers, whole_number
from boxscore.model.limits import MASK_SIDE

_ROOT = "annotations"
_LABELS = "meta/*/labels/label"
_ATTRIBUTES = {
    "box": ("xtl", "ytl", "xbr", "ybr"),
    "ellipse": ("cx", "cy", "rx", "ry"),
    "mask": ("left", "top", "width", "height"),
}
_UNMARKED = (None, "0", "false")  # CVAT writes every attribute, with its default
_WITH_AREA = ("polygon", *_ATTRIBUTES)

# An image's position, a label and a shape.
Shapes = list[tuple[int, str | None, Element]]


def _read(source: Source, files: list[File]) -> Annotations:
    (file,) = files
    root = read_xml(file, _ROOT)
    images, found = (
        _images(source, root, file) if root.find("image") is not None else _video(root, file)
    )
    boxes, skipped = BoxList(source), Counter[str]()
    wanted = ("skeleton",) if source.geometry == "keypoints" else _WITH_AREA
    orders = _point_orders(root)
    parts = _parts_of_masks(found) if source.geometry == "mask" else {}
    for image, label, shape in found:
        place = f"{file}, line {shape.sourceline}"
        if shape.tag not in wanted:
            skipped[shape.tag] += 1
        elif shape.tag == "skeleton":
            boxes.add(place, image, _pose, label, shape, orders.get(label))
        elif own := parts.get(shape, [shape]):
            boxes.add(place, image, _shaped_box, label, own, source.geometry, images[image].size)
    side = boxes.assemble(images, ("xyxy",))
    side.holds = next((held for _, _, shape in found if (held := _geometry_of(shape))), None)
    if all(category.name for category in side.categories):
        declared = (
            class_name(one.findtext("name"))
            for one in root.iterfind(_LABELS)
            if not one.findtext("parent")
        )
        named = [Category(name=name) for name in declared if name]
        side.categories = list(dict.fromkeys(side.categories + named))
    for tag, count in skipped.items():
        lacking = "skeleton" if source.geometry == "keypoints" else "area"
        source.note(f"left out {count} <{tag}> with no {lacking} in {file}")
    if merged := sum(not own for own in parts.values()):
        source.note(
            f"{counted(merged, 'shape')} in {file} joined another of its group and label; "
            "a box adds no pixels to a group that has other shapes"
        )
    return side


def _parts_of_masks(found: Shapes) -> dict[Element, list[Element]]:
    """As in CVAT's own COCO export, a group is one object. Its first shape has all its parts."""
    groups: dict[tuple[int, str | None, str], list[Element]] = {}
    for image, label, shape in found:
        # In a video, the track has it.
        group = shape.get("group_id") or next(shape.iterancestors()).get("group_id", "0")
        if group != "0" and shape.tag in _WITH_AREA:
            groups.setdefault((image, label, group), []).append(shape)
    return {
        shape: members if shape is members[0] else []
        for members in groups.values()
        for shape in members
    }


def _images(source: Source, root: Element, file: File) -> tuple[list[Image], Shapes]:
    elements = root.findall("image")
    chosen = in_chosen_split(source, [element.get("subset", "") for element in elements])
    images: list[Image] = []
    found: Shapes = []
    for n in np.flatnonzero(chosen).tolist():
        element = elements[n]
        name = element.get("name") or f"frame_{element.get('id', ''):0>6}"
        found += [(len(images), shape.get("label"), shape) for shape in element]
        size = image_size(element.get("width"), element.get("height"), file)
        images.append(Image(name=name, size=size, file_name=element.get("name")))
    return images, found


def _video(root: Element, file: File) -> tuple[list[Image], Shapes]:
    if len(root.findall("meta/project/tasks/task")) > 1:
        raise FormatError(f"{file} holds several videos; export one task at a time")
    tracked = []
    for track in root.findall("track"):
        for shape in track:
            if (frame := whole_number(shape.get("frame"))) is None:
                raise FormatError(f"{file}, line {shape.sourceline}: the shape has no frame number")
            marked = shape.findall("points") or [shape]  # a skeleton ends point by point
            if shape.get("outside") != "1" and any(one.get("outside") != "1" for one in marked):
                tracked.append((frame, track.get("label"), shape))
    first, count = (whole_number(root.findtext(f"meta/*/{key}")) for key in ("start_frame", "size"))
    if (count or 0) > limits.FRAMES:
        raise FormatError(f"{file} declares {count:,} frames, and the limit is {limits.FRAMES:,}")
    step = whole_number(root.findtext("meta/*/frame_filter", "").removeprefix("step=")) or 1
    declared = ((first or 0) + n * step for n in range(count or 0))
    frames = sorted({*declared, *(frame for frame, _, _ in tracked)})
    position = {frame: n for n, frame in enumerate(frames)}
    width, height = (root.findtext(f"meta//original_size/{side}") for side in ("width", "height"))
    size = image_size(width, height, file)
    video = root.findtext("meta//source") or root.findtext("meta/task/name") or None
    images = [Image(name=f"frame_{n:06d}", size=size, alias=str(n), video=video) for n in frames]
    return images, [(position[frame], label, shape) for frame, label, shape in tracked]


def _geometry_of(shape: Element) -> str | None:
    if shape.tag == "box":
        return "oriented" if shape.get("rotation", "0").strip("0.") else None
    return {"polygon": "mask", "mask": "mask", "skeleton": "keypoints"}.get(shape.tag)


def _point_orders(root: Element) -> dict[str | None, list[str | None]]:
    """The names of each skeleton's points."""
    orders: dict[str | None, list[str | None]] = {}
    for label in root.iterfind(_LABELS):
        if parent := label.findtext("parent"):
            orders.setdefault(parent, []).append(label.findtext("name"))
    return orders


def _pose(label: str | None, shape: Element, order: list[str | None] | None) -> Box:
    """Its box is the one round its labelled points, as in CVAT's own COCO export."""
    points = {point.get("label"): point for point in shape.iterchildren("points")}
    triples, labelled = [], []
    for name in order or points:
        point = points.get(name)
        if point is None or point.get("outside") == "1":
            triples += [0.0, 0.0, 0.0]
            continue
        if len(place := finite_numbers(point.get("points", "").split(","))) != 2:
            raise BadBox("a skeleton's point needs an x and a y")
        triples += [*place, 1 if point.get("occluded") == "1" else 2]
        labelled += place
    return _box(label, [shape], shapes.polygon_box(labelled * 2))._replace(outline=triples)


def _shaped_box(label: str | None, parts: list[Element], geometry: str, size: Size | None) -> Box:
    drawn = [part for part in parts if part.tag != "box"] or parts
    corners, *_ = map(_corners, drawn)
    box = _box(label, parts, corners)
    if geometry == "box":
        return box
    own = [_outline(part, geometry, size) for part in drawn]
    return box._replace(
        outline=outlines.united(own) if geometry == "mask" else own[0], is_boxless=True
    )


def _outline(shape: Element, geometry: str, size: Size | None) -> Any:
    if shape.tag == "polygon":
        ring = finite_numbers(shape.get("points", "").replace(";", ",").split(","))
        return outlines.of_polygon(geometry, ring)
    values = finite_numbers([*map(shape.get, _ATTRIBUTES[shape.tag])])
    radians = math.radians(*finite_numbers([shape.get("rotation", 0)]))
    if shape.tag == "ellipse":
        x, y, radius_x, radius_y = values
        return outlines.of_polygon(geometry, outlines.ellipse(x, y, radius_x, radius_y, radians))
    if shape.tag == "box":
        left, top, right, bottom = values
        centre = (left + right) / 2, (top + bottom) / 2
        return outlines.of_polygon(
            geometry, outlines.rectangle(*centre, right - left, bottom - top, radians)
        )
    if geometry != "mask":
        raise BadBox("a painted mask is not an oriented box")
    left, top, width, height = map(int, values)
    runs = np.array(finite_numbers(shape.get("rle", "").split(",")), np.int64)  # along the rows
    fits = (
        size and 0 < width <= size[0] and 0 < height <= size[1] and width * height <= MASK_SIDE**2
    )
    if not fits or runs.min() < 0 or runs.sum() != width * height:
        raise BadBox("the mask's run lengths do not add up to a part of its image")
    patch = (np.arange(len(runs)) % 2 == 1).repeat(runs).reshape(height, width)
    return outlines.pasted(patch, left, top, size)


def _marks(shape: Element) -> dict[str, str | None]:
    own = {item.get("name", "").lower(): item.text for item in shape.iterchildren("attribute")}
    return {
        "score": shape.get("score") or own.get("score") or own.get("confidence"),
        "difficult": own.get("difficult"),
        "crowd": own.get("iscrowd") or own.get("is_crowd"),
    }


def _box(label: str | None, parts: list[Element], corners: shapes.Corners) -> Box:
    """A mark on any part is the whole object's."""
    marks, *others = map(_marks, parts)
    for other in others:
        for name, value in other.items():
            if value is not None and marks[name] in _UNMARKED:
                marks[name] = value
            elif value not in (*_UNMARKED, marks[name]):
                raise BadBox(f"the shapes of its group differ in their {name}")
    return Box(label, corners, **marks)


def _corners(shape: Element) -> shapes.Corners:
    if shape.tag == "polygon":
        return shapes.polygon_box(shape.get("points", "").replace(";", ",").split(","))
    values = [*map(shape.get, _ATTRIBUTES[shape.tag]), shape.get("rotation", 0)]
    *values, degrees = finite_numbers(values)
    if shape.tag == "ellipse":
        x, y, radius_x, radius_y = values
        return shapes.ellipse_box(x, y, radius_x, radius_y, math.radians(degrees))
    if shape.tag == "mask":
        left, top, width, height = values
        return [left, top, left + width, top + height]
    if not degrees:
        return values
    left, top, right, bottom = values
    centre = (left + right) / 2, (top + bottom) / 2
    return shapes.turned_box(*centre, right - left, bottom - top, math.radians(degrees))


READERS = (Reader("cvat", lambda _, tag: tag == _ROOT, _read),)

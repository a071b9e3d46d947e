"""The annotations of a COCO file as columns, quickly, if they are all plain."""

import math
import re
from itertools import groupby
from typing import Any, NamedTuple

import msgspec
import numpy as np

from boxscore.formats.annotations import Annotations, Image
from boxscore.formats.errors import BadBox, FormatError, shown
from boxscore.formats.files import File
from boxscore.formats.image_names import is_plain_integer
from boxscore.formats.limits import IMAGE_SIDE
from boxscore.formats.readers import coco_shapes, mask_columns
from boxscore.formats.readers.assembly import Labels, assemble
from boxscore.formats.readers.json_columns import float_columns
from boxscore.formats.readers.json_documents import PARSE_ERRORS, is_lines, members
from boxscore.formats.source import Source
from boxscore.formats.values import Column, Floats, Indices, text_of, whole_number
from boxscore.model.masks import Masks
from boxscore.model.ragged import Ragged

# A program gives every record the same keys, so the start of a file shows which it uses.
_NAMED_IMAGE = re.compile(rb'"file_name"|"image_id"\s*:\s*"')
_CVAT_ATTRIBUTES = re.compile(rb'"attributes"')
_PEEK_BYTES = 1 << 14
_OBJECT_START = re.compile(rb"\s*\{")
_BETWEEN_LINES = re.compile(rb"\}[ \t\r]*\n\{")
_LARGEST_EXACT_ID = 2**53 - 1
_LARGEST_LOOKUP = 1 << 21


class _Box(msgspec.Struct, gc=False):
    category_id: float
    bbox: tuple[float, float, float, float]


class _ScoredBox(_Box, gc=False):
    score: float


class _Detection(_ScoredBox, gc=False):
    image_id: float


class _NamedImage(msgspec.Struct, frozen=True, gc=False):
    image_id: int | str
    file_name: str | None = None


class _Object(_Box, gc=False):
    image_id: float
    area: float = math.nan
    iscrowd: float = 0.0
    ignore: float = 0.0
    difficult: float = 0.0


def _with_shapes(blank: Any, keypoint_numbers: int = 0, has_size: bool = False) -> Any:
    """A blank record whose box may be missing, with keypoints or a mask's size."""
    defaults = {field.name: field.default for field in msgspec.structs.fields(blank)}
    values = msgspec.structs.asdict(blank)
    defaults["bbox"] = (math.nan,) * 4
    if keypoint_numbers:
        values |= {"keypoints": (0.0,) * keypoint_numbers, "num_keypoints": 0.0}
        defaults |= {"keypoints": msgspec.NODEFAULT, "num_keypoints": math.nan}
    if has_size:
        values["size"], defaults["size"] = (0.0, 0.0), msgspec.NODEFAULT
    tuples: Any = tuple
    fields = [
        (name, tuples[(float,) * len(value)] if type(value) is tuple else float, defaults[name])
        for name, value in values.items()
    ]
    return msgspec.defstruct("Shaped", fields, kw_only=True, gc=False)(**values)


class Records(NamedTuple):
    """`side` holds only the images and classes that the records mention."""

    side: Annotations
    images: Any
    categories: Any


def image_id(value: Any) -> int | str:
    """Raises BadBox."""
    if isinstance(value, str) and value.strip():
        return int(value) if is_plain_integer(value) else text_of(value)
    if (number := whole_number(value)) is None:
        raise BadBox(
            f"the image id is {shown(value)}; use a string, or a whole number of at most 20 digits"
        )
    return number


def plain_records(source: Source, file: File) -> Records | None:
    """None if any record needs reading by itself."""
    if source.geometry == "oriented":
        return None
    try:
        array, tables = _annotations(file)
        if _CVAT_ATTRIBUTES.search(array[:_PEEK_BYTES]):
            return None
        if side := _read(source, file, array):
            side.holds = coco_shapes.geometry_shown(array)
    except FormatError:
        raise
    except (*PARSE_ERRORS, BadBox):
        return None
    return Records(side, *tables) if side else None


def _annotations(file: File) -> tuple[memoryview, list[Any]]:
    """The array of records, then the images and categories."""
    if is_lines(file):
        records = _BETWEEN_LINES.sub(b"},{", file.view())
        return memoryview(b"".join((b"[", records, b"]"))), [None, None]
    if not _OBJECT_START.match(file.head):
        return memoryview(file.view()), [None, None]
    parts = members(file)
    tables = [msgspec.json.decode(parts.get(key, b"null")) for key in ("images", "categories")]
    return memoryview(parts.get("annotations", b"")), tables


def _read(source: Source, file: File, array: memoryview) -> Annotations | None:
    zeros = 0.0, (0.0, 0.0, 0.0, 0.0), 0.0
    images: tuple[list[Image], Indices] | None
    is_named = source.scored and _NAMED_IMAGE.search(array[:_PEEK_BYTES])
    blank: Any = _Detection(*zeros, 0.0) if source.scored else _Object(*zeros)
    blank = _ScoredBox(*zeros) if is_named else blank
    shapes: Any = None
    cut = source.geometry == "mask" and source.scored and mask_columns.cut_compressed(array)
    if cut:
        blank, (array, texts) = _with_shapes(blank, has_size=True), cut
    elif source.geometry == "mask":
        blank, shapes = _with_shapes(blank), mask_columns.any_masks(source, array)
    elif source.geometry == "keypoints":
        blank = _with_shapes(blank, coco_shapes.keypoint_numbers(array))
    columns = float_columns(array, blank)
    images = _named_images(array) if is_named else _numbered_images(columns["image_id"])
    if (points := columns.pop("keypoints", None)) is not None:
        shapes = Ragged(points.ravel(), np.arange(len(points) + 1) * points.shape[1])
        if not source.scored:  # COCO goes by this field, whatever the points say
            columns["ignore"][(columns["num_keypoints"] == 0) & points[:, 2::3].any(axis=1)] = 1
    if cut:
        sizes = columns.pop("size")
        if len(sizes) != len(texts) or not np.array_equal(
            sizes, whole := sizes.clip(0, IMAGE_SIDE).astype(np.int32)
        ):
            return None
        shapes = Masks(whole, compressed=texts)
    boxless = None
    if shapes is not None:
        if len(shapes) != len(columns["bbox"]):
            return None
        if (boxless := np.isnan(columns["bbox"][:, 0])).any():
            coco_shapes.fill_boxes(columns["bbox"], boxless, shapes)
    categories = _distinct(columns["category_id"])
    if images is None or categories is None:
        return None
    if not source.scored:
        columns["difficult"] = np.maximum(columns["ignore"], columns["difficult"])
        if not all(np.isin(columns[flag], (0, 1)).all() for flag in ("iscrowd", "difficult")):
            return None
    spelled = {name: Column(values, values.item) for name, values in columns.items()}
    noun = "line" if is_lines(file) else "annotation"
    return assemble(
        source,
        images=images[0],
        image=images[1],
        labels=Labels(*categories),
        boxes=spelled["bbox"],
        box_formats=("xywh",),
        locate=lambda row: f"{file}, {noun} {row + 1}",
        scores=spelled.get("score"),
        crowd=spelled.get("iscrowd"),
        difficult=spelled.get("difficult"),
        area=spelled.get("area"),
        shapes=shapes,
        boxless=boxless,
    )


def _numbered_images(column: Floats) -> tuple[list[Image], Indices] | None:
    found = _distinct(column)
    return found and ([Image(id_) for id_ in found[0]], found[1])


def _named_images(array: memoryview) -> tuple[list[Image], Indices]:
    images: dict[Image, int] = {}
    positions, lengths = [], []
    for named, run in groupby(msgspec.json.decode(array, type=list[_NamedImage])):
        name = named.file_name or None
        image = Image(image_id(named.image_id), name, file_name=name)
        positions.append(images.setdefault(image, len(images)))
        lengths.append(len(list(run)))
    return list(images), np.array(positions, np.intp).repeat(lengths)


def _distinct(column: Floats) -> tuple[list[int], Indices] | None:
    """The ids in a column and each row's place among them; None unless floats held them exactly."""
    low, high = column.min(initial=0), column.max(initial=0)
    if max(-low, high) > _LARGEST_EXACT_ID or ((ids := column.astype(np.int64)) != column).any():
        return None
    if low < 0 or high > _LARGEST_LOOKUP:
        distinct, position = np.unique(ids, return_inverse=True)
        return distinct.tolist(), position
    present = np.zeros(int(high) + 1, np.bool_)
    present[ids] = True
    return np.flatnonzero(present).tolist(), (np.cumsum(present) - 1)[ids]

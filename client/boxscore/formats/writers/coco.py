"""A data set as the two files that pycocotools reads."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from boxscore.formats.dataset import Dataset
from boxscore.formats.errors import BadBox, FormatError
from boxscore.formats.image_names import is_digits, is_plain_integer
from boxscore.formats.outlines import corners_of
from boxscore.formats.shapes import mask_area, quadrilateral_boxes
from boxscore.formats.values import Floats
from boxscore.model.box_formats import convert
from boxscore.model.inputs import ABSENT, Detections, GroundTruth
from boxscore.model.masks import Masks
from boxscore.model.shapes import keypoint_rows

Record = dict[str, Any]


def write_coco(data: Dataset, folder: str | os.PathLike[str]) -> None:
    """Write gt.json and dt.json, with xywh boxes and unrounded numbers.

    Normalized boxes are scaled to pixels if the sizes are known. Difficult objects get
    `"ignore": 1`, which Boxscore reads back and pycocotools overlooks.
    """
    import msgspec

    ids = _coco_ids(data)
    annotations = _annotations(data, data.truth, ids) if data.truth else []
    results = _results(data, data.detections, ids) if data.detections else []
    used = {record["category_id"] for record in annotations + results}
    names = {label: str(label) for label in used} | data.classes
    truth = {
        "info": {"description": "Exported by Boxscore"},
        "images": _images(data, ids),
        "categories": [_category(data, label, names[label]) for label in sorted(names)],
        "annotations": annotations,
    }
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
        Path(folder, "gt.json").write_bytes(msgspec.json.encode(truth))
        Path(folder, "dt.json").write_bytes(msgspec.json.encode(results))
    except OSError as error:
        raise FormatError(f"{error.filename}: {error.strerror}") from error


def _coco_ids(data: Dataset) -> list[int]:
    """Integers that order the images as their own ids do, since that order breaks score ties."""
    names = [str(id_) for id_ in data.image_ids]
    if all(map(is_plain_integer, names)):
        return [int(name) for name in names]
    ordered = sorted(names, key=lambda n: (0, int(n), n) if is_digits(n) else (1, 0, n))
    number = {name: n for n, name in enumerate(ordered, start=1)}
    return [number[name] for name in names]


def _category(data: Dataset, label: int, name: str) -> Record:
    frequency = {"frequency": data.frequencies[label]} if label in data.frequencies else {}
    sigmas = {"sigmas": data.sigmas} if data.sigmas else {}
    return {"id": int(label), "name": name, **frequency, **sigmas}


def _images(data: Dataset, ids: list[int]) -> list[Record]:
    names = [str(id_) for id_ in data.image_ids]
    # Ids that had to be renumbered are kept as the file names.
    if data.file_names and all(map(is_plain_integer, names)):
        names = [given or name for given, name in zip(data.file_names, names, strict=True)]
    images: list[Record] = [
        {"id": id_, "file_name": name} for id_, name in zip(ids, names, strict=True)
    ]
    if data.sizes is not None:
        for image, size in zip(images, np.asarray(data.sizes, float).tolist(), strict=True):
            if all(side > 0 for side in size):
                image["width"], image["height"] = (int(s) if s.is_integer() else s for s in size)
    lists = (data.truth.verified, data.truth.not_exhaustive) if data.truth else (None, None)
    if any(one is not None for one in lists):
        for key, rows in zip(
            ("neg_category_ids", "not_exhaustive_category_ids"), lists, strict=True
        ):
            for image, labels in zip(images, rows or [()] * len(images), strict=True):
                image[key] = [int(label) for label in labels]
    return images


def _shapes(data: Dataset, side: Detections | GroundTruth, records: list[Record]) -> None:
    """Add each record's mask or keypoints."""
    if data.geometry == "mask":
        for record, mask in zip(records, Masks.of(side.masks), strict=True):
            record["segmentation"] = mask
    elif data.geometry == "keypoints":
        for record, pose in zip(records, keypoint_rows(side.keypoints, "keypoints"), strict=True):
            record["keypoints"] = pose.tolist()
            if isinstance(side, GroundTruth):
                record["num_keypoints"] = int(np.count_nonzero(pose[2::3] > 0))


def _boxes(data: Dataset, side: Detections | GroundTruth, ids: list[int]) -> list[Record]:
    columns = np.repeat(ids, side.counts).tolist(), np.asarray(side.labels).tolist()
    records = [{"image_id": i, "category_id": label} for i, label in zip(*columns, strict=True)]
    if side.boxes is not None and records:
        given = np.asarray(side.boxes, np.float64).reshape(len(records), -1)
        if data.geometry == "oriented":
            boxes = _add_corners(data, given, records)
        else:
            boxes = convert(given, data.box_format, "xywh")
        if data.normalized and data.sizes is not None:
            boxes = boxes * np.tile(np.repeat(data.sizes, side.counts, axis=0), 2)
        boxless = (given == ABSENT).all(axis=1) & (data.geometry in ("mask", "keypoints"))
        for record, box, has_none in zip(records, boxes.tolist(), boxless.tolist(), strict=True):
            if not has_none:
                record["bbox"] = box
    _shapes(data, side, records)
    return records


def _add_corners(data: Dataset, boxes: Floats, records: list[Record]) -> Floats:
    """Returns the xywh boxes round them."""
    corners = corners_of(boxes, data.box_format)
    for record, ring in zip(records, corners.tolist(), strict=True):
        record["poly"] = ring
    return convert(quadrilateral_boxes(corners), "xyxy", "xywh")


def _results(data: Dataset, detections: Detections, ids: list[int]) -> list[Record]:
    records = _boxes(data, detections, ids)
    for record, score in zip(records, np.asarray(detections.scores).tolist(), strict=True):
        record["score"] = score
    return records


def _annotations(data: Dataset, truth: GroundTruth, ids: list[int]) -> list[Record]:
    records = _boxes(data, truth, ids)
    for n, record in enumerate(records):
        stated = truth.area is not None and not np.isnan(truth.area[n])
        # pycocotools takes the id 0 to mean "unmatched".
        record["id"] = n + 1
        if stated and truth.area[n] != ABSENT:
            record["area"] = float(truth.area[n])
        elif data.geometry in ("box", "keypoints") and "bbox" in record:
            _, _, width, height = record["bbox"]
            record["area"] = width * height
        elif isinstance(mask := record.get("segmentation"), dict):
            with suppress(BadBox):  # Whatever scores the mask says what is wrong with it.
                record["area"] = mask_area(mask)
        record["iscrowd"] = int(truth.crowd is not None and truth.crowd[n])
        if truth.difficult is not None and truth.difficult[n]:
            record["ignore"] = 1
    return records

"""Every box with its verdict, as one table for pandas, DuckDB or Spark."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from boxscore.formats.dataset import Dataset
from boxscore.formats.errors import FormatError
from boxscore.formats.outlines import corners_of
from boxscore.model.inputs import Detections, GroundTruth

# A side's columns, as `Evaluator.verdicts` gives them, and those of `shape_columns`.
Side = Mapping[str, Any]

_EDGES = ("xmin", "ymin", "xmax", "ymax")
# Large types, since the masks of a long session may pass 2 GiB.
_SHAPE_TYPES = {
    "mask": pa.struct({"size": pa.list_(pa.int32()), "counts": pa.large_string()}),
    "keypoints": pa.large_list(pa.float64()),
    "corners": pa.large_list(pa.float64()),
}


def shape_columns(data: Dataset, side: Detections | GroundTruth | None) -> dict[str, Any]:
    """The masks, keypoints or corners of a side, with an object a row. Masks are compressed."""
    name = "corners" if data.geometry == "oriented" else data.geometry
    rows: Any = ()
    if side is not None and len(side.labels):
        if name == "corners":
            rows = corners_of(side.boxes, data.box_format)
        else:
            rows = side.masks if name == "mask" else side.keypoints
    return {name: np.fromiter(rows, object, len(rows))}


def write_verdicts(
    path: str | os.PathLike[str],
    images: Mapping[str, Sequence[Any]],
    detections: Side,
    objects: Side,
    *,
    settings: str,
) -> None:
    """`images` has columns with a row an image, which each side's "image" indexes. Both sides are
    grouped by image. `settings` says what the verdicts hold for, and goes into the metadata."""
    sides = [_table(objects, "truth", "detection"), _table(detections, "detection", "object")]
    image = np.concatenate([objects["image"], detections["image"]])
    order = np.argsort(image, kind="stable")
    boxes = pa.concat_tables(sides).take(order)
    about = pa.table({name: _column(values) for name, values in images.items()}).take(image[order])
    names = about.column_names + boxes.column_names
    table = pa.table(about.columns + boxes.columns, names, metadata={"boxscore.settings": settings})
    try:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        with open(path, "wb") as file:  # Given a name, Arrow would take "s3:..." for an address.
            pq.write_table(table, file)
    except OSError as error:
        raise FormatError(f"{error.filename or path}: {error.strerror}") from error


def _column(values: Sequence[Any]) -> Any:
    """An array of numbers has NaN for none, and a list of texts "" or None."""
    if isinstance(values, np.ndarray) and values.dtype != object:
        return pa.array(values, mask=np.isnan(values))
    return pa.array(values, pa.string(), mask=~np.asarray(values, object).astype(np.bool_))


def _table(side: Side, name: str, partner: str) -> Any:
    image, count = side["image"], len(side["image"])

    def own(column: str, kind: Any) -> Any:
        return _column(side[column]).cast(kind) if column in side else pa.nulls(count, kind)

    shapes = {key: pa.array(side[key], kind) for key, kind in _SHAPE_TYPES.items() if key in side}
    return pa.table(
        {
            "side": pa.repeat(name, count),
            "position": (np.arange(count) - image.searchsorted(image)).astype(np.int32),
            "class_id": own("label", pa.int32()),
            "class": own("name", pa.string()),
            **dict(zip(_EDGES, side["xyxy"].astype(np.float64).T, strict=True)),
            **shapes,
            "score": own("score", pa.float64()),
            "crowd": own("crowd", pa.bool_()),
            "difficult": own("difficult", pa.bool_()),
            "verdict": own("verdict", pa.string()),
            "error": own("error", pa.string()),
            "partner": pa.array(side[partner], pa.int32(), mask=side[partner] < 0),
            "iou": own("iou", pa.float64()),
        }
    )

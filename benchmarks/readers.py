"""Reading tables and text, beside a peer that reads the same boxes as JSON and scores them."""

import json
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from PIL import Image

from boxscore import formats

from . import peers, workloads
from .context import Case, Cases, Rival, fastest_of
from .measure import Measure, Row, side_by_side, timing
from .workloads import HEIGHT, WIDTH, Workload

Read = Callable[[], formats.Dataset]
_GROWTH = 12  # times the cost, for ten times the rows


def _tables(w: Workload) -> list[pa.Table]:
    """The truth and the detections, rounded as `write_coco` rounds them."""
    sides = [
        (w.gt_image, w.gt_class, w.gt_box, {"area": w.gt_area, "iscrowd": w.gt_crowd * 1}),
        (
            w.dt_image,
            w.dt_class,
            w.dt_box.astype(float).round(3),
            {"score": w.dt_score.astype(float).round(5)},
        ),
    ]
    names = pa.array([f"{n:012d}.jpg" for n in range(w.images + 1)])
    classes = pa.array([f"class_{n}" for n in range(w.classes + 1)])
    tables = [
        pa.table(
            {"filename": names.take(image), "class": classes.take(label)}
            | dict(zip(("left", "top", "width", "height"), boxes.T, strict=True))
            | more
        )
        for image, label, boxes, more in sides
    ]
    empty = pa.table({"filename": names.take(np.setdiff1d(w.dt_image, w.gt_image))})
    truth = pa.concat_tables([tables[0], empty], promote_options="default")
    return [truth.sort_by("filename"), tables[1]]


def _table_files(w: Workload, folder: Path, suffix: str, write: Callable[..., None]) -> Read:
    paths = [folder / f"{side}{suffix}" for side in ("gt", "dt")]
    for table, path in zip(_tables(w), paths, strict=True):
        write(table, path)
    return lambda: formats.load(*paths)


def _yolo_files(w: Workload, folder: Path, pictures: bool = False) -> Read:
    sides = {
        "labels": (w.gt_image, w.gt_class, w.gt_box, []),
        "predictions": (w.dt_image, w.dt_class, w.dt_box.astype(float), [w.dt_score]),
    }
    for name, (image, label, boxes, scores) in sides.items():
        (folder / name).mkdir()
        centred = np.hstack([boxes[:, :2] + boxes[:, 2:] / 2, boxes[:, 2:]]) / ([WIDTH, HEIGHT] * 2)
        rows = np.column_stack([label - 1, centred, *scores])
        line = "%d" + " %g" * (rows.shape[1] - 1) + "\n"  # as Ultralytics writes them
        for n, own in enumerate(np.split(rows, image.searchsorted(np.arange(2, w.images + 1))), 1):
            (folder / name / f"{n:012d}.txt").write_text(
                line * len(own) % tuple(own.ravel().tolist())
            )
    names = [f"class_{n + 1}" for n in range(w.classes)]
    (folder / "data.yaml").write_text(json.dumps({"names": names}))
    if pictures:
        (folder / "images").mkdir()
        Image.new("RGB", (WIDTH, HEIGHT)).save(blank := folder / "blank.jpg")
        for n in range(1, w.images + 1):
            (folder / "images" / f"{n:012d}.jpg").hardlink_to(blank)
    options = formats.ReadOptions(image_size=None if pictures else (WIDTH, HEIGHT))
    return lambda: formats.load(folder / "labels", folder / "predictions", options)


_WRITERS: dict[str, Callable[[Workload, Path], Read]] = {
    "CSV": lambda w, folder: _table_files(w, folder, ".csv", pyarrow.csv.write_csv),
    "Parquet": lambda w, folder: _table_files(w, folder, ".parquet", pyarrow.parquet.write_table),
    "YOLO text": _yolo_files,
    "YOLO text, with sizes from the images": partial(_yolo_files, pictures=True),
}


def _reading(name: str, case: Case, folder: Path) -> Measure:
    w, own = case.workload, Path(tempfile.mkdtemp(dir=folder))
    read = _WRITERS[name](w, own)
    data = read()
    for side, boxes in ((data.truth, w.gt_box), (data.detections, w.dt_box)):
        sizes = side.boxes[:, 2:].sum(axis=0)
        if len(side.boxes) != len(boxes) or not np.allclose(sizes, boxes[:, 2:].sum(0, float)):
            raise AssertionError(f"the boxes read from {name} are not the workload's")
    return timing(lambda: len(read().image_ids))


def _rows(name: str, case: Case, peer: Rival, cases: Cases, folder: Path) -> Iterator[Row]:
    what, reading = f"Reading {name}", _reading(name, case, folder)
    ours, theirs = side_by_side(reading, peer.measure)
    yield Row(what, case.name, ours.seconds, f"{peer.name}, scoring JSON", theirs.seconds, 0.5)
    for larger in cases.among("coco-10x"):
        large, small = side_by_side(_reading(name, larger, folder), reading, larger.repeats)
        against = f"{_GROWTH} x `{case.name}`"
        yield Row(what, larger.name, large.seconds, against, _GROWTH * small.seconds, 1)


def readers(cases: Cases) -> Iterator[Row]:
    for case in cases.among("coco"):
        with tempfile.TemporaryDirectory() as as_json:
            workloads.write_coco(case.workload, Path(as_json))
            peer = fastest_of({p: peers.from_files(p, Path(as_json)) for p in peers.FAST})
            for name in _WRITERS:
                with tempfile.TemporaryDirectory() as folder:
                    yield from _rows(name, case, peer, cases, Path(folder))

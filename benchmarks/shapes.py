"""Masks, keypoints and oriented boxes: workloads of boxes, with a shape drawn in each."""

import importlib
import json
import tempfile
from collections.abc import Iterator
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import boxscore
from boxscore.formats import Dataset, ReadOptions, load
from boxscore.formats.outlines import rectangle
from boxscore_cli.images import choose
from boxscore_cli.local import from_dataset

from . import peers, workloads
from .context import Cases, fastest_of, serving
from .measure import Row, require_equal, side_by_side, timed, timing
from .workloads import HEIGHT, WIDTH, Shape

_BOXES = {
    "mask": Shape(5_000, 80, 7.3, 50, 60.0),
    "keypoints": Shape(5_000, 1, 2.2, 20, 120.0),
    "oriented": Shape(1_000, 15, 60.0, 300, 25.0),
}
_IOU_TYPES = {"mask": "segm", "keypoints": "keypoints", "oriented": "obb"}
_TARGETS = {"mask": (3, 1.3), "keypoints": (2, 0.7), "oriented": (5, 1.3)}  # memory, files
_POSE = np.random.default_rng(17).uniform(0.1, 0.9, (17, 2))
_NEW_IMAGES, _LIVE_ROUNDS = 32, 15

Records = list[dict[str, Any]]


def _inside(boxes: NDArray, unit_points: NDArray) -> NDArray:
    return boxes[:, None, :2] + unit_points * boxes[:, None, 2:]


def _masks(boxes: NDArray, rng: np.random.Generator, is_truth: bool) -> Records:
    """Truth as polygons and detections as compressed run lengths, as in COCO."""
    from pycocotools import mask

    turn = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    radius = 0.42 + 0.05 * np.cos(3 * turn) + rng.uniform(-0.03, 0.03, (len(boxes), 24))
    unit = 0.5 + radius[..., None] * np.column_stack([np.cos(turn), np.sin(turn)])
    rings = _inside(boxes, unit).clip(0, (WIDTH, HEIGHT)).round(2).reshape(len(boxes), -1).tolist()
    if is_truth:
        return [{"segmentation": [ring]} for ring in rings]
    runs = mask.frPyObjects(rings, HEIGHT, WIDTH)
    return [{"segmentation": {"size": r["size"], "counts": r["counts"].decode()}} for r in runs]


def _keypoints(boxes: NDArray, rng: np.random.Generator, is_truth: bool) -> Records:
    points = _inside(boxes, _POSE + rng.normal(0, 0.02, (len(boxes), 17, 2))).round(2)
    flags = rng.choice([0, 1, 2], (len(boxes), 17, 1), p=[0.3, 0.1, 0.6] if is_truth else [0, 1, 0])
    rows = np.concatenate([points * (flags > 0), flags], 2).reshape(len(boxes), -1).tolist()
    return [
        {"keypoints": row} | ({"num_keypoints": count} if is_truth else {})
        for row, count in zip(rows, (flags > 0).sum((1, 2)).tolist(), strict=True)
    ]


def _oriented(boxes: NDArray, rng: np.random.Generator, is_truth: bool) -> Records:
    centres = boxes[:, :2] + boxes[:, 2:] / 2
    angles = centres.sum(1) / 150 + rng.normal(0, 0.05, len(boxes))  # neighbours lie alike
    turned = np.column_stack([centres, boxes[:, 2:], angles]).round(4)
    return [{"obb": row} for row in turned.tolist()]


def _write(geometry: str, folder: Path, seed: int) -> None:
    boxes, rng = workloads.generate(_BOXES[geometry], seed), np.random.default_rng(seed + 1)
    workloads.write_coco(boxes, folder)
    truth, results = (json.loads((folder / name).read_text()) for name in ("gt.json", "dt.json"))
    draw = {"mask": _masks, "keypoints": _keypoints, "oriented": _oriented}[geometry]
    for records, own in (truth["annotations"], boxes.gt_box), (results, boxes.dt_box.astype(float)):
        for record, shape in zip(records, draw(own, rng, records is not results), strict=True):
            record.update(shape)
    (folder / "gt.json").write_text(json.dumps(truth))
    (folder / "dt.json").write_text(json.dumps(results))
    if geometry == "oriented":
        _write_dota(truth, results, folder)


def _write_dota(truth: dict[str, Records], results: Records, folder: Path) -> None:
    """Corners have two decimals, as exporters write them. Crowds are marked difficult."""
    files: dict[str, list[str]] = {f"labelTxt/{i['id']}.txt": [] for i in truth["images"]}
    for record in truth["annotations"] + results:
        corners = " ".join(f"{value:.2f}" for value in rectangle(*record["obb"]))
        image, name = record["image_id"], f"class_{record['category_id']}"
        if "score" in record:
            line = f"{image} {record['score']} {corners}\n"
            files.setdefault(f"results/Task1_{name}.txt", []).append(line)
        else:
            files[f"labelTxt/{image}.txt"].append(f"{corners} {name} {record['iscrowd']}\n")
    for name, lines in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("".join(lines))


def _peer_runs(geometry: str, folder: Path) -> tuple[dict[str, peers.Run], dict[str, peers.Run]]:
    """From the peers' own loaded objects, and from the files."""
    truth, results = folder / "gt.json", folder / "dt.json"

    def loaded(peer: str) -> tuple[Any, Any]:
        objects = importlib.import_module(peer).COCO(str(truth))
        return objects, objects.loadRes(str(results))

    def evaluate(peer: str, sides: tuple[Any, Any]) -> list[float]:
        evaluation = importlib.import_module(peer).COCOeval(*sides, _IOU_TYPES[geometry])
        evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
        return list(evaluation.stats)

    def vernier() -> list[float]:
        from vernier import instance

        iou = instance.Segm() if geometry == "mask" else instance.Keypoints()
        evaluator = instance.Evaluator(iou=iou, parity_mode="strict")
        return evaluator.evaluate(truth.read_bytes(), results.read_bytes(), num_threads=2).stats

    names = ["hotcoco"] if geometry == "oriented" else ["hotcoco", "ultrafast_pycocotools"]
    with redirect_stdout(None):
        memory = {peer: partial(evaluate, peer, loaded(peer)) for peer in names}
    files = {peer: lambda peer=peer: evaluate(peer, loaded(peer)) for peer in names}
    return memory, files if geometry == "oriented" else files | {"vernier": vernier}


def _statistics(data: Dataset) -> list[float | None]:
    answer = from_dataset(data).metrics()
    return [
        *(answer.keypoint_stats.fields().values() if answer.keypoint_stats else answer.coco_stats)
    ]


def _live_seconds(client: boxscore.Client, data: Dataset) -> float:
    session = client.session(f"{data.geometry}-live", **data.settings())
    first = len(data.image_ids) - _NEW_IMAGES * (_LIVE_ROUNDS + 1)
    cuts = np.arange(first, len(data.image_ids), _NEW_IMAGES)
    parts = (choose(data, images) for images in np.split(np.arange(len(data.image_ids)), cuts))
    with session.stream() as stream:

        def send() -> None:
            part = next(parts)
            stream.add_batch(part.image_ids, part.detections, part.truth, sizes=part.sizes)
            stream.flush()

        send()
        seconds = timed(lambda _: session.metrics(), send, _LIVE_ROUNDS).seconds
    session.delete()
    return seconds


def _rows(geometry: str, folder: Path, client: boxscore.Client) -> Iterator[Row]:
    options, json_files = ReadOptions(geometry=geometry), (folder / "gt.json", folder / "dt.json")
    is_dota, data = geometry == "oriented", load(*json_files, options)
    files = (folder / "labelTxt", folder / "results") if is_dota else json_files
    ours = lambda: _statistics(data), lambda: _statistics(load(*files, options))
    titles = "From memory", "From DOTA text" if is_dota else "From files"
    for title, run, runs, target in zip(
        titles, ours, _peer_runs(geometry, folder), _TARGETS[geometry], strict=True
    ):
        peer = fastest_of(runs, repeats=3)
        mine, theirs = side_by_side(timing(run), peer.measure)
        if not is_dota:
            require_equal(mine.result, theirs.result)
        elif abs(mine.result[0] - theirs.result[0]) > 0.002:
            # The peer sizes by `bbox` and measures a crowd by IoU, and the text is rounded.
            raise AssertionError(f"the answers differ: {mine.result} and {theirs.result}")
        yield Row(title, geometry, mine.seconds, peer.name, theirs.seconds, target)
    shaped, plain = (_live_seconds(client, one) for one in (data, load(*json_files)))
    yield Row("`metrics()` after 32 new images", geometry, shaped, "its boxes alone", plain, 0.5)


def shapes(cases: Cases) -> Iterator[Row]:
    with serving() as (_, client):
        for geometry in _BOXES:
            with tempfile.TemporaryDirectory() as folder:
                _write(geometry, Path(folder), cases.seed)
                yield from _rows(geometry, Path(folder), client)

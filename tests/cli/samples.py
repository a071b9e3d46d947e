"""Small COCO files, and helpers to make others."""

import json
from pathlib import Path

import numpy as np

from boxscore_cli.simulation import CLASSES, IMAGE_SIZE, simulate

IMAGES = 40


def write(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    return path


def read(path):
    return json.loads(Path(path).read_text("utf-8"))


def _records(image, side, **columns):
    columns |= {"bbox": side.boxes.round(2), "category_id": side.labels + 1}
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [{"image_id": image, **dict(zip(columns, row, strict=True))} for row in rows]


def write_samples(folder):
    """gt.json; dt.json, which has nothing on the last image; and worse.json."""
    random, objects, found = np.random.default_rng(1), [], []
    for image in range(1, IMAGES + 1):
        detections, truth, _ = simulate(random, "gate", 0.2)
        objects += _records(image, truth, iscrowd=(random.random(len(truth.labels)) < 0.05) * 1)
        if image < IMAGES:
            found += _records(image, detections, score=detections.scores.round(2))
    size = dict(zip(("width", "height"), IMAGE_SIZE, strict=True))
    truth = {
        "images": [{"id": n, "file_name": f"{n}.jpg", **size} for n in range(1, IMAGES + 1)],
        "categories": [{"id": n, "name": name} for n, name in enumerate(CLASSES, 1)],
        "annotations": objects,
    }
    write(folder / "gt.json", truth)
    write(folder / "dt.json", found)
    write(folder / "worse.json", found[::2])


def one_object_a_class(names):
    """Files in which every class has one object, which is found. Returns their paths."""
    boxes = [
        {"image_id": 1, "category_id": n, "bbox": [20 * n, 0, 10, 10]} for n in range(len(names))
    ]
    categories = [{"id": n, "name": name} for n, name in enumerate(names)]
    truth = {"images": [{"id": 1}], "categories": categories, "annotations": boxes}
    return write("a.json", truth), write("b.json", [{**box, "score": 0.9} for box in boxes])

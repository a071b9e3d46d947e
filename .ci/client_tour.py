"""Use the SDK widely, printing only what is the same on every run: ADDRESS [--formats]."""

import asyncio
import json
import sys
import tempfile
from pathlib import Path

import numpy as np

import boxscore
from boxscore import Detections, GroundTruth

ADDRESS = sys.argv[1]
QUERIES = [
    *("metrics", "thresholds", "curves", "confusion", "localization", "counting", "presence"),
    *("latency", "trend", "tags", "errors", "worst_images", "label_errors", "calibration"),
    "uncertainty",
]
OBJECTS = np.array([[0, 0, 50, 50], [60, 60, 40, 30], [10, 70, 20, 20], [0, 0, 99, 99]]) + 0.1
LABELS = np.array([0, 1, 1, 0])


def show(result):
    print(json.dumps(result.to_dict()), result, sep="\n")


def fill(session):
    found = Detections(np.float32(OBJECTS + 2), [0.9, 0.8, 0.4, 0.2], [0, 1, 0, 0], counts=[3, 1])
    with session.stream() as stream:
        stream.add_batch(
            [1, 2],
            found,
            GroundTruth(OBJECTS, LABELS, crowd=[0, 0, 0, 1], counts=[3, 1]),
            timings={"inference": [7.5, 9.0]},
            tags={"camera": ["gate", "yard"]},
            timestamps=[1e9, 1e9 + 1],
        )
        stream.flush()
        try:
            stream.add("bad", Detections([[0, 0, np.nan, 1]], [0.5], [0]))
            stream.flush()
        except boxscore.ImagesRefused as error:
            print(error)


async def label_and_watch(name):
    async with boxscore.aio.connect(ADDRESS) as client:
        session = await client.session(name)
        async with session.stream() as stream:
            await stream.add(3, ground_truth=GroundTruth(OBJECTS[:1], LABELS[:1]), timestamp=2e9)
        await session.finish()
        async for metrics in session.watch():
            show(metrics)


def read_files(folder):
    from PIL import Image

    from boxscore import formats

    for part in ("images", "labels"):
        (folder / part).mkdir()
    Image.new("RGB", (200, 100)).save(folder / "images" / "1.png")
    (folder / "labels" / "1.txt").write_text("0 0.5 0.5 0.25 0.5\n")
    (folder / "data.yaml").write_text("val: images\nnames: [cat]\n")
    record = {"image_id": 1, "category_id": 0, "bbox": [75.5, 25, 50, 50], "score": 0.5}
    (folder / "results.json").write_text(json.dumps([record] * 5000))
    dataset = formats.load(folder / "data.yaml", folder / "results.json")
    print(dataset.classes, dataset.truth.boxes.tolist(), dataset.detections.boxes.sum(0).tolist())


with boxscore.connect(ADDRESS) as client:
    session = client.session("tour", box_format="xywh", classes=["cat", "dog"])
    fill(session)
    for query in QUERIES:
        show(getattr(session, query)())
    show(session.group_by("camera"))
    show(session.image(1))
    show(client.compare("tour", "tour"))
    print([batch.ground_truth.boxes.tolist() for batch in session.export()])
    asyncio.run(label_and_watch(session.name))
    session.delete()
if "--formats" in sys.argv:
    with tempfile.TemporaryDirectory() as scratch:
        read_files(Path(scratch))

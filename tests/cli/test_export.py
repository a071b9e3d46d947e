import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from boxscore import Detections, GroundTruth
from boxscore_cli.simulation import IMAGE_SIZE, simulate

from .samples import IMAGES, read


def assert_pycocotools_agrees(cli, session):
    assert cli("export", session.name, "out").code == 0
    truth = COCO("out/gt.json")
    evaluation = COCOeval(truth, truth.loadRes("out/dt.json"), "bbox")
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()
    ours = [-1 if value is None else value for value in session.metrics().coco_stats]
    assert ours[0] > 0
    assert list(evaluation.stats) == pytest.approx(ours, abs=1e-12)


def test_pushed_files(cli, client, pushed):
    assert_pycocotools_agrees(cli, client.session(pushed))
    written, given = (read(path)["images"] for path in ("out/gt.json", "gt.json"))
    assert {i["id"]: i["file_name"] for i in written} == {i["id"]: i["file_name"] for i in given}


@pytest.mark.parametrize("normalized", [False, True])
@pytest.mark.parametrize("finished", [False, True])
def test_a_stream_with_ties_areas_and_waiting_images(cli, new_session, normalized, finished):
    session, random = new_session(normalized=normalized), np.random.default_rng(2)
    with session.stream() as stream:
        for n in random.permutation(30).tolist():
            detections, truth, _ = simulate(random, "gate", 0.3)
            detections.scores = detections.scores.round(1)
            truth.area = None if n % 2 else random.uniform(100, 20_000, len(truth.labels))
            for side in (detections, truth):
                side.boxes = side.boxes / (IMAGE_SIZE * 2 if normalized else 1)
            sides = None if n % 7 == 0 else detections, None if n % 7 == 1 else truth
            stream.add(f"frame-{n}", *sides, size=IMAGE_SIZE)
    if finished:
        session.finish()
    assert_pycocotools_agrees(cli, session)
    assert len(read("out/gt.json")["images"]) == session.info().images.scored < 30


def test_waiting_images_on_request(cli, name):
    cli("push", name, "--truth", "gt.json")
    assert f"left out {IMAGES} images" in cli("export", name, "out").err
    assert cli("export", name, "out", "--include-waiting", "--json").json["images"] == IMAGES
    assert len(read("out/gt.json")["annotations"]) == len(read("gt.json")["annotations"])


def test_sessions_without_boxes(cli, new_session):
    assert "hold boxes" in cli("export", new_session(task="classification").name, "out").error
    assert not Path("out").exists()
    assert cli("export", new_session().name, "out", "--json").json["images"] == 0


@pytest.mark.parametrize("query", [{}, {"score_threshold": 0.5, "protocol": "voc12"}])
def test_parquet_holds_every_box_with_the_servers_verdict(cli, client, pushed, query):
    flags = [word for key, value in query.items() for word in (f"--{key.replace('_', '-')}", value)]
    written = cli("export", pushed, "out", "--format", "parquet", "--json", *flags).json
    boxes, session = pd.read_parquet(written["boxes"]), client.session(pushed)
    assert written["rows"] == len(boxes) == len(read("dt.json") + read("gt.json")["annotations"])
    answer, counts = session.metrics(**query), boxes.verdict.value_counts()
    assert (counts.true_positive, counts.false_positive) == (answer.tp, answer.fp)
    assert (counts.found, counts.missed) == (answer.tp, answer.fn)
    metadata = pq.read_schema(written["boxes"]).metadata[b"boxscore.settings"]
    assert json.loads(metadata) == answer.to_dict()["settings"]

    image = session.image(3, **query)
    for side, judged, partner in (
        ("detection", image.detections, "object"),
        ("truth", image.objects, "detection"),
    ):
        rows = boxes[(boxes.image_id == "3") & (boxes.side == side)].replace({np.nan: None})
        assert rows.position.tolist() == list(range(len(judged)))
        assert rows[["xmin", "ymin", "xmax", "ymax"]].values.tolist() == [b.xyxy for b in judged]
        assert rows[["class", "verdict", "partner", "iou"]].values.tolist() == [
            [b.name, b.verdict, getattr(b, partner), b.iou] for b in judged
        ]


def test_parquet_reads_back_as_both_sides(cli, pushed):
    path = cli("export", pushed, "out", "--format", "parquet", "--json").json["boxes"]
    outcome = cli("eval", path, path, "--json")
    assert outcome.json["map"] == pytest.approx(cli("metrics", pushed, "--json").json["map"])
    assert outcome.err == ""


def test_parquet_with_tags_and_waiting_images(cli, new_session):
    session, box = new_session(), [[0, 0, 10, 10]]
    with session.stream() as stream:
        sides = Detections(box, [0.5], [0]), GroundTruth(box, [0])
        stream.add("a", *sides, tags={"camera": "gate"}, file_name="a.jpg", size=(20, 30))
        stream.add("b", *sides)
        stream.add("c", None, sides[1])
        stream.add("d", sides[0], None)

    def exported(*flags):
        outcome = cli("export", session.name, "out", "--format", "parquet", *flags)
        columns = ["image_id", "file_name", "image_height", "tag_camera", "verdict"]
        return outcome.err, pq.read_table("out/boxes.parquet", columns=columns).to_pylist()

    notes, rows = exported()
    assert "left out 2 images" in notes
    assert [list(row.values()) for row in rows] == [
        ["a", "a.jpg", 30, "gate", "found"],
        ["a", "a.jpg", 30, "gate", "true_positive"],
        ["b", None, None, None, "found"],
        ["b", None, None, None, "true_positive"],
    ]
    assert [row["verdict"] for row in exported("--include-waiting")[1][4:]] == ["waiting"] * 2
    assert len(exported("--where", "camera=gate")[1]) == 2
    session.finish()
    assert [row["verdict"] for row in exported()[1][4:]] == ["missed"]
    assert "needs --format parquet" in cli("export", session.name, "out", "--last", 1).error


def test_parquet_of_an_empty_session(cli, new_session):
    written = cli("export", new_session().name, "out", "--format", "parquet", "--json").json
    assert written["rows"] == 0 and "verdict" in pd.read_parquet(written["boxes"]).columns

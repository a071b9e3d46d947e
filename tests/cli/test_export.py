from pathlib import Path

import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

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

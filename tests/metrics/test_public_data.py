"""Real data with known answers, through the service."""

import re

import pytest

from ..public_sets import read
from ..support import public_data


@pytest.fixture
def pushed(new_session):
    def push(name):
        data = read(name)
        session = new_session(box_format=data.box_format, classes=data.classes)
        with session.stream() as stream:
            stream.add_batch(data.image_ids, data.detections, data.truth)
        return session

    return push


@pytest.mark.parametrize(
    ("name", "query", "expected", "tolerance"),
    [
        ("coco", {}, 0.504580699, 1e-9),
        ("medwaste", {}, 0.217227175, 1e-9),
        ("medwaste", {"iou": 0.5}, 0.454405524, 1e-9),
        ("teeth", {}, 0.634835488, 1e-9),
        ("teeth", {"protocol": "yolo-legacy"}, 0.6444, 5e-4),
        ("teeth", {"protocol": "yolo-legacy", "iou": 0.5}, 0.9459, 5e-4),
        ("teeth", {"protocol": "yolo"}, 0.6349, 1e-4),
        ("teeth", {"protocol": "yolo", "iou": 0.5}, 0.9450, 1e-4),
        ("cartucho", {"protocol": "voc12"}, 0.310477, 1e-6),
        ("seven", {"protocol": "voc12", "iou": 0.3}, 0.245687, 1e-6),
        ("seven", {"protocol": "voc07", "iou": 0.3}, 0.268398, 1e-6),
        ("toy", {"protocol": "voc12"}, 0.8958, 5e-5),
        ("toy", {"protocol": "voc07"}, 0.8864, 5e-5),
        ("toy", {"protocol": "voc12", "iou": 0.75}, 0.5097, 5e-5),
        ("toy", {"protocol": "voc07", "iou": 0.75}, 0.4924, 5e-5),
        ("voc100", {"protocol": "voc12"}, 0.613875, 1e-6),
        ("voc100", {"protocol": "voc07"}, 0.607511, 1e-6),
        ("voc100", {"protocol": "voc12", "include_difficult": True}, 0.610913, 1e-6),
        ("voc100", {"protocol": "voc07", "include_difficult": True}, 0.598969, 1e-6),
        ("voc100-coco", {}, 0.346958186, 1e-9),
    ],
)
def test_map(pushed, name, query, expected, tolerance):
    assert pushed(name).metrics(**query).map == pytest.approx(expected, abs=tolerance)


def test_the_12_published_statistics(pushed):
    text = (public_data("coco-val2014-100") / "val2014_fake_eval_res.txt").read_text()
    published = re.findall(r"\] = (\d\.\d+)", text[text.index("bbox") :])[:12]
    assert [f"{value:.3f}" for value in pushed("coco").metrics().coco_stats] == published


def test_the_published_yolo_precision_and_recall(pushed):
    summary = pushed("teeth").metrics(protocol="yolo-legacy").yolo
    assert (summary.precision, summary.recall) == pytest.approx((0.9078, 0.9111), abs=5e-4)

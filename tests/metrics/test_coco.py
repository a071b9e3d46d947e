"""The coco protocol equals pycocotools."""

from dataclasses import replace

import numpy as np
import pytest
from pycocotools import mask

import boxscore_core
from boxscore import Detections
from boxscore_core.runtime.work import Allowance, allowing

from ..oracles import pycocotools
from ..scenes import Image, add, assert_close, concatenated, evaluate, figures, random_images
from .test_invariants import everything


def assert_equals_pycocotools(evaluator, images, iou=None, cap=100):
    stats, by_class = pycocotools(images, iou, cap)
    answer = evaluator.metrics(iou=iou, max_detections=cap)
    assert_close(list(answer.coco_stats), stats)
    if answer.per_class:
        assert_close({label: row.ap for label, row in answer.per_class.items()}, by_class)


@pytest.mark.parametrize("seed", range(20))
def test_random_scenes(seed):
    images = random_images(seed, ties=seed % 4 != 0, most=[4, 8, 25][seed % 3], count=20)
    assert_equals_pycocotools(evaluate(images), images)


@pytest.mark.parametrize("seed", range(6))
def test_any_split_order_and_interleaving_of_queries(seed):
    rng, images = np.random.default_rng(seed), random_images(seed, count=24, classes=5)
    sides = [(image, side) for image in images for side in (True, False)]
    evaluator, arrived = boxscore_core.Evaluator(box_format="xywh"), []
    for part in np.array_split(rng.permutation(len(sides)), 10):
        for detections in rng.permutation([True, False]):
            batch = [sides[n][0] for n in part if sides[n][1] == detections]
            add(evaluator, batch, detections=detections, truth=not detections)
            arrived += [image.id for image in batch]
        if complete := [image for image in images if arrived.count(image.id) == 2]:
            assert_equals_pycocotools(evaluator, complete)


@pytest.mark.parametrize(
    ("iou", "cap"),
    [
        ([0.3], 100),
        ([0.75, 0.25, 1.0], 12),
        (np.linspace(0.05, 0.95, 37).tolist(), 100),
        (None, 11),
    ],
)
def test_any_thresholds_and_cap(iou, cap):
    images = random_images(1, count=10, classes=2, most=25)
    assert_equals_pycocotools(evaluate(images), images, iou, cap)


def test_images_with_more_objects_than_a_word_has_bits():
    images = random_images(2, count=3, classes=40, most=300)
    assert max(len(image.truth.labels) for image in images) > 128
    assert_equals_pycocotools(evaluate(images), images)


def test_scores_that_differ_only_in_their_last_bits_or_sign():
    images, rng = random_images(3), np.random.default_rng(0)
    for image in images:
        count = len(image.detections.scores)
        base = rng.choice([0.5, -0.5, 0.0, -0.0, 3e200], count)
        image.detections.scores = base * (1 + rng.integers(0, 4, count) * 2.0**-52)
    assert_equals_pycocotools(evaluate(images), images)


def test_float32_is_widened_and_mixes_with_float64():
    images = random_images(4, ties=False)
    for image in images[:15]:
        found = image.detections
        image.detections = Detections(
            found.boxes.astype("f4"), found.scores.astype("f4"), found.labels
        )
    evaluator = evaluate(images[:15])
    assert_equals_pycocotools(evaluator, images[:15])
    add(evaluator, images[15:])
    assert_equals_pycocotools(evaluator, images)


@pytest.mark.parametrize("classes", [1, 7])
def test_work_shared_between_threads_gives_the_same_bits(monkeypatch, classes):
    images = random_images(5, count=60, classes=classes)
    alone = figures(evaluate(images).metrics())
    monkeypatch.setattr("boxscore_core.runtime.threads.ROWS_WORTH_A_THREAD", 10)
    monkeypatch.setattr("boxscore_core.runtime.threads.WORKERS", 3)
    assert figures(evaluate(images).metrics()) == alone


def test_work_in_small_parts_gives_the_same_answers(monkeypatch):
    images = random_images(6, count=60, most=30)
    whole = everything(evaluate(images))
    monkeypatch.setattr("boxscore_core.engine.matching._CHUNK_ROWS", 500)
    monkeypatch.setattr("boxscore_core.geometry.base._PAIRS_AT_ONCE", 1)
    with allowing(Allowance(rows_at_once=300, rows_in_views=0)):
        assert everything(evaluate(images)) == whole


def test_thousands_of_objects_in_far_clusters():
    """Each cluster is an image of its own to pycocotools, which would take minutes over one."""
    images = random_images(8, count=700, ties=False)
    for n, image in enumerate(images):
        for side in (image.detections, image.truth):
            side.boxes[:, :2] += [n % 30 * 512 + (n > 350) * 2**20, n // 30 * 512]
    sides = [concatenated([getattr(i, name) for i in images]) for name in ("detections", "truth")]
    one = Image(1, *(replace(side, counts=None) for side in sides))
    assert len(one.truth.labels) > 2_048
    answer = evaluate([one]).metrics(max_detections=100_000)
    assert_close(answer.map, pycocotools(images)[0][0])


def converted(images, convert):
    def side(old):
        return replace(old, boxes=np.column_stack(convert(*old.boxes.T)))

    return [replace(i, detections=side(i.detections), truth=side(i.truth)) for i in images]


@pytest.mark.parametrize(
    ("box_format", "convert"),
    [
        ("xyxy", lambda x, y, w, h: (x, y, x + w, y + h)),
        ("cxcywh", lambda x, y, w, h: (x + w / 2, y + h / 2, w, h)),
    ],
)
def test_box_formats(box_format, convert):
    images = random_images(6)
    assert_equals_pycocotools(evaluate(converted(images, convert), box_format=box_format), images)


def test_normalised_boxes_have_size_buckets_only_with_sizes():
    images = random_images(7)
    fractions = converted(images, lambda x, y, w, h: (x / 512, y / 256, w / 512, h / 256))
    sized = boxscore_core.Evaluator(box_format="xywh", normalized=True)
    for image in fractions:
        sized.add_batch([image.id], image.detections, image.truth, sizes=[[512, 256]])
    assert_equals_pycocotools(sized, images)
    assert sized.metrics(protocol="voc12").map == evaluate(images).metrics(protocol="voc12").map
    unsized = evaluate(fractions, normalized=True).metrics().coco_stats
    assert unsized.ap == sized.metrics().map
    assert unsized.ap_small is unsized.ar_large is None


def test_public_iou():
    rng = np.random.default_rng(0)
    first, second, crowd = rng.random((40, 4)) * 50, rng.random((30, 4)) * 50, rng.random(30) < 0.3
    ours = boxscore_core.iou(first, second, box_format="xywh", crowd=crowd)
    assert (ours == mask.iou(first, second, crowd.tolist())).all()
    assert boxscore_core.iou([[0, 0, 10, 10]], [[5, 0, 10, 10]], box_format="xyxy") == 0.5
    assert boxscore_core.iou([], second, box_format="xyxy").shape == (0, 30)
    with pytest.raises(ValueError, match="shape"):
        boxscore_core.iou([[1, 2, 3]], second, box_format="xyxy")


@pytest.mark.parametrize("other", ["007", "frame", "9" * 18, "1" + "0" * 18, "9" * 30, "٣"])
def test_ties_keep_their_order_when_another_kind_of_id_joins_plain_numbers(other):
    images = random_images(7, count=300)
    images[-1] = replace(images[-1], id=other)
    live = evaluate(images[:-1])
    live.metrics()
    add(live, images[-1:])
    ordered = sorted(images, key=lambda one: int(one.id) if one.id not in ("frame", "٣") else 1e99)
    stats, _ = pycocotools([replace(one, id=n) for n, one in enumerate(ordered)], None, 100)
    assert_close(list(live.metrics().coco_stats), stats)
